/* The steps that apply the operator. It is included once for each FORM, with its AXES and VARIABLE. Both
 * kinds of coefficients bind the same names, so host code treats all forms alike. */
#include "grid.h"

#define FORMED(name) NAMED(TL_JOIN(name##_, FORM))
#define UP (AXES - 2)

/* clang-format off */
#define CROSS(v) {TL_AT(v), {TL_AT(v, -1), TL_AT(v, 1), TL_AT(v, 0, -1), TL_AT(v, 0, 1), \
                             TL_AT(v, 0, 0, -UP), TL_AT(v, 0, 0, UP)}}
#if VARIABLE
#define OPERATOR TL_READ_RANGE(real, faces, 0, 1, 0, 1, 0, 1), TL_READ(real, sink, 1), TL_VALUE(solve_grid, grid)
#define STAR {{TL_AT(faces, 0, 0, 0, 0), TL_AT(faces, 1, 0, 0, 0), TL_AT(faces, 0, 0, 0, 1), \
               TL_AT(faces, 0, 1, 0, 1), TL_AT(faces, 0, 0, 0, 1 + UP), TL_AT(faces, 0, 0, UP, 1 + UP)}, TL_AT(sink)}
#define IS_FREE(a) ((a).sink >= 0)
#define IS_HELD(side, x, y, z) (TL_AT(sink, x, y, z) < 0)
#else
#define OPERATOR TL_TABLE(real, faces), TL_TABLE(real, sink), TL_VALUE(solve_grid, grid)
#define MASS_X ALONG_X(faces, MASS, 0)
#define MASS_Y ALONG_Y(faces, MASS, 0)
#define MASS_Z (UP ? ALONG_Z(faces, MASS, 0) : 1)
#define STAR {{ALONG_X(faces, FACE, 0) * (MASS_Y * MASS_Z), ALONG_X(faces, FACE, 1) * (MASS_Y * MASS_Z), \
               MASS_X * (ALONG_Y(faces, FACE, 0) * MASS_Z), MASS_X * (ALONG_Y(faces, FACE, 1) * MASS_Z), \
               MASS_X * (ALONG_Z(faces, FACE, 0) * MASS_Y), MASS_X * (ALONG_Z(faces, FACE, 1) * MASS_Y)}, \
              MASS_X * ((real)grid.c * MASS_Y * MASS_Z)}
#define IS_FREE(a) 1
#define IS_HELD(side, x, y, z) (((x) ? ALONG_X(faces, OUTER, (side) % 2) : (y) ? ALONG_Y(faces, OUTER, (side) % 2) \
                                                                              : ALONG_Z(faces, OUTER, (side) % 2)) > 0)
#endif
/* clang-format on */

/* A free point with no neighbours and no sink floats alone, and nothing moves it. */
#define CAN_MOVE(a, diagonal) (IS_FREE(a) & ((diagonal) > 0))
#define HAS_PARITY(parity) (((int)(TL_X + TL_Y + TL_Z) & 1) == (parity))

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_PLAIN_LOOP

/* r = b - A v */
TL_STEP(FORMED(defect), OPERATOR, TL_READ(real, b, 0), TL_READ(real, v, 1), TL_WRITE(real, r))
{
    const star a = STAR;
    const cross values = CROSS(v);
    const real defect = TL_AT(b) - product_of(a, values, AXES);
    TL_AT(r) = IS_FREE(a) ? defect : 0;
}

/* z = r / diagonal, but 0 at the points of one parity, if any has it. */
TL_STEP(FORMED(scale), OPERATOR, TL_READ(real, r, 0), TL_WRITE(real, z), TL_VALUE(int, zero_parity))
{
    const star a = STAR;
    const real diagonal = diagonal_of(a, AXES), scaled = TL_AT(r) / diagonal;
    TL_AT(z) = (CAN_MOVE(a, diagonal) & !HAS_PARITY(zero_parity)) ? scaled : 0;
}

/* Half a Gauss-Seidel sweep for A v = b. Writing every point of a second field is faster than updating every
 * other point in place, as it keeps whole vectors and whole warps busy. */
TL_STEP(FORMED(smooth), OPERATOR, TL_READ(real, b, 0), TL_READ(real, v, 1), TL_WRITE(real, next),
        TL_VALUE(int, parity))
{
    const star a = STAR;
    const cross values = CROSS(v);
    const real diagonal = diagonal_of(a, AXES);
    const real solved = (TL_AT(b) + pull_of(a, values, 0, AXES)) / diagonal;
    const real chosen = HAS_PARITY(parity) ? solved : values.centre;
    TL_AT(next) = CAN_MOVE(a, diagonal) ? chosen : 0;
}

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS (TL_PLAIN_LOOP | TL_REDUCING_LOOP)

