/* Why a user's kernel is as fast as it is. */
#include "judge/summaries/summary.h"

/* Of the best reference's rate. Launch shapes and buffers move a rate by a point or two. */
#define ENOUGH 0.97
#define WIDE_BYTES 16
#define LOW_OCCUPANCY_PCT 50
#define SM_REGISTERS 65536

struct evidence {
	const struct row *kernel;
	const struct row *copy;
	const struct row *best;     /* of the references */
	const struct row *wide;     /* one 16-byte load a thread */
	const struct row *unrolled; /* four 4-byte loads */
	const struct row *looping;  /* as wide, in a grid-stride loop */
	double needed;              /* the least in flight with which a reference gets enough */
};

static struct short_text rate(const struct row *row)
{
	return isnan(row->pct_of_peak) ? short_text("%.4g GB/s", row->traffic_gbps)
				       : short_text("%.0f%%", row->pct_of_peak);
}

static const struct row *find(struct row_set rows, const struct row *kernel, const char *method)
{
	each_row(row, rows)
		if (is(row->method, method) && row->bytes == kernel->bytes)
			return row;
	return &no_row;
}

static struct evidence gather(struct row_set copies, struct row_set references,
			      const struct row *kernel)
{
	struct evidence e = {
		.kernel = kernel,
		.copy = find(copies, kernel, kernel->method),
		.best = &no_row,
		.wide = find(references, kernel, "ptx:tile16"),
		.unrolled = find(references, kernel, "ptx:tile4x4"),
		.looping = find(references, kernel, "ptx:stride16"),
		.needed = NAN,
	};

	each_row(row, references)
		if (row->ok && !(e.best->traffic_gbps >= row->traffic_gbps))
			e.best = row;
	each_row(row, references)
		if (!row->cached && row->traffic_gbps >= ENOUGH * e.best->traffic_gbps)
			e.needed = fmin(e.needed, row->inflight_bytes);
	return e;
}

static bool is_faster(const struct row *a, const struct row *b)
{
	return b->traffic_gbps < ENOUGH * a->traffic_gbps;
}

static char *advise_on_failure(const struct evidence *e)
{
	double elements = e->kernel->bytes / e->kernel->element_bytes;

	if (e->copy->status == STATUS_CORRUPT)
		return xasprintf(
			"It is wrong: %s.%s", e->copy->reason,
			elements > 0x1p31 ? " This size has over 2^31 elements, so look for an int "
					    "that should be a size_t."
			: *e->kernel->launch
				? " If it is meant to be launched otherwise, say so with --launch."
				: "");
	if (e->copy->status == STATUS_SKIPPED)
		return NULL;
	return xstrdup(
		"It did not finish. If it needs a particular launch, state that with --launch.");
}

static char *advise_on_occupancy(const struct evidence *e, const char *shortage)
{
	double registers = e->kernel->registers;
	double threads = e->kernel->block_threads;
	double blocks = e->kernel->blocks_per_sm;
	double shared = e->kernel->shared_bytes;
	autofree char *cause =
		registers * threads * (blocks + 1) > SM_REGISTERS
			? xasprintf("%g registers a thread (cap them with __launch_bounds__)",
				    registers)
		: shared > 0 && blocks < 16
			? xasprintf("%s of shared memory a block", format_rough_size(shared).text)
			: xasprintf("blocks of only %g threads", threads);

	return xasprintf("With %s, occupancy is %.0f%%, so %s; at full occupancy, 16-byte loads "
			 "get %s (ptx:tile16).",
			 cause, e->kernel->occupancy_pct, shortage, rate(e->wide).text);
}

/* The first cause that a faster reference bears out. */
static char *advise_on_speed(const struct evidence *e)
{
	double access = e->kernel->access_bytes;
	double inflight = e->kernel->inflight_bytes;
	autofree char *shortage =
		xasprintf("%g-byte loads keep %s in flight an SM and this GPU needs %s", access,
			  format_rough_size(inflight).text, format_rough_size(e->needed).text);
	bool short_of_bytes = inflight < e->needed;
	bool loops =
		e->kernel->loops && is_faster(e->wide, e->looping) && is_faster(e->wide, e->copy);

	if (!is_faster(e->best, e->copy))
		return xasprintf("Nothing holds it back: the best plain copy gets %s (%s).",
				 rate(e->best).text, e->best->method);
	if (is_faster(e->wide, e->copy) && e->kernel->coalesced == 0)
		return xasprintf(
			"Its loads are not coalesced: each thread works through a stretch of its "
			"own. When neighbouring "
			"threads load neighbouring 16 bytes, the same copy gets %s (ptx:tile16).",
			rate(e->wide).text);
	if (is_faster(e->wide, e->copy) && short_of_bytes &&
	    e->kernel->occupancy_pct <= LOW_OCCUPANCY_PCT)
		return advise_on_occupancy(e, shortage);
	if (loops && !is_faster(e->looping, e->copy))
		return xasprintf(
			"The grid-stride loop is the cost: a plain one with 16-byte loads gets %s "
			"(ptx:stride16), and with a thread for each 16 bytes the same copy gets %s "
			"(ptx:tile16). Launch enough blocks for each thread to loop once.",
			rate(e->looping).text, rate(e->wide).text);
	if (is_faster(e->wide, e->copy) && short_of_bytes && access < WIDE_BYTES) {
		autofree char *other = xasprintf(
			", and with four 4-byte loads before the first store %s (ptx:tile4x4)",
			rate(e->unrolled).text);

		return xasprintf("%s; with 16-byte loads (float4 or int4)%s the same copy gets %s "
				 "(ptx:tile16)%s.",
				 shortage, loops ? " and no loop" : "", rate(e->wide).text,
				 is_faster(e->unrolled, e->copy) ? other : "");
	}
	if (is_faster(e->wide, e->copy) && access < WIDE_BYTES)
		return xasprintf(
			"It has enough in flight, but in %g-byte loads; with 16-byte loads (float4 "
			"or int4) and a thread for each, the same copy gets %s (ptx:tile16).",
			access, rate(e->wide).text);
	return xasprintf("A plain copy gets %s (%s), and neither the width of the loads nor the "
			 "occupancy explains the gap; Nsight Compute can.",
			 rate(e->best).text, e->best->method);
}

static char *advise(const struct evidence *e)
{
	if (!e->copy->ok)
		return advise_on_failure(e);
	if (e->copy->cached)
		return xstrdup(
			"This size fits in or near L2; a larger --size shows what limits it.");
	if (e->copy->src_offset > 0 || e->copy->dst_offset > 0)
		return xstrdup("The plain copies are aligned; leave out the offsets to set it "
			       "against them.");
	return e->best->ok ? advise_on_speed(e) : NULL;
}

void kernel_summarise(json_t *report, double gpu)
{
	table_rows(kernels, report, "kernel", gpu);
	table_rows(copies, report, "copy", gpu);
	table_rows(references, report, "reference", gpu);

	each_row(row, kernels) {
		struct evidence evidence = gather(copies, references, row);
		autofree char *advice = advise(&evidence);
		char *out = NULL;

		put_number(row->json, "needed_bytes", evidence.needed);
		put_text(row->json, "advice", advice);
		if (!advice)
			continue;
		if (evidence.copy->ok)
			say(&out, "%s gets %s%s. %s", row->label, rate(evidence.copy).text,
			    isnan(evidence.copy->pct_of_peak) ? "" : " of the peak", advice);
		else
			say(&out, "%s has no rate. %s", row->label, advice);
		if (*row->launch)
			say(&out, "It was launched as %s.", row->launch);
		publish(&out, report, gpu);
	}
}
