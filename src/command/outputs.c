#include "outputs.h"

#include "common/error.h"
#include "files/format.h"
#include "files/writers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool same_file(const char *first, const char *second)
{
    struct stat one;
    struct stat other;
    if (!first || !second)
        return false;
    return strcmp(first, second) == 0 || (stat(first, &one) == 0 && stat(second, &other) == 0 &&
                                          one.st_dev == other.st_dev && one.st_ino == other.st_ino);
}

/* Only a solution may replace an input, and only the guess: that is how a solve goes on. */
static bool spares_inputs(const request *wanted, const char *path, bool is_solution)
{
    for (input_kind kind = 0; kind < INPUT_COUNT; kind++)
        if (same_file(path, wanted->inputs[kind].path) && !(is_solution && kind == INPUT_INIT)) {
            refuse("this is also an input, which would be lost; choose another name");
            return fail_in(path);
        }
    return true;
}

bool outputs_probe(const job *work)
{
    const request *wanted = &work->wanted;
    for (size_t i = 0; i < wanted->output_count; i++) {
        const char *path = wanted->outputs[i];
        if (same_file(path, wanted->history))
            return refuse("--out and --history name the same file");
        if (!spares_inputs(wanted, path, true) || !grid_probe(path, work->inputs.shape.rank))
            return fail_in("--out");
    }
    return !wanted->history ||
           (spares_inputs(wanted, wanted->history, false) && history_probe(wanted->history)) ||
           fail_in("--history");
}

static void write_solution(const job *work, tl_failure *first)
{
    grid_output output = {.grid = work->inputs.shape, .name = "u"};
    memcpy(output.spacing, work->inputs.spacing, sizeof output.spacing);
    bool fetched =
        array_allocate(&output.grid) && tl_solver_get_solution(work->solver, output.grid.values) == TL_OK;
    for (size_t i = 0; i < work->wanted.output_count; i++)
        if (!fetched || !grid_write(work->wanted.outputs[i], &output))
            tl_keep_failure(first, tl_error_status());
    array_free(&output.grid);
}

static bool write_history(const job *work)
{
    size_t count = 0;
    const tl_sample *samples = tl_solver_history(work->solver, &count);
    double *columns = malloc((2 * count + 1) * sizeof *columns);
    if (!columns)
        return fail_errno(ENOMEM, "cannot write the history");
    for (size_t i = 0; i < count; i++) {
        columns[i] = (double)samples[i].iteration;
        columns[count + i] = samples[i].value;
    }
    char title[100];
    snprintf(title, sizeof title, "%s on %s", tl_method_name(work->options.method),
             format_shape(work->inputs.shape.rank, work->inputs.shape.size).text);
    history_output history = {count, columns, columns + count, title, criterion_name(work)};
    bool done = history_write(work->wanted.history, &history);
    free(columns);
    return done;
}

bool outputs_write(const job *work, tl_status so_far)
{
    tl_failure first = {TL_OK, ""};
    tl_keep_failure(&first, so_far);
    if (work->wanted.output_count > 0)
        write_solution(work, &first);
    if (work->wanted.history && !write_history(work))
        tl_keep_failure(&first, tl_error_status());
    return tl_raise_failure(&first) == TL_OK;
}
