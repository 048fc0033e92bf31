#include "experiments/links/peer.h"

#include "experiments/links/peer_pair.h"

/* The fact by which a GPU's own worker says that it takes part, and what it has room for. */
#define ROOM_KEY "peer_buffer_bytes"

enum peer_direction {
	PUSH,
	PULL,
};

static const char *const direction_names[] = { [PUSH] = "push", [PULL] = "pull" };

/* A transfer by one side of a pair or, for duplex, the same by both. */
struct peer_case {
	struct peer_pair *pair;
	size_t worker;
	size_t count;
	size_t way;
	enum peer_direction direction;
	uint64_t bytes;
	const char *what;
};

static int prepare_lane(struct crossing *crossing, size_t index, struct error *err)
{
	const struct peer_case *attempt = crossing->context;
	const size_t worker = attempt->worker ^ index;
	struct peer_pair *pair = attempt->pair;
	struct side *own = pair->sides[worker];
	struct side *far = pair->sides[!worker];

	if (pair_join(pair, worker, err) < 0)
		return -1;
	for (size_t i = 0; i < attempt->count && crossing->rows[i]; i++)
		pair_put_route(pair, crossing->rows[i]);
	if (crossing->asked.method == &method_ptx && pair_kernel_reach(pair, worker, &far, err) < 0)
		return -1;
	crossing->lanes[index].transfer = (struct transfer){
		.gpu = &own->gpu,
		.src = { .buffer = attempt->direction == PUSH ? &own->out : &far->out },
		.dst = { .buffer = attempt->direction == PUSH ? &far->in : &own->in },
	};
	crossing->tuned[index] = &own->ways.items[attempt->way].tuned[attempt->direction];
	return 0;
}

static int prepare(struct crossing *crossing, struct error *err)
{
	const struct peer_case *attempt = crossing->context;
	const struct peer_pair *pair = attempt->pair;

	for (size_t i = 0; i < attempt->count; i++)
		if (prepare_lane(crossing, i, err) < 0)
			return -1;
	crossing->ceiling_gbps = pair->route.ceiling_gbps;
	crossing->suspect = pair_suspect(pair);
	/* Joining may have been a step of its own. */
	job_step(pair->job, "measuring %s by %s", attempt->what, means_name(&crossing->asked).text);
	return 0;
}

static void run_attempt(struct peer_case attempt)
{
	const struct peer_pair *pair = attempt.pair;
	const struct side *own = pair->sides[attempt.worker];
	autofree char *what =
		xasprintf("a %s%s of GPU %d with GPU %d", attempt.count > 1 ? "duplex " : "",
			  direction_names[attempt.direction], own->index,
			  pair->sides[!attempt.worker]->index);
	struct crossing crossing = {
		.table = &peer_table,
		.settings = pair->settings,
		.bytes = attempt.bytes,
		.asked = own->ways.items[attempt.way].asked,
		.count = attempt.count,
		.prepare = prepare,
		.context = &attempt,
	};

	attempt.what = what;
	/* A GPU and its twin share one cell. */
	for (size_t i = 0; i < (pair->sides[1]->twin ? 1 : attempt.count); i++) {
		crossing.rows[i] = pair_row(pair, attempt.worker ^ i);
		put_text(crossing.rows[i], "direction", direction_names[attempt.direction]);
	}
	crossing_run(pair->job, &crossing, what);
}

static void run_rates(struct peer_pair *pair, size_t worker, size_t count)
{
	const struct crossing_settings *settings = pair->settings;
	const struct numbers *sizes = &settings->sizes;
	struct peer_case attempt = { .pair = pair, .worker = worker, .count = count };

	for (size_t i = 0; i < crossing_repeats(settings); i++) {
		attempt.bytes =
			sizes->count ? sizes->values[i % sizes->count] : pair->sides[0]->most_bytes;
		for (attempt.way = 0; attempt.way < pair->sides[0]->ways.count; attempt.way++)
			for (attempt.direction = PUSH; attempt.direction <= PULL;
			     attempt.direction++)
				if (settings->directions[attempt.direction])
					run_attempt(attempt);
	}
}

static int measure_latency(struct peer_pair *pair, size_t worker, json_t *row, struct error *err)
{
	struct side *far;

	if (pair_join(pair, worker, err) < 0)
		return -1;
	pair_put_route(pair, row);
	if (pair_kernel_reach(pair, worker, &far, err) < 0)
		return -1;
	return crossing_latency(&pair->sides[worker]->gpu, &far->out, row, err);
}

static void run_latency(struct peer_pair *pair, size_t worker)
{
	json_auto_t *row = pair_row(pair, worker);
	struct error err = { 0 };

	if (!job_begin(pair->job, &peer_latency_table, row,
		       "measuring the latency from GPU %d to GPU %d", pair->sides[worker]->index,
		       pair->sides[!worker]->index))
		return;
	measure_latency(pair, worker, row, &err);
	job_finish(pair->job, row, &err);
}

