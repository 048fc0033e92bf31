/* Parsing JSON in bulk. */
#pragma once

#include "report/value.h"

/*
 * Gives what json_loadb() does, several times as fast: Jansson's reader takes each byte through a
 * callback, which would be most of the time of comparing a fleet. Only plain, well-formed text is
 * read here. Escapes, Unicode, deep nesting and every error are left to Jansson.
 * It changes Jansson's allocator, so no other thread may be using Jansson.
 */
json_t *parse_text(const char *text, size_t size, json_error_t *error);
