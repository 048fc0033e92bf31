#include "report/parse.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/alloc.h"

#define MOST_DEPTH 16
#define KEY_BYTES 64
/* So many digits are exact in a double, so that one division rounds as strtod() does. */
#define NUMBER_BYTES 15

#define ARENA_BYTES (16 << 20)

/*
 * Parsed values come from here while there is room, and it starts again when all are freed. On the
 * heap, the little that is kept of each report would scatter the next ones ever more widely, until
 * ten times the reports took thirty times as long.
 */
static struct {
	_Alignas(max_align_t) char bytes[ARENA_BYTES];
	size_t used;
	size_t live;
} arena;

static void *arena_allocate(size_t size)
{
	const size_t step = _Alignof(max_align_t);
	char *start = arena.bytes + arena.used;

	if (size >= ARENA_BYTES - arena.used)
		return malloc(size);
	arena.used += (size + step - 1) / step * step;
	arena.live++;
	return start;
}

static void arena_free(void *pointer)
{
	if ((uintptr_t)pointer - (uintptr_t)arena.bytes >= ARENA_BYTES)
		free(pointer);
	else if (--arena.live == 0)
		arena.used = 0;
}

/* The text ends with a brace, at which white space, numbers and words all stop. */
struct cursor {
	const char *at;
	const char *end;
};

static json_t *read_value(struct cursor *cursor, unsigned depth);

/* Passes white space, and then `c` if that is next. */
static inline bool skip(struct cursor *cursor, char c)
{
	const char *at = cursor->at;

	while (at < cursor->end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
		at++;

	bool found = at < cursor->end && *at == c;

	cursor->at = at + found;
	return found;
}

/* Passes the characters of a string that stand for themselves, and returns how many. */
static size_t skip_plain(struct cursor *cursor)
{
	const char *start = cursor->at;
	const char *at = start;

	while (at < cursor->end && *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
		at++;
	cursor->at = at;
	return (size_t)(at - start);
}

/* Has Jansson read the one value at `start`. */
static json_t *read_slowly(struct cursor *cursor, const char *start)
{
	json_error_t error;
	json_t *value = json_loadb(start, (size_t)(cursor->end - start),
				   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);

	cursor->at = value ? start + error.position : cursor->end;
	return value;
}

static json_t *read_string(struct cursor *cursor)
{
	const char *start = cursor->at;
	size_t length = skip_plain(cursor);

	if (cursor->at == cursor->end || *cursor->at++ != '"')
		return read_slowly(cursor, start - 1);
	return json_stringn_nocheck(start, length);
}

static const char *skip_digits(const char *at)
{
	while (*at >= '0' && *at <= '9')
		at++;
	return at;
}

static json_t *read_number(struct cursor *cursor)
{
	const char *start = cursor->at;
	const char *point = skip_digits(start);
	const char *end = *point == '.' ? skip_digits(point + 1) : point;

	if (end == point + 1 || (*start == '0' && point > start + 1) ||
	    end - start > NUMBER_BYTES || *end == 'e' || *end == 'E')
		return read_slowly(cursor, start);

	json_int_t digits = 0;
	double scale = 1;

	for (const char *at = start; at < end; at++) {
		digits = at == point ? digits : 10 * digits + (*at - '0');
		scale *= at > point ? 10 : 1;
	}
	cursor->at = end;
	return end == point ? json_integer(digits) : json_real((double)digits / scale);
}

static bool skip_word(struct cursor *cursor, const char *word)
{
	bool found = *cursor->at == *word && !strncmp(cursor->at, word, strlen(word));

	cursor->at += found ? strlen(word) : 0;
	return found;
}

/* NOLINTBEGIN(misc-no-recursion): MOST_DEPTH bounds it */
static bool read_member(struct cursor *cursor, json_t *object, unsigned depth)
{
	char key[KEY_BYTES];

	if (!skip(cursor, '"'))
		return false;

	const char *start = cursor->at;
	size_t length = skip_plain(cursor);

	if (length >= sizeof(key) || cursor->at == cursor->end || *cursor->at++ != '"' ||
	    !skip(cursor, ':'))
		return false;
	*(char *)mempcpy(key, start, length) = '\0';
	return json_object_set_new_nocheck(object, key, read_value(cursor, depth)) == 0;
}

/* Fills an empty object or array, up to the bracket that closes it. */
static json_t *read_items(struct cursor *cursor, json_t *empty, unsigned depth)
{
	json_auto_t *items = allocated(empty);
	char close = json_is_object(items) ? '}' : ']';

	if (skip(cursor, close))
		return json_incref(items);
	do {
		if (json_is_object(items)
			    ? !read_member(cursor, items, depth)
			    : json_array_append_new(items, read_value(cursor, depth)) < 0)
			return NULL;
	} while (skip(cursor, ','));
	return skip(cursor, close) ? json_incref(items) : NULL;
}

static json_t *read_value(struct cursor *cursor, unsigned depth)
{
	if (skip(cursor, '"'))
		return read_string(cursor);
	if (cursor->at == cursor->end || depth == MOST_DEPTH)
		return NULL;
	if (*cursor->at >= '0' && *cursor->at <= '9')
		return read_number(cursor);
	if (skip_word(cursor, "{"))
		return read_items(cursor, json_object(), depth + 1);
	if (skip_word(cursor, "["))
		return read_items(cursor, json_array(), depth + 1);
	if (skip_word(cursor, "null"))
		return json_null();
	if (skip_word(cursor, "true"))
		return json_true();
	return skip_word(cursor, "false") ? json_false() : read_slowly(cursor, cursor->at);
}
/* NOLINTEND(misc-no-recursion) */

json_t *parse_text(const char *text, size_t size, json_error_t *error)
{
	struct cursor cursor = { .at = text, .end = text + size };
	bool braced = size && *text == '{' && text[size - 1] == '}';

	json_set_alloc_funcs(arena_allocate, arena_free);

	json_t *value = braced ? read_value(&cursor, 0) : NULL;

	json_set_alloc_funcs(malloc, arena_free);
	if (value && cursor.at == cursor.end)
		return value;
	json_decref(value);
	return json_loadb(text, size, 0, error);
}
