/* A caller of libtailloop_solvers.so as it was compiled for release 1.0: it includes no header of ours, and
 * has the structs of that day. Each ends where memory does, so a read or a write beyond one is a crash. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    double number;
    const void *array;
} values;

typedef struct {
    int side, kind;
    double value, transfer;
} boundary;

typedef struct {
    size_t size;
    int64_t points[3];
    double spacing[3];
    values k, c;
    const uint8_t *fixed;
    const boundary *boundaries;
    size_t boundary_count;
} problem;

typedef struct {
    size_t size;
    int method, precision;
    double omega;
    int stop;
    double tolerance;
    int64_t max_iterations, check_every;
    double time_limit;
    size_t history;
    void *context;
    int engine, device, threads;
    bool single_use, allow_failure;
} options;

typedef struct {
    size_t size;
    int reason;
    int64_t iterations;
    double value, seconds, setup_seconds;
    int64_t host_launches, device_launches, passes;
} result;

typedef struct {
    size_t size;
    double flux[6], fixed_flux, imbalance;
} balance;

const char *tl_error(void);
void *tl_solver_create(const problem *, const options *);
int tl_solver_describe(const void *, options *);
int tl_solver_set_rhs(void *, values);
int tl_solver_run(void *, result *);
int tl_solver_get_solution(void *, void *);
int tl_solver_balance(void *, balance *);
void tl_solver_destroy(void *);

static void *at_the_end_of_memory(size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        _exit(2);
    *(size_t *)(pages + page - size) = size;
    return pages + page - size;
}

/* A wall of 8 x 4 points between 10 and 2 degrees, insulated above and below. */
int main(void)
{
    enum { X0 = 0, X1 = 1, ALL_SIDES = 6, WALL = 2, INSULATED = 3, CG = 1, CPU = 5, CONVERGED = 1 };
    const boundary sides[] = {{ALL_SIDES, INSULATED, 0, 0}, {X0, WALL, 10, 0}, {X1, WALL, 2, 0}};
    problem *wall = at_the_end_of_memory(sizeof *wall);
    options *chosen = at_the_end_of_memory(sizeof *chosen);
    result *outcome = at_the_end_of_memory(sizeof *outcome);
    balance *flows = at_the_end_of_memory(sizeof *flows);
    *wall = (problem){sizeof *wall, {8, 4}, {1, 1}, .k.number = 3, .boundaries = sides, .boundary_count = 3};
    *chosen = (options){sizeof *chosen, .method = CG, .engine = CPU};
    double u[32];
    void *solver = tl_solver_create(wall, chosen);
    if (!solver || tl_solver_describe(solver, chosen) || tl_solver_set_rhs(solver, (values){0, NULL}) ||
        tl_solver_run(solver, outcome) || tl_solver_get_solution(solver, u) ||
        tl_solver_balance(solver, flows)) {
        fprintf(stderr, "%s\n", tl_error());
        return 1;
    }
    tl_solver_destroy(solver);
    printf("reason %d, cap %d, u %.6f, flux %.6f\n", outcome->reason, (int)chosen->max_iterations, u[0],
           flows->flux[X0]);
    return !(outcome->reason == CONVERGED && chosen->max_iterations == 2600 && fabs(u[0] - 9.5) < 1e-6 &&
             fabs(flows->flux[X0] - 12) < 1e-6);
}
