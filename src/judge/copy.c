#include "judge/copy.h"

#include <math.h>

#include "base/terms.h"
#include "base/units.h"
#include "judge/facts/decode.h"
#include "judge/kernel.h"
#include "judge/ratio.h"
#include "judge/rules/limits.h"
#include "judge/sentences.h"

/* The good rows of one GPU at its largest size. Any may be NULL. */
struct findings {
	const json_t *gpu;
	const json_t *best;  /* the fastest copy of any kind */
	const json_t *tuned; /* by the best of our kernels */
	const json_t *driver;
	const json_t *graph;
	const json_t *read;
	const json_t *write;
	const json_t *odd_driver; /* with the source off by a byte */
	const json_t *odd_tuned;
	const json_t *lib;
	const json_t *odd_lib;
	bool corrupt;
};

static struct limit usual_limit(const char *item, const json_t *gpu)
{
	return limit_for(
		&(struct subject){ .rule = rule_named(item),
				   .node = &(struct node_facts){ 0 },
				   .gpu = &(struct gpu_facts){ .profile = entry_profile(gpu) } });
}

static double traffic(const json_t *row)
{
	return get_number(row, "traffic_gbps");
}

static double share(const json_t *row)
{
	return get_number(row, "pct_of_peak");
}

static void sort_row(struct findings *found, const json_t *row)
{
	bool tuned = has_text(row, "requested", "ptx");
	bool driver = has_text(row, "requested", "driver");
	/* The first copy has the offsets that were asked for. Later ones may be the odd ones. */
	bool odd =
		found->best && !same_value(get(row, "src_offset"), get(found->best, "src_offset"));

	if (has_text(row, "op", "read")) {
		found->read = tuned ? row : found->read;
	} else if (has_text(row, "op", "write")) {
		found->write = tuned ? row : found->write;
	} else if (odd) {
		*(driver ? &found->odd_driver : tuned ? &found->odd_tuned : &found->odd_lib) = row;
	} else {
		found->best = traffic(found->best) >= traffic(row) ? found->best : row;
		found->tuned = tuned ? row : found->tuned;
		found->lib = has_text(row, "requested", "lib") ? row : found->lib;
		found->driver = driver ? row : found->driver;
		found->graph = has_text(row, "requested", "graph") ? row : found->graph;
	}
}

static struct findings gather(const json_t *report, const json_t *gpu)
{
	struct findings found = { .gpu = gpu };
	double largest = 0;

	json_each(row, report_rows(report, "copy")) {
		if (is_about(row, gpu) && row_is_ok(row))
			largest = fmax(largest, get_number(row, "bytes"));
		found.corrupt |= is_about(row, gpu) && has_text(row, "status", "corrupt");
	}
	json_each(row, report_rows(report, "copy"))
		if (is_about(row, gpu) && row_is_ok(row) && get_number(row, "bytes") == largest)
			sort_row(&found, row);
	return found;
}

static void describe_best(const struct findings *found, struct sentences *out)
{
	const char *method = get_text(found->best, "label");

	if (get_flag(found->best, "cached"))
		sentences_add(
			out,
			"The best copy (%s) moves %.4g GB/s, but this size fits in or near L2, so "
			"that says nothing of the memory.",
			method, traffic(found->best));
	else if (isnan(share(found->best)))
		sentences_add(
			out, "The best copy (%s) moves %.4g GB/s; there is no peak to judge it by.",
			method, traffic(found->best));
	else
		sentences_add(out, "The best copy (%s) reaches %.1f%% of the peak.", method,
			      share(found->best));
}

static void explain_shortfall(const json_t *gpu, struct sentences *out)
{
	double clock = get_number(gpu, "memory_clock_mhz");
	double rated = get_number(gpu, "rated_clock_mhz");

	if (100 * clock / rated < usual_limit("memory-clock", gpu).warn)
		sentences_add(out, "The memory clock is %g MHz under load, where %g MHz is rated.",
			      clock, rated);
	else if (get_number(gpu, "processes") > 0)
		sentences_add(out, "Another process was on the GPU, and is the likely cause.");
	else if (get_flag(gpu, "power_capped"))
		sentences_add(out, "It ran into its power cap: see nvidia-smi -q -d POWER.");
	else if (get_number(gpu, "utilization_pct") > 0)
		sentences_add(out,
			      "The GPU was %g%% busy just before the run, so another process may "
			      "be the cause.",
			      get_number(gpu, "utilization_pct"));
	else
		sentences_add(out, "Look for another process on the GPU, and for throttling.");
}

/* Judges by the rated peak: a GPU with a low clock must not lower its own bar. */
static bool falls_short(const struct findings *found, const char *item, const json_t *row,
			struct sentences *out)
{
	struct limit expected = usual_limit(item, found->gpu);
	double floor_pct = fmax(expected.fail, expected.warn);
	double pct = 100 * traffic(row) / get_number(found->gpu, "rated_gbps");

