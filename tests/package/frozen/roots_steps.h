#include <tailloop/step.h>

TL_STEP(heron, TL_READ(double, square, 0), TL_UPDATE(double, root), TL_MAX(error))
{
    TL_AT(root, 0) = 0.5 * (TL_AT(root, 0) + TL_AT(square, 0) / TL_AT(root, 0));
    TL_REDUCE(error, fabs(TL_AT(root, 0) * TL_AT(root, 0) - TL_AT(square, 0)));
}

TL_MODULE(roots, heron);
