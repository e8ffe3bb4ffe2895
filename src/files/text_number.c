#include "text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Copies a cell into the spelling that strtod reads. */
typedef struct {
    span rest;
    char *out;
} transcript;

static bool next_is(const transcript *number, const char *letters)
{
    return number->rest.begin < number->rest.end && strchr(letters, *number->rest.begin);
}

/* Takes one of `letters` and writes `as` for it. */
static bool copy_mark(transcript *number, const char *letters, char as)
{
    if (!next_is(number, letters))
        return false;
    number->rest.begin++;
    *number->out++ = as;
    return true;
}

static void copy_sign(transcript *number)
{
    if (!copy_mark(number, "-", '-'))
        copy_mark(number, "+", '+');
}

static size_t copy_digits(transcript *number)
{
    size_t count = 0;
    for (; number->rest.begin < number->rest.end && isdigit((unsigned char)*number->rest.begin); count++)
        *number->out++ = *number->rest.begin++;
    return count;
}

static bool copy_number(transcript *number, char decimal)
{
    copy_sign(number);
    bool leading_zero = next_is(number, "0");
    size_t digits = copy_digits(number);
    if (digits >= 1 && digits <= 3 && !leading_zero)
        while (next_is(number, decimal == '.' ? ", '" : ". '")) {
            number->rest.begin++;
            if (copy_digits(number) != 3)
                return false;
        }
    if (copy_mark(number, decimal == '.' ? "." : ",", '.'))
        digits += copy_digits(number);
    if (copy_mark(number, "eEdD", 'e')) { /* Fortran writes 1.0D+03. */
        copy_sign(number);
        if (copy_digits(number) == 0)
            return false;
    }
    *number->out = '\0';
    return digits > 0 && number->rest.begin == number->rest.end;
}

bool text_number(span cell, char decimal, double *value)
{
    static const struct {
        const char *word;
        double value;
    } words[] = {{"true", 1},       {"false", 0},        {"nan", NAN},           {"-nan", NAN},
                 {"inf", INFINITY}, {"-inf", -INFINITY}, {"infinity", INFINITY}, {"-infinity", -INFINITY}};
    size_t length = (size_t)(cell.end - cell.begin);
    if (length > LONGEST_NUMBER)
        return false;

    char plain[LONGEST_NUMBER + 1];
    if (copy_number(&(transcript){cell, plain}, decimal)) {
        if (value)
            *value = strtod(plain, NULL);
        return true;
    }
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strlen(words[i].word) == length && strncasecmp(cell.begin, words[i].word, length) == 0) {
            if (value)
                *value = words[i].value;
            return true;
        }
    return false;
}
