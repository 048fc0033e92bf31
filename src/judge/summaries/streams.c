#include "judge/summaries/summary.h"

/* Smaller factors are not worth changing a program for, however well they repeat. */
#define LEAST_JOB_FACTOR 1.05
#define LEAST_WAIT_FACTOR 2.0
/* The host's own jitter can double a wait of a few microseconds. */
#define LEAST_WAIT_GAP_US 20

#define CUDF_OPTION "-DCUDF_USE_PER_THREAD_DEFAULT_STREAM=ON"

/* A scenario that can cost time, and those that avoid its cause, from the least change on. */
static const struct hazard {
	const char *scenario;
	const char *cause;
	struct remedy {
		const char *scenario;
		const char *words;
		const char *how; /* what to type */
	} remedies[3];           /* ends with a NULL scenario */
} hazards[] = {
	{ .scenario = "legacy",
	  .cause = "sharing the legacy stream",
	  .remedies = { { "per-thread", "with per-thread default streams",
			  "Compile with nvcc --default-stream per-thread, or with "
			  "-DCUDA_API_PER_THREAD_DEFAULT_STREAM for another compiler; cuDF's build "
			  "option is " CUDF_OPTION },
			{ "explicit", "with a non-blocking stream for each thread",
			  "Create each with cudaStreamCreateWithFlags(&stream, "
			  "cudaStreamNonBlocking)" } } },
	{ .scenario = "stray-legacy",
	  .cause = "leaving some launches on the legacy stream",
	  .remedies = { { "per-thread", "with every launch on its thread's stream",
			  "Build every library with --default-stream per-thread too, and cuDF "
			  "with " CUDF_OPTION } } },
	{ .scenario = "alloc",
	  .cause = "calling cudaMalloc and cudaFree for each job",
	  .remedies = { { "pool", "with a stream-ordered pool",
			  "Call cudaMallocAsync and cudaFreeAsync, and set the pool's "
			  "cudaMemPoolAttrReleaseThreshold to UINT64_MAX; in RMM, use "
			  "cuda_async_memory_resource" },
			{ "per-thread", "with buffers that are kept",
			  "Allocate once and reuse the memory, as RMM's pool_memory_resource "
			  "does" } } },
	{ .scenario = "pageable",
	  .cause = "using pageable host memory",
	  .remedies = { { "per-thread", "with pinned memory",
			  "Allocate the host buffers once, with cudaHostAlloc" } } },
};

/* A hazard that was measured to cost something. */
struct penalty {
	const struct hazard *hazard;
	const struct remedy *remedy; /* the first that works */
	const struct row *row;
	double factor; /* 0 if there is no such cost */
};

/* The rows that differ only in their scenario stand together. This finds one among them. */
static const struct row *sibling(struct row_set rows, const struct row *own, const char *scenario)
{
	const struct row *row = own;

	while (row > rows.items && !is(row->scenario, "legacy"))
		row--;
	for (; row < rows.items + rows.count && row->bytes == own->bytes &&
	       row->threads == own->threads;
	     row++)
		if (is(row->scenario, scenario))
			return row->ok ? row : &no_row;
	return &no_row;
}

/* How many times `high` is `low`. 0 if that is below `least`, or within the spreads of their rows.
 */
static double factor_between(double high, const struct row *slow, double low,
			     const struct row *fast, double least)
{
	double spread = (high * slow->spread_pct + low * fast->spread_pct) / 100;

	return high - low > spread && high >= least * low ? high / low : 0;
}

static double gain_of(struct row_set rows, const struct row *slow, const struct remedy *remedy)
{
	const struct row *fast = sibling(rows, slow, remedy->scenario);

	return factor_between(slow->elapsed_ms, slow, fast->elapsed_ms, fast, LEAST_JOB_FACTOR);
}

/* At whichever size and number of threads it is highest. */
static struct penalty worst_cost(struct row_set rows, const struct hazard *hazard)
{
	struct penalty worst = { 0 };

	each_row(row, rows) {
		const struct remedy *remedy = hazard->remedies;

		if (!is(row->scenario, hazard->scenario))
			continue;
		while (remedy[1].scenario && gain_of(rows, row, remedy) == 0)
			remedy++;
		if (gain_of(rows, row, remedy) > worst.factor)
			worst = (struct penalty){ hazard, remedy, row, gain_of(rows, row, remedy) };
	}
	return worst;
}

static int compare_costs(const void *left, const void *right)
{
	double a = ((const struct penalty *)left)->factor;
	double b = ((const struct penalty *)right)->factor;

	return ORDER(b, a);
}

static size_t count_workloads(struct row_set rows)
{
	size_t count = 0;

	each_row(row, rows)
		count += is(row->scenario, "legacy");
	return count;
}

