/* A plan in words, as JSON and as a Graphviz graph. */
#include "plan.h"

#include "planner/access.h"
#include "text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *step_name(const tl_cut *cut, int side)
{
    return tl_item_name(cut->items[side]);
}

static const char *declaration_name(const tl_cut *cut, int side)
{
    return cut->items[side]->step->declarations()[cut->declarations[side]].name;
}

static const char *verb_for(const tl_cut *cut, int side)
{
    const tl_kind kind = cut->items[side]->step->declarations()[cut->declarations[side]].kind;
    return tl_is_reduction(kind) ? "reduces into" : tl_writes(kind) ? "writes" : "reads";
}

static void word_dependence(tl_text *text, const tl_cut *cut)
{
    const char *earlier = step_name(cut, 0);
    const tl_declaration *declaration = &cut->items[0]->step->declarations()[cut->declarations[0]];
    tl_say(text, "\"%s\" %s \"%s\", which ", step_name(cut, 1), verb_for(cut, 1), declaration_name(cut, 1));
    if (declaration->type)
        tl_say(text, "other points of \"%s\" %s", earlier, tl_writes(declaration->kind) ? "write" : "read");
    else
        tl_say(text, "\"%s\" %s", earlier, verb_for(cut, 0));
    if (strcmp(declaration->name, declaration_name(cut, 1)) != 0)
        tl_say(text, " as \"%s\"", declaration->name);
}

static const char *first_name(const tl_plan_data *plan, const tl_op *op)
{
    return op->kind == TL_OP_CALL ? tl_item_name(plan->notes.items[op - plan->ops.items].item)
                                  : tl_item_name(plan->call_items.items[op->first]);
}

/* What separates the first of a run of steps, or a kernel, from the op before it. */
static void word_neighbour(tl_text *text, const tl_plan_data *plan, const tl_op *op)
{
    const tl_op *before = op - 1;
    while (before->kind == TL_OP_SWAP)
        before--;
    if (before->kind == TL_OP_TEST || before->kind == TL_OP_ENTER)
        tl_say(text, before->kind == TL_OP_TEST ? "an iteration begins here" : "it comes first");
    else if (op->kind == TL_OP_CALL || before->kind == TL_OP_CALL)
        tl_say(text, "host call \"%s\" runs on the CPU",
               first_name(plan, op->kind == TL_OP_CALL ? op : before));
    else if (op->kind == TL_OP_KERNEL || op->kind == TL_OP_FORK)
        tl_say(text, "kernel \"%s\" is opaque", first_name(plan, op));
    else if (before->kind == TL_OP_KERNEL || before->kind == TL_OP_FORK)
        tl_say(text, "kernel \"%s\" is opaque", first_name(plan, before));
    else if (op->kind == TL_OP_ENTER || before->kind == TL_OP_NEXT)
        tl_say(text, "an inner loop %s here", op->kind == TL_OP_ENTER ? "begins" : "ends");
    else
        tl_say(text, "it does not run under the same condition as what is before it");
}

static void word_cut(tl_text *text, const tl_plan_data *plan, const tl_op *op)
{
    const tl_cut *cut = &plan->notes.items[op - plan->ops.items].cut;
    switch (cut->kind) {
    case TL_CUT_DEPENDENCE:
        word_dependence(text, cut);
        break;
    case TL_CUT_REDUCTION:
        tl_say(text, "the reduction of \"%s\" needs all of its points", step_name(cut, 0));
        break;
    case TL_CUT_MODULE:
        tl_say(text, "\"%s\" and \"%s\" are in different modules", step_name(cut, 0), step_name(cut, 1));
        break;
    case TL_CUT_SHAPE:
        tl_say(text, "\"%s\" depends on \"%s\" through \"%s\", and their boxes are too unlike to share tiles",
               step_name(cut, 1), step_name(cut, 0), declaration_name(cut, 1));
        break;
    case TL_CUT_SIZE:
        tl_say(text, "one of \"%s\" and \"%s\" runs in one block, and the other does not", step_name(cut, 0),
               step_name(cut, 1));
        break;
    case TL_CUT_WINDOW:
        tl_say(text, "a launch takes a limited number of steps");
        break;
    case TL_CUT_UNFUSED:
        tl_say(text, "fusion is off");
        break;
    default:
        word_neighbour(text, plan, op);
    }
}

