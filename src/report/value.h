/* Members of JSON objects, as a report has them: numbers are numbers, and the unknown is null. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "base/error.h"

/* Declares `item` and walks an array with it. What is not an array is empty. `break` does not leave
 * it. */
#define json_each(item, array)                                                                     \
	for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)       \
		for (json_t * (item) = json_array_get(array, item##_index); (item); (item) = NULL)

/* A list of texts that ends with NULL. */
#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Null for NULL or nothing. What a terminal would obey becomes \xNN. */
json_t *text_value(const char *text);

/* Null for NAN. Rounded to six digits, so that it is the same after saving and loading. */
json_t *number_value(double number);

/* Takes over the caller's reference to `value`. */
void put(json_t *object, const char *key, json_t *value);
void put_text(json_t *object, const char *key, const char *text);
void put_textf(json_t *object, const char *key, const char *format, ...) PRINTF(3, 4);
void put_number(json_t *object, const char *key, double number);
void put_integer(json_t *object, const char *key, uint64_t integer);
void put_time(json_t *object, const char *key, time_t time); /* in RFC 3339 */
void put_flag(json_t *object, const char *key, bool flag);

/* Null for zero, which is how the sources of such counts say "unknown". */
void put_count(json_t *object, const char *key, uint64_t count);

/* For a member that is absent or of another type these give NULL, "", NAN and false. */
json_t *get(const json_t *object, const char *key);
const char *get_text(const json_t *object, const char *key);
double get_number(const json_t *object, const char *key);
bool get_flag(const json_t *object, const char *key);

/* A number from 0 to 2^53 as an integer. 0 for anything else. */
uint64_t get_integer(const json_t *object, const char *key);

bool has_text(const json_t *object, const char *key, const char *text);

bool has_any_text(const json_t *object, const char *key, const char *const *texts);

/* Whether the member is an array that has this text. */
bool has_word(const json_t *object, const char *key, const char *word);

/* Makes it one that has. */
void add_word(json_t *object, const char *key, const char *word);

/* The number that `key` has in an object. If it has none it gets `next`, which is returned. */
size_t number_for(json_t *numbers, const char *key, size_t next);

/* Like json_equal(), except that 3 equals 3.0 and an absent value equals null. */
bool same_value(const json_t *a, const json_t *b);
