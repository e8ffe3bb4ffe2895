/* Accelerated pseudo-transient Stokes flow on a staggered grid of spacing 1. Point (x, y) has the pressure
 * and the normal stresses at its centre, vx on its left face, vy on its lower face, and the shear stress at
 * the corner between those. `keep` is 1 / (1 + modulus / viscosity). */
#include <tailloop/step.h>

TL_STEP(bench_normal_stress, TL_UPDATE(double, p), TL_UPDATE(double, txx), TL_UPDATE(double, tyy),
        TL_READ_RANGE(double, vx, 0, 1), TL_READ_RANGE(double, vy, 0, 0, 0, 1), TL_READ(double, keep, 0),
        TL_VALUE(double, modulus))
{
    const double xx = TL_AT(vx, 1, 0) - TL_AT(vx), yy = TL_AT(vy, 0, 1) - TL_AT(vy);
    TL_AT(p) -= 0.5 * modulus * (xx + yy);
    TL_AT(txx) = TL_AT(keep) * (TL_AT(txx) + 2 * modulus * xx);
    TL_AT(tyy) = TL_AT(keep) * (TL_AT(tyy) + 2 * modulus * yy);
}

TL_STEP(bench_shear_stress, TL_UPDATE(double, txy), TL_READ_RANGE(double, vx, 0, 0, -1, 0),
        TL_READ_RANGE(double, vy, -1, 0), TL_READ(double, keep, 0), TL_VALUE(double, modulus))
{
    TL_AT(txy) = TL_AT(keep) *
                 (TL_AT(txy) + modulus * ((TL_AT(vx) - TL_AT(vx, 0, -1)) + (TL_AT(vy) - TL_AT(vy, -1, 0))));
}

TL_STEP(bench_momentum, TL_UPDATE(double, vx), TL_UPDATE(double, vy), TL_READ_RANGE(double, p, -1, 0, -1, 0),
        TL_READ_RANGE(double, txx, -1, 0), TL_READ_RANGE(double, tyy, 0, 0, -1, 0),
        TL_READ_RANGE(double, txy, 0, 1, 0, 1), TL_READ(double, weight, 0), TL_VALUE(double, step),
        TL_MAX(residual))
{
    const double along_x =
        (TL_AT(txx) - TL_AT(txx, -1, 0)) - (TL_AT(p) - TL_AT(p, -1, 0)) + (TL_AT(txy, 0, 1) - TL_AT(txy));
    const double along_y = (TL_AT(tyy) - TL_AT(tyy, 0, -1)) - (TL_AT(p) - TL_AT(p, 0, -1)) +
                           (TL_AT(txy, 1, 0) - TL_AT(txy)) - TL_AT(weight);
    TL_AT(vx) += step * along_x;
    TL_AT(vy) += step * along_y;
    TL_REDUCE(residual, fabs(along_x) + fabs(along_y));
}

TL_MODULE(bench_stokes, bench_normal_stress, bench_shear_stress, bench_momentum);
