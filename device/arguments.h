/* Writing the arguments of a launch, for the CPU and the GPU alike. */
#ifndef TAILLOOP_ARGUMENTS_H
#define TAILLOOP_ARGUMENTS_H

#include "portable.h"

#include <tailloop/detail/pass.h>

/* Only the slots and the iteration numbers that the program has. */
TL_INLINE void tl_copy_frame(const tl_program *program, tl_frame *to, const tl_frame *from)
{
    tl_copy_aligned(to, from, offsetof(tl_frame, slot) + ((size_t)program->swapped_count + 7) / 8 * 8);
    tl_copy_aligned(to->iteration, from->iteration, (size_t)program->depth_count * sizeof(int64_t));
}

TL_INLINE void tl_apply_patches(const tl_program *program, const tl_kernel_call *call, const tl_frame *frame,
                                char *packed)
{
    for (int32_t i = 0; i < call->patch_count; i++) {
        const tl_patch patch = program->patches[call->first_patch + i];
        tl_word word;
        if (patch.field < 0)
            word.iteration = frame->iteration[patch.offset];
        else
            word.field =
                (char *)program->tables.buffers[patch.swapped ? frame->slot[patch.field] : patch.field] +
                patch.offset;
        tl_copy_aligned(packed + patch.position, &word, sizeof word);
    }
}

/* Of a user's kernel. */
TL_ROUTINE void tl_pack_call(const tl_program *program, const tl_kernel_call *call, const tl_frame *frame,
                             char *packed)
{
    tl_copy_aligned(packed, program->tables.constants + call->arguments, (size_t)call->argument_bytes);
    tl_apply_patches(program, call, frame, packed);
}

/* The part of a wide launch's argument that changes, which is all that an order holds. */
TL_ROUTINE void tl_update_pass(const tl_program *program, const tl_kernel_call *call, char *packed)
{
    tl_copy_frame(program, (tl_frame *)(void *)packed, &program->state->frame);
    tl_apply_patches(program, call, &program->state->frame, packed);
}

TL_INLINE void tl_pack_pass(const tl_program *program, const tl_kernel_call *call, char *packed)
{
    tl_copy_aligned(packed + sizeof(tl_frame), program->passes + call->arguments + sizeof(tl_frame),
                    (size_t)call->argument_bytes - sizeof(tl_frame));
    tl_update_pass(program, call, packed);
}

#endif
