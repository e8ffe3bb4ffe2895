/* The graph engine: the program as a CUDA graph with a WHILE node for each loop.
 *
 * A driver node walks the program as a relauncher does. Where that would launch a segment, the driver writes
 * orders for the segment's nodes, which do nothing without one. Another driver follows them. A WHILE node
 * goes round for as long as the next segment is inside its loop. So a resume, which may start anywhere, needs
 * nothing of its own: the nodes before its position do nothing.
 *
 * Where iterations decide nothing, the graph holds their segment several times, and one driver serves them
 * all.
 */
#include "gpu.h"

#include <stdlib.h>
#include <string.h>

#if CUDART_VERSION >= 12040

/* A graph under construction, and the nodes that its next one waits for. */
typedef struct chain {
    cudaGraph_t graph;
    cudaGraphNode_t last[TL_FORK_LAUNCHES];
    size_t count;
} chain;

static tl_status add_node(const chain *after, const tl_host_launch *launch, cudaGraphNode_t *node)
{
    struct cudaKernelNodeParams parameters;
    memset(&parameters, 0, sizeof parameters);
    parameters.func = (void *)launch->kernel;
    parameters.gridDim = launch->grid;
    parameters.blockDim = launch->block;
    parameters.sharedMemBytes = launch->shared_bytes;
    parameters.kernelParams = (void **)launch->arguments;
    return TL_CUDA(cudaGraphAddKernelNode(node, after->graph, after->count ? after->last : NULL, after->count,
                                          &parameters));
}

static tl_status add_own_kernel(tl_executable *executable, chain *at, const void *kernel, unsigned blocks,
                                unsigned threads, int32_t module, int32_t segment)
{
    tl_host_launch launch = {kernel, tl_dim3(blocks, 1, 1), tl_dim3(threads, 1, 1), 0,
                             .arguments = {&executable->engine_program, &module, &segment}};
    cudaGraphNode_t node;
    TL_TRY(add_node(at, &launch, &node));
    *at = (chain){at->graph, {node}, 1};
    return TL_OK;
}

static tl_status add_driver(tl_executable *executable, chain *at, int32_t segment, int32_t module)
{
    return add_own_kernel(executable, at, tl_driver_of(executable, module, TL_GRAPH_DRIVER), 1,
                          executable->program.block_threads, module, segment);
}

/* Adds a node that runs `body` while, or if, the next segment is within first..last. */
static tl_status add_conditional(tl_executable *executable, chain *at, enum cudaGraphConditionalNodeType type,
                                 int32_t first, int32_t last, chain *body)
{
    tl_settings *settings = tl_writable(executable, executable->program.settings);
    struct cudaGraphNodeParams parameters;
    cudaGraphNode_t node;
    memset(&parameters, 0, sizeof parameters);
    TL_TRY(TL_CUDA(cudaGraphConditionalHandleCreate(
        &parameters.conditional.handle, tl_gpu_part_of(executable)->graph, 0, cudaGraphCondAssignDefault)));
    tl_condition *conditions = tl_writable(executable, executable->program.conditions);
    conditions[settings->condition_count++] = (tl_condition){parameters.conditional.handle, first, last};
    parameters.type = cudaGraphNodeTypeConditional;
    parameters.conditional.type = type;
    parameters.conditional.size = 1;
#if CUDART_VERSION >= 13000
    TL_TRY(TL_CUDA(
        cudaGraphAddNode(&node, at->graph, at->count ? at->last : NULL, NULL, at->count, &parameters)));
#else
    TL_TRY(TL_CUDA(cudaGraphAddNode(&node, at->graph, at->count ? at->last : NULL, at->count, &parameters)));
#endif
    *at = (chain){at->graph, {node}, 1};
    *body = (chain){.graph = parameters.conditional.phGraph_out[0]};
    return TL_OK;
}

static bool is_opaque(const tl_op *first)
{
    bool opaque = false;
    for (int32_t i = 0; i < first->segment; i++)
        opaque = opaque || first[i].kind != TL_OP_WIDE;
    return opaque;
}

/* How often a loop's first segment may follow itself in iterations that decide nothing, and in `period` the
 * fewest iterations between two that do more. Together the copies do at most half the work between two polls.
 */
static int32_t most_copies(const tl_schedule *schedule, int32_t loop, int64_t *period)
{
    const tl_loop_layout *layout = &schedule->layouts.items[loop];
    const tl_op *test = &schedule->ops.items[layout->test], *op = test + 1;
    int64_t work = test->work;
    *period = INT64_MAX;
    if (op->segment == 0 || is_opaque(op) || layout->most_repeats > 1)
        return 1;
    for (; op <= test + test[1].segment; op++)
        work += op->work;
    while (op->kind == TL_OP_SWAP || op->kind == TL_OP_EVERY) {
        *period = op->kind == TL_OP_EVERY ? tl_least(*period, op->period) : *period;
        op = op->kind == TL_OP_EVERY ? &schedule->ops.items[op->target] : op + 1;
    }
    return op->kind == TL_OP_NEXT ? (int32_t)tl_greatest(schedule->tuning.poll_work / 2 / work, 1) : 1;
}

