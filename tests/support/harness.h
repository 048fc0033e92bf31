/*
 * What the test programs share. Each program defines `tests`; each test runs in a process and an
 * empty directory of its own, with the built gpusol first on PATH.
 *
 * These variables are set for the commands: BUILD and SOURCE, the two trees; and PUBLIC, a folder
 * of public test data, which is GPUSOL_TEST_DATA or "shared" beside the source tree.
 */
#pragma once

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "report/report.h"

/* Check has an old macro of the same name as ours. */
#pragma push_macro("fail")
#undef fail
#include <check.h>
#pragma pop_macro("fail")

struct test {
	const TTest *const *function;
	int rounds; /* Check numbers them in _i */
};

#define TEST(name)                                                                                 \
	{                                                                                          \
		&(name), 1                                                                         \
	}
#define TEST_EACH(name, array)                                                                     \
	{                                                                                          \
		&(name), ARRAY_SIZE(array)                                                         \
	}
#define TEST_ROUNDS(name, count)                                                                   \
	{                                                                                          \
		&(name), (count)                                                                   \
	}

/* Ends with { 0 }. */
extern const struct test tests[];

/* A program may define this. If it returns a reason, the program is skipped. */
const char *skip_reason(void) __attribute__((weak));

/* All of it lasts until the test ends. */
struct result {
	int status;
	const char *out;
	const char *err;
	const json_t *report; /* standard output, if that is JSON */
};

/* Runs a shell command, with the fake driver set up by `fake`, or with the real one for NULL. */
struct result shell(const char *fake, const char *format, ...) PRINTF(2, 3);

/* From now on, this system call does nothing and gives that errno (or success, for 0). */
void refuse_system_call(long number, int error);

void write_file(const char *path, const char *text);

/* `match` is a JSON object, with ' for ". Rows match if they have all of its members. */
size_t count_rows(const json_t *report, const char *table, const char *match);

/* Fails the test unless exactly one row matches. */
const json_t *the_row(const json_t *report, const char *table, const char *match);

/* All the notes of the report, as one text. */
const char *notes_of(const json_t *report);

/* Parses JSON written with ' for ". It lasts until the test ends. */
json_t *parse_json(const char *text);

/* The next of a fixed series of random numbers, below `limit`. Start `state` with a seed. */
uint64_t random_below(uint64_t *state, uint64_t limit);

#define assert_status(result, expected)                                                            \
	ck_assert_msg((result).status == (expected), "exit status %d, not %d: %.1500s",            \
		      (result).status, expected, (result).err)

#define assert_contains(text, part)                                                                \
	ck_assert_msg(strstr(text, part) != NULL, "no '%s' in: %.3000s", part, text)

#define assert_lacks(text, part)                                                                   \
	ck_assert_msg(strstr(text, part) == NULL, "'%s' in: %.3000s", part, text)

#define assert_near(object, key, expected, tolerance)                                              \
	ck_assert_double_eq_tol(get_number(object, key), expected, tolerance)

#define assert_text(object, key, expected) ck_assert_str_eq(get_text(object, key), expected)
#define assert_null(object, key) ck_assert(json_is_null(json_object_get(object, key)))