/* Each remedy that works, with its own gain. */
static void say_cost(struct row_set rows, const struct penalty *cost, char **out)
{
	const struct row *slow = cost->row;
	autofree char *where =
		count_workloads(rows) == 1
			? xstrdup("")
			: xasprintf(" (size %s, threads %g)",
				    format_size((uint64_t)slow->bytes).text, slow->threads);

	say(out, "%s: jobs take %.2f times as long as %s%s. %s.", cost->hazard->cause, cost->factor,
	    cost->remedy->words, where, cost->remedy->how);
	for (const struct remedy *other = cost->remedy + 1; other->scenario; other++) {
		double gain = gain_of(rows, cost->row, other);

		if (gain > 0)
			say(out, "Or they run %.2f times as fast %s. %s.", gain, other->words,
			    other->how);
	}
}

/* Returns whether there was anything to say. */
static bool advise_on_jobs(json_t *report, struct row_set rows, double gpu)
{
	struct penalty costs[ARRAY_SIZE(hazards)];
	char *out = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(hazards); i++)
		costs[i] = worst_cost(rows, &hazards[i]);
	qsort(costs, ARRAY_SIZE(costs), sizeof(*costs), compare_costs);
	for (size_t i = 0; i < ARRAY_SIZE(costs) && costs[i].factor > 0; i++) {
		say(&out, i == 0 ? "What costs most is" : "Next is");
		say_cost(rows, &costs[i], &out);
		publish(&out, report, gpu);
	}
	return costs[0].factor > 0;
}

static bool is_by_kernel(const struct row *row)
{
	return !is(row->method, "driver");
}

static bool is_urgent(const struct row *row)
{
	return is(row->priority, "high");
}

static bool is_on_path(const struct row *row, const char *path)
{
	return row->ok && is(row->path, path);
}

static double wait_factor(const struct row *slow, const struct row *fast)
{
	if (slow->latency_us - fast->latency_us < LEAST_WAIT_GAP_US)
		return 0;
	return factor_between(slow->latency_us, slow, fast->latency_us, fast, LEAST_WAIT_FACTOR);
}

/* The rows go from the least change to the most, and a further change must earn its place. */
static const struct row *best_remedy(struct row_set rows, const struct row *blocked)
{
	const struct row *best = blocked;

	each_row(row, rows)
		if (is_on_path(row, blocked->path) && is(row->behind, blocked->behind) &&
		    wait_factor(best, row) > 0)
			best = row;
	return best == blocked ? NULL : best;
}

static const char *path_words(const char *path)
{
	return !strcmp(path, "h2d") ? "upload" : !strcmp(path, "d2h") ? "download" : "local copy";
}

static const char *remedy_words(const struct row *row)
{
	if (!is_by_kernel(row))
		return "a high-priority stream";
	return is_urgent(row) ? "a copy kernel on a high-priority stream" : "a copy kernel";
}

static void advise_on_waits(struct row_set rows, const char *path, char **out)
{
	const struct row *idle = &no_row;
	const struct row *worst = &no_row;

	each_row(row, rows) {
		if (!is_on_path(row, path) || is_by_kernel(row) || is_urgent(row))
			continue;
		if (is(row->behind, "idle"))
			idle = row;
		else if (wait_factor(row, idle) > wait_factor(worst, idle))
			worst = row;
	}
	if (!worst->ok)
		return;

	const struct row *remedy = best_remedy(rows, worst);

	say(out, "A small %s takes %.0f us behind a large %s, %.0f times as long as alone;",
	    path_words(path), worst->latency_us, path_words(worst->behind),
	    wait_factor(worst, idle));
	if (!remedy) {
		say(out, "no remedy that was measured shortens that enough to advise it.");
		return;
	}
	say(out, "%s cuts that %.0f-fold, to %.0f us.", remedy_words(remedy),
	    wait_factor(worst, remedy), remedy->latency_us);
	if (is_by_kernel(remedy))
		say(out, "Launch it in place of cudaMemcpyAsync.");
	if (is_urgent(remedy))
		say(out, "Create the stream with cudaStreamCreateWithPriority.");
}

void streams_summarise(json_t *report, const struct judgement *judgement)
{
	each_gpu(gpu, judgement) {
		table_rows(jobs, report, "streams", gpu->index);
		table_rows(waits, report, "blocking", gpu->index);
		char *out = NULL;

		each_row(row, jobs)
			put_number(row->json, "speedup",
				   sibling(jobs, row, "legacy")->elapsed_ms / row->elapsed_ms);
		if (failure_with(gpu, STATUS_CORRUPT))
			continue;

		bool advised = advise_on_jobs(report, jobs, gpu->index);

		for (const char *const *path = KEYS("local", "h2d", "d2h"); *path; path++)
			advise_on_waits(waits, *path, &out);
		if (!advised && !out && gpu->measured)
			say(&out, "Nothing that was measured differs enough to advise a change.");
		publish(&out, report, gpu->index);
	}
}
