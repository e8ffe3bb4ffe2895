/* Steps: the arithmetic for one grid point, and a declaration of what it touches.
 *
 *     TL_STEP(relax, TL_READ(double, u, 1), TL_WRITE(double, next), TL_MAX(change))
 *     {
 *         double mean = 0.25 * (TL_AT(u, 1, 0) + TL_AT(u, -1, 0) + TL_AT(u, 0, 1) + TL_AT(u, 0, -1));
 *         TL_AT(next, 0, 0) = mean;
 *         TL_REDUCE(change, fabs(mean - TL_AT(u, 0, 0)));
 *     }
 *     TL_MODULE(plate, relax);
 *
 * Steps go in a header of their own, the steps file. Host code includes it to add them to loops, and
 * tailloop_add_steps() in CMake compiles it twice more: with TL_STEPS_CPU defined by the C compiler, and with
 * TL_STEPS_GPU by nvcc. The points of a step may run in any order, so none may touch what another writes. */
#ifndef TAILLOOP_STEP_H
#define TAILLOOP_STEP_H

#include <tailloop/detail/step_roles.h>

/* TL_STEP(name, declarations...) { body }  defines a step with 1 to 64 declarations. */
#define TL_STEP(name, ...) TL_DEFINE_STEP(name, __VA_ARGS__)

/* TL_MODULE(name, steps...);  lists up to 64 steps, after their definitions. Every step belongs to exactly
 * one module. Unless the plan is compiled, steps fuse on a GPU only within their module. Both kinds of name
 * are global to a program. */
#define TL_MODULE(name, ...) TL_DEFINE_MODULE(name, __VA_ARGS__)

/* For host code that chooses among variants of a step, and adds one with tl_loop_add_step(): the step, the
 * type of its bindings, and a declaration of one whose steps file is not included. Variants with the same
 * declarations, whatever their fields' types, take the same bindings. To make their names, TL_JOIN(a, b)
 * pastes two words after expanding them, and TL_EACH(macro, first, items...) expands macro(first, item) for
 * up to 64. */
#define TL_STEP_OF(name) (&TL_JOIN(tl_step_, name))
#define TL_BINDINGS(name) struct TL_JOIN(tl_bindings_, name)
#define TL_DECLARE_STEP(name) TL_EXTERN const tl_step TL_JOIN(tl_step_, name)

/* Declarations. TL_ADD_STEP binds each by its name, to what the comment says first. */

/* A field, read with TL_AT within a radius of the point, or within a low and a high offset for each axis:
 * TL_READ_RANGE(type, name, x_low, x_high[, y_low, y_high[, z_low, z_high]]). The box widened by this reach
 * must lie inside the field; a reach does not apply along an axis where the field has one point. */
#define TL_READ(type, name, radius) \
    TL_READ_RANGE(type, name, -(radius), radius, -(radius), radius, -(radius), radius)
#define TL_READ_RANGE(type, name, ...) TL_FIELD_IS(TL_KIND_READ, near, const type, name, __VA_ARGS__)
/* A field on a grid twice as fine as the step's, or half as fine. At the point i, TL_AT reads it at an offset
 * from 2 * i, or from i / 2 rounded down. The offsets run from low to high along each axis where the field
 * has more than one point, and must stay inside it. */
#define TL_READ_FINE(type, name, low, high) \
    TL_FIELD_IS(TL_KIND_READ_FINE, near, const type, name, low, high, low, high, low, high)
#define TL_READ_COARSE(type, name, low, high) \
    TL_FIELD_IS(TL_KIND_READ_COARSE, near, const type, name, low, high, low, high, low, high)
/* A field, written (or read and written) with TL_AT at the point itself. */
#define TL_WRITE(type, name) TL_FIELD_IS(TL_KIND_WRITE, near, type, name, 0, 0)
#define TL_UPDATE(type, name) TL_FIELD_IS(TL_KIND_UPDATE, near, type, name, 0, 0)
/* A field, any element of which is read (or written, but by one point only) with TL_ELEMENT. */
#define TL_TABLE(type, name) TL_FIELD_IS(TL_KIND_TABLE, any, const type, name, 0, 0)
#define TL_SCATTER(type, name) TL_FIELD_IS(TL_KIND_SCATTER, any, type, name, 0, 0)

