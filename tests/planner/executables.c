/* A loop may have several schedules and executables at once. This reaches below the public API. */
#include "fixtures.h"
#include "runs/plan.h"

SCENARIO(two_tunings_of_one_loop_are_alive_at_once_and_give_the_same_bits, ON_PLANNED)
{
    plate problem = plate_create(context, (tl_shape){.x = 263, .y = 37});
    for (int i = 0; i < 2; i++)
        TL_ADD_STEP(problem.loop, affine, tl_box_of(problem.u, 0), .u = problem.u, .factor = 1);
    tl_loop_repeat(problem.loop, 3);
    tl_schedule *schedules[2] = {NULL};
    tl_executable *executables[2] = {NULL};
    bool made = true;
    for (int i = 0; made && i < 2; i++) {
        tl_tuning tuning = tl_tuning_for(context, (tl_choice){.engine = context->engine});
        tuning.fuses = i == 0;
        tuning.multiprocessors = i == 0 ? context->multiprocessors : 1;
        made = CHECK_OK(tl_make_schedule(problem.loop, tuning, &schedules[i])) &&
               CHECK_OK(tl_make_executable(schedules[i], context->class,
                                           tl_begin_compiling(TL_COMPILE_NEVER, schedules[i]), NULL,
                                           &executables[i]));
    }
    CHECK(made && schedules[0]->groups.count < schedules[1]->groups.count);
    for (int turn = 0; made && turn < 4; turn++) {
        tl_run_record run = {NULL};
        if (CHECK_OK(tl_start_run(executables[turn % 2], TL_START_FRESH, true, &run)))
            CHECK_OK(tl_wait_for_run(&run, TL_FOREVER));
        const double change = plate_sweep(&problem, 3);
        CHECK_FIELD(problem.u, problem.expected);
        CHECK_SAME(value_of(problem.change), change);
    }
    for (int i = 0; i < 2; i++) {
        tl_free_executable(executables[i]);
        tl_free_schedule(schedules[i]);
    }
}
