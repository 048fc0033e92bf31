/* The readers that rows of options share. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/message.h"
#include "cli/options.h"
#include "process/child.h"

#define DIGITS "0123456789"

void usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	message("%s", text);
	free(text);
	exit(EXIT_USAGE);
}

int read_on(const struct given *given)
{
	*(bool *)given->to = true;
	return 0;
}

int read_off(const struct given *given)
{
	*(bool *)given->to = false;
	return 0;
}

int read_text(const struct given *given)
{
	*(const char **)given->to = given->text;
	return 0;
}

int read_list(const struct given *given)
{
	return parse_list(given->text, given->to, given->err);
}

int read_either(const struct given *given)
{
	const char *const *words = given->row->either;
	bool second = !strcasecmp(given->text, words[1]);

	if (!second && strcasecmp(given->text, words[0]) != 0)
		return reject(given, "'%s' is neither %s nor %s", given->text, words[0], words[1]);
	((bool *)given->to)[second] = true;
	return 0;
}

int read_size(const struct given *given)
{
	return parse_size(given->text, given->to, given->err);
}

int read_positive(const struct given *given)
{
	if (parse_positive(given->text, given->to, given->err) < 0)
		return -1;
	if (given->row->most && *(double *)given->to > given->row->most)
		return reject(given, "'%s' is more than %u", given->text, given->row->most);
	return 0;
}

int read_seconds(const struct given *given)
{
	return parse_seconds(given->text, given->to, given->err);
}

int read_duration(const struct given *given)
{
	return parse_duration(given->text, given->to, given->err);
}

int read_count(const struct given *given)
{
	const struct option_row *row = given->row;
	uint64_t count;

	if (parse_size(given->text, &count, &(struct error){ 0 }) < 0 || count < row->least ||
	    count > row->most)
		return reject(given, "'%s' is not a whole number from %u to %u", given->text,
			      row->least, row->most);
	*(unsigned *)given->to = (unsigned)count;
	return 0;
}

/* Much of the world writes one and a half as 1,5. In "8,64,1K" the commas can only be a list's. */
static void remark_on_decimal_comma(const char *option, const char *text)
{
	bool after_bare_number = false;

	for (const char *item = text, *comma; (comma = strchr(item, ',')); item = comma + 1) {
		item += strspn(item, " ");

		int whole = (int)strspn(item, DIGITS);
		const char *rest = comma + 1;
		const char *unit = rest + strspn(rest, DIGITS);
		int length = (int)strcspn(rest, ",");
		bool bare = whole && item + whole == comma;

		if (bare && whole <= 2 && !after_bare_number && unit > rest &&
		    isalpha((unsigned char)unit[strspn(unit, " ")]))
			message("%s: a comma separates sizes, so '%.*s,%.*s' is read as %.*s "
				"byte%s and %.*s; for a fraction, write %.*s.%.*s",
				option, whole, item, length, rest, whole, item,
				strncmp(item, "1,", 2) ? "s" : "", length, rest, whole, item,
				length, rest);
		after_bare_number = bare;
	}
}

int read_sizes(const struct given *given)
{
	/* Each worker parses the same command line again. */
	if (strcmp(program_invocation_name, WORKER_NAME) != 0)
		remark_on_decimal_comma(given->row->name, given->text);
	return parse_sizes(given->text, given->to, given->err);
}

int read_counts(const struct given *given)
{
	autofree char *copy = xstrdup(given->text);
	char *rest = copy;

	for (const char *word; (word = strsep(&rest, ",:"));)
		if (parse_size(word, &(uint64_t){ 0 }, &(struct error){ 0 }) < 0)
			return reject(given,
				      "'%s' is not a count, a list such as 1,3 or a doubling "
				      "range such as 1:16",
				      given->text);
	return parse_sizes(given->text, given->to, given->err);
}
