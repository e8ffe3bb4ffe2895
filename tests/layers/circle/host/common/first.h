#include "runs/second.h"
