/* The lid-driven cavity in vorticity w and stream function psi, on a square of side 1 with spacing h. */
#include <tailloop/step.h>

/* Thom's formula. `inside` is a view of psi one point in from the wall. */
TL_STEP(bench_wall, TL_WRITE(double, w), TL_READ(double, inside, 0), TL_VALUE(double, h),
        TL_VALUE(double, speed))
{
    TL_AT(w) = -2 * (TL_AT(inside) + speed * h) / (h * h);
}

TL_STEP(bench_speed, TL_READ(double, psi, 1), TL_MAX(most))
{
    TL_REDUCE(most, fabs(TL_AT(psi, 0, 1) - TL_AT(psi, 0, -1)) + fabs(TL_AT(psi, 1, 0) - TL_AT(psi, -1, 0)));
}

TL_STEP(bench_time_step, TL_SCALAR(most), TL_SCALAR_UPDATE(dt), TL_VALUE(double, h),
        TL_VALUE(double, viscosity))
{
    *dt = tl_min(0.2 * h * h / viscosity, 0.5 * h / (1 + most / (2 * h)));
}

TL_STEP(bench_transport, TL_READ(double, w, 1), TL_READ(double, psi, 1), TL_WRITE(double, next),
        TL_SCALAR(dt), TL_VALUE(double, h), TL_VALUE(double, viscosity))
{
    const double carried = (TL_AT(psi, 0, 1) - TL_AT(psi, 0, -1)) * (TL_AT(w, 1, 0) - TL_AT(w, -1, 0)) -
                           (TL_AT(psi, 1, 0) - TL_AT(psi, -1, 0)) * (TL_AT(w, 0, 1) - TL_AT(w, 0, -1));
    const double spread = TL_AT(w, -1, 0) + TL_AT(w, 1, 0) + TL_AT(w, 0, -1) + TL_AT(w, 0, 1) - 4 * TL_AT(w);
    TL_AT(next) = TL_AT(w) + dt / (h * h) * (viscosity * spread - 0.25 * carried);
}

TL_STEP(bench_overrelax, TL_UPDATE(double, psi), TL_READ(double, around, 1), TL_READ(double, w, 0),
        TL_VALUE(double, h), TL_VALUE(double, omega))
{
    const double sum =
        TL_AT(around, -1, 0) + TL_AT(around, 1, 0) + TL_AT(around, 0, -1) + TL_AT(around, 0, 1);
    TL_AT(psi) += omega * (0.25 * (sum + h * h * TL_AT(w)) - TL_AT(psi));
}

TL_STEP(bench_defect, TL_READ(double, psi, 1), TL_READ(double, w, 0), TL_VALUE(double, h), TL_MAX(defect))
{
    const double sum = TL_AT(psi, -1, 0) + TL_AT(psi, 1, 0) + TL_AT(psi, 0, -1) + TL_AT(psi, 0, 1);
    TL_REDUCE(defect, fabs(0.25 * (sum + h * h * TL_AT(w)) - TL_AT(psi)));
}

TL_MODULE(bench_cavity, bench_wall, bench_speed, bench_time_step, bench_transport, bench_overrelax,
          bench_defect);
