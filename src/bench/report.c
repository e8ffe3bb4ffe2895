/* A benchmark's results as a table, as JSON and as a plot. */
#include "report.h"

#include "files/json.h"
#include "files/plot.h"

#include <math.h>
#include <string.h>

void name_size(grid size, char name[64])
{
    snprintf(name, 64,
             size.z > 1   ? "%lldx%lldx%lld"
             : size.y > 1 ? "%lldx%lld"
                          : "%lld",
             (long long)size.x, (long long)size.y, (long long)size.z);
}

/* What the iteration would have to move with no cache, so tiling and caches can take it past a copy. */
static double bytes_per_second(const bench_row *row)
{
    const double bytes = row->workload->bytes_per_point * (double)points_of(row->size);
    return bytes > 0 ? bytes / (1e-6 * row->microseconds) : NAN;
}

/* The plain OpenMP loop on the CPU, and the queued host loop on the GPU. */
static double speed_up(const bench_row *row, const bench_row *rows, int count)
{
    const char *baseline = row->on_gpu ? "baseline-queued" : row->workload->baselines[0].name;
    for (const bench_row *other = rows; other < rows + count; other++)
        if (other->workload == row->workload && memcmp(&other->size, &row->size, sizeof row->size) == 0 &&
            baseline && strcmp(other->variant, baseline) == 0)
            return other->microseconds / row->microseconds;
    return NAN;
}

void print_heading(const bench_machine *machine)
{
    printf("CPU: %s, %d threads, %d-bit vectors", machine->cpu, machine->threads, machine->vector_bits);
    if (isfinite(machine->copy_speed[0]))
        printf(", copy %.1f GB/s", 1e-9 * machine->copy_speed[0]);
    if (isfinite(machine->copy_speed[1]))
        printf("\nGPU: %s, copy %.1f GB/s", machine->gpu, 1e-9 * machine->copy_speed[1]);
    printf("\nThe speed-up is over the first baseline on the CPU, and over baseline-queued on the GPU.\n\n");
    printf("%-22s %-12s %-21s %12s %6s %8s %9s %7s %7s\n", "workload", "size", "variant", "us/iteration",
           "spread", "speed-up", "launches", "GB/s", "of copy");
}

static void print_cell(const char *format, int width, double value)
{
    char cell[32] = "-";
    if (isfinite(value))
        snprintf(cell, sizeof cell, format, value);
    printf(" %*s", width, cell);
}

void print_rows(const bench_machine *machine, const bench_row *rows, int count)
{
    for (const bench_row *row = rows; row < rows + count; row++) {
        char size[64];
        name_size(row->size, size);
        printf("%-22s %-12s %-21s %12.*f %5.0f%%", row->workload->name, size, row->variant,
               row->microseconds < 1 ? 4 : 2, row->microseconds, 100 * row->spread);
        print_cell("%.2fx", 8, speed_up(row, rows, count));
        print_cell("%.3f", 9, row->launches);
        print_cell("%.1f", 7, 1e-9 * bytes_per_second(row));
        print_cell("%.0f%%", 7, 100 * bytes_per_second(row) / machine->copy_speed[row->on_gpu]);
        if (isfinite(row->cost))
            printf("  %.2f of the plain loop's time", row->cost);
        puts(row->verified ? "" : "  WRONG RESULT");
    }
    fflush(stdout);
}

void print_json(const bench_machine *machine, const bench_row *rows, int count)
{
    json_writer out = json_start(stdout);
    json_begin_object(&out, "machine");
    json_string(&out, "cpu", machine->cpu);
    json_integer(&out, "threads", machine->threads);
    json_integer(&out, "vector_bits", machine->vector_bits);
    json_number(&out, "cpu_copy_gb_per_second", 1e-9 * machine->copy_speed[0]);
    json_string(&out, "gpu", machine->gpu[0] ? machine->gpu : NULL);
    json_number(&out, "gpu_copy_gb_per_second", 1e-9 * machine->copy_speed[1]);
    json_end_object(&out);
    json_begin_array(&out, "rows");
    for (const bench_row *row = rows; row < rows + count; row++) {
        char size[64];
        name_size(row->size, size);
        json_begin_object(&out, NULL);
        json_string(&out, "workload", row->workload->name);
        json_string(&out, "size", size);
        json_string(&out, "variant", row->variant);
        json_integer(&out, "iterations", row->iterations);
        json_number(&out, "us_per_iteration", row->microseconds);
        json_number(&out, "spread", row->spread);
        json_number(&out, "speed_up", speed_up(row, rows, count));
        json_number(&out, "launches_per_iteration", row->launches);
        json_number(&out, "gb_per_second", 1e-9 * bytes_per_second(row));
        json_number(&out, "of_copy", bytes_per_second(row) / machine->copy_speed[row->on_gpu]);
        json_number(&out, "of_plain_time", row->cost);
        json_boolean(&out, "verified", row->verified);
        json_end_object(&out);
    }
    json_end_array(&out);
    json_finish(&out);
}

bool plot_jacobi(const char *path, const bench_row *rows, int count)
{
    plot_series series[MOST_VARIANTS];
    double sides[MOST_VARIANTS][MOST_SIZES], speeds[MOST_VARIANTS][MOST_SIZES];
    size_t used = 0;
    for (const bench_row *row = rows; row < rows + count; row++) {
        if (row->workload != &jacobi_workload || row->size.z > 1 || strcmp(row->variant, "serial") == 0)
            continue;
        size_t line = 0;
        while (line < used && strcmp(series[line].name, row->variant) != 0)
            line++;
        if (line == used)
            series[used++] = (plot_series){row->variant, 0, sides[line], speeds[line]};
        sides[line][series[line].count] = (double)row->size.x;
        speeds[line][series[line].count++] = 1e-3 * (double)points_of(row->size) / row->microseconds;
    }
    const line_plot plot = {"2D Jacobi, checked every 32 sweeps",
                            {.label = "points a side", .logarithmic = true},
                            {.label = "G points a second", .from_zero = true},
                            series,
                            used};
    return plot_write(path, &plot);
}