/* next = u + step (f - A u) / diagonal + inertia (u - the iterate before u, which `next` still holds) */
TL_STEP(FORMED(sweep), OPERATOR, SOURCE_TERMS, TL_READ(real, u, 1), TL_UPDATE(real, next),
        TL_VALUE(double, step), TL_VALUE(double, inertia), TL_MAX(change))
{
    const star a = STAR;
    const cross v = CROSS(u);
    const real diagonal = diagonal_of(a, AXES);
    const real force = (SOURCE - product_of(a, v, AXES)) / diagonal;
    const real moved = v.centre + ((real)step * force + (real)inertia * (v.centre - TL_AT(next)));
    const real value = CAN_MOVE(a, diagonal) ? moved : v.centre;
    TL_AT(next) = value;
    TL_REDUCE(change, fabs(value - v.centre));
}

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_COLOURED_LOOP

/* u += omega (f - A u) / diagonal, over one colour. `same` is u again. */
TL_STEP(FORMED(overrelax), OPERATOR, SOURCE_TERMS, TL_READ(real, u, 1), TL_WRITE(real, same),
        TL_VALUE(double, omega), TL_MAX(change))
{
    const star a = STAR;
    const cross v = CROSS(u);
    const real diagonal = diagonal_of(a, AXES);
    const real moved = v.centre + (real)omega * ((SOURCE - product_of(a, v, AXES)) / diagonal);
    const real value = CAN_MOVE(a, diagonal) ? moved : v.centre;
    TL_AT(same) = value;
    TL_REDUCE(change, fabs(value - v.centre));
}

#undef TL_FAST_LOOPS
#define TL_FAST_LOOPS TL_REDUCING_LOOP

/* q = A p, and p . q */
TL_STEP(FORMED(apply), OPERATOR, TL_READ(real, p, 1), TL_WRITE(real, q), TL_SCALAR(unit), TL_SUM(pq))
{
    const star a = STAR;
    const cross v = CROSS(p);
    const real product = product_of(a, v, AXES);
    TL_AT(q) = IS_FREE(a) ? product : 0;
    TL_REDUCE(pq, PRODUCT(v.centre, product));
}

/* The squared norms of f - A u, and of diagonal u, whose rounding is what limits the first. */
TL_STEP(FORMED(residual), OPERATOR, SOURCE_TERMS, TL_READ(real, u, 1), TL_SCALAR(unit), TL_SUM(rr),
        TL_SUM(size))
{
    const star a = STAR;
    const cross v = CROSS(u);
    const real defect = SOURCE - product_of(a, v, AXES), term = diagonal_of(a, AXES) * v.centre;
    const double r = IS_FREE(a) ? defect : 0, s = IS_FREE(a) ? term : 0;
    TL_REDUCE(rr, PRODUCT(r, r));
    TL_REDUCE(size, PRODUCT(s, s));
}

/* With r the residual if every free point had the value `level`, and s = A 1: the sums of r r, r s and s s,
 * in which `level` and r carry the unit. Also the largest r, and the largest residual of u itself. */
TL_STEP(FORMED(compare), OPERATOR, SOURCE_TERMS, TL_READ(real, u, 1), TL_SCALAR(level), TL_SCALAR(unit),
        TL_SUM(rr), TL_SUM(rs), TL_SUM(ss), TL_MAX(largest), TL_MAX(largest_own))
{
    const star all = STAR;
    const cross v = CROSS(u);
    const star held = {{IS_HELD(0, -1, 0, 0) ? all.g[0] : 0, IS_HELD(1, 1, 0, 0) ? all.g[1] : 0,
                        IS_HELD(2, 0, -1, 0) ? all.g[2] : 0, IS_HELD(3, 0, 1, 0) ? all.g[3] : 0,
                        IS_HELD(4, 0, 0, -UP) ? all.g[4] : 0, IS_HELD(5, 0, 0, UP) ? all.g[5] : 0},
                       all.sink};
    const real constant = (real)(level * (1 / unit)), own = SOURCE - product_of(all, v, AXES);
    const real defect = SOURCE - all.sink * constant + pull_of(held, v, constant, AXES);
    const real drain = diagonal_of(held, AXES);
    const double r = IS_FREE(all) ? defect : 0, s = IS_FREE(all) ? drain : 0;
    TL_REDUCE(rr, PRODUCT(r, r));
    TL_REDUCE(rs, r * unit * s);
    TL_REDUCE(ss, s * s);
    TL_REDUCE(largest, fabs(r));
    TL_REDUCE(largest_own, IS_FREE(all) ? fabs(own) : 0);
}

#undef FORM
#undef AXES
#undef VARIABLE
#undef OPERATOR
#undef STAR
#undef IS_FREE
#undef IS_HELD
