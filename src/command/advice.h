/* Warns of a result that may be wrong, with what would help. */
#ifndef TAILLOOP_COMMAND_ADVICE_H
#define TAILLOOP_COMMAND_ADVICE_H

#include "job.h"

void advice_give(const job *work, const tl_solve_result *result, double imbalance, notice_list *notices);

#endif
