/* Multigrid-preconditioned CG by hand for a GPU, for -div grad u = 1 alone.
 *
 * A level halves every axis, with one red-black sweep before and one after. That is four kernels, as the
 * sweep from zero is one, the residual is part of the restriction, and the interpolation is part of the next
 * half sweep. All the small levels are one kernel of one block. */
#include "gpu_work.cuh"

enum { MOST_LEVELS = 18, SMALL_LEVEL = 4096, TAIL_THREADS = 1024 };
enum { RZ = 0, PQ = 2 }; /* places in the scalars; r . z has one for even iterations and one for odd */

/* The points 1 to count along each axis, inside a layer of zeros. A 2D level has only z = 0. */
struct level {
    int count[3], stride[3];
    double
        gap[3]; /* from the last point to the wall, in spacings: less than 1 once an even count is halved */
    double wall[3]; /* what that adds to the last point's diagonal */
    double *b, *e;
};

struct hierarchy {
    int count;
    level levels[MOST_LEVELS];
    double *p, *q;
    int64_t doubles;
};

struct place {
    int at[3];

    __device__ int index(const level &on) const
    {
        return at[0] + at[1] * on.stride[1] + at[2] * on.stride[2];
    }
    __device__ place moved(int axis, int by) const
    {
        place other = *this;
        other.at[axis] += by;
        return other;
    }
    __device__ bool is_red() const
    {
        return (at[0] + at[1] + at[2]) % 2 == 0;
    }
};

template <int axes> static __device__ bool is_inside(const level &on, place p)
{
    bool inside = true;
    for (int axis = 0; axis < axes; axis++)
        inside = inside && p.at[axis] >= 1 && p.at[axis] <= on.count[axis];
    return inside;
}

template <int axes> static __device__ double diagonal(const level &on, place p)
{
    double sum = 2 * axes;
    for (int axis = 0; axis < axes; axis++)
        sum += p.at[axis] == on.count[axis] ? on.wall[axis] : 0;
    return sum;
}

/* Only the points beside the far walls need a division. */
template <int axes> static __device__ double over_diagonal(const level &on, place p, double value)
{
    const double divisor = diagonal<axes>(on, p);
    return divisor == 2 * axes ? value * (0.5 / axes) : value / divisor;
}

template <int axes, typename Value> static __device__ double around(place p, Value value)
{
    double sum = 0;
    for (int axis = 0; axis < axes; axis++)
        sum += value(p.moved(axis, -1)) + value(p.moved(axis, 1));
    return sum;
}

/* The share that a fine point has of a coarse point beside or under it. */
template <int axes> static __device__ double weight(const level &fine, place p)
{
    double product = 1;
    for (int axis = 0; axis < axes; axis++)
        product *= p.at[axis] % 2 == 0             ? 1
                   : p.at[axis] < fine.count[axis] ? 0.5
                                                   : fine.gap[axis] / (1 + fine.gap[axis]);
    return product;
}

template <int axes> static __device__ double interpolated(const level &fine, const level &coarse, place p)
{
    double sum = 0;
    for (int corner = 0; corner < 1 << axes; corner++) {
        place from = {{0, 0, 0}};
        bool exists = true;
        for (int axis = 0; axis < axes; axis++) {
            from.at[axis] = p.at[axis] / 2 + (corner >> axis & 1);
            exists = exists && (corner >> axis & 1) <= p.at[axis] % 2;
        }
        sum += exists ? coarse.e[from.index(coarse)] : 0;
    }
    return weight<axes>(fine, p) * sum;
}

/* After the black half of a sweep, only red points have a residual. */
template <int axes> static __device__ double restricted(const level &fine, place coarse)
{
    double sum = 0;
    for (int z = 2 - axes; z <= axes - 2; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) {
                const place p = {{2 * coarse.at[0] + x, 2 * coarse.at[1] + y, 2 * coarse.at[2] + z}};
                if ((x + y + z) % 2 == 0 && is_inside<axes>(fine, p))
                    sum += weight<axes>(fine, p) *
                           around<axes>(p, [&](place q) { return fine.e[q.index(fine)]; });
            }
    return sum * 4 / (1 << axes);
}