/* The iterations between two decisions are shared out evenly, since a copy without an order is wasted. */
static int32_t copies_for_rule(const tl_schedule *schedule, int32_t loop)
{
    const tl_rule *rule = &schedule->loops.items[loop]->rule;
    int64_t quiet;
    const int32_t most = most_copies(schedule, loop, &quiet);
    quiet = tl_least(tl_least(quiet, rule->check_every ? rule->check_every : INT64_MAX),
                     tl_least(rule->cap, INT32_MAX));
    return quiet < 1 ? 1 : (int32_t)tl_divide_up(quiet, tl_divide_up(quiet, most));
}

static bool begins_iteration(const tl_schedule *schedule, int32_t segment)
{
    return schedule->ops.items[segment - 1].kind == TL_OP_TEST;
}

static tl_status add_launches(tl_executable *executable, chain *at, int32_t segment, int32_t copy)
{
    const tl_op *first = &executable->schedule->ops.items[segment];
    tl_host_launch launch;
    for (const tl_op *op = first; op < first + first->segment; op++) {
        const tl_order *order =
            op->kind == TL_OP_WIDE
                ? &executable->on_engine.orders[executable->program.wides[op->wide].first_order + copy]
                : NULL;
        chain next = {.graph = at->graph, .count = (size_t)op->count};
        for (int32_t i = 0; i < op->count; i++) {
            tl_describe_launch(executable, op, i, order, &launch);
            TL_TRY(add_node(at, &launch, &next.last[i]));
        }
        *at = next;
    }
    return TL_OK;
}

/* A kernel of steps looks for its order itself. A user's kernel cannot, so it needs an IF node. */
static tl_status add_segment(tl_executable *executable, chain *at, int32_t segment)
{
    const tl_op *first = &executable->schedule->ops.items[segment];
    const int32_t copies =
        begins_iteration(executable->schedule, segment) ? executable->program.unrolling[first->loop] : 1;
    chain body;
    if (is_opaque(first))
        TL_TRY(add_conditional(executable, at, cudaGraphCondTypeIf, segment, segment, &body));
    for (int32_t copy = 0; copy < copies; copy++)
        TL_TRY(add_launches(executable, is_opaque(first) ? &body : at, segment, copy));
    return add_driver(executable, at, segment, first->next_module);
}

/* A driver stops at small steps of another module, so with several modules those get a driver of their own.
 */
static bool needs_node(const tl_schedule *schedule, const tl_op *op)
{
    return op->segment > 0 ||
           (op->kind == TL_OP_BLOCK && op->module != TL_NO_MODULE && schedule->modules.count > 1);
}

static tl_status add_ops(tl_executable *executable, chain *at, int32_t first, int32_t end)
{
    const tl_schedule *schedule = executable->schedule;
    const tl_op *ops = schedule->ops.items;
    for (int32_t position = first; position < end; position++) {
        if (needs_node(schedule, &ops[position]))
            TL_TRY(add_segment(executable, at, position));
        if (ops[position].kind != TL_OP_TEST)
            continue;
        const int32_t exit = schedule->layouts.items[ops[position].loop].exit;
        int32_t inside = position;
        while (inside < exit && !needs_node(schedule, &ops[inside]))
            inside++;
        if (inside < exit) {
            chain body;
            TL_TRY(add_conditional(executable, at, cudaGraphCondTypeWhile, position, exit - 1, &body));
            TL_TRY(add_ops(executable, &body, position + 1, exit));
        }
        position = exit - 1;
    }
    return TL_OK;
}

/* A graph freezes its kernels' arguments. Holding a field's address makes every run bring its data back
 * there. */
static tl_status freeze_arguments(tl_executable *executable)
{
    const tl_schedule *schedule = executable->schedule;
    for (int32_t call = 0; call < schedule->calls.count; call++)
        for (int32_t i = 0; i < schedule->calls.items[call].patch_count; i++) {
            const tl_patch *patch = &schedule->patches.items[schedule->calls.items[call].first_patch + i];
            if (patch->field < 0 || patch->swapped)
                return tl_fail(TL_ERROR_UNSUPPORTED,
                               "kernel \"%s\" takes %s, and the graph engine cannot change a kernel's "
                               "arguments: use cdp, or write it as a step",
                               tl_item_name(schedule->call_items.items[call]),
                               patch->swapped ? "a field that is swapped" : "an iteration number");
            executable->program.tables.buffers[patch->field] =
                tl_field_data(schedule->fields.items[patch->field].field);
        }
    return TL_OK;
}

