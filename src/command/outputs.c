#include "outputs.h"

#include "clashes.h"
#include "files/format.h"
#include "files/output.h"
#include "flux.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* For a picture and its compression, a history, and the buffers of files. */
enum { WRITERS_BYTES = 6 << 20 };

/* It points into itself, and so is not copied. */
typedef struct {
    grid_output output;
    flux_source flux;
    derived_array derived[FLUX_ARRAYS];
} solution;

static void describe_solution(const job *work, solution *u)
{
    *u = (solution){.output = {.grid = work->inputs.shape,
                               .name = "u",
                               .derived_count = FLUX_ARRAYS,
                               .derived = u->derived},
                    .flux.u = &u->output};
    memcpy(u->output.spacing, work->inputs.spacing, sizeof u->output.spacing);
    for (int axis = 0; axis < 3; axis++)
        u->flux.k[axis] = job_values(work, request_k_along(&work->wanted, axis));
    for (size_t i = 0; i < work->wanted.boundary_count; i++)
        flux_set_sides(&u->flux, &work->wanted.boundaries[i]);
    flux_describe(&u->flux, u->derived);
}

static double bytes_of(const job *work, const planned_file *file)
{
    solution u;
    describe_solution(work, &u);
    return file->is_solution ? grid_bytes(file->path, &u.output) : SMALL_FILE_BYTES;
}

/* A file that is replaced gives its room back, but only once the new one is whole. */
static bool check_room(const job *work, const planned_file *files, const planned_file *file)
{
    double taken = 0;
    for (const planned_file *earlier = files; earlier < file; earlier++) {
        const destination *place = &earlier->place;
        bool frees = place->exists && place->file.st_nlink == 1;
        if (place->folder.st_dev == file->place.folder.st_dev)
            taken += bytes_of(work, earlier) - (frees ? 512 * (double)place->file.st_blocks : 0);
    }
    return output_check_room(file->path, bytes_of(work, file), taken);
}

static bool probe_files(const job *work, planned_file *files, size_t count)
{
    const request *wanted = &work->wanted;
    for (size_t i = 0; i < count; i++) {
        planned_file *file = &files[i];
        file->is_solution = i < wanted->output_count;
        file->option = file->is_solution ? "--out" : "--history";
        file->path = file->is_solution ? wanted->outputs[i] : wanted->history;
        bool usable = (destination_find(file->path, &file->place) && clashes_check(wanted, files, i + 1)) ||
                      fail_in(file->path);
        if (!usable || !(file->is_solution ? grid_probe(file->path, work->inputs.shape.rank)
                                           : history_probe(file->path)))
            return fail_in(file->option);
    }
    for (size_t i = 0; i < count; i++)
        if (!check_room(work, files, &files[i]))
            return fail_in(files[i].option);
    return true;
}

bool outputs_probe(job *work)
{
    const request *wanted = &work->wanted;
    size_t count = wanted->output_count + (wanted->history != NULL);
    if (count == 0)
        return true;
    for (size_t i = 0; i < wanted->output_count; i++)
        work->keeps_k |= grid_holds_derived(wanted->outputs[i]);
    planned_file *files = malloc(count * sizeof *files);
    bool done = files ? probe_files(work, files, count) : fail_errno(ENOMEM, "cannot check the outputs");
    free(files);
    return done;
}

static bool find_free_host_memory(const job *work, size_t *bytes)
{
    tl_context *host =
        work->place.on_gpu ? tl_context_create((tl_options){.engine = TL_ENGINE_SERIAL}) : NULL;
    tl_context_info info = {0};
    bool found = tl_context_describe(work->place.on_gpu ? host : work->context, &info) == TL_OK;
    *bytes = info.free_memory;
    tl_context_destroy(host);
    return found;
}

/* The block is never touched, so it takes no pages. It holds its share of any limit on address space. */
bool outputs_reserve(job *work)
{
    const array *shape = &work->inputs.shape;
    if (work->wanted.output_count == 0 && !work->wanted.history)
        return true;
    /* On a CPU the copy of u takes the place of the method's work arrays, of which sor alone has none. */
    bool needs_copy =
        work->wanted.output_count > 0 && (work->place.on_gpu || work->options.method == TL_METHOD_SOR);
    size_t bytes = WRITERS_BYTES + (needs_copy ? array_count(shape) * array_item_bytes(shape) : 0);
    size_t free_bytes;
    if (!find_free_host_memory(work, &free_bytes))
        return false;
    work->reserve = bytes <= free_bytes ? malloc(bytes) : NULL;
    return work->reserve ||
           fail(TL_ERROR_MEMORY,
                "not enough memory: the solver fits, but writing the outputs needs %s more; allow more, or "
                "use a "
                "smaller grid%s",
                format_bytes((double)bytes).text, shape->single ? "" : " or --precision f32");
}

static void note_outcome(job *work, const char *path, bool written)
{
    if (written)
        work->written[work->written_count++] = path;
    else
        job_note_failure(work);
}

static void write_solution(job *work)
{
    const request *wanted = &work->wanted;
    solution u;
    describe_solution(work, &u);
    array *grid = &u.output.grid;
    if (array_allocate(grid) && tl_solver_get_solution(work->solver, grid->values) == TL_OK) {
        for (size_t i = 0; i < wanted->output_count; i++)
            note_outcome(work, wanted->outputs[i], grid_write(wanted->outputs[i], &u.output));
    } else {
        fail_in("--out");
        job_note_failure(work);
    }
    array_free(grid);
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

void outputs_write(job *work)
{
    free(work->reserve);
    work->reserve = NULL;
    if (work->wanted.output_count > 0)
        write_solution(work);
    if (work->wanted.history)
        note_outcome(work, work->wanted.history, write_history(work));
}