/* A value of any type, copied when the step is added. The body sees a constant. */
#define TL_VALUE(type, name) (_INPUT, TL_KIND_VALUE, type, type, name)
/* The address of a struct, copied at each start, so it must outlive the loop. The body sees the struct. */
#define TL_PARAMETERS(type, name) (_INPUT, TL_KIND_PARAMETERS, const type *, type, name)
/* A scalar. The body sees a constant double. */
#define TL_SCALAR(name) (_INPUT, TL_KIND_SCALAR, tl_scalar *, double, name)
/* A scalar, in a step over one point. The body reads and writes *name. */
#define TL_SCALAR_UPDATE(name) (_OUTPUT, TL_KIND_SCALAR_UPDATE, tl_scalar *, double, name)
/* A loop that holds the step, which is over one point. The body sets the int *name to stop that loop. */
#define TL_STOP_FLAG(name) (_OUTPUT, TL_KIND_FLAG, tl_loop *, int, name)
/* A loop that holds the step. The body sees its iteration number, from 0, as a constant int64_t. */
#define TL_ITERATION(name) (_COUNTER, name)

/* A scalar, which becomes the sum, maximum or minimum of all that the points give to TL_REDUCE. */
#define TL_SUM(name) (_REDUCTION, TL_KIND_SUM, name)
#define TL_MAX(name) (_REDUCTION, TL_KIND_MAX, name)
#define TL_MIN(name) (_REDUCTION, TL_KIND_MIN, name)

/* In the body. An undeclared tl_near_NAME, tl_any_NAME or tl_term_NAME in a compiler's message means that
 * NAME was not declared for TL_AT, TL_ELEMENT or TL_REDUCE. */

/* TL_AT(name[, dx[, dy[, dz[, component]]]])  is the element at an offset from the point. */
#define TL_AT(...) TL_ACCESS(near, __VA_ARGS__, 0, 0, 0, 0, 0)
/* TL_ELEMENT(name, x[, y[, z[, component]]])  is the element at an index. */
#define TL_ELEMENT(...) TL_ACCESS(any, __VA_ARGS__, 0, 0, 0, 0, 0)
#define TL_REDUCE(name, value) TL_GIVE_REAL(tl_term_##name, value)
/* The point's index, as int64_t. */
#define TL_X (tl_here.x)
#define TL_Y (tl_here.y)
#define TL_Z (tl_here.z)

/* Beside the steps: helper functions and constant arrays that both compilers accept.
 *     TL_FUNCTION double square(double x) { return x * x; }
 *     TL_CONSTANT int east[3] = {1, 0, -1};
 * sqrt, fabs, fma and the common maths functions follow their argument's type, in C as in CUDA. Use tl_max
 * and tl_min, not fmax and fmin: they vectorise, keep NaN, and order -0 below +0.
 *
 * These take tl_complex or tl_complexf, and keep the precision: tl_cadd, tl_csub, tl_cmul and tl_cdiv (a, b);
 * tl_cscale(z, real); tl_conj, tl_cnorm (the square of tl_cabs), tl_cabs, tl_csqrt, tl_carg, tl_cexp and
 * tl_clog (z). tl_cmplx(re, im) and tl_cpolar(radius, angle) make one. */
#define TL_FUNCTION TL_INLINE
#define TL_CONSTANT static TL_ON_DEVICE const __attribute__((unused))

/* A step has up to four fast CPU loops for each of three instruction sets, beside a general loop that gives
 * the same bits. A file of very many steps compiles faster with fewer: define TL_AVX2_ONLY before it includes
 * this header, and define TL_FAST_LOOPS anew before any step, as the loops that the following steps need.
 * With 0, a GPU thread also takes only one point at a time. */
enum { TL_PLAIN_LOOP = 1, TL_REDUCING_LOOP = 2, TL_COLOURED_LOOP = 4 };
#ifndef TL_FAST_LOOPS
#define TL_FAST_LOOPS (TL_PLAIN_LOOP | TL_REDUCING_LOOP | TL_COLOURED_LOOP)
#endif

#if defined(TL_COMPILED_PLAN)
/* A compiled plan takes only the bodies. TL_UNIT numbers its steps files, which keeps their steps apart. */
#undef TL_STEP
#define TL_STEP(name, ...) TL_DEFINE_BODY(TL_JOIN(TL_JOIN(name, _), TL_UNIT), __VA_ARGS__)
#define TL_DEFINE_MODULE(name, ...) struct tl_bindings_of_##name
#elif defined(TL_STEPS_GPU) && defined(__cplusplus)
#include <tailloop/detail/step_gpu.cuh>
#else
#include <tailloop/detail/step_cpu.h>
#endif

#endif
