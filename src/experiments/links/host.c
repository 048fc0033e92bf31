#include "experiments/links/host.h"

#include <sys/param.h>

#include "experiments/links/host_memory.h"

enum host_direction {
	UPLOAD,
	DOWNLOAD,
};

static const char *const direction_names[] = { [UPLOAD] = "h2d", [DOWNLOAD] = "d2h" };

/* What lasts for all of a GPU's cases. */
struct bench {
	struct job *job;
	const struct host_settings *settings;
	struct ways ways;
	struct buffer device[2];
	size_t buffer_count; /* two for duplex */
	double ceiling_gbps;
};

/* The transfers that have the same memory, method and size. */
struct host_case {
	const struct bench *bench;
	struct host_memory *memory;
	struct way *way;
	uint64_t bytes;
	bool together;
};

static void bench_free(struct bench *bench)
{
	free(bench->ways.items);
	buffer_free(&bench->device[0]);
	buffer_free(&bench->device[1]);
}

static int require(const struct host_memory *memory, struct error *err)
{
	if (memory->refusal.status != STATUS_OK)
		return fail_as(err, &memory->refusal, "host memory: %s", memory->refusal.text);
	return 0;
}

static int prepare(struct crossing *crossing, struct error *err)
{
	return require(crossing->context, err);
}

static void run_attempt(struct host_case attempt, enum host_direction first, size_t count)
{
	const char *memory = attempt.memory->kind == MEMORY_PINNED ? "pinned" : "pageable";
	const struct crossing_settings *settings = &attempt.bench->settings->crossing;
	autofree char *what =
		xasprintf("%s %s%s", memory, count > 1 ? "duplex" : direction_names[first],
			  attempt.together ? " together" : "");

	for (int round = 0; round <= settings->twice; round++) {
		struct crossing crossing = {
			.table = &host_table,
			.settings = settings,
			.bytes = attempt.bytes,
			.asked = attempt.way->asked,
			.together = attempt.together,
			.count = count,
			.prepare = prepare,
			.context = attempt.memory,
			.ceiling_gbps = attempt.bench->ceiling_gbps,
		};

		for (size_t i = 0; i < count; i++) {
			const struct place host = { .buffer = &attempt.memory->buffers[i] };
			const struct place device = { .buffer = &attempt.bench->device[i] };

			crossing.lanes[i].transfer =
				(struct transfer){ .gpu = attempt.bench->job->gpu,
						   .src = first + i == UPLOAD ? host : device,
						   .dst = first + i == UPLOAD ? device : host };
			crossing.tuned[i] = &attempt.way->tuned[first + i];
			crossing.rows[i] = host_memory_row(attempt.memory);
			put_text(crossing.rows[i], "memory", memory);
			put_text(crossing.rows[i], "direction", direction_names[first + i]);
			put_flag(crossing.rows[i], "together", attempt.together);
		}
		crossing_run(attempt.bench->job, &crossing, what);
	}
}

static bool can_use(const struct way *way, enum memory kind)
{
	return kind == MEMORY_PINNED || way->asked.method == &method_driver;
}

static void run_size(struct host_case attempt)
{
	const struct bench *bench = attempt.bench;

	for (size_t i = 0; i < bench->ways.count; i++) {
		attempt.way = &bench->ways.items[i];
		if (!can_use(attempt.way, attempt.memory->kind))
			continue;
		for (enum host_direction direction = UPLOAD; direction <= DOWNLOAD; direction++)
			if (bench->settings->crossing.directions[direction])
				run_attempt(attempt, direction, 1);
		if (attempt.memory->count > 1)
			run_attempt(attempt, UPLOAD, 2);
	}
}

static void run_latency(struct job *job, const struct host_memory *memory)
{
	json_auto_t *row = host_memory_row(memory);
	struct error err = { 0 };

	if (!job_begin(job, &host_latency_table, row, "measuring the latency of host memory"))
		return;
	if (require(memory, &err) == 0)
		crossing_latency(job->gpu, &memory->buffers[0], row, &err);
	job_finish(job, row, &err);
}

/* The rows that run_memory() makes in the table host. */
static size_t count_rates(const struct bench *bench, enum memory kind)
{
	const struct crossing_settings *settings = &bench->settings->crossing;
	size_t each = (size_t)settings->directions[UPLOAD] + settings->directions[DOWNLOAD] +
		      (kind == MEMORY_PINNED && bench->buffer_count > 1 ? 2 : 0);
	size_t ways = 0;

	for (size_t i = 0; i < bench->ways.count; i++)
		ways += can_use(&bench->ways.items[i], kind);
	return ways * each * crossing_repeats(settings);
}

