/* Keeps gcc from fusing {a * b - c, d * e + f} into one vfmaddsub, which gcc 12 does whatever -ffp-contract
 * says, where it vectorises two neighbouring stores as a pair. A step may write such a pair by hand.
 *
 * Outside loops, the flags of a steps file forbid it. In a loop gcc takes the parts one by one if their last
 * operations differ. So a body writes a complex element into a variable, and the store gives the real part an
 * operation that costs nothing. A loop in which no variable can stand for the element stays scalar. */
#ifndef TAILLOOP_DETAIL_PAIRS_H
#define TAILLOOP_DETAIL_PAIRS_H

#include <tailloop/detail/layout.h>

#if !defined(__cplusplus) && !defined(__clang__) && __GNUC__ >= 12
#define TL_PAIRS_MAY_FUSE 1
#define TL_APART(x) __builtin_assoc_barrier(x)
#define TL_STAY_SCALAR() __asm__ volatile("")
#else
#define TL_PAIRS_MAY_FUSE 0
#define TL_APART(x) (x)
#define TL_STAY_SCALAR() (void)0
#endif

#ifndef __cplusplus
#define TL_DEFINE_STORE(type)                                           \
    TL_INLINE void tl_store_##type(type *element, const type *variable) \
    {                                                                   \
        element->re = TL_APART(variable->re);                           \
        element->im = variable->im;                                     \
    }
TL_DEFINE_STORE(tl_complex)
TL_DEFINE_STORE(tl_complexf)

/* What _Generic chooses for any other type, in code that is never reached. */
TL_INLINE void tl_store_no_pair(const volatile void *element, const volatile void *variable)
{
    (void)element, (void)variable;
}

/* clang-format off */
#define TL_STORE_PAIR(element, variable) _Generic(&(variable), tl_complex *: tl_store_tl_complex, \
    tl_complexf *: tl_store_tl_complexf, default: tl_store_no_pair)(&(element), &(variable))
/* Whether a field of this type needs such care. One that is only read is const. */
#define TL_IS_PAIR(pointer) (TL_PAIRS_MAY_FUSE && _Generic(pointer, tl_complex *: 1, tl_complexf *: 1, default: 0))
/* clang-format on */
#endif

#endif
