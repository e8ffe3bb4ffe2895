/* A variant: one way to run a workload, be it an engine or a hand-written baseline. */
#ifndef TAILLOOP_BENCH_VARIANT_H
#define TAILLOOP_BENCH_VARIANT_H

#include "workload.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct variant variant;

/* Errors go through tl_fail(). */
typedef struct variant_class {
    tl_status (*open)(variant *self);
    tl_status (*reset)(variant *self, int array, const double *values);
    tl_status (*run)(variant *self); /* returns when the work is finished, and sets `launches` */
    tl_status (*fetch)(variant *self, double *result);
    void (*close)(variant *self); /* also after a failed open */
} variant_class;

struct variant {
    const variant_class *kind;
    const char *name;
    int which; /* the engine, or the baseline's number */
    bool on_gpu, is_engine, compiled;
    bool plain; /* it leaves the workload's additions out, and gets no row: the one before it is compared with
                   it */
    const bench_workload *workload;
    bench_job job;
    int device;
    int64_t launches;
    void *state;
};

extern const variant_class engine_variant, cpu_baseline_variant, gpu_baseline_variant;

/* The name of a workload's GPU baseline number `which`, or NULL after the last and without CUDA. */
const char *gpu_baseline_name(const bench_workload *workload, int which);

/* Seconds for the fastest of a few copies of so many bytes. */
tl_status time_cpu_copy(size_t bytes, int threads, double *seconds);
tl_status time_gpu_copy(size_t bytes, int device, double *seconds);

/* NULL, with the error set, if there is no room. Free it with free(). */
double *allocate_array(int64_t count);

#ifdef __cplusplus
}
#endif

#endif