	if (isnan(share(row)) || !(pct < floor_pct))
		return false;
	if (get_flag(found->gpu, "power_capped") && pct >= expected.fail) {
		sentences_add(out,
			      "The card ran into its power cap, which holds a %s to %.1f%% of the "
			      "rated peak; a healthy one does so under a long load.",
			      get_text(row, "op"), pct);
		return true;
	}
	sentences_add(out,
		      "That is low: a %s gets %.1f%% of the rated peak, where a healthy GPU gets "
		      "%g%% or more.",
		      get_text(row, "op"), pct, floor_pct);
	explain_shortfall(found->gpu, out);
	return true;
}

static void give_verdict(const struct findings *found, struct sentences *out)
{
	const json_t *copy = found->tuned;
	double least_bytes = VERDICT_L2_MULTIPLE * get_number(found->gpu, "l2_bytes");

	if (isnan(share(copy)) ||
	    get_integer(copy, "src_offset") % 16 != get_integer(copy, "dst_offset") % 16)
		return;
	if (get_number(copy, "bytes") < least_bytes) {
		sentences_add(out, "A verdict needs copies of %s or more.",
			      format_rough_size(least_bytes).text);
		return;
	}
	if (falls_short(found, "copy", copy, out) || falls_short(found, "read", found->read, out) ||
	    falls_short(found, "write", found->write, out))
		return;
	if (!usual_limit("copy", found->gpu).uncalibrated)
		sentences_add(out, "That is what a healthy GPU of this kind delivers.");
	else
		sentences_add(
			out,
			"That is plausible, but gpusol is not calibrated for this kind of GPU.");
	if (share(found->read) > share(copy) && share(found->write) > share(copy))
		sentences_add(
			out,
			"Reads alone reach %.1f%% and writes %.1f%%; a copy gets less because the "
			"memory must turn between the two.",
			share(found->read), share(found->write));
}

static bool is_far_behind(const json_t *slow, const json_t *fast)
{
	return traffic(slow) < 0.9 * traffic(fast) && !get_flag(slow, "cached");
}

static void blame_slow_path(const char *what, const json_t *slow, const json_t *tuned,
			    const json_t *lib, struct sentences *out)
{
	const json_t *fast = tuned ? tuned : lib;

	if (is_far_behind(slow, fast))
		sentences_add(out,
			      "%s gets only %.0f%% of what %s does: the driver is the limit there, "
			      "not the GPU.",
			      what, 100 * traffic(slow) / traffic(fast), get_text(fast, "method"));
	if (is_far_behind(slow, lib))
		sentences_add(out, "Call %s of libgpusol instead, which is %.2f times as fast.",
			      get(lib, "row_bytes") ? "gpusol_copy_2d()" : "gpusol_copy()",
			      traffic(lib) / traffic(slow));
}

static void summarise(json_t *report, const json_t *gpu)
{
	struct findings found = gather(report, gpu);
	struct sentences out = { 0 };

	if (found.corrupt)
		sentences_add(&out, "Wrong data arrived. Unless the kernel is your own, do not "
				    "trust this GPU.");
	if (found.best)
		describe_best(&found, &out);
	if (!found.corrupt)
		give_verdict(&found, &out);
	blame_slow_path(get(found.driver, "row_bytes") ? "cuMemcpy2DAsync" : "cuMemcpyDtoDAsync",
			found.driver, found.tuned, found.lib, &out);
	blame_slow_path("A graph's memcpy node", found.graph, found.tuned, found.lib, &out);
	blame_slow_path("With the source off by a byte, cuMemcpyDtoDAsync", found.odd_driver,
			found.odd_tuned, found.odd_lib, &out);
	if (!found.lib &&
	    (is_far_behind(found.driver, found.tuned) || is_far_behind(found.graph, found.tuned) ||
	     is_far_behind(found.odd_driver, found.odd_tuned)))
		sentences_add(&out, "A program can call gpusol_copy() of libgpusol instead; "
				    "--method driver,lib measures that.");
	sentences_publish(&out, report, gpu);
}

void copy_conclude(json_t *report)
{
	json_t *tables = get(report, "tables");

	/* Those after the first are only for users' kernels. */
	while (json_array_size(tables) > 1 &&
	       !json_array_size(get(json_array_get(tables, json_array_size(tables) - 1), "rows")))
		json_array_remove(tables, json_array_size(tables) - 1);
	ratio_to_driver(report, "copy");
	json_each(gpu, get(report, "gpus")) {
		kernel_conclude(report, gpu);
		summarise(report, gpu);
	}
}
