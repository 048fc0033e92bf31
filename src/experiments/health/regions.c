#include "experiments/health/regions.h"

#include "base/alloc.h"
#include "base/terms.h"
#include "measure/search.h"

uint64_t regions_usual_size(const struct device *device, unsigned parts)
{
	uint64_t size = REGION_LEAST_BYTES;

	while (2 * size <= device->memory_bytes / parts ||
	       size < VERDICT_L2_MULTIPLE * (uint64_t)device->l2_bytes)
		size *= 2;
	return size;
}

size_t regions_most(const struct device *device, uint64_t size)
{
	return device->memory_bytes / size + 1;
}

int regions_claim(struct regions *regions, struct job *job, uint64_t size, struct error *err)
{
	size_t most = regions_most(&job->gpu->device, size);
	uint64_t room;

	*regions = (struct regions){ .items = xcalloc(most, sizeof(*regions->items)) };
	job_step(job, "allocating all free device memory");
	if (buffer_room(job->gpu, 1, &room, err) < 0)
		return -1;
	while (regions->count < most && room >= REGION_LEAST_BYTES && size >= REGION_LEAST_BYTES) {
		struct fitting fit = { .sizes.usual = size < room
							      ? size
							      : room - room % REGION_LEAST_BYTES,
				       .sizes.least = REGION_LEAST_BYTES,
				       .gpu = job->gpu,
				       .buffers = { &regions->items[regions->count] } };
		struct error refusal = { 0 };

		if (buffer_fit(&fit, room, &refusal) < 0 && refusal.status != STATUS_SKIPPED)
			return fail_as(err, &refusal, "%s", refusal.text);
		if (refusal.status == STATUS_SKIPPED)
			break;
		size = fit.bytes;
		regions->count++;
		regions->bytes += size;
		room -= size;
	}
	regions->refused_bytes = room;
	if (!regions->count)
		return fail(err, STATUS_SKIPPED, "no device memory could be allocated");
	return 0;
}

void regions_free(struct regions *regions)
{
	for (size_t i = 0; i < regions->count; i++)
		buffer_free(&regions->items[i]);
	free(regions->items);
	*regions = (struct regions){ 0 };
}

struct transfer region_copy(const struct buffer *region, struct means means)
{
	uint64_t half = region->bytes / 2 - region->bytes / 2 % GUARD_BYTES;

	return (struct transfer){
		.gpu = region->gpu,
		.op = OP_COPY,
		.src = { .buffer = region },
		.dst = { .buffer = region, .offset = (int64_t)half },
		.bytes = half - GUARD_BYTES, /* the destination's guard lies between the two */
		.means = means,
	};
}

int regions_choose_means(const struct regions *regions, struct job *job, struct means *means,
			 struct error *err)
{
	struct transfer copy =
		region_copy(&regions->items[0], (struct means){ .method = &method_ptx });
	struct error failure = { 0 };

	job_step(job, "choosing a kernel for copies in each region");
	if (search_complete(&copy, &failure) < 0 && failure.status != STATUS_SKIPPED)
		return fail_as(err, &failure, "%s", failure.text);
	*means = copy.means.kernel ? copy.means : (struct means){ .method = &method_driver };
	return 0;
}