static bool has_steps(const tl_op *op)
{
    return op->module != TL_NO_MODULE;
}

static bool is_listed(const tl_plan_data *plan, const tl_op *op, int32_t loop)
{
    return op->kind == TL_OP_ENTER ? plan->layouts.items[op->loop].parent == loop
                                   : op->loop == loop && op->kind <= TL_OP_CALL;
}

static const char *kind_name(const tl_op *op)
{
    static const char *const names[] = {
        [TL_OP_WIDE] = "wide",       [TL_OP_KERNEL] = "kernel",  [TL_OP_FORK] = "side_by_side",
        [TL_OP_BLOCK] = "one_block", [TL_OP_CALL] = "host_call", [TL_OP_ENTER] = "loop"};
    return names[op->kind];
}

/* In JSON every name stands alone. Otherwise a run of equal ones is counted. */
typedef struct listing {
    tl_text *text;
    bool json;
    const char *name;
    int32_t repeats;
} listing;

static void list_name(listing *list, const char *separator, const char *prefix, const char *name)
{
    if (!list->json && name && list->name && separator[1] == '+' && strcmp(name, list->name) == 0) {
        list->repeats++;
        return;
    }
    if (list->repeats > 1)
        tl_put(list->text, " x%d", list->repeats);
    if (name && list->name)
        tl_put(list->text, "%s", list->json ? ", " : separator);
    if (name) {
        tl_put(list->text, list->json ? "\"%s" : "%s", prefix);
        tl_say(list->text, "%s", name);
        tl_put(list->text, list->json ? "\"" : "");
    }
    *list = (listing){list->text, list->json, name, 1};
}

static void list_members(tl_text *text, const tl_plan_data *plan, const tl_op *op, bool json)
{
    listing list = {.text = text, .json = json};
    for (int32_t i = 0;
         (op->kind == TL_OP_WIDE || op->kind == TL_OP_BLOCK) && i < op->count + op->ending.count; i++) {
        const tl_stage *stage = &plan->stages.items[op->first + i];
        const char *separator = "; ";
        for (int32_t k = stage->first_finish; k < stage->first_finish + stage->finish_count;
             k++, separator = " | ")
            if (k == stage->first_finish || plan->finish_items.items[k] != plan->finish_items.items[k - 1])
                list_name(&list, separator, "finish of ", tl_item_name(plan->finish_items.items[k]));
        for (int32_t g = stage->first_group; g < stage->first_group + stage->group_count;
             g++, separator = " | ")
            for (int32_t k = 0; k < plan->groups.items[g].task_count; k++, separator = " + ")
                list_name(&list, separator, "",
                          tl_item_name(plan->task_items.items[plan->groups.items[g].first_task + k]));
    }
    for (int32_t i = 0; (op->kind == TL_OP_KERNEL || op->kind == TL_OP_FORK) && i < op->count; i++)
        list_name(&list, " | ", "", tl_item_name(plan->call_items.items[op->first + i]));
    if (op->kind == TL_OP_CALL || op->kind == TL_OP_ENTER)
        list_name(&list, "", "",
                  op->kind == TL_OP_CALL ? first_name(plan, op) : plan->loops.items[op->loop]->name);
    list_name(&list, "", "", NULL);
}

static void word_condition(tl_text *text, const tl_plan_data *plan, const tl_op *op)
{
    const tl_loop *holder = plan->notes.items[op - plan->ops.items].holder;
    const char *joint = "";
    for (holder = op->kind == TL_OP_ENTER ? holder->parent : holder; holder->role != TL_ROLE_LOOP;
         holder = holder->parent) {
        if (holder->role == TL_ROLE_EVERY)
            tl_put(text, "%severy %" PRId64, joint, holder->period);
        else if (holder->role != TL_ROLE_SIDE_BY_SIDE)
            tl_put(text, "%s%s", joint,
                   holder->role == TL_ROLE_BEFORE ? "before the loop" : "if a scalar is not 0");
        joint = holder->role == TL_ROLE_SIDE_BY_SIDE ? joint : " and ";
    }
    if (!*joint)
        tl_put(text, op->lazy ? "at checks" : "always");
}

