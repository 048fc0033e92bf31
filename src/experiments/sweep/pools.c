#include "experiments/sweep/pools.h"

#include <sys/param.h>

#include "base/alloc.h"
#include "experiments/rates.h"

bool pools_share_gpu(const struct pools *pools)
{
	return !pools->path->crosses_link && pools->far_gpu == pools->job->gpu->device.index;
}

static int allocate(const struct fitting *fit, struct error *err)
{
	struct pools *pools = fit->context;
	const struct path *path = pools->path;
	struct gpu *far = pools->peer.context ? &pools->peer : fit->gpu;

	job_step(pools->job, "allocating two pools of %s",
		 format_rough_size((double)fit->bytes).text);
	if (path->allocate)
		return path->allocate(pools, fit->bytes, err);
	if ((path->from_host ? buffer_alloc_pinned : buffer_alloc)(&pools->src, fit->gpu,
								   fit->bytes, err) < 0)
		return -1;
	return (path->to_host ? buffer_alloc_pinned : buffer_alloc)(&pools->dst, far, fit->bytes,
								    err);
}

int pools_open(struct pools *pools, const struct numbers *needs, struct error *err)
{
	const struct path *path = pools->path;
	struct fitting fit = { .gpu = pools->job->gpu,
			       .buffers = { &pools->src, &pools->dst },
			       .allocate = allocate,
			       .context = pools };
	scoped(numbers_free) struct numbers sizes = { 0 };
	uint64_t far_room = path->from_host || path->to_host ? buffer_host_room() : SIZE_LIMIT;
	uint64_t room;

	if ((path->reach && path->reach(pools, &far_room, err) < 0) ||
	    buffer_room(fit.gpu, pools_share_gpu(pools) ? 2 : 1, &room, err) < 0)
		return -1;
	room = MIN(room, far_room);
	/* The headroom is given up before a need is. */
	for (uint64_t need; (need = sizes_within((struct sizes){ .asked = *needs }, room));) {
		uint64_t bytes = MIN(need + burst_headroom(fit.gpu), room);

		array_append(sizes.values, sizes.count, bytes);
		room = bytes > need ? MAX(need, bytes / 2) : bytes / 2;
	}
	if (!sizes.count)
		return fail(err, STATUS_SKIPPED,
			    "it does not fit in memory: each end has room for %s",
			    format_rough_size((double)room).text);
	fit.sizes.asked = sizes;
	return buffer_fit(&fit, UINT64_MAX, err);
}

void pools_close(struct pools *pools)
{
	buffer_free(&pools->src);
	buffer_free(&pools->dst);
	if (pools->path->leave)
		pools->path->leave(pools);
}

int pools_measure(const struct pools *pools, const struct transfer *transfer,
		  struct burst_result *result, struct error *err)
{
	return burst_measure(transfer, job_site(pools->job), pools->owner, result, err);
}
