/* Included once for each of float and double, as REAL. */

typedef struct NAMED(arrays) {
    REAL *near, *ahead, *written, *updated, *table, *scattered;
    double sum, most, least;
} NAMED(arrays);

static REAL *NAMED(random)(int64_t count, uint64_t seed)
{
    REAL *values = scratch((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = (REAL)random_fraction(&seed);
    return values;
}

static void NAMED(by_hand)(NAMED(arrays) * a, tl_shape shape, physics constants, int64_t n)
{
    const int64_t row = shape.x, slice = shape.x * shape.y;
    a->sum = 0, a->most = -INFINITY, a->least = INFINITY;
    for (int64_t z = 1; z < shape.z - 1; z++)
        for (int64_t y = 1; y < shape.y - 1; y++)
            for (int64_t x = 1, i = z * slice + y * row + 1; x < shape.x - 2; x++, i++) {
                const REAL slope = a->near[i + 1 - row + slice] - a->near[i - 1 + row - slice];
                const REAL value = (REAL)0.3 * slope + a->ahead[i + 2 - row] / SQRT(a->near[i] + 1);
                a->written[i] = FMA(value, (REAL)constants.viscosity, (REAL)weights[x % 3]);
                a->updated[i] += (REAL)0.1 * a->table[(x + n) % 5 + 5 * (y % constants.order) + 15 * (z % 2)];
                a->scattered[slice * shape.z - 1 - i] = value > slope ? value : slope;
                a->sum += (double)(x + 1000 * y + z);
                a->most = value > a->most ? value : a->most;
                a->least = slope > 0 && slope < a->least ? slope : a->least;
            }
}

static void NAMED(check_every_kind)(tl_context *context, tl_shape shape)
{
    const int64_t count = elements_of(shape);
    note("%d points of %d bytes", (int)count, (int)sizeof(REAL));
    NAMED(arrays)
    a = {NAMED(random)(count, 1), NAMED(random)(count, 2), NAMED(random)(count, 3),
         NAMED(random)(count, 4), NAMED(random)(30, 5),    .scattered = NAMED(random)(count, 6)};
    int32_t *targets = scratch((size_t)count * sizeof *targets);
    for (int64_t i = 0; i < count; i++)
        targets[i] = (int32_t)(count - 1 - i);
    tl_field *written = typed_field(context, TYPE, shape, a.written);
    tl_field *updated = typed_field(context, TYPE, shape, a.updated);
    tl_field *scattered = typed_field(context, TYPE, (tl_shape){.x = count}, a.scattered);
    tl_scalar *sum = tl_scalar_create(context, 7), *most = tl_scalar_create(context, 7);
    tl_scalar *least = tl_scalar_create(context, -7);
    physics *constants = scratch(sizeof *constants);
    tl_loop *loop = tl_loop_create(context, NULL);
    TL_ADD_STEP(loop, NAMED(every_kind), tl_box_3d(1, shape.x - 2, 1, shape.y - 1, 1, shape.z - 1),
                .near = typed_field(context, TYPE, shape, a.near),
                .ahead = typed_field(context, TYPE, shape, a.ahead), .written = written, .updated = updated,
                .scattered = scattered,
                .table = typed_field(context, TYPE, (tl_shape){.x = 5, .y = 3, .z = 2}, a.table),
                .target = typed_field(context, TL_I32, shape, targets), .gain = (REAL)0.3,
                .constants = constants, .dt = tl_scalar_create(context, 0.1), .n = loop, .sum = sum,
                .most = most, .least = least);
    tl_loop_repeat(loop, 3);
    for (int run = 0; run < 2; run++) {
        *constants = (physics){.viscosity = 0.7 + run, .order = 2 + run};
        RUN(loop);
        for (int64_t n = 0; n < 3; n++)
            NAMED(by_hand)(&a, shape, *constants, n);
        CHECK_FIELD(written, a.written);
        CHECK_FIELD(updated, a.updated);
        CHECK_FIELD(scattered, a.scattered);
        CHECK_SAME(value_of(sum), a.sum);
        CHECK_SAME(value_of(most), a.most);
        CHECK_SAME(value_of(least), a.least);
    }
}

#undef REAL
#undef TYPE
#undef NAMED
#undef SQRT
#undef FMA
