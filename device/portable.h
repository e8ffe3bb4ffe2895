/* The ground that the shared scheduler code stands on: port.cuh on the GPU, and the same names in C. */
#ifndef TAILLOOP_PORTABLE_H
#define TAILLOOP_PORTABLE_H

#include <math.h>
#include <string.h>
#include <tailloop/detail/program.h>

#define TL_ROUTINE static TL_ON_DEVICE inline __attribute__((unused))

#ifdef __cplusplus
#include <tailloop/detail/port.cuh>
#else
#include <time.h>

#define tl_load_acquire(word) __atomic_load_n(word, __ATOMIC_ACQUIRE)
#define tl_store_release(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
#define tl_store_release_64 tl_store_release

TL_INLINE int64_t tl_device_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
#endif

TL_INLINE void tl_swap_slots(tl_frame *frame, int32_t first, int32_t second)
{
    const uint8_t slot = frame->slot[first];
    frame->slot[first] = frame->slot[second];
    frame->slot[second] = slot;
}

/* Writes a user's kernel's arguments as a launch wants them. */
TL_INLINE void tl_pack_arguments(const tl_program *program, const tl_kernel_call *call, const tl_frame *frame,
                                 char *packed)
{
    memcpy(packed, program->tables.constants + call->arguments, (size_t)call->argument_bytes);
    for (int32_t i = 0; i < call->patch_count; i++) {
        const tl_patch *patch = &program->patches[call->first_patch + i];
        if (patch->field < 0) {
            memcpy(packed + patch->position, &frame->iteration[patch->offset], sizeof(int64_t));
        } else {
            const int32_t buffer = patch->swapped ? frame->slot[patch->field] : patch->field;
            const char *address = (const char *)program->tables.buffers[buffer] + patch->offset;
            memcpy(packed + patch->position, &address, sizeof address);
        }
    }
}

#endif
