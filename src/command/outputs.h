/* The files that a solve writes. */
#ifndef TAILLOOP_COMMAND_OUTPUTS_H
#define TAILLOOP_COMMAND_OUTPUTS_H

#include "job.h"

bool outputs_probe(const job *work);

/* Goes on after a file that fails, to save what can be saved, and reports the first failure, which may
 * be `so_far`. */
bool outputs_write(const job *work, tl_status so_far);

#endif
