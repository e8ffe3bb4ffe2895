/* The cpu engine's threads.
 *
 * Part i is offered to thread i, whose cache holds its data from the last time. The caller takes every part
 * that is still on offer when it has done its own, so it never waits for a thread that has no core. A waiting
 * thread spins briefly, then yields, then sleeps. */
#include "team.h"

#include "cpu_side.h"
#include "portable.h"

#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { SPIN_NANOSECONDS = 20000, AWAKE_NANOSECONDS = 500000 };

/* Seat 0 is the caller's, and its signal says that the last part is done. */
typedef struct seat {
    _Alignas(128) atomic_int signal, asleep;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    pthread_t thread;
    tl_team *team;
} seat;

struct tl_team {
    void (*function)(void *argument, int part);
    void *argument;
    int size, forks;
    _Alignas(128) atomic_int unfinished;
    seat seats[];
};

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void await_signal(seat *self)
{
    const int64_t start = tl_device_nanoseconds();
    for (int64_t waited = 0; waited < AWAKE_NANOSECONDS; waited = tl_device_nanoseconds() - start) {
        for (int spin = 0; spin < 32; spin++) {
            if (atomic_load_explicit(&self->signal, memory_order_acquire))
                return;
            relax();
        }
        if (waited > SPIN_NANOSECONDS)
            sched_yield();
    }
    pthread_mutex_lock(&self->lock);
    atomic_store(&self->asleep, 1);
    while (!atomic_load(&self->signal))
        pthread_cond_wait(&self->woken, &self->lock);
    atomic_store(&self->asleep, 0);
    pthread_mutex_unlock(&self->lock);
}

static void give_signal(seat *other)
{
    atomic_store(&other->signal, 1);
    if (!atomic_load(&other->asleep))
        return;
    pthread_mutex_lock(&other->lock);
    pthread_cond_signal(&other->woken);
    pthread_mutex_unlock(&other->lock);
}

/* True for the one that finishes last. */
static bool do_part(tl_team *team, int part)
{
    team->function(team->argument, part);
    return atomic_fetch_sub_explicit(&team->unfinished, 1, memory_order_acq_rel) == 1;
}

static bool take_offer(seat *offered)
{
    return atomic_load_explicit(&offered->signal, memory_order_relaxed) &&
           atomic_exchange(&offered->signal, 0);
}

static void *serve(void *argument)
{
    seat *self = argument;
    tl_team *team = self->team;
    fesetenv(FE_DFL_ENV);
    for (;;) {
        await_signal(self);
        if (!take_offer(self))
            continue;
        if (!team->function)
            return NULL;
        if (do_part(team, (int)(self - team->seats)))
            give_signal(&team->seats[0]);
    }
}

void tl_team_run(tl_team *team, int parts, void (*function)(void *argument, int part), void *argument)
{
    team->function = function;
    team->argument = argument;
    atomic_store_explicit(&team->unfinished, parts, memory_order_relaxed);
    for (int part = 1; part < parts; part++)
        give_signal(&team->seats[part]);
    bool done = do_part(team, 0);
    for (int part = 1; part < parts && !done; part++)
        done = take_offer(&team->seats[part]) && do_part(team, part);
    if (done)
        return;
    await_signal(&team->seats[0]);
    atomic_store_explicit(&team->seats[0].signal, 0, memory_order_relaxed);
}

void tl_team_destroy(tl_team *team)
{
    if (!team)
        return;
    const int threads = team->forks == tl_fork_count() ? team->size : 0;
    team->function = NULL;
    for (int i = 1; i < threads; i++)
        give_signal(&team->seats[i]);
    for (int i = 1; i < threads; i++)
        pthread_join(team->seats[i].thread, NULL);
    free(team);
}

tl_status tl_team_create(int size, tl_team **created)
{
    tl_team *team;
    const size_t bytes = sizeof *team + (size_t)size * sizeof(seat);
    if (posix_memalign((void **)&team, _Alignof(tl_team), bytes) != 0)
        return tl_fail(TL_ERROR_MEMORY, "out of host memory for %d threads", size);
    memset(team, 0, bytes);
    team->forks = tl_fork_count();
    for (int i = 0; i < size; i++) {
        seat *next = &team->seats[i];
        *next = (seat){.lock = PTHREAD_MUTEX_INITIALIZER, .woken = PTHREAD_COND_INITIALIZER, .team = team};
        const tl_status status = i > 0 ? tl_start_thread(&next->thread, serve, next) : TL_OK;
        if (status != TL_OK) {
            tl_team_destroy(team);
            return status;
        }
        team->size++;
    }
    *created = team;
    return TL_OK;
}

tl_status tl_team_renew(tl_team **team)
{
    tl_team *inherited = *team;
    if (inherited->forks == tl_fork_count())
        return TL_OK;
    TL_TRY(tl_team_create(inherited->size, team));
    tl_team_destroy(inherited);
    return TL_OK;
}
