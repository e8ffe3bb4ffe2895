/* Several tests, stagnation, an inner loop that may reach its cap, failed entries, and rebinding. */
#include "roots_steps.h"

#include <stdio.h>
#include <tailloop/solve.h>

static bool solver_takes_allow_cap(void)
{
    const tl_problem problem = {.size = sizeof problem, .points = {5, 5}, .spacing = {1, 1}, .k.number = 1};
    tl_solve_options options = {.size = sizeof options, .engine = TL_ENGINE_CPU, .allow_cap = true};
    tl_solver *solver = tl_solver_create(&problem, &options);
    options.allow_cap = false;
    const bool taken = tl_solver_describe(solver, &options) == TL_OK && options.allow_cap;
    tl_solver_destroy(solver);
    return taken;
}

int main(void)
{
    double squares[] = {2, 9}, value = 1;
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_CPU});
    tl_field *two = tl_field_wrap(context, TL_F64, (tl_shape){.x = 1}, (tl_memory){.data = &squares[0]});
    tl_field *nine = tl_field_wrap(context, TL_F64, (tl_shape){.x = 1}, (tl_memory){.data = &squares[1]});
    tl_field *root = tl_field_wrap(context, TL_F64, (tl_shape){.x = 1}, (tl_memory){.data = &value});
    tl_scalar *error = tl_scalar_create(context, 0), *one = tl_scalar_create(context, 1);
    tl_loop *outer = tl_loop_create(context, "outer"), *inner = tl_loop_nest(outer, "inner");
    TL_ADD_STEP(inner, heron, TL_ONE_POINT, .square = two, .root = root, .error = error);
    const tl_test tests[TL_MAX_TESTS] = {
        {.scalar = error, .atol = 1e-30},
        {.scalar = error, .rtol = 1e-30, .reference = one, .divergence = 1e9}};
    tl_loop_until_all(inner, tests, 2,
                      (tl_stop){.allow_cap = true, .stagnation_checks = 3, .stagnation_factor = 0.9});
    tl_loop_repeat(outer, 2);

    /* No double has the square 2. */
    tl_result first, within, second;
    bool ran = tl_run(outer, &first) == TL_OK && tl_loop_result(inner, &within) == TL_OK;
    tl_loop_until_any(inner, tests, 2, (tl_stop){.max_iterations = 50});
    ran = ran &&
          tl_loop_rebind(inner, TL_STEP_OF(heron), 0, &(tl_named){.name = "square", .field = nine}, 1) ==
              TL_OK &&
          tl_run(outer, &second) == TL_OK;
    if (!ran)
        fprintf(stderr, "%s\n", tl_error());
    tl_context_destroy(context);
    return !(ran && first.reason == TL_COMPLETED && first.failed_entries == 2 &&
             within.reason == TL_STAGNATED && second.failed_entries == 0 && value == 3 &&
             solver_takes_allow_cap());
}
