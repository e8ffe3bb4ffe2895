/* The files that a solve writes. */
#ifndef TAILLOOP_COMMAND_OUTPUTS_H
#define TAILLOOP_COMMAND_OUTPUTS_H

#include "job.h"

bool outputs_probe(const job *work, failure *error);

/* Goes on after a file that fails, to save what can be saved, and reports the first failure. */
bool outputs_write(const job *work, failure *error);

#endif
