#include "commands.h"
#include "outputs.h"
#include "report.h"
#include "watch.h"

/* The balance comes first, while no copy of the solution takes memory. Should it fail, the solution is still
 * worth writing. */
static bool collect(const job *work, tl_balance *balance, failure *error)
{
    bool balanced = succeeded(tl_solver_balance(work->solver, balance), error);
    return outputs_write(work, error) && balanced;
}

int command_solve(int argc, char **argv, bool json)
{
    job work = {0};
    watcher watch;
    failure error;
    if (!request_parse(argc, argv, &work.wanted, &error) || !watch_start(&watch, json, &error))
        return failure_report(&error, json);

    tl_solve_result result = {.size = sizeof result};
    tl_balance balance = {.size = sizeof balance};
    bool done = job_read(&work, &error) && outputs_probe(&work, &error) && job_set_up(&work, &error) &&
                succeeded(watch_run(&watch, &work, &result), &error) && collect(&work, &balance, &error);
    watch_stop(&watch);
    int status = done ? report(&work, &result, &balance, json) : failure_report(&error, json);
    job_destroy(&work);
    return status;
}
