#include "commands.h"
#include "files/failure.h"
#include "files/format.h"
#include "files/json.h"

#include <string.h>
#include <tailloop/tailloop.h>

static void show_device(json_writer *json, int index)
{
    tl_device_info device;
    if (tl_device_describe(index, &device) != TL_OK) {
        device = (tl_device_info){0};
        snprintf(device.name, sizeof device.name, "unknown (%s)", tl_error());
    }
    short_text capability;
    snprintf(capability.text, sizeof capability.text, "%d.%d", device.major, device.minor);
    if (!json) {
        printf("  %d  %s: compute capability %s, %d multiprocessors, %s%s\n", index, device.name,
               capability.text, device.multiprocessors, format_bytes((double)device.memory).text,
               device.watchdog ? ", display watchdog" : "");
        return;
    }
    json_begin_object(json, NULL);
    json_integer(json, "index", index);
    json_string(json, "name", device.name);
    json_string(json, "compute_capability", capability.text);
    json_integer(json, "multiprocessors", device.multiprocessors);
    json_integer(json, "memory", (int64_t)device.memory);
    json_boolean(json, "watchdog", device.watchdog);
    json_end_object(json);
}

static void show_engine(json_writer *json, tl_engine engine)
{
    bool usable = tl_engine_usable(engine, 0) == TL_OK;
    bool on_cpu = engine == TL_ENGINE_CPU || engine == TL_ENGINE_SERIAL;
    const char *reason = !usable ? tl_error() : on_cpu ? "it needs only the CPU" : "device 0 can run it";
    if (!json) {
        printf("  %-11s %-11s %s\n", tl_engine_name(engine), usable ? "usable" : "not usable", reason);
        return;
    }
    json_begin_object(json, NULL);
    json_string(json, "name", tl_engine_name(engine));
    json_boolean(json, "usable", usable);
    json_string(json, "reason", reason);
    json_end_object(json);
}

static void show_choice(json_writer *json)
{
    tl_context *context = tl_context_create((tl_options){0});
    tl_context_info info;
    bool known = context && tl_context_describe(context, &info) == TL_OK;
    if (json)
        json_string(json, "auto", known ? tl_engine_name(info.engine) : NULL);
    else
        printf("\nauto picks %s: %s\n", known ? tl_engine_name(info.engine) : "none",
               known ? info.why : tl_error());
    tl_context_destroy(context);
}

static void show_text(void)
{
    printf("tailloop %s\n\nDevices\n%s", tl_version(), tl_device_count() ? "" : "  no GPU\n");
    for (int index = 0; index < tl_device_count(); index++)
        show_device(NULL, index);
    puts("\nEngines");
    for (tl_engine engine = TL_ENGINE_AUTO + 1; tl_engine_name(engine); engine++)
        show_engine(NULL, engine);
    show_choice(NULL);
}

static void show_json(void)
{
    json_writer json = json_start(stdout);
    json_string(&json, "version", tl_version());
    json_begin_array(&json, "devices");
    for (int index = 0; index < tl_device_count(); index++)
        show_device(&json, index);
    json_end_array(&json);
    json_begin_array(&json, "engines");
    for (tl_engine engine = TL_ENGINE_AUTO + 1; tl_engine_name(engine); engine++)
        show_engine(&json, engine);
    json_end_array(&json);
    show_choice(&json);
    json_finish(&json);
}

int command_info(int argc, char **argv, bool json)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--json") != 0) {
            refuse("unknown option \"%.100s\"; info takes only --json", argv[i]);
            return failure_report(json);
        }
    if (json)
        show_json();
    else
        show_text();
    return STATUS_DONE;
}