enum phase { SWEEP_FROM_ZERO, RESTRICT, CORRECT_BLACK, RED };

/* One point's work, on the coarse level for RESTRICT and else on the fine. The last level has no coarse one.
 */
template <int axes, phase which>
static __device__ void work_at(const level &fine, const level &coarse, place p)
{
    if (which == RESTRICT) {
        coarse.b[p.index(coarse)] = restricted<axes>(fine, p);
        return;
    }
    if (which != SWEEP_FROM_ZERO && p.is_red() != (which == RED))
        return;
    const auto neighbour = [&](place q) {
        if (which == SWEEP_FROM_ZERO)
            return over_diagonal<axes>(fine, q, fine.b[q.index(fine)]);
        const bool corrected = which == CORRECT_BLACK && coarse.e && is_inside<axes>(fine, q);
        return fine.e[q.index(fine)] + (corrected ? interpolated<axes>(fine, coarse, q) : 0);
    };
    const double pull = which == SWEEP_FROM_ZERO && p.is_red() ? 0 : around<axes>(p, neighbour);
    fine.e[p.index(fine)] = over_diagonal<axes>(fine, p, fine.b[p.index(fine)] + pull);
}

template <int axes> static __device__ place my_place()
{
    return {{THREAD_X + 1, THREAD_Y + 1, axes == 3 ? (int)blockIdx.z + 1 : 0}};
}

/* The last kernel of the cycle also makes r . z. */
template <int axes, phase which> static __global__ void wide_phase(level fine, level coarse, double *rz)
{
    const place p = my_place<axes>();
    const bool inside = is_inside<axes>(which == RESTRICT ? coarse : fine, p);
    if (inside)
        work_at<axes, which>(fine, coarse, p);
    if (rz)
        add_over_block(rz, inside ? fine.b[p.index(fine)] * fine.e[p.index(fine)] : 0);
}

template <int axes, phase which> static __device__ void block_phase(const level &fine, const level &coarse)
{
    const int *count = which == RESTRICT ? coarse.count : fine.count;
    for (int i = (int)threadIdx.x; i < count[0] * count[1] * count[2]; i += TAIL_THREADS) {
        const int row = i / count[0];
        work_at<axes, which>(fine, coarse,
                             {{i % count[0] + 1, row % count[1] + 1, axes == 3 ? row / count[1] + 1 : 0}});
    }
    __syncthreads();
}

template <int axes>
static __global__ void __launch_bounds__(TAIL_THREADS)
    small_levels(const __grid_constant__ hierarchy all, int first)
{
    for (int i = first; i < all.count; i++) {
        block_phase<axes, SWEEP_FROM_ZERO>(all.levels[i], all.levels[i + 1]);
        block_phase<axes, RESTRICT>(all.levels[i], all.levels[i + 1]);
    }
    for (int i = all.count - 1; i >= first; i--) {
        block_phase<axes, CORRECT_BLACK>(all.levels[i], all.levels[i + 1]);
        block_phase<axes, RED>(all.levels[i], all.levels[i + 1]);
    }
}

enum cg_phase { START, DIRECT, APPLY, ADVANCE };

template <int axes, cg_phase which>
static __global__ void cg_phase_of(level top, double *u, double *p, double *q, double *scalars, int turn)
{
    const place here = my_place<axes>();
    const int i = here.index(top);
    const bool inside = is_inside<axes>(top, here), first = THREAD_X + THREAD_Y + blockIdx.z == 0;
    const double rz = scalars[RZ + turn];
    if (which == START && inside)
        top.b[i] = 1;
    if (which == DIRECT && inside)
        p[i] = top.e[i] + (scalars[RZ + 1 - turn] > 0 ? rz / scalars[RZ + 1 - turn] * p[i] : 0);
    if (which == APPLY && inside)
        q[i] = 2 * axes * p[i] - around<axes>(here, [&](place other) { return p[other.index(top)]; });
    if (which == APPLY)
        add_over_block(&scalars[PQ], inside ? p[i] * q[i] : 0);
    if (which == ADVANCE && inside && scalars[PQ] > 0) {
        const double alpha = rz / scalars[PQ];
        u[i] += alpha * p[i];
        top.b[i] -= alpha * q[i];
    }
    if (first && (which == DIRECT || which == ADVANCE))
        scalars[which == DIRECT ? PQ : RZ + 1 - turn] = 0;
}

