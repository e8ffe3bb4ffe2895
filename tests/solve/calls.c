/* A solver's calls in orders and from callers that a plain solve does not have. */
#include "cases.h"

#include "../../src/solve/calls.h"

#include <pthread.h>
#include <stdatomic.h>

SCENARIO(a_loop_that_a_solver_refused_does_not_run, ON_CPU)
{
    solve_case *test = new_case(context, 7, 5, 0, TL_WALL);
    tl_solver *solver = solver_for(test);
    tl_field *right = tl_field_create(context, TL_F64, (tl_shape){.x = 7, .y = 5});
    tl_field *wrong = tl_field_create(context, TL_F32, (tl_shape){.x = 7, .y = 5});
    for (int missing = 0; missing < 2; missing++) {
        tl_loop *time = tl_loop_create(context, "time");
        tl_loop_repeat(time, 3);
        CHECK(!tl_solver_add_to_loop(missing ? NULL : solver, time, right, wrong));
        CHECK_REFUSED(tl_run(time, NULL), TL_ERROR_ARGUMENT, missing ? "solver is NULL" : "u must be");
        tl_loop_destroy(time);
    }
    tl_solver_destroy(solver);
}

SCENARIO(another_solver_for_the_same_field_mends_a_refusal, ON_CPU)
{
    solve_case *test = new_case(context, 7, 5, 0, TL_WALL);
    tl_solver *lasting = solver_for(test);
    test->options.single_use = true;
    tl_solver *unfit = solver_for(test);
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 7, .y = 5}),
             *other = tl_field_create_like(u);
    tl_loop *time = tl_loop_create(context, "time");
    tl_loop_repeat(time, 1);
    CHECK(!tl_solver_add_to_loop(unfit, time, u, u));
    CHECK(tl_solver_add_to_loop(lasting, time, other, other));
    CHECK_REFUSED(tl_run(time, NULL), TL_ERROR_ARGUMENT, "single use");
    CHECK(tl_solver_add_to_loop(lasting, time, u, u));
    CHECK_OK(tl_run(time, NULL));
    tl_loop_destroy(time);
    tl_solver_destroy(lasting);
    tl_solver_destroy(unfit);
}

SCENARIO(a_balance_is_that_of_the_present_guess_and_sources, ON_CPU | ON_CDP)
{
    solve_case *test = new_case(context, 16, 16, 0, TL_WALL);
    for (tl_side side = TL_X0; side <= TL_Y1; side++)
        set_side(test, side, TL_WALL, 5);
    test->f.number = 0;
    test->guess.number = 5;
    tl_solver *solver = solver_for(test);
    tl_balance balance = {.size = sizeof balance};
    CHECK_OK(tl_solver_balance(solver, &balance));
    for (int side = 0; side < 4; side++)
        CHECK_SAME(balance.flux[side], 0);

    CHECK_OK(tl_solver_run(solver, NULL));
    CHECK_OK(tl_solver_set_rhs(solver, (tl_values){.number = 1}));
    CHECK_OK(tl_solver_balance(solver, &balance));
    CHECK_SAME(balance.imbalance, 1);
    tl_solver_destroy(solver);
}

SCENARIO(a_solve_rounds_to_nearest_whatever_the_caller_has_set, ON_CPU)
{
    FOR_EACH_METHOD(method)
    {
        solve_case *test = new_case(context, 9, 7, 0, TL_WALL);
        test->options.method = method;
        test->problem.spacing[0] = 0.3;
        const solution expected = solve(test);
        fesetround(FE_DOWNWARD);
        const solution found = solve(test);
        CHECK_EQUAL(fegetround(), FE_DOWNWARD);
        fesetround(FE_TONEAREST);
        CHECK_SAME(largest_difference(test, found.u, expected.u), 0);
        CHECK_SAME(found.balance.flux[0], expected.balance.flux[0]);
    }
}

typedef struct onlooker {
    tl_solver *solver;
    atomic_bool looking, done;
} onlooker;

static void *look_on(void *argument)
{
    onlooker *self = argument;
    while (!self->done) {
        tl_solver_progress(self->solver);
        self->looking = true;
    }
    return NULL;
}

/* The sanitizers judge this one. */
SCENARIO(progress_may_be_read_while_a_single_use_ends, ON_CPU)
{
    for (int round = 0; round < 50; round++) {
        solve_case *test = new_case(context, 7, 5, 0, TL_WALL);
        test->options.single_use = true;
        test->options.method = TL_METHOD_CG;
        onlooker other = {.solver = solver_for(test)};
        pthread_t thread;
        if (!CHECK_EQUAL(pthread_create(&thread, NULL, look_on, &other), 0))
            return;
        while (!other.looking)
            sched_yield();
        CHECK_OK(tl_solver_run(other.solver, NULL));
        other.done = true;
        pthread_join(thread, NULL);
        tl_solver_destroy(other.solver);
    }
}

SCENARIO(a_struct_may_grow_without_breaking_earlier_callers, ON_CPU)
{
    typedef struct {
        size_t size;
        double first;
        bool last;
    } earlier;
    typedef struct {
        size_t size;
        double first;
        bool last;
        double added;
    } later;
    const solve_struct type = SOLVE_STRUCT(later, last);
    struct {
        earlier theirs;
        double neighbour;
    } memory = {{sizeof(earlier), 2, true}, 7};
    later ours = {.added = 9};
    CHECK(tl_solve_read_struct(type, &ours, &memory.theirs));
    CHECK(ours.first == 2 && ours.last && ours.added == 0);
    tl_solve_write_struct(type, &memory.theirs, &(later){.first = 3, .added = 4});
    CHECK(memory.theirs.size == sizeof(earlier) && memory.theirs.first == 3 && memory.neighbour == 7);
    memory.theirs.size--;
    CHECK(!tl_solve_read_struct(type, &ours, &memory.theirs));
}