static void run_memory(const struct bench *bench, int node, enum memory kind, bool together)
{
	const struct crossing_settings *settings = &bench->settings->crossing;
	scoped(host_memory_free) struct host_memory memory = {
		.job = bench->job,
		.kind = kind,
		.node = node,
		.count = kind == MEMORY_PINNED ? bench->buffer_count : 1,
	};
	struct host_case attempt = { .bench = bench, .memory = &memory, .together = together };

	host_memory_open(&memory, settings, bench->device[0].bytes);
	attempt.bytes = memory.buffers[0].bytes ? memory.buffers[0].bytes : bench->device[0].bytes;
	for (size_t i = 0; i < MAX(settings->sizes.count, 1); i++) {
		attempt.bytes = settings->sizes.count ? settings->sizes.values[i] : attempt.bytes;
		run_size(attempt);
	}
	if (kind == MEMORY_PINNED && settings->latency && !together)
		run_latency(bench->job, &memory);
}

static void run_node(const struct bench *bench, int node)
{
	if (bench->settings->pinned)
		run_memory(bench, node, MEMORY_PINNED, false);
	if (bench->settings->pageable && count_rates(bench, MEMORY_PAGEABLE))
		run_memory(bench, node, MEMORY_PAGEABLE, false);
}

static void run_alone(const struct bench *bench)
{
	const struct host_settings *settings = bench->settings;
	struct job *job = bench->job;
	autobitmap hwloc_bitmap_t nodes = host_memory_nodes(job);
	bool every = settings->every_node && !job->placement.strict && !hwloc_bitmap_iszero(nodes);
	size_t cases =
		(settings->pageable ? count_rates(bench, MEMORY_PAGEABLE) : 0) +
		(settings->pinned ? count_rates(bench, MEMORY_PINNED) + settings->crossing.latency
				  : 0);

	job_expect(job, cases * (every ? (size_t)hwloc_bitmap_weight(nodes) : 1));
	if (!every) {
		run_node(bench, host_memory_home(job));
		return;
	}
	if (!hwloc_bitmap_isequal(nodes, job->machine->host_nodes)) {
		autofree char *allowed = bitmap_text(nodes);

		job_remark(job, "The cpuset allows memory only from NUMA node %s.", allowed);
	}
	hwloc_bitmap_each(node, nodes)
		run_node(bench, node);
}

int host_measure(struct job *job, const struct host_settings *settings, struct error *err)
{
	const struct crossing_settings *crossing = &settings->crossing;
	bool duplex =
		crossing->duplex && crossing->directions[UPLOAD] && crossing->directions[DOWNLOAD];
	bool together = settings->together && settings->pinned && job->gpus.count > 1;
	scoped(bench_free) struct bench bench = {
		.job = job,
		.settings = settings,
		.ways = ways_list(crossing, &job->plan->catalogue),
		.buffer_count = duplex ? 2 : 1,
	};
	const struct fitting fit = {
		.gpu = job->gpu, .buffers = { bench.device, duplex ? bench.device + 1 : NULL }
	};

	job_step(job, "allocating device memory");
	if (crossing_allocate(fit, crossing, UINT64_MAX, err) < 0)
		return -1;
	crossing_remark_size(job, crossing, bench.device[0].bytes);
	job_expect(job, together ? count_rates(&bench, MEMORY_PINNED) : 0);
	job_barrier(job);
	job_take_turn(job);

	int surveyed = host_link_survey(job, &bench.device[0], &bench.ceiling_gbps, err);

	if (surveyed == 0 && settings->alone)
		run_alone(&bench);
	job_yield_turn(job);
	if (surveyed < 0)
		return -1;
	job_barrier(job);
	if (together)
		run_memory(&bench, host_memory_home(job), MEMORY_PINNED, true);
	return 0;
}

static int measure(struct job *job, struct error *err)
{
	struct host_settings settings = *(const struct host_settings *)job->plan->settings;

	settings.crossing = crossing_as_planned(settings.crossing, job->plan);
	if (crossing_check_sizes(&settings.crossing, &job->gpu->device, err) < 0)
		return -1;
	return host_measure(job, &settings, err);
}

const struct experiment host_experiment = {
	.tables = (const struct table *const[]){ HOST_TABLES, NULL },
	.measure = measure,
};
