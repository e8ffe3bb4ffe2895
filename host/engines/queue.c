/* Runs a CPU engine's started loops in order, on a thread that the first tl_start() makes. */
#include "cpu_side.h"

#include "portable.h"

#include <signal.h>
#include <stdlib.h>

struct tl_queue {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    tl_job *first;
    bool closing;
    int forks;
};

tl_status tl_start_thread(pthread_t *thread, void *(*function)(void *), void *argument)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* A fault in a step must still reach a debugger or a sanitizer. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int error = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error ? tl_fail(TL_ERROR_MEMORY, "could not start a thread: %s", strerror(error)) : TL_OK;
}

static void do_job(tl_job *job)
{
    tl_executable *executable = job->executable;
    job->failure.status = TL_OK;
    tl_keep_failure(&job->failure, tl_walk_on_host(executable, job->executor));
    job->seconds = 1e-9 * (double)(tl_device_nanoseconds() - executable->program.state->started_at);
}

static void *serve(void *argument)
{
    struct tl_queue *queue = argument;
    pthread_mutex_lock(&queue->lock);
    while (!queue->closing) {
        tl_job *job = queue->first;
        if (!job) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        pthread_mutex_unlock(&queue->lock);
        do_job(job);
        pthread_mutex_lock(&queue->lock);
        queue->first = job->next;
        job->queued = false;
        pthread_cond_broadcast(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

/* NULL if there is none yet, or if its thread stayed behind in a fork(). */
static struct tl_queue *queue_of(tl_context *context)
{
    if (context->queue && context->queue->forks != tl_fork_count()) {
        free(context->queue);
        context->queue = NULL;
    }
    return context->queue;
}

static tl_status check_job(const tl_job *job)
{
    if (job->forks != tl_fork_count() && job->queued)
        return tl_fail(TL_ERROR_STATE,
                       "loop \"%s\" was running during a fork(), so the new process cannot use it",
                       job->executable->schedule->loops.items[0]->name);
    return TL_OK;
}

static tl_status open_queue(tl_context *context)
{
    struct tl_queue *queue = tl_zeroed(1, sizeof *queue);
    if (!queue)
        return TL_ERROR_MEMORY;
    queue->forks = tl_fork_count();
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&queue->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&queue->lock, NULL);
    const tl_status status = tl_start_thread(&queue->thread, serve, queue);
    if (status == TL_OK)
        context->queue = queue;
    else
        free(queue);
    return status;
}

void tl_close_queue(tl_context *context)
{
    struct tl_queue *queue = queue_of(context);
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

tl_status tl_launch_job(tl_executable *executable, bool blocking)
{
    tl_job *job = executable->engine_data;
    TL_TRY(check_job(job));
    if (blocking) {
        do_job(job);
        return TL_OK;
    }
    if (!queue_of(executable->context))
        TL_TRY(open_queue(executable->context));
    struct tl_queue *queue = executable->context->queue;
    pthread_mutex_lock(&queue->lock);
    tl_job **last = &queue->first;
    while (*last)
        last = &(*last)->next;
    *last = job;
    job->next = NULL;
    job->queued = true;
    job->forks = queue->forks;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return TL_OK;
}

tl_status tl_wait_for_job(tl_executable *executable, double seconds, tl_cost *cost)
{
    tl_job *job = executable->engine_data;
    TL_TRY(check_job(job));
    struct tl_queue *queue = queue_of(executable->context);
    bool pending = false;
    if (queue) {
        const int64_t end = tl_device_nanoseconds() + (int64_t)(seconds * 1e9);
        const struct timespec deadline = {end / 1000000000, end % 1000000000};
        pthread_mutex_lock(&queue->lock);
        for (int late = seconds == 0; job->queued && !late;)
            late = seconds < 0 ? pthread_cond_wait(&queue->changed, &queue->lock)
                               : pthread_cond_timedwait(&queue->changed, &queue->lock, &deadline);
        pending = job->queued;
        pthread_mutex_unlock(&queue->lock);
    }
    if (!pending)
        *cost = (tl_cost){.seconds = job->seconds};
    return pending ? TL_PENDING : tl_raise_failure(&job->failure);
}
