/* Writes one JSON object as it goes. `key` names a member; it is NULL for an element of an array. */
#ifndef TAILLOOP_FILES_JSON_H
#define TAILLOOP_FILES_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    bool needs_comma;
} json_writer;

/* Open and close the outermost object. */
json_writer json_start(FILE *stream);
void json_finish(json_writer *writer);

void json_begin_object(json_writer *writer, const char *key);
void json_end_object(json_writer *writer);
void json_begin_array(json_writer *writer, const char *key);
void json_end_array(json_writer *writer);

/* A NULL string and a number that is not finite are written as null. */
void json_string(json_writer *writer, const char *key, const char *value);
void json_number(json_writer *writer, const char *key, double value);
void json_integer(json_writer *writer, const char *key, int64_t value);
void json_boolean(json_writer *writer, const char *key, bool value);

#endif
