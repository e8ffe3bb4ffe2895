/* The calls that any thread may make: they touch only the clock and a loop's pinned words. */
#include "loop.h"

#include "portable.h"

#include <math.h>
#include <string.h>

double tl_seconds(void)
{
    return 1e-9 * (double)tl_device_nanoseconds();
}

void tl_cancel(tl_loop *loop)
{
    if (loop && loop->context && !tl_is_lost(loop->context))
        __atomic_fetch_add(&loop->root->board->cancels, 1, __ATOMIC_RELEASE);
}

/* The scheduler writes the other half, and then turns the sequence number: an unchanged number means a pair.
 */
tl_sample tl_progress(const tl_loop *loop)
{
    while (loop && loop->context && !tl_is_lost(loop->context)) {
        const tl_board *board = loop->counter->board;
        const uint64_t sequence = __atomic_load_n(&board->sequence, __ATOMIC_ACQUIRE);
        if (sequence == 0 || sequence >> 32 != __atomic_load_n(&loop->root->board->epoch, __ATOMIC_ACQUIRE))
            break;
        tl_sample sample = {
            .iteration = (int64_t)__atomic_load_n(&board->progress[sequence & 1][0], __ATOMIC_ACQUIRE)};
        const uint64_t bits = __atomic_load_n(&board->progress[sequence & 1][1], __ATOMIC_ACQUIRE);
        memcpy(&sample.value, &bits, sizeof bits);
        if (sequence == __atomic_load_n(&board->sequence, __ATOMIC_ACQUIRE))
            return sample;
    }
    return (tl_sample){0, NAN};
}
