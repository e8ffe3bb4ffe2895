/* Adding a user's kernel: its arguments are checked against its parameters, and packed. */
#include "loop.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Moves `end` from the end of the argument before to the end of this one. */
static tl_status place_argument(tl_context *context, const tl_kernel *kernel, int index, size_t *end)
{
    *end = (size_t)tl_round_up((int64_t)*end, (int64_t)kernel->parameters[index].alignment);
    TL_TRY(context->backend->find_argument(context, kernel, index, end));
    *end += kernel->parameters[index].size;
    return TL_OK;
}

static tl_status check_pointer(const tl_parameter *parameter, tl_type type, const char *what,
                               const char *given)
{
    if (parameter->category != TL_PARAMETER_POINTER)
        return tl_fail(TL_ERROR_ARGUMENT, "%s is %s, but the parameter is not a pointer", what, given);
    if (parameter->points_to && parameter->points_to != (int)type)
        return tl_fail(TL_ERROR_ARGUMENT, "%s is %s that holds %s, but the parameter points to %s", what,
                       given, tl_type_name(type), tl_type_name((tl_type)parameter->points_to));
    return TL_OK;
}

static tl_status copy_value(char *packed, tl_argument argument, const tl_parameter *parameter,
                            const char *what)
{
    if (argument.size != parameter->size)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "%s has %zu bytes, but the parameter has %zu. Cast it to the parameter's type", what,
                       argument.size, parameter->size);
    const bool real = argument.kind == TL_ARGUMENT_REAL;
    if (argument.kind != TL_ARGUMENT_BYTES && parameter->category != TL_PARAMETER_OTHER &&
        parameter->category != (real ? TL_PARAMETER_REAL : TL_PARAMETER_INTEGER))
        return tl_fail(TL_ERROR_ARGUMENT,
                       "%s is %s, but the parameter is not. Cast it to the parameter's type", what,
                       real ? "a floating-point number" : "an integer");
    memcpy(packed, argument.value, argument.size);
    return TL_OK;
}

static tl_status bind(const tl_loop *loop, tl_item *item, int index, tl_argument argument)
{
    const tl_parameter *parameter = &item->kernel->parameters[index];
    tl_binding *binding = &item->bindings[index];
    char what[200];
    snprintf(what, sizeof what, "kernel \"%.128s\": argument %d", item->kernel->name, index + 1);
    binding->argument = argument.kind;
    switch (argument.kind) {
    case TL_ARGUMENT_FIELD:
    case TL_ARGUMENT_SCALAR:
        memcpy(&binding->field, argument.value, sizeof(void *));
        TL_TRY(tl_check_field(binding->field, loop->context, what));
        return check_pointer(parameter, binding->field->type, what,
                             argument.kind == TL_ARGUMENT_FIELD ? "a field" : "a scalar");
    case TL_ARGUMENT_FLAG:
        binding->loop = loop->counter;
        return check_pointer(parameter, TL_I32, what, "the flag");
    case TL_ARGUMENT_ITERATION:
        if (parameter->category != TL_PARAMETER_INTEGER || parameter->size != sizeof(int64_t))
            return tl_fail(TL_ERROR_ARGUMENT,
                           "%s is an iteration number, so the parameter must be an int64_t", what);
        return tl_find_enclosing(loop, argument.value, what, &binding->loop);
    default:
        return copy_value(item->bytes + binding->position, argument, parameter, what);
    }
}

static tl_status fill_kernel(const tl_loop *loop, tl_item *item, va_list *arguments)
{
    const tl_kernel *kernel = item->kernel;
    tl_context *context = loop->context;
    if (!kernel)
        return tl_missing("the kernel");
    if (!context->backend->on_gpu)
        return tl_fail(TL_ERROR_UNSUPPORTED,
                       "kernel \"%s\" needs a GPU, and this context uses the %s engine (%s)", kernel->name,
                       tl_engine_name(context->engine), context->why);
    size_t bytes = 0;
    for (int i = 0; i < kernel->parameter_count; i++)
        TL_TRY(place_argument(context, kernel, i, &bytes));
    if (bytes > TL_MAX_ARGUMENT_BYTES)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "kernel \"%s\": its arguments take %zu bytes, and a launch from the device allows %d. "
                       "Put large ones "
                       "into a field and pass that",
                       kernel->name, bytes, TL_MAX_ARGUMENT_BYTES);
    TL_TRY(tl_open_item(item, kernel->parameter_count, bytes));

    va_list counting;
    va_copy(counting, *arguments);
    int given = 0;
    while (va_arg(counting, tl_argument).kind != TL_ARGUMENT_END)
        given++;
    va_end(counting);
    if (given != kernel->parameter_count)
        return tl_fail(TL_ERROR_ARGUMENT,
                       "kernel \"%s\" takes %d argument(s), but %d were given. Pass each with TL_ARG",
                       kernel->name, kernel->parameter_count, given);
    size_t end = 0;
    for (int i = 0; i < given; i++) {
        TL_TRY(place_argument(context, kernel, i, &end));
        item->bindings[i].position = end - kernel->parameters[i].size;
        TL_TRY(bind(loop, item, i, va_arg(*arguments, tl_argument)));
    }
    return context->backend->fit_kernel(context, kernel, &item->launch, &item->device_address);
}

tl_status tl_loop_add_kernel(tl_loop *loop, const tl_kernel *kernel, tl_launch launch, ...)
{
    TL_TRY(tl_check_idle(loop));
    tl_item item = {.kind = TL_ITEM_KERNEL, .kernel = kernel, .launch = launch};
    va_list arguments;
    va_start(arguments, launch);
    const tl_status status = fill_kernel(loop, &item, &arguments);
    va_end(arguments);
    return tl_close_item(loop, &item, status);
}