typedef struct tally {
    int32_t launches, compute;
    bool in_one_block;
} tally;

/* Counts an iteration that a check follows, inner loops aside: one in which every conditional block runs, or
 * an `ordinary` one, in which none does. A block op that follows a launch is a launch, and so is a decision;
 * whatever comes after either runs in that same block. */
static tally count_launches(const tl_plan_data *plan, int32_t loop, bool ordinary)
{
    const tl_loop_layout *layout = &plan->layouts.items[loop];
    const bool merges = plan->context->backend->on_gpu && !plan->context->class->reference;
    tally count = {0, 0, plan->fused};
    bool in_block = true;
    for (const tl_op *op = &plan->ops.items[layout->test]; op < &plan->ops.items[layout->exit]; op++) {
        const bool decides = op->kind == TL_OP_WHEN || op->kind == TL_OP_CALL ||
                             (op->kind == TL_OP_NEXT && plan->loops.items[loop]->rule.check_every);
        count.in_one_block = count.in_one_block && op->kind > TL_OP_FORK && op->kind != TL_OP_CALL;
        if (op->loop != loop)
            continue;
        if (op->kind <= TL_OP_FORK) {
            count.launches += op->count + (op->kind == TL_OP_FORK && plan->context->engine == TL_ENGINE_CDP);
            count.compute += op->count;
            in_block = false;
        } else if (op->kind == TL_OP_BLOCK || decides) {
            count.launches += merges ? !in_block : op->kind == TL_OP_BLOCK;
            count.compute += op->kind == TL_OP_BLOCK && has_steps(op);
            in_block = true;
        }
        if (ordinary && (op->kind == TL_OP_WHEN || (op->kind == TL_OP_EVERY && op->period > 1)))
            op = &plan->ops.items[op->target - 1];
    }
    return count.in_one_block ? (tally){0, 0, true} : count;
}

static void put_grid(tl_text *text, const tl_plan_data *plan, const tl_op *op)
{
    if (!plan->context->backend->on_gpu) {
        tl_put(text, "\"blocks\": null, \"threads\": null, ");
        return;
    }
    const tl_kernel_call *call = &plan->wides.items[op->wide].call;
    tl_put(text, "\"blocks\": %u, \"threads\": %u, ", call->grid[0] * call->grid[1] * call->grid[2],
           call->block[0] * call->block[1] * call->block[2]);
}

static void explain_launch(tl_text *text, const tl_plan_data *plan, const tl_op *op, tl_format format,
                           int32_t number, int32_t previous)
{
    const int32_t position = (int32_t)(op - plan->ops.items);
    if (format == TL_FORMAT_JSON)
        tl_put(text, "%s{\"kind\": \"%s\", ", number > 1 ? ", " : "", kind_name(op));
    else if (format == TL_FORMAT_DOT)
        tl_put(text, "    n%d [label=\"%s: ", position, kind_name(op));
    else
        tl_put(text, "  %d. %s: ", number, kind_name(op));
    if (format == TL_FORMAT_JSON && op->kind == TL_OP_WIDE)
        put_grid(text, plan, op);
    tl_put(text, format == TL_FORMAT_JSON ? "\"steps\": [" : "");
    list_members(text, plan, op, format == TL_FORMAT_JSON);
    tl_put(text, format == TL_FORMAT_JSON ? "], \"when\": \"" : format == TL_FORMAT_DOT ? "\\n(" : " (");
    word_condition(text, plan, op);
    if (format == TL_FORMAT_DOT)
        tl_put(text, ")\"];\n");
    if (format == TL_FORMAT_DOT && number == 1)
        return;
    if (format == TL_FORMAT_DOT)
        tl_put(text, "    n%d -> n%d [label=\" ", previous, position);
    else
        tl_put(text, format == TL_FORMAT_JSON ? "\", \"cut\": \"" : number > 1 ? ")\n     cut: " : ")");
    if (format == TL_FORMAT_JSON || number > 1)
        word_cut(text, plan, op);
    tl_put(text, format == TL_FORMAT_JSON ? "\"}" : format == TL_FORMAT_DOT ? "\"];\n" : "\n");
}

