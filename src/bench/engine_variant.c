/* A workload on one of the library's engines. */
#include "variant.h"

#include <stdlib.h>

typedef struct state {
    tl_context *context;
    tl_field *fields[MOST_ARRAYS];
    tl_loop *loop;
    tl_solver *solver;
} state;

static size_t bytes_of(const variant *self)
{
    return (size_t)(points_of(self->job.size) * components_of(self->workload)) * sizeof(double);
}

static tl_status open_solver(variant *self, state *own)
{
    const grid size = self->job.size;
    const tl_problem problem = {.size = sizeof problem,
                                .points = {size.x, size.y, size.z > 1 ? size.z : 0},
                                .spacing = {1, 1, 1},
                                .k.number = 1};
    const tl_solve_options options = {.size = sizeof options,
                                      .method = self->workload->method,
                                      .stop = TL_BY_COUNT,
                                      .max_iterations = self->job.iterations,
                                      .context = own->context};
    own->solver = tl_solver_create(&problem, &options);
    return own->solver ? tl_solver_set_rhs(own->solver, (tl_values){.number = 1}) : tl_error_status();
}

static tl_status open_engine(variant *self)
{
    state *own = self->state = calloc(1, sizeof *own);
    if (!own)
        return tl_fail(TL_ERROR_MEMORY, "out of memory");
    own->context =
        tl_context_create((tl_options){.engine = (tl_engine)self->which,
                                       .device = self->device,
                                       .threads = self->job.threads,
                                       .compile = self->compiled ? TL_COMPILE_ALWAYS : TL_COMPILE_NEVER});
    if (!own->context)
        return tl_error_status();
    if (!self->workload->describe)
        return open_solver(self, own);
    const grid size = self->job.size;
    for (int i = 0; i < self->workload->array_count && !self->workload->creates_fields; i++)
        own->fields[i] =
            tl_field_create(own->context, TL_F64, (tl_shape){.x = size.x, .y = size.y, .z = size.z});
    own->loop = tl_loop_create(own->context, self->workload->name);
    self->workload->describe(&self->job, own->context, own->loop, own->fields);
    return tl_plan(own->loop);
}

static tl_status reset(variant *self, int array, const double *values)
{
    const state *own = self->state;
    if (own->solver)
        return array == 0 ? tl_solver_set_guess(own->solver, (tl_values){.array = values}) : TL_OK;
    return tl_field_upload(own->fields[array], values, bytes_of(self));
}

static tl_status run(variant *self)
{
    const state *own = self->state;
    tl_solve_result solved = {.size = sizeof solved};
    tl_result result = {0};
    const tl_status status = own->solver ? tl_solver_run(own->solver, &solved) : tl_run(own->loop, &result);
    const int64_t iterations = solved.iterations + result.iterations;
    self->launches = self->on_gpu ? solved.host_launches + solved.device_launches + result.host_launches +
                                        result.device_launches
                                  : solved.passes + result.passes;
    if (status == TL_OK && iterations != self->job.iterations)
        return tl_fail(TL_ERROR_ARGUMENT, "it converged after %lld iterations, so ask for fewer",
                       (long long)iterations);
    return status;
}

static tl_status fetch(variant *self, double *result)
{
    const state *own = self->state;
    return own->solver ? tl_solver_get_solution(own->solver, result)
                       : tl_field_download(own->fields[0], result, bytes_of(self));
}

static void close_engine(variant *self)
{
    state *own = self->state;
    if (!own)
        return;
    tl_solver_destroy(own->solver);
    tl_context_destroy(own->context);
    free(own);
}

const variant_class engine_variant = {open_engine, reset, run, fetch, close_engine};
