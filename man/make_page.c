/*
 * make_page GLOSSARY <TEMPLATE >PAGE: replaces lines such as "@items" with lists from the program's
 * own tables. A line of the glossary is names, a colon and their meaning. It fails if anything
 * listed has no meaning there, or a meaning is left over, so a page cannot drift from the program.
 */
#include <math.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "judge/rules/rule.h"

#define TABLE(name) extern const struct table name;
#include "man/tables.inc"
#undef TABLE
#define TABLE(name) &(name),

static const struct table *const tables[] = {
#include "man/tables.inc"
};

static json_t *glossary; /* for each name, an object that the names of its line share */
static int status;

static void complain(const char *name, const char *what)
{
	fprintf(stderr, "make_page: '%s' %s\n", name, what);
	status = 1;
}

static void read_glossary(char *text)
{
	glossary = json_object();
	for (char *end; (end = strstr(text, "\n\t"));)
		end[0] = end[1] = ' ';
	for (char *line; (line = strsep(&text, "\n"));) {
		char *names = strsep(&line, ":");

		if (!line || *names == '#')
			continue;

		json_auto_t *entry = json_object();

		text_flatten(line);
		put_text(entry, "text", line);
		for (const char *name; (name = strsep(&names, " "));) {
			if (get(glossary, name))
				complain(name, "has two meanings");
			add_word(entry, "names", name);
			put(glossary, name, json_incref(entry));
		}
	}
}

static json_t *look_up(const char *name)
{
	json_t *entry = get(glossary, name);

	if (entry)
		add_word(entry, "used", name);
	else
		complain(name, "is not in the glossary");
	return entry;
}

static void print_text(const char *text)
{
	for (fputs("\\&", stdout); *text; text++)
		fputs(*text == '-' ? "\\-" : (char[]){ *text, 0 }, stdout);
	putchar('\n');
}

static void print_name(const char *name, bool last)
{
	fputs("\\fB", stdout);
	for (; *name; name++)
		fputs(*name == '-' ? "\\-" : (char[]){ *name, 0 }, stdout);
	fputs(last ? "\\fR\n" : "\\fR, ", stdout);
}

static void add_bound(char **text, const char *verb, const struct rule *rule,
		      const struct bounds *bounds, double value)
{
	const char *unit = rule->unit ? rule->unit : "";

	if (!(value > 0))
		return;
	text_add(text, ", ", "%s %s", verb, rule->sense == BAD_UNDER ? "under" : "from");
	if (!bounds->of)
		text_add(text, " ", "%g%s%s", value, strchr("%x", *unit) ? "" : " ", unit);
	else if (value != 1)
		text_add(text, " ", "%g%% of", 100 * value);
	if (bounds->of)
		text_add(text, " ", "%s", get_text(look_up(bounds->name), "text"));
}

static void print_bounds(const struct rule *rule)
{
	array_each(bounds, rule->bounds, BOUNDS_LIMIT) {
		autofree char *text = NULL;

		add_bound(&text, "warns", rule, bounds,
			  bounds->warn == bounds->fail ? 0 : bounds->warn);
		add_bound(&text, "fails", rule, bounds, bounds->fail);
		if (bounds->floors)
			text_add(&text, "", "by the card's profile");
		else if (!text && bounds->when)
			text_add(&text, "", isnan(bounds->warn) ? "none" : "only warns");
		if (!text)
			continue;

		autofree char *line =
			xasprintf("Limit%s%s: %s%s.", bounds->when ? " " : "",
				  bounds->when ? get_text(look_up(bounds->name), "text") : "", text,
				  bounds->uncalibrated ? ", uncalibrated" : "");

		puts(".br");
		print_text(line);
	}
}

static void print_entry(const json_t *entry)
{
	const json_t *names = get(entry, "names");

	puts(".TP");
	json_each(name, names)
		print_name(json_string_value(name), name_index + 1 == json_array_size(names));
	print_text(get_text(entry, "text"));
}

/* Items on one line of the glossary are one entry, with the limits of the first. */
static void print_items(void)
{
	for (const struct rule *rule = rules; rule->name; rule++) {
		const json_t *entry = look_up(rule->name);
		const json_t *names = get(entry, "names");

		if (json_array_size(get(entry, "used")) != 1)
			continue;
		print_entry(entry);
		if (rule->in_place_of && json_array_size(names) == 1)
			printf("A limit of \\fB%s\\fR in %s is this one's.\n", rule->in_place_of,
			       rule->unit);
		if (rule->runs & RUN_FULL && !(rule->runs & RUN_QUICK))
			puts("Not in a quick check.");
		print_bounds(rule);
	}
}

static void print_causes(void)
{
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		print_name(cause_name(cause), cause + 1 == CAUSE_COUNT);
}

static void print_profiles(void)
{
	for (unsigned i = 0; profile_at(i); i++)
		print_name(profile_at(i)->name, !profile_at(i + 1));
}

/* Two commands may fill a table of one name. */
static void print_table(const char *name)
{
	autofree char *term = xasprintf("[%s]", name);
	json_auto_t *keys = json_object();

	array_each(table, tables, ARRAY_SIZE(tables))
		for (const struct column *column = (*table)->columns;
		     column->key && !strcmp((*table)->name, name); column++)
			add_word(keys, "keys", column->key);
	printf(".SS %s\n", name);
	print_text(get_text(look_up(term), "text"));
	puts(".br");
	json_each(key, get(keys, "keys")) {
		look_up(json_string_value(key));
		print_name(json_string_value(key),
			   key_index + 1 == json_array_size(get(keys, "keys")));
	}
}

/* In the order of the glossary. */
static void print_tables(void)
{
	json_auto_t *known = json_object();
	const char *term;
	json_t *entry;

	array_each(table, tables, ARRAY_SIZE(tables)) {
		autofree char *own = xasprintf("[%s]", (*table)->name);

		look_up(own);
		put_text(known, own, (*table)->name);
	}
	json_object_foreach(glossary, term, entry)
		if (get(known, term))
			print_table(get_text(known, term));
}

static void print_keys(void)
{
	const char *key;
	json_t *entry;

	json_object_foreach(glossary, key, entry) {
		const json_t *names = get(entry, "names");

		if (*key == '[' || strcmp(key, json_string_value(json_array_get(names, 0))) != 0)
			continue;
		print_entry(entry);
	}
}

static const struct {
	const char *line;
	void (*print)(void);
} lists[] = {
	{ "@items", print_items },   { "@causes", print_causes }, { "@profiles", print_profiles },
	{ "@tables", print_tables }, { "@keys", print_keys },
};

static void print_line(const char *line)
{
	array_each(list, lists, ARRAY_SIZE(lists)) {
		if (!strcmp(line, list->line)) {
			list->print();
			return;
		}
	}
	puts(line);
}

int main(int argc, char **argv)
{
	scoped(contents_free) struct contents words = { 0 };
	scoped(contents_free) struct contents template = { 0 };
	struct error err = { 0 };
	const char *name;
	json_t *entry;

	if (argc != 2 || file_read_text(argv[1], MIB, &words, &err) < 0 ||
	    file_read_text("-", MIB, &template, &err) < 0) {
		fprintf(stderr, "usage: make_page GLOSSARY <TEMPLATE\n%s\n", err.text);
		return 2;
	}
	read_glossary(words.data);
	for (char *rest = template.data; rest && *rest;)
		print_line(strsep(&rest, "\n"));
	json_object_foreach(glossary, name, entry)
		if (!has_word(entry, "used", name))
			complain(name, "is in the glossary, but not in the program");
	return status;
}
