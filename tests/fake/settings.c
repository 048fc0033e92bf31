#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fake.h"

struct setting fake_text(int gpu, const char *key, const char *otherwise)
{
	const char *item = getenv("FAKE");
	struct setting setting;

	snprintf(setting.text, sizeof(setting.text), "%s", otherwise);
	while (item && *item) {
		const char *end = strchrnul(item, ';');
		char *after_number;
		long number = strtol(item, &after_number, 10);
		bool for_one = *after_number == ':';
		const char *name = for_one ? after_number + 1 : item + strspn(item, " ");

		if ((!for_one || number == gpu) && !strncmp(name, key, strlen(key)) &&
		    name[strlen(key)] == '=') {
			const char *value = name + strlen(key) + 1;

			snprintf(setting.text, sizeof(setting.text), "%.*s", (int)(end - value),
				 value);
		}
		item = *end ? end + 1 : end;
	}
	return setting;
}

double fake_number(int gpu, const char *key, double otherwise)
{
	struct setting setting = fake_text(gpu, key, "");

	return *setting.text ? strtod(setting.text, NULL) : otherwise;
}

bool fake_matches(int gpu, const char *key, const char *name)
{
	struct setting pattern = fake_text(gpu, key, "");

	return *pattern.text && fnmatch(pattern.text, name, FNM_EXTMATCH) == 0;
}
