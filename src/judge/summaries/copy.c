#include "base/terms.h"
#include "judge/summaries/summary.h"

/* A way of copying is worth leaving if it gets less than this share of another's rate. */
#define FAR_BEHIND 0.9

/* The good rows of one GPU at its largest size. */
struct copies {
	const struct row *best;  /* the fastest copy of any kind */
	const struct row *tuned; /* by the best of our kernels */
	const struct row *driver, *graph, *lib, *read, *write;
	const struct row *odd_driver, *odd_tuned, *odd_lib; /* with the source off by a byte */
};

static void sort_row(struct copies *found, const struct row *row)
{
	bool tuned = is(row->requested, "ptx");
	bool driver = is(row->requested, "driver");
	/* The first copy has the offsets that were asked for. Later ones may be the odd ones. */
	bool odd = found->best->ok && !same_number(row->src_offset, found->best->src_offset);

	if (is(row->op, "read")) {
		found->read = tuned ? row : found->read;
	} else if (is(row->op, "write")) {
		found->write = tuned ? row : found->write;
	} else if (odd) {
		*(driver ? &found->odd_driver : tuned ? &found->odd_tuned : &found->odd_lib) = row;
	} else {
		found->best = found->best->traffic_gbps >= row->traffic_gbps ? found->best : row;
		found->tuned = tuned ? row : found->tuned;
		found->lib = is(row->requested, "lib") ? row : found->lib;
		found->driver = driver ? row : found->driver;
		found->graph = is(row->requested, "graph") ? row : found->graph;
	}
}

static struct copies gather(struct row_set rows)
{
	const struct row *none = &no_row;
	struct copies found = { none, none, none, none, none, none, none, none, none, none };
	double largest = 0;

	each_row(row, rows)
		largest = row->ok ? fmax(largest, row->bytes) : largest;
	each_row(row, rows)
		if (row->ok && row->bytes == largest)
			sort_row(&found, row);
	return found;
}

static void describe_best(const struct row *best, char **text)
{
	if (best->cached)
		say(text,
		    "The best copy (%s) moves %.4g GB/s, but this size fits in or near L2, so that "
		    "says nothing of the memory.",
		    best->label, best->traffic_gbps);
	else if (isnan(best->pct_of_peak))
		say(text, "The best copy (%s) moves %.4g GB/s; there is no peak to judge it by.",
		    best->label, best->traffic_gbps);
	else
		say(text, "The best copy (%s) reaches %.1f%% of the peak.", best->label,
		    best->pct_of_peak);
}

static void describe_health(const struct judgement *judgement, const struct gpu_facts *gpu,
			    const struct copies *found, char **text)
{
	const struct cell *cell = cell_of(judgement, gpu->run, gpu, rule_named("copy"));
	double least_bytes = VERDICT_L2_MULTIPLE * value_of(gpu, FACT_L2_BYTES);
	double share = found->tuned->pct_of_peak;

	if (!isnan(share) && found->tuned->bytes < least_bytes)
		say_line(text, "A verdict needs copies of %s or more.",
			 format_rough_size(least_bytes).text);
	if (cell->state != CELL_JUDGED || judgement->fleet.cards[gpu->card].verdict != VERDICT_PASS)
		return;
	say(text, cell->uncalibrated ? "That is plausible; this card has no profile."
				     : "That is healthy.");
	if (found->read->pct_of_peak > share && found->write->pct_of_peak > share)
		say_line(text,
			 "Reads alone reach %.1f%% and writes %.1f%%; a copy makes the memory turn "
			 "between the two.",
			 found->read->pct_of_peak, found->write->pct_of_peak);
}

static bool is_far_behind(const struct row *slow, const struct row *fast)
{
	return slow->traffic_gbps < FAR_BEHIND * fast->traffic_gbps && !slow->cached;
}

/* Returns whether a kernel was far faster. */
static bool describe_slow_path(const char *what, const struct row *slow, const struct row *tuned,
			       const struct row *lib, char **text)
{
	const struct row *fast = tuned->ok ? tuned : lib;

	if (is_far_behind(slow, fast))
		say_line(text, "%s gets only %.0f%% of a kernel's rate.", what,
			 100 * slow->traffic_gbps / fast->traffic_gbps);
	if (is_far_behind(slow, lib))
		say_line(text, "Call %s of libgpusol instead, which is %.2f times as fast.",
			 lib->row_bytes > 0 ? "gpusol_copy_2d()" : "gpusol_copy()",
			 lib->traffic_gbps / slow->traffic_gbps);
	return is_far_behind(slow, tuned);
}

static void describe_slow_paths(const struct copies *found, char **text)
{
	bool slow = describe_slow_path(found->driver->row_bytes > 0 ? "cuMemcpy2DAsync"
								    : "cuMemcpyDtoDAsync",
				       found->driver, found->tuned, found->lib, text);

	slow |= describe_slow_path("A graph's memcpy node", found->graph, found->tuned, found->lib,
				   text);
	slow |= describe_slow_path("With the source off by a byte, cuMemcpyDtoDAsync",
				   found->odd_driver, found->odd_tuned, found->odd_lib, text);
	if (slow && !found->lib->ok)
		say_line(text, "The driver is the limit there. A program can call gpusol_copy(); "
			       "--method lib measures that.");
}

void copy_summarise(json_t *report, const struct judgement *judgement)
{
	each_gpu(gpu, judgement) {
		table_rows(rows, report, "copy", gpu->index);
		struct copies found = gather(rows);
		char *text = NULL;

		relate_to_driver(rows);
		kernel_summarise(report, gpu->index);
		if (found.best->ok)
			describe_best(found.best, &text);
		describe_health(judgement, gpu, &found, &text);
		describe_slow_paths(&found, &text);
		publish(&text, report, gpu->index);
	}
}
