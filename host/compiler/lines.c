/* Indented lines of generated code. */
#include "generator.h"

#include <stdarg.h>
#include <stdio.h>

tl_phrase tl_phrase_of(const char *format, ...)
{
    tl_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

static void begin_line(tl_generator *writer, const char *format, va_list arguments)
{
    char line[2000];
    vsnprintf(line, sizeof line, format, arguments);
    writer->indent -= line[0] == '}';
    tl_put(&writer->code, "%*s%s", 4 * writer->indent, "", line);
}

void tl_begin_line(tl_generator *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_line(writer, format, arguments);
    va_end(arguments);
}

void tl_end_line(tl_generator *writer, const char *end)
{
    tl_put(&writer->code, "%s", end);
    writer->indent += !writer->code.failed && TL_LAST(writer->code.characters) == '{';
    tl_blank_line(writer);
}

void tl_blank_line(tl_generator *writer)
{
    tl_put(&writer->code, "\n");
}

void tl_line(tl_generator *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_line(writer, format, arguments);
    va_end(arguments);
    tl_end_line(writer, "");
}

void tl_open_shared_body(tl_generator *writer)
{
    tl_put(&writer->code, "#if TL_BUILDS(%d)\n", ++writer->shared_out);
    tl_line(writer, "{");
}

void tl_close_shared_body(tl_generator *writer, const char *kernel)
{
    tl_line(writer, "}");
    if (kernel)
        tl_line(writer, "TL_OFFER_KERNEL(%s)", kernel);
    tl_put(&writer->code, "#else\n;\n#endif\n");
}
