#include "measure/beside.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "gpu/module.h"

/* Like cuBLAS on bf16 matrices of 8192 squared: tiles that each take a whole SM, in 16 waves. */
#define WAVES 16
#define TILE_SECONDS 70e-6
#define ALONE_PRODUCTS 16
#define QUEUED 2

static uint64_t tiles(const struct beside *load)
{
	return WAVES * (uint64_t)load->work.gpu->device.sm_count;
}

/* Runs at least `least` products, and goes on until `done`. The last event marks the start. */
static int feed(struct beside *load, unsigned least, const atomic_bool *done, struct error *err)
{
	struct arithmetic *work = &load->work;
	CUevent *events = load->events.items;
	uint64_t count = 0;
	void *parameters[] = { &work->memory.address, &load->results.address, &work->steps,
			       &count };

	if (CU(err, cuEventRecord(events[QUEUED], load->stream)) < 0)
		return -1;
	for (; count < least || (done && !*done); count++)
		if (module_launch(work->function, tiles(load), work->threads, work->shared_bytes,
				  load->stream, parameters, err) < 0 ||
		    CU(err, cuEventRecord(events[count % QUEUED], load->stream)) < 0 ||
		    (count && CU(err, cuEventSynchronize(events[(count - 1) % QUEUED])) < 0))
			return -1;
	if (events_seconds(&load->events, QUEUED, (count - 1) % QUEUED, &load->seconds, err) < 0)
		return -1;
	load->seconds /= (double)count;
	return 0;
}

int beside_open(struct beside *load, struct gpu *gpu, struct error *err)
{
	struct arithmetic_plan plan = {
		.kind = kind_is_usual(KIND_FP16, &gpu->device) ? KIND_FP16 : KIND_BF16,
		.run_seconds = TILE_SECONDS,
	};

	if (arithmetic_open(&load->work, gpu, plan, err) < 0 ||
	    buffer_alloc(&load->results, gpu, tiles(load) * sizeof(struct block_result), err) < 0 ||
	    events_create(&load->events, QUEUED + 1, err) < 0 ||
	    CU(err, cuStreamCreate(&load->stream, CU_STREAM_NON_BLOCKING)) < 0)
		return -1;
	/* The first round lets the clock settle under the load. */
	for (int round = 0; round < 2; round++)
		if (feed(load, ALONE_PRODUCTS, NULL, err) < 0)
			return -1;
	load->alone_seconds = load->seconds;
	return 0;
}

void beside_close(struct beside *load)
{
	if (load->stream)
		cu.cuStreamDestroy_v2(load->stream);
	events_free(&load->events);
	buffer_free(&load->results);
	arithmetic_close(&load->work);
}

struct outing {
	struct beside *load;
	struct team_site site;
	unsigned count;
	team_work *work;
	void *context;
	atomic_bool done;
};

/* The threads between the first and the feeder only keep it off the CPUs of the inner team. */
static int take_part(const struct teammate *self, struct error *err)
{
	struct outing *outing = self->context;

	if (!team_meet(self))
		return 0;
	if (self->index == MIN(outing->count, TEAM_LIMIT - 1))
		return feed(outing->load, 1, &outing->done, err);
	if (self->index > 0)
		return 0;

	int result = team_run(outing->site, outing->count, outing->work, outing->context, err);

	outing->done = true;
	return result;
}

int beside_run(struct beside *load, struct team_site site, unsigned count, team_work *work,
	       void *context, struct error *err)
{
	struct outing outing = { load, site, count, work, context, .done = false };

	return team_run(site, MIN(count + 1, TEAM_LIMIT), take_part, &outing, err);
}
