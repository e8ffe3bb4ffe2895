#include "json.h"

#include "format.h"

#include <inttypes.h>
#include <math.h>

static void write_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    format_escaped(stream, text, TL_IN_JSON);
    fputc('"', stream);
}

static void begin_value(json_writer *writer, const char *key)
{
    if (writer->needs_comma)
        fputs(", ", writer->stream);
    writer->needs_comma = true;
    if (key) {
        write_string(writer->stream, key);
        fputs(": ", writer->stream);
    }
}

static void open_bracket(json_writer *writer, const char *key, char bracket)
{
    begin_value(writer, key);
    fputc(bracket, writer->stream);
    writer->needs_comma = false;
}

static void close_bracket(json_writer *writer, char bracket)
{
    fputc(bracket, writer->stream);
    writer->needs_comma = true;
}

json_writer json_start(FILE *stream)
{
    json_writer writer = {.stream = stream};
    json_begin_object(&writer, NULL);
    return writer;
}

void json_finish(json_writer *writer)
{
    json_end_object(writer);
    fputc('\n', writer->stream);
}

void json_begin_object(json_writer *writer, const char *key)
{
    open_bracket(writer, key, '{');
}

void json_end_object(json_writer *writer)
{
    close_bracket(writer, '}');
}

void json_begin_array(json_writer *writer, const char *key)
{
    open_bracket(writer, key, '[');
}

void json_end_array(json_writer *writer)
{
    close_bracket(writer, ']');
}

void json_string(json_writer *writer, const char *key, const char *value)
{
    begin_value(writer, key);
    if (value)
        write_string(writer->stream, value);
    else
        fputs("null", writer->stream);
}

void json_number(json_writer *writer, const char *key, double value)
{
    begin_value(writer, key);
    fputs(isfinite(value) ? format_exact(value, false).text : "null", writer->stream);
}

void json_integer(json_writer *writer, const char *key, int64_t value)
{
    begin_value(writer, key);
    fprintf(writer->stream, "%" PRId64, value);
}

void json_boolean(json_writer *writer, const char *key, bool value)
{
    begin_value(writer, key);
    fputs(value ? "true" : "false", writer->stream);
}
