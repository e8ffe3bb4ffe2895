#include <tailloop/step.h>

/* The exact motion of two neighbours that feel only each other: stay = cos(dt), and move = i sin(dt). */
TL_STEP(hop, TL_UPDATE(tl_complex, first), TL_UPDATE(tl_complex, second), TL_VALUE(double, stay),
        TL_VALUE(tl_complex, move))
{
    const tl_complex a = TL_AT(first), b = TL_AT(second);
    TL_AT(first) = tl_cadd(tl_cscale(a, stay), tl_cmul(move, b));
    TL_AT(second) = tl_cadd(tl_cscale(b, stay), tl_cmul(move, a));
}

/* The exact motion in a potential V alone: phase = exp(-i V dt). */
TL_STEP(turn, TL_UPDATE(tl_complex, psi), TL_VALUE(tl_complex, phase))
{
    TL_AT(psi) = tl_cmul(phase, TL_AT(psi));
}

TL_STEP(weigh, TL_READ(tl_complex, psi, 0), TL_SUM(probability))
{
    TL_REDUCE(probability, tl_cnorm(TL_AT(psi)));
}

TL_MODULE(schroedinger, hop, turn, weigh);