/* Duplex comes last, so that a hang is blamed on the side that has it. */
static void run_pair(struct job *job, const struct crossing_settings *settings, struct side *a,
		     struct side *b)
{
	scoped(pair_part) struct peer_pair pair = { .job = job,
						    .settings = settings,
						    .sides = { a, b } };

	for (size_t worker = 0; worker < (b->twin ? 1 : 2); worker++) {
		run_rates(&pair, worker, 1);
		if (settings->latency)
			run_latency(&pair, worker);
	}
	if (settings->duplex)
		run_rates(&pair, 0, 2);
}

/* The usual size shrinks to what every GPU has room for, so that all cells are alike. */
static uint64_t common_bytes(const struct job *job, const struct crossing_settings *settings)
{
	uint64_t bytes = crossing_size_within(settings, UINT64_MAX);

	json_each(gpu, get(job->relay, "gpus")) {
		uint64_t room = get_integer(gpu, ROOM_KEY);

		if (!settings->sizes.count && room && room < bytes)
			bytes = room;
	}
	return bytes;
}

static struct side side_for(const struct job *job, const struct crossing_settings *settings,
			    const json_t *gpu)
{
	struct side side = {
		.index = (int)get_number(gpu, "index"),
		.most_bytes = common_bytes(job, settings),
		.ways = ways_list(settings, &job->plan->catalogue),
	};

	if (!get(gpu, ROOM_KEY))
		error_set(&side.refusal, STATUS_SKIPPED, "its own worker did not get this far");
	return side;
}

static void run_pairs(struct job *job, const struct peer_settings *settings)
{
	const json_t *gpus = get(job->relay, "gpus");
	const size_t count = json_array_size(gpus);
	autofree struct side *sides = xcalloc(count, sizeof(*sides));

	json_each(gpu, gpus)
		sides[gpu_index] = side_for(job, &settings->crossing, gpu);
	for (size_t a = 0; a < count; a++) {
		scoped(side_close) struct side twin =
			side_for(job, &settings->crossing, json_array_get(gpus, a));

		twin.twin = true;
		if (settings->self)
			run_pair(job, &settings->crossing, &sides[a], &twin);
		for (size_t b = a + 1; b < count; b++)
			run_pair(job, &settings->crossing, &sides[a], &sides[b]);
		job->about = sides[a].index;
		if (sides[a].open)
			job_step(job, "closing GPU %d", sides[a].index);
		side_close(&sides[a]);
		job->about = job->gpu->device.index;
	}
}

static size_t count_cases(const struct job *job, const struct peer_settings *settings)
{
	const struct crossing_settings *crossing = &settings->crossing;
	autofree struct ways ways = ways_list(crossing, &job->plan->catalogue);
	size_t cells = job->gpus.count * (job->gpus.count - !settings->self);
	size_t rates = ways.count * crossing_repeats(crossing) * (crossing->duplex ? 2 : 1) *
		       ((size_t)crossing->directions[PUSH] + crossing->directions[PULL]);

	return cells * (rates + crossing->latency);
}

static void offer_gpu(struct job *job, const struct peer_settings *settings)
{
	struct error shows_when_opened = { 0 };
	json_t *facts = json_object();
	uint64_t room = 0;

	job_step(job, "asking for free memory");
	buffer_room(job->gpu, settings->self ? 4 : 2, &room, &shows_when_opened);
	room = crossing_size_within(&settings->crossing, room);
	if (room)
		crossing_remark_size(job, &settings->crossing, room);
	put_integer(facts, ROOM_KEY, room);
	job_facts(job, facts);
}

/* `make_way` closes the job's GPU, for a job that has no further use for it. */
static void relay(struct job *job, const struct peer_settings *settings, bool make_way)
{
	if (!count_cases(job, settings))
		return;
	job_expect(job, count_cases(job, settings));
	/* By the time that a worker is replaced, the relay has taken some of the room. */
	if (job->cases >= job->resume)
		offer_gpu(job, settings);
	if (make_way)
		gpu_close(job->gpu);
	job_barrier(job);
	job_join_relay(job);
	run_pairs(job, settings);
	job_leave_relay(job);
}

void peer_measure(struct job *job, const struct peer_settings *settings)
{
	struct error shows_at_the_next_call = { 0 };

	relay(job, settings, false);
	gpu_enter(job->gpu, &shows_at_the_next_call);
}

static int measure(struct job *job, struct error *err)
{
	struct peer_settings settings = *(const struct peer_settings *)job->plan->settings;

	settings.crossing = crossing_as_planned(settings.crossing, job->plan);
	if (job->gpus.count < 2 && !settings.self)
		return fail(err, STATUS_SKIPPED,
			    "there is no pair with only one GPU; --self pairs it with itself");
	if (crossing_check_sizes(&settings.crossing, &job->gpu->device, err) < 0)
		return -1;
	/* A GPU in exclusive mode has room for one process, which must be the relay's. */
	relay(job, &settings, true);
	return 0;
}

const struct experiment peer_experiment = {
	.tables = (const struct table *const[]){ PEER_TABLES, NULL },
	.measure = measure,
};
