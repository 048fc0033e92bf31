#include "support/verdicts.h"

#define FAULTY 3

const json_t *item_of(const json_t *report, int gpu, const char *item)
{
	autofree char *match = gpu < 0 ? xasprintf("{'gpu': null, 'item': '%s'}", item)
				       : xasprintf("{'gpu': %d, 'item': '%s'}", gpu, item);

	return the_row(report, "check", match);
}

static int status_for(const char *verdict)
{
	return !strcmp(verdict, "fail") ? 1 : !strcmp(verdict, "unknown") ? 3 : 0;
}

void assert_found(const struct fault *fault)
{
	autofree char *fake = xasprintf(SMALL_GPU "gpus=8;%s", fault->fake);
	struct result run = shell(fake, "gpusol check --json %s", fault->options);

	ck_assert_msg(run.report, "%s: %s", fault->fake, run.err);
	ck_assert_uint_eq(json_array_size(get(run.report, "gpus")), 8);
	json_each(gpu, get(run.report, "gpus"))
		ck_assert_msg(
			has_text(gpu, "verdict", gpu_index == FAULTY ? fault->verdict : "pass"),
			"%s: GPU %zu: %s: %.2000s", fault->fake, gpu_index,
			get_text(gpu, "verdict"), strstr(notes_of(run.report), "Verdict"));

	const json_t *row = item_of(run.report, FAULTY, fault->item);
	autofree char *repeat = xasprintf("gpusol %s", fault->repeat);

	assert_status(run, status_for(fault->verdict));
	assert_text(run.report, "verdict", fault->verdict);
	assert_text(row, "verdict", fault->verdict);
	assert_text(row, "cause", fault->cause);
	assert_text(the_row(run.report, "overview", "{'gpu': 3}"), "cause", fault->cause);
	ck_assert(get(row, "finding") && get(row, "evidence") && get(row, "advice"));
	assert_contains(get_text(row, "repeat"), repeat);
	if (strcmp(fault->item, "uplink") != 0)
		assert_contains(get_text(row, "repeat"), "--gpu GPU-ab03");
}
