/* Scalar steps in a GPU's launch that repeats. They read no field, so each thread replays them on its own
 * copies of the scalars that they write, called `now`, and each iteration sees its own values. */
#ifndef TAILLOOP_COMPILER_REPLAY_H
#define TAILLOOP_COMPILER_REPLAY_H

#include "generator.h"
#include "planner/body.h"

/* These are about the op that is being written. Those that write do nothing if it replays no step. */
bool tl_replays(const tl_generator *writer);
bool tl_replays_group(const tl_generator *writer, int32_t group);
/* Whether the use is of a scalar that lies in `now`. */
bool tl_is_replayed(const tl_generator *writer, const tl_use *use);

/* The type scalars_N, a function for each step, and advance_scalars_N(at), which takes the scalars themselves
 * through all the launch's iterations. N is the op's first stage. */
void tl_write_replays(tl_generator *writer);
/* Declares `now`, with the values from before the launch. */
void tl_copy_scalars(tl_generator *writer);
/* Replays those of the tasks from `first` up to `end` that are an ordinary iteration's scalar steps. */
void tl_replay_between(tl_generator *writer, int32_t first, int32_t end, const char *repeat);

#endif