/* With no memory, this only counts it. Coarsening ends when an axis has one point, as a sweep then suffices.
 */
static hierarchy lay_out(grid size, double *memory)
{
    const int axes = size.z > 1 ? 3 : 2;
    hierarchy all = {};
    const auto take = [&](int64_t count) {
        all.doubles += count;
        return memory ? memory + all.doubles - count : NULL;
    };
    level next = {
        {(int)size.x - 2, (int)size.y - 2, axes == 3 ? (int)size.z - 2 : 1}, {}, {1, 1, 1}, {}, NULL, NULL};
    while (next.count[0] > 0 && next.count[1] > 0 && next.count[2] > 0) {
        next.stride[1] = next.count[0] + 2;
        next.stride[2] = next.stride[1] * (next.count[1] + 2);
        next.b = take((int64_t)next.stride[2] * (axes == 3 ? next.count[2] + 2 : 1));
        next.e = take((int64_t)next.stride[2] * (axes == 3 ? next.count[2] + 2 : 1));
        all.levels[all.count++] = next;
        for (int axis = 0; axis < axes; axis++) {
            next.gap[axis] = (next.count[axis] % 2 + next.gap[axis]) / 2;
            next.wall[axis] = 1 / next.gap[axis] - 1;
            next.count[axis] /= 2;
        }
    }
    all.p = take(points_of(size));
    all.q = take(points_of(size));
    return all;
}

template <int axes, phase which>
static void launch_phase(gpu_work *work, const level *fine, double *rz = NULL)
{
    const int *count = fine[which == RESTRICT].count;
    if (count[0] > 0)
        launch(work, TL_HOST_ADDRESS(wide_phase<axes, which>), OVER(count[0], count[1], count[2]), fine[0],
               fine[1], rz);
}

template <int axes, cg_phase which> static void launch_cg(gpu_work *work, const hierarchy &all, int turn)
{
    const int *count = all.levels[0].count;
    launch(work, TL_HOST_ADDRESS(cg_phase_of<axes, which>), OVER(count[0], count[1], count[2]), all.levels[0],
           work->arrays[0], all.p, all.q, work->scalars, turn);
}

template <int axes> static void iterate_in(gpu_work *work, int turn)
{
    const hierarchy all = lay_out(work->job.size, work->scratch);
    const level *on = all.levels;
    do {
        launch_phase<axes, SWEEP_FROM_ZERO>(work, on);
        launch_phase<axes, RESTRICT>(work, on++);
    } while (on->count[0] * on->count[1] * on->count[2] > SMALL_LEVEL);
    launch(work, TL_HOST_ADDRESS(small_levels<axes>), 1, TAIL_THREADS, all, (int)(on - all.levels));
    while (on != all.levels) {
        launch_phase<axes, CORRECT_BLACK>(work, --on);
        launch_phase<axes, RED>(work, on, on == all.levels ? work->scalars + RZ + turn : NULL);
    }
    launch_cg<axes, DIRECT>(work, all, turn);
    launch_cg<axes, APPLY>(work, all, turn);
    launch_cg<axes, ADVANCE>(work, all, turn);
}

static void begin(gpu_work *work)
{
    (work->job.size.z > 1 ? launch_cg<3, START>
                          : launch_cg<2, START>)(work, lay_out(work->job.size, work->scratch), 0);
}

static void iterate(gpu_work *work, int64_t n)
{
    (work->job.size.z > 1 ? iterate_in<3> : iterate_in<2>)(work, (int)(n % 2));
}

static int64_t scratch_doubles(grid size)
{
    return lay_out(size, NULL).doubles;
}

const gpu_loop *gpu_vcycle_loop()
{
    static const gpu_loop loop = {&vcycle_workload, begin, iterate, NULL, NULL, scratch_doubles};
    return &loop;
}
