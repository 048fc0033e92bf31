#include "judge/outcome.h"

/* The first row with that status, about that GPU unless it is NULL. */
static const json_t *find_row(const json_t *report, enum status status, const json_t *gpu)
{
	json_each(table, get(report, "tables"))
		json_each(row, get(table, "rows"))
			if (has_text(row, "status", status_name(status)) &&
			    (!gpu || is_about(row, gpu)))
				return row;
	return NULL;
}

static bool blame(const json_t *report, enum status status, const json_t *gpu, struct error *why)
{
	const json_t *row = find_row(report, status, gpu);

	if (row)
		error_set(why, status, "GPU %g: %s: %s", get_number(row, "gpu"),
			  status_name(status), get_text(row, "reason"));
	return row != NULL;
}

enum exit_status outcome_of(const json_t *report, struct error *why)
{
	if (blame(report, STATUS_CORRUPT, NULL, why))
		return EXIT_FAULT;
	if (blame(report, STATUS_TIMEOUT, NULL, why) || blame(report, STATUS_ERROR, NULL, why))
		return EXIT_UNMEASURED;
	json_each(gpu, get(report, "gpus")) {
		if (!find_row(report, STATUS_OK, gpu)) {
			blame(report, STATUS_SKIPPED, gpu, why);
			return EXIT_UNMEASURED;
		}
	}
	if (!get_flag(report, "complete") || !json_array_size(get(report, "gpus")))
		return EXIT_UNMEASURED;
	return EXIT_OK;
}
