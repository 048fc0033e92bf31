/* The cards whose faults an operator has cleared, and up to which day. */
#include <math.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "judge/fleet/fleet.h"

#define FILE_LIMIT (64 * MIB)
#define DAY_SECONDS 86400
/* As they come from an editor or a spreadsheet. */
#define SEPARATORS " \t\r,;\""

static double cleared_until(const json_t *cleared, const char *name)
{
	autofree char *key = text_lower(name);

	return *name ? fmax(get_number(cleared, key), 0) : 0;
}

/* The end of that day, in UTC. NAN if there is no such day. */
static double end_of_day(const char *date)
{
	struct tm day = { 0 };
	const char *rest = strptime(date, "%Y-%m-%d", &day);
	int day_of_month = day.tm_mday;
	time_t start = timegm(&day);

	return rest && !*rest && day.tm_mday == day_of_month && start > 0
		       ? (double)start + DAY_SECONDS
		       : NAN;
}

int cleared_read(const char *path, json_t *cleared, struct error *err)
{
	scoped(contents_free) struct contents file = { 0 };
	size_t number = 0;

	if (file_read_text(path, FILE_LIMIT, &file, err) < 0)
		return -1;
	for (char *rest = file.data, *line; number++, (line = strsep(&rest, "\n"));) {
		char *words;
		const char *name = strtok_r(strsep(&line, "#"), SEPARATORS, &words);
		const char *date = name ? strtok_r(NULL, SEPARATORS, &words) : NULL;

		if (!name)
			continue;
		if (!date || isnan(end_of_day(date)) || strtok_r(NULL, SEPARATORS, &words))
			return fail(
				err, STATUS_USAGE,
				"%s:%zu: this is not a card's UUID or serial number, and then a "
				"date such as 2026-03-31",
				path, number);

		autofree char *key = text_lower(name);

		json_object_set_new_nocheck(
			cleared, key,
			json_real(fmax(end_of_day(date), cleared_until(cleared, name))));
	}
	return 0;
}

void fleet_clear(struct fleet *fleet, const json_t *cleared)
{
	for (size_t i = 0; cleared && i < fleet->gpu_count; i++) {
		const struct gpu_facts *gpu = fleet->gpus[i];
		struct card *card = &fleet->cards[gpu->card];

		card->cleared_until =
			fmax(card->cleared_until, fmax(cleared_until(cleared, gpu->uuid),
						       cleared_until(cleared, gpu->serial)));
	}
}