static void explain_loop(tl_text *text, const tl_plan_data *plan, int32_t loop, tl_format format)
{
    const tl_loop_layout *layout = &plan->layouts.items[loop];
    const tally count = count_launches(plan, loop, false), ordinary = count_launches(plan, loop, true);
    if (format == TL_FORMAT_DOT)
        tl_put(text, "  subgraph cluster_%d {\n    label=\"", loop);
    else
        tl_put(text, format == TL_FORMAT_TEXT ? "loop \"" : loop ? ", {\"name\": \"" : "{\"name\": \"");
    tl_say(text, "%s", plan->loops.items[loop]->name);
    if (format == TL_FORMAT_JSON)
        tl_put(text,
               "\", \"launches_per_iteration\": %d, \"ordinary_launches\": %d, \"compute_launches\": %d, "
               "\"in_one_block\": %s, "
               "\"iterations_per_launch\": %d, \"launches\": [",
               count.launches, ordinary.launches, count.compute, count.in_one_block ? "true" : "false",
               layout->most_repeats);
    else
        tl_put(text, "%s: %d launch%s an iteration with its check, %d of them compute",
               format == TL_FORMAT_TEXT ? "\"" : "", count.launches, count.launches == 1 ? "" : "es",
               count.compute);
    if (format != TL_FORMAT_JSON && ordinary.launches != count.launches)
        tl_put(text, "; %d where no condition holds", ordinary.launches);
    if (format != TL_FORMAT_JSON)
        tl_put(text, "%s%s",
               count.in_one_block         ? "; it runs inside one block"
               : layout->most_repeats > 1 ? "; one launch repeats up to the next check"
                                          : "",
               format == TL_FORMAT_DOT ? "\";\n" : "\n");
    int32_t position = layout->test;
    while (plan->ops.items[position].kind != TL_OP_ENTER || plan->ops.items[position].loop != loop)
        position--;
    for (int32_t number = 0, previous = 0; position < layout->exit; position++)
        if (is_listed(plan, &plan->ops.items[position], loop)) {
            explain_launch(text, plan, &plan->ops.items[position], format, ++number, previous);
            previous = position;
        }
    tl_put(text, format == TL_FORMAT_JSON ? "]}" : format == TL_FORMAT_DOT ? "  }\n" : "");
}

const char *tl_plan_explain(tl_loop *loop, tl_format format)
{
    if (tl_plan(loop) != TL_OK)
        return NULL;
    if ((unsigned)format > TL_FORMAT_DOT) {
        tl_fail(TL_ERROR_ARGUMENT, "there is no format number %d", (int)format);
        return NULL;
    }
    tl_plan_data *plan = loop->owner->plan;
    tl_text *text = &plan->explanation;
    const char *engine = tl_engine_name(plan->context->engine);
    tl_restart_text(text, format);
    if (format == TL_FORMAT_JSON)
        tl_put(text, "{\"engine\": \"%s\", \"fused\": %s, \"loops\": [", engine,
               plan->fused ? "true" : "false");
    else if (format == TL_FORMAT_DOT)
        tl_put(text, "digraph plan {\n  node [shape=box];\n");
    else
        tl_put(
            text,
            "plan for the %s engine (+ on the same tiles, | side by side, ; after a barrier in the block)\n",
            engine);
    for (int32_t i = 0; i < plan->loops.count; i++)
        explain_loop(text, plan, i, format);
    tl_put(text, format == TL_FORMAT_JSON ? "]}" : format == TL_FORMAT_DOT ? "}\n" : "");
    return text->failed ? NULL : text->characters.items;
}
