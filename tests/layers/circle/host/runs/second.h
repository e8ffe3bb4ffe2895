#include "common/first.h"
