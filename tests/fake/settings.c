#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "fake.h"

/* Every call of the driver asks for several settings, so FAKE is taken apart only once. */
static struct item {
	bool for_all;
	long gpu;
	const char *key;
	const char *text;
	double number;
} * items;
static size_t item_count;

void fake_configure(const char *settings)
{
	autofree char *words = xstrdup(settings);
	char *rest = words;

	for (char *word; (word = strsep(&rest, ";"));) {
		char *after_number;
		struct item item = { .gpu = strtol(word, &after_number, 10) };

		item.for_all = *after_number != ':';
		word = item.for_all ? word + strspn(word, " ") : after_number + 1;
		const char *key = strsep(&word, "=");

		if (!word)
			continue;
		item.key = xstrdup(key);
		item.text = xstrdup(word);
		item.number = strtod(word, NULL);
		array_append(items, item_count, item);
	}
}

__attribute__((constructor)) static void read_settings(void)
{
	const char *variable = getenv("FAKE");

	fake_configure(variable ? variable : "");
}

static const struct item *find(int gpu, const char *key)
{
	for (size_t i = item_count; i-- > 0;)
		if (*items[i].key == *key && (items[i].for_all || items[i].gpu == gpu) &&
		    !strcmp(items[i].key, key))
			return &items[i];
	return NULL;
}

struct setting fake_text(int gpu, const char *key, const char *otherwise)
{
	const struct item *item = find(gpu, key);
	struct setting setting;

	snprintf(setting.text, sizeof(setting.text), "%s", item ? item->text : otherwise);
	return setting;
}

double fake_number(int gpu, const char *key, double otherwise)
{
	const struct item *item = find(gpu, key);

	return item && *item->text ? item->number : otherwise;
}

bool fake_matches(int gpu, const char *key, const char *name)
{
	const struct item *item = find(gpu, key);

	return item && *item->text && fnmatch(item->text, name, FNM_EXTMATCH) == 0;
}
