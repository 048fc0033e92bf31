#include "experiments/workspace.h"

#include <math.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "measure/load.h"

#define LEAST_DEFAULT_BYTES (64 * KIB)

static int allocate(struct workspace *space, struct job *job, struct error *err)
{
	const struct device *device = &job->gpu->device;
	struct fitting fit = { .sizes = { job->plan->sizes, WORKSPACE_BYTES, LEAST_DEFAULT_BYTES },
			       .gpu = job->gpu,
			       .buffers = { &space->src, &space->dst },
			       .slack = space->slack };
	struct error refusal = { 0 };
	uint64_t room;

	if (buffer_room(job->gpu, 2, &room, err) < 0)
		return -1;
	if (buffer_fit(&fit, room - MIN(room, fit.slack), &refusal) == 0)
		return 0;
	if (refusal.status != STATUS_SKIPPED)
		return fail_as(err, &refusal, "%s", refusal.text);
	return fail(err,
		    fit.bytes + fit.slack > device->memory_bytes / 2 ? STATUS_USAGE
								     : STATUS_SKIPPED,
		    "not enough free memory for two buffers of %s: GPU %d has %s in all",
		    format_rough_size((double)(fit.bytes + fit.slack)).text, device->index,
		    format_rough_size((double)device->memory_bytes).text);
}

static int measure_peak(const struct workspace *space, struct job *job, struct error *err)
{
	struct transfer copy = workspace_copy(space, space->src.bytes - space->slack);
	double mhz;

	job_step(job, "warming up with the driver's copy");
	if (load_memory_clock(&copy, &mhz, err) < 0)
		return -1;
	if (isnan(mhz))
		return 0;

	json_t *facts = json_object();

	if (!(job->plan->peak_gbps > 0))
		job->peak_gbps = device_peak_gbps(&job->gpu->device, mhz);
	put_number(facts, "memory_clock_mhz", mhz);
	put_text(facts, "clock_source", "measured");
	put_number(facts, "peak_gbps", job->peak_gbps);
	job_facts(job, facts);
	return 0;
}

int workspace_open(struct workspace *space, struct job *job, uint64_t slack, struct error *err)
{
	const struct numbers *asked = &job->plan->sizes;

	*space = (struct workspace){ .slack = slack };
	job_step(job, "allocating device memory");
	if (allocate(space, job, err) < 0)
		return -1;

	const uint64_t bytes = space->src.bytes - slack;

	for (size_t i = 0; i < MAX(asked->count, 1); i++)
		array_append(space->sizes.values, space->sizes.count,
			     asked->count ? asked->values[i] : bytes);
	if (!asked->count && bytes < WORKSPACE_BYTES)
		job_remark(job, "Free memory is short, so the buffers are %s each instead of %s.",
			   format_size(bytes).text, format_size(WORKSPACE_BYTES).text);
	return measure_peak(space, job, err);
}

void workspace_free(struct workspace *space)
{
	buffer_free(&space->src);
	buffer_free(&space->dst);
	numbers_free(&space->sizes);
}

int workspace_holds(const struct workspace *space, uint64_t bytes, struct error *err)
{
	if (bytes + space->slack > space->src.bytes)
		return fail(err, STATUS_SKIPPED, "not enough free memory for two buffers of %s",
			    format_size(bytes).text);
	return 0;
}

struct transfer workspace_copy(const struct workspace *space, uint64_t bytes)
{
	return (struct transfer){
		.gpu = space->src.gpu,
		.op = OP_COPY,
		.src = { .buffer = &space->src },
		.dst = { .buffer = &space->dst },
		.bytes = bytes,
		.means = { .method = &method_driver },
	};
}