static tl_status allocate_orders(tl_executable *executable)
{
    const tl_schedule *schedule = executable->schedule;
    tl_gpu_part *gpu = executable->engine_data;
    int32_t count = 0;
    for (int32_t segment = 0; segment < schedule->ops.count; segment++) {
        const tl_op *first = &schedule->ops.items[segment];
        int64_t period;
        const int32_t copies = first->segment && begins_iteration(schedule, segment)
                                   ? most_copies(schedule, first->loop, &period)
                                   : 1;
        for (const tl_op *op = first; op < first + first->segment; op++)
            if (op->kind == TL_OP_WIDE) {
                ((tl_wide *)tl_writable(executable, executable->program.wides))[op->wide].first_order = count;
                count += copies;
            }
    }
    gpu->order_bytes = (size_t)count * sizeof(tl_order);
    return count == 0
               ? TL_OK
               : executable->context->backend->allocate(executable->context, TL_ON_ENGINE, gpu->order_bytes,
                                                        (void **)&executable->on_engine.orders);
}

static tl_status build_graph(tl_executable *executable)
{
    const tl_schedule *schedule = executable->schedule;
    tl_gpu_part *gpu = executable->engine_data;
    int32_t *unrolling = tl_writable(executable, executable->program.unrolling);
    for (int32_t loop = 0; loop < schedule->loops.count; loop++)
        unrolling[loop] = copies_for_rule(schedule, loop);
    ((tl_settings *)tl_writable(executable, executable->program.settings))->condition_count = 0;
    TL_TRY(TL_CUDA(cudaGraphCreate(&gpu->graph, 0)));
    chain root = {.graph = gpu->graph};
    TL_TRY(add_driver(executable, &root, -1, schedule->ops.items[0].next_module));
    TL_TRY(add_ops(executable, &root, 0, schedule->ops.count));
    if (schedule->swapped_count > 0)
        TL_TRY(add_own_kernel(executable, &root, tl_builtin_code.host_addresses[TL_RESTORE],
                              executable->program.restore_blocks, TL_BLOCK_THREADS, 0, 0));
    TL_TRY(tl_send_image(executable, executable->program.settings, executable->settings_bytes));
    TL_TRY(tl_send_image(executable, executable->program.conditions,
                         (size_t)executable->program.settings->condition_count * sizeof(tl_condition)));
    return TL_CUDA(cudaGraphInstantiate(&gpu->instance, gpu->graph, 0));
}

static tl_status build(tl_executable *executable)
{
    TL_TRY(freeze_arguments(executable));
    TL_TRY(allocate_orders(executable));
    return build_graph(executable);
}

/* A stop rule may change between runs, and the number of copies that suits it does too. */
static tl_status start(tl_executable *executable)
{
    tl_gpu_part *gpu = executable->engine_data;
    bool suits = gpu->instance != NULL;
    for (int32_t loop = 0; loop < executable->schedule->loops.count; loop++)
        suits = suits && executable->program.unrolling[loop] == copies_for_rule(executable->schedule, loop);
    if (!suits) {
        tl_destroy_graph(gpu);
        TL_TRY(build_graph(executable));
    }
    tl_gpu_part_of(executable)->host_launches++;
    return TL_CUDA(cudaGraphLaunch(gpu->instance, executable->context->options.stream));
}

static tl_status prepare(tl_executable *executable)
{
    return tl_prepare_gpu(executable, build, start);
}

static tl_status probe(int device)
{
    int driver = 0;
    TL_TRY(tl_probe_gpu(device));
    if (TL_CUDA(cudaDriverGetVersion(&driver)) != TL_OK || driver < 12040)
        return tl_fail(TL_ERROR_UNAVAILABLE,
                       "WHILE nodes need a driver for CUDA 12.4, and this one is for %d.%d", driver / 1000,
                       driver % 1000 / 10);
    return TL_OK;
}

const tl_engine_class tl_graph_engine = {.backend = &tl_gpu_backend,
                                         .tuning = {.fuses = true,
                                                    .makes_grids = true,
                                                    .forks = true,
                                                    .drives_in_blocks = true,
                                                    .repeats = true,
                                                    .halos = true,
                                                    .orders = true,
                                                    .poll_work = TL_GPU_POLL_WORK,
                                                    .small_rounds = 64},
                                         .probe = probe,
                                         .prepare = prepare,
                                         .discard = tl_discard_gpu,
                                         .launch = tl_launch_gpu,
                                         .wait = tl_wait_for_gpu};

#else

static tl_status probe(int device)
{
    (void)device;
    return tl_fail(TL_ERROR_UNAVAILABLE,
                   "WHILE nodes need CUDA 12.4, and this build of tailloop was made with %d.%d",
                   CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

const tl_engine_class tl_graph_engine = {.probe = probe};

#endif
