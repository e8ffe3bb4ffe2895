/* Steps as text, arguments by name, a compiled plan, its source, and an engine chosen by measurement. */
#include <stdio.h>
#include <string.h>
#include <tailloop/solve.h>

static const char TEXT[] = "TL_STEP(grow, TL_UPDATE(double, u), TL_VALUE(float, by))\n"
                           "{ TL_AT(u) += by * TL_X; }\n"
                           "TL_MODULE(growth, grow);\n";

static bool solves(void)
{
    const tl_problem problem = {.size = sizeof problem, .points = {9, 9}, .spacing = {1, 1}, .k.number = 1};
    const tl_solve_options options = {.size = sizeof options,
                                      .method = TL_METHOD_JACOBI,
                                      .engine = TL_ENGINE_CPU,
                                      .compile = TL_COMPILE_AUTO};
    tl_solve_result result = {.size = sizeof result};
    tl_solver *solver = tl_solver_create(&problem, &options);
    tl_solver_set_rhs(solver, (tl_values){.number = 1});
    const bool solved = tl_solver_run(solver, &result) == TL_OK && result.engine == TL_ENGINE_CPU &&
                        !result.compiled && result.compile_seconds >= 0 && *result.compile_note &&
                        *result.why && tl_solver_emit(solver, (tl_emit_options){.folder = "frozen-solver"});
    tl_solver_destroy(solver);
    return solved;
}

int main(void)
{
    double values[4] = {0};
    tl_context *context = tl_context_create((tl_options){.engine = TL_ENGINE_FASTEST,
                                                         .compile = TL_COMPILE_AUTO,
                                                         .measure_seconds = TL_DEFAULT_MEASURE_SECONDS / 10});
    tl_steps *steps = tl_steps_create(context, "grow.h", TEXT);
    tl_field *u = tl_field_create(context, TL_F64, (tl_shape){.x = 4});
    tl_loop *loop = tl_loop_create(context, "compiled");
    const tl_named arguments[] = {{.name = "by", .number = 0.5}, {.name = "u", .field = u}};
    tl_loop_add_named(loop, tl_steps_find(steps, "grow"), tl_box_of(u, 0), arguments, 2);
    tl_loop_repeat(loop, 6);
    tl_loop_compile(loop, TL_COMPILE_ALWAYS);
    tl_plan_info info = {.compiled = false};
    const tl_emit_options emit = {
        .folder = "frozen-loop", .architecture = 0, .engine = TL_ENGINE_CPU, .format = TL_FORMAT_JSON};
    const bool ran = tl_run(loop, NULL) == TL_OK && tl_field_download(u, values, sizeof values) == TL_OK &&
                     tl_plan_emit(loop, emit) && tl_plan_describe(loop, &info) == TL_OK;
    printf("%s, %s; %g s, %s\n", ran ? tl_engine_name(info.engine) : tl_error(), ran ? info.why : "",
           info.compile_seconds, ran ? info.compile_note : "");
    tl_context_destroy(context);
    return !(ran && info.compiled && values[3] == 9 &&
             strcmp(tl_compile_name(TL_COMPILE_NEVER), "never") == 0 && solves());
}
