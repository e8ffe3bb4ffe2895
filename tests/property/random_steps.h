/* The steps that random loops are made of. Their results stay in [0, 1) and magnify any difference in their
 * inputs, and each touches all the corners of what it declares, so a wrong order shows in the final bits. */
#ifndef PROPERTY_RANDOM_STEPS_H
#define PROPERTY_RANDOM_STEPS_H

/* reference_steps.c gives the macros a meaning of its own. */
#ifndef TL_STEP
#include <tailloop/step.h>
#endif

/* What a step must know to stay inside the fields that were drawn for it. */
typedef struct layout {
    int x, y, z;     /* 1 along an axis that has more than one point, and else 0 */
    int components;  /* of every field */
    int64_t size[3]; /* of its table or scatter */
    double salt;
} layout;

/* The minimum of no points is infinite, and no int can hold that. */
TL_FUNCTION double churn(double a, double b)
{
    const double sum = tl_min(1.7 * fabs(a) + 1.3 * fabs(b), 1e9 + 0.5);
    return sum - (double)(int)sum;
}

#define FACES(u)                                                                                   \
    (TL_AT(u, -at.x) + 0.9 * TL_AT(u, at.x) + 0.8 * TL_AT(u, 0, -at.y) + 0.7 * TL_AT(u, 0, at.y) + \
     0.6 * TL_AT(u, 0, 0, -at.z) + 0.5 * TL_AT(u, 0, 0, at.z))

TL_STEP(blend, TL_UPDATE(double, out), TL_READ(double, in, 0), TL_VALUE(layout, at))
{
    const double last = TL_AT(in, 0, 0, 0, at.components - 1);
    for (int component = 0; component < at.components; component++)
        TL_AT(out, 0, 0, 0, component) = churn(TL_AT(out, 0, 0, 0, component), last + at.salt);
}

TL_STEP(smooth, TL_WRITE(double, out), TL_READ(double, in, 1), TL_VALUE(layout, at), TL_MAX(most))
{
    const double value = churn(FACES(in), TL_AT(in));
    TL_AT(out) = value;
    TL_REDUCE(most, value);
}

TL_STEP(lean, TL_UPDATE(double, out), TL_READ_RANGE(double, in, 0, 2, -2, 0, 0, 1), TL_VALUE(layout, at))
{
    TL_AT(out) = churn(TL_AT(out), TL_AT(in, 2 * at.x, -2 * at.y, at.z) + 0.5 * TL_AT(in));
}

TL_STEP(drive, TL_UPDATE(double, out), TL_SCALAR(gain), TL_ITERATION(n), TL_PARAMETERS(double, bias))
{
    TL_AT(out) = churn(TL_AT(out) + 0.01 * (double)(n + TL_X + 3 * TL_Y + 5 * TL_Z), gain + bias);
}

TL_STEP(measure, TL_READ(double, in, 0), TL_SUM(sum), TL_MIN(least))
{
    TL_REDUCE(sum, TL_AT(in) - 0.5);
    TL_REDUCE(least, TL_AT(in));
}

TL_STEP(gather, TL_UPDATE(double, out), TL_TABLE(double, table), TL_VALUE(layout, at))
{
    const int64_t key = 7 * TL_X + 11 * TL_Y + 13 * TL_Z + (int64_t)(1000 * at.salt);
    TL_AT(out) = churn(TL_AT(out), TL_ELEMENT(table, key % at.size[0], key % at.size[1], key % at.size[2]));
}

TL_STEP(mirror, TL_SCATTER(double, out), TL_READ(double, in, 0), TL_VALUE(layout, at))
{
    TL_ELEMENT(out, at.size[0] - 1 - TL_X, at.size[1] - 1 - TL_Y, at.size[2] - 1 - TL_Z) =
        churn(TL_AT(in), at.salt);
}

TL_STEP(exchange, TL_UPDATE(double, out), TL_UPDATE(float, narrow))
{
    const double value = churn(TL_AT(out), (double)TL_AT(narrow));
    TL_AT(narrow) = (float)sqrt(TL_AT(out));
    TL_AT(out) = value;
}

/* Two copies of a face in one, so that one of its writes lies far from the other. */
TL_STEP(join, TL_WRITE(double, out), TL_READ(double, in, 0), TL_WRITE(double, far_out),
        TL_READ(double, far_in, 0), TL_VALUE(layout, at))
{
    TL_AT(out) = churn(TL_AT(in), at.salt);
    TL_AT(far_out) = churn(at.salt, TL_AT(far_in));
}

TL_STEP(regrid, TL_UPDATE(double, out), TL_READ_FINE(double, fine, -1, 1),
        TL_READ_COARSE(double, coarse, 0, 1), TL_VALUE(layout, at))
{
    TL_AT(out) = churn(TL_AT(out) + TL_AT(fine, -at.x, -at.y, -at.z) + 0.9 * TL_AT(fine, at.x, at.y, at.z),
                       TL_AT(coarse) + 0.8 * TL_AT(coarse, at.x, at.y, at.z));
}

#define COMPLEX_FACES(u)                                             \
    tl_cadd(tl_cadd(tl_cmul(TL_AT(u, -at.x), TL_AT(u, 0, at.y)),     \
                    tl_cmul(TL_AT(u, at.x), TL_AT(u, 0, 0, -at.z))), \
            tl_cmul(TL_AT(u, 0, -at.y), TL_AT(u, 0, 0, at.z, at.components - 1)))

TL_STEP(twist, TL_UPDATE(tl_complex, out), TL_WRITE(tl_complexf, narrow_out), TL_READ(tl_complex, in, 1),
        TL_READ(tl_complexf, narrow_in, 1), TL_READ(double, real, 0), TL_VALUE(layout, at), TL_SUM(sum))
{
    const tl_complex wide = tl_cmul(TL_AT(out), COMPLEX_FACES(in));
    const tl_complexf narrow = COMPLEX_FACES(narrow_in);
    const tl_complex value = {churn(wide.re, (double)narrow.im),
                              churn(wide.im + TL_AT(real), (double)narrow.re)};
    const tl_complexf narrowed = {(float)value.im, (float)value.re};
    TL_AT(out) = value;
    TL_AT(narrow_out) = narrowed;
    TL_REDUCE(sum, value.re - value.im);
}

/* Often zero, so that conditions go both ways. */
TL_STEP(derive, TL_SCALAR_UPDATE(out), TL_SCALAR(in), TL_ITERATION(n))
{
    *out = tl_max(0.0, churn(*out + 0.1 * (double)n, in + 0.3) - 0.3);
}

TL_STEP(probe, TL_SCALAR_UPDATE(out), TL_READ(double, in, 0))
{
    *out = churn(*out, TL_AT(in));
}

TL_STEP(halt, TL_STOP_FLAG(flag), TL_SCALAR(in), TL_ITERATION(n))
{
    if (churn(in, 0.37 * (double)n) > 0.7)
        *flag = 1;
}

TL_MODULE(random_first, blend, smooth, lean, drive, measure, gather, mirror, exchange, join, regrid, twist,
          derive, probe, halt);

TL_STEP(diffuse, TL_UPDATE(double, out), TL_READ(double, in, 1), TL_VALUE(layout, at), TL_SUM(sum))
{
    const double value = churn(FACES(in), TL_AT(out));
    TL_AT(out) = value;
    TL_REDUCE(sum, value - 0.5);
}

TL_STEP(rederive, TL_SCALAR_UPDATE(out), TL_SCALAR(in))
{
    *out = churn(*out, in + 0.1);
}

TL_MODULE(random_second, diffuse, rederive);

#endif
