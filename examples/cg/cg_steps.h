/* Conjugate gradients. A point is a row of the matrix. */
#include <tailloop/step.h>

/* x = p = 0, r = b */
TL_STEP(start_at_zero, TL_READ(double, b, 0), TL_WRITE(double, x), TL_WRITE(double, r), TL_WRITE(double, p),
        TL_SUM(rr))
{
    TL_AT(x) = TL_AT(p) = 0;
    TL_AT(r) = TL_AT(b);
    TL_REDUCE(rr, TL_AT(b) * TL_AT(b));
}

/* p = r + beta p */
TL_STEP(turn, TL_UPDATE(double, p), TL_READ(double, r, 0), TL_SCALAR(rr), TL_SCALAR(old_rr))
{
    TL_AT(p) = TL_AT(r) + rr / old_rr * TL_AT(p);
}

/* q = A p */
TL_STEP(multiply, TL_READ_RANGE(int32_t, row_start, 0, 1), TL_TABLE(int32_t, column), TL_TABLE(double, entry),
        TL_TABLE(double, p), TL_WRITE(double, q), TL_SUM(pq))
{
    double sum = 0;
    for (int32_t k = TL_AT(row_start, 0); k < TL_AT(row_start, 1); k++)
        sum += TL_ELEMENT(entry, k) * TL_ELEMENT(p, TL_ELEMENT(column, k));
    TL_AT(q) = sum;
    TL_REDUCE(pq, TL_ELEMENT(p, TL_X) * sum);
}

TL_STEP(find_alpha, TL_SCALAR(rr), TL_SCALAR(pq), TL_SCALAR_UPDATE(alpha), TL_SCALAR_UPDATE(old_rr))
{
    *alpha = rr / pq;
    *old_rr = rr;
}

/* x += alpha p, r -= alpha q */
TL_STEP(descend, TL_UPDATE(double, x), TL_UPDATE(double, r), TL_READ(double, p, 0), TL_READ(double, q, 0),
        TL_SCALAR(alpha), TL_SUM(rr))
{
    TL_AT(x) += alpha * TL_AT(p);
    TL_AT(r) -= alpha * TL_AT(q);
    TL_REDUCE(rr, TL_AT(r) * TL_AT(r));
}

TL_MODULE(csr_cg, start_at_zero, turn, multiply, find_alpha, descend);
