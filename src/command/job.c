#include "job.h"

bool succeeded(tl_status status, failure *error)
{
    return status == TL_OK ||
           fail(error, status == TL_ERROR_ARGUMENT ? FAILURE_INPUT : FAILURE_RUN, "%s", tl_error());
}

bool job_read(job *work, failure *error)
{
    /* The engine comes first: that it cannot run is known at once, and large files take a while. */
    work->context = tl_context_create(work->wanted.context);
    return succeeded(work->context ? tl_context_describe(work->context, &work->place) : tl_error_status(),
                     error) &&
           inputs_read(&work->wanted, &work->inputs, error);
}

static tl_values values_of(const job *work, input_kind kind)
{
    return (tl_values){.number = work->wanted.inputs[kind].number, .array = work->inputs.arrays[kind].values};
}

static bool create_solver(job *work, failure *error)
{
    tl_problem problem = {.size = sizeof problem,
                          .k = values_of(work, INPUT_K),
                          .c = values_of(work, INPUT_C),
                          .fixed = work->inputs.arrays[INPUT_FIXED].values,
                          .boundaries = work->wanted.boundaries,
                          .boundary_count = work->wanted.boundary_count};
    for (int axis = 0; axis < work->inputs.shape.rank; axis++) {
        problem.points[axis] = (int64_t)work->inputs.shape.size[axis];
        problem.spacing[axis] = work->inputs.spacing[axis];
    }
    work->options = work->wanted.solver;
    work->options.context = work->context;
    work->solver = tl_solver_create(&problem, &work->options);
    return succeeded(work->solver ? tl_solver_describe(work->solver, &work->options) : tl_error_status(),
                     error);
}

/* Each array is freed as soon as the solver has it. */
bool job_set_up(job *work, failure *error)
{
    array *arrays = work->inputs.arrays;
    if (!create_solver(work, error))
        return false;
    array_free(&arrays[INPUT_K]);
    array_free(&arrays[INPUT_C]);
    array_free(&arrays[INPUT_FIXED]);
    if (!succeeded(tl_solver_set_guess(work->solver, values_of(work, INPUT_INIT)), error))
        return false;
    array_free(&arrays[INPUT_INIT]);
    if (!succeeded(tl_solver_set_rhs(work->solver, values_of(work, INPUT_RHS)), error))
        return false;
    array_free(&arrays[INPUT_RHS]);
    return true;
}

void job_destroy(job *work)
{
    tl_solver_destroy(work->solver);
    tl_context_destroy(work->context);
    inputs_free(&work->inputs);
}
