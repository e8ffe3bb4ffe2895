#include "command_line.h"
#include "commands.h"
#include "outputs.h"
#include "report.h"
#include "watch.h"

int command_solve(int argc, char **argv, bool json)
{
    job work = {0};
    watcher watch;
    if (!request_parse(argc, argv, &work.wanted) || !watch_start(&watch, json))
        return failure_report(json);

    tl_solve_result result = {.size = sizeof result};
    tl_balance balance = {.size = sizeof balance};
    /* The balance comes first, while no copy of the solution takes memory. Should it fail, the solution is
     * still worth writing. */
    bool done = job_read(&work) && outputs_probe(&work) && job_set_up(&work) &&
                watch_run(&watch, &work, &result) == TL_OK &&
                outputs_write(&work, tl_solver_balance(work.solver, &balance));
    watch_stop(&watch);
    int status = done ? report(&work, &result, &balance, json) : failure_report(json);
    job_destroy(&work);
    return status;
}
