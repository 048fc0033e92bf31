#include "measure/contents.h"

#include "base/alloc.h"
#include "measure/launch.h"

#define FILL_KERNEL "write16x2"
#define CHECK_KERNEL "read16x2"
#define STAGING_BYTES (8 * MIB)

int contents_set_tally(const struct gpu *gpu, struct tally tally, struct error *err)
{
	return gpu_upload(gpu, gpu->scratch, &tally, sizeof(tally), err);
}

int contents_get_tally(const struct gpu *gpu, struct tally *tally, struct error *err)
{
	return gpu_download(gpu, tally, gpu->scratch, sizeof(*tally), err);
}

/* The functions below fill if `tally` is NULL, and check otherwise. */

static int by_kernel(struct gpu *gpu, CUdeviceptr address, uint64_t bytes, struct pattern pattern,
		     struct tally *tally, struct error *err)
{
	const struct kernel *kernel =
		catalogue_find(gpu->catalogue, tally ? CHECK_KERNEL : FILL_KERNEL);
	struct operands operands = {
		.dst = address, .src = address, .bytes = bytes, .pattern = pattern
	};
	struct launch launch;

	if (launch_prepare(&launch, gpu, kernel, (struct shape){ .threads = 256 }, err) < 0 ||
	    (tally && contents_set_tally(gpu, *tally, err) < 0) ||
	    launch_submit(&launch, &operands, gpu->stream, err) < 0)
		return -1;
	return tally ? contents_get_tally(gpu, tally, err)
		     : CU(err, cuStreamSynchronize(gpu->stream));
}

/* Far slower, but it needs no JIT compiler. */
static int by_host(const struct gpu *gpu, CUdeviceptr address, uint64_t bytes,
		   struct pattern pattern, struct tally *tally, struct error *err)
{
	autofree void *staging = allocated(malloc(STAGING_BYTES));

	for (uint64_t done = 0; done < bytes; done += STAGING_BYTES) {
		size_t part = bytes - done < STAGING_BYTES ? bytes - done : STAGING_BYTES;
		struct pattern stretch = pattern_after(pattern, (int64_t)done);

		if (tally) {
			if (gpu_download(gpu, staging, address + done, part, err) < 0)
				return -1;
			pattern_check(stretch, staging, part, address + done, tally);
		} else {
			pattern_fill(stretch, staging, part);
			if (gpu_upload(gpu, address + done, staging, part, err) < 0)
				return -1;
		}
	}
	return 0;
}

/*
 * A checking kernel that did nothing would pass everything. So before it is trusted, the host
 * must agree with what the kernels wrote, and the checker must find every byte of a wrong range.
 */
static int prove_checker(struct gpu *gpu, struct error *err)
{
	const uint64_t bytes = 5003;
	scoped(buffer_free) struct buffer buffer = { 0 };
	struct pattern pattern = pattern_new();
	struct tally host = TALLY_CLEAN;
	struct tally wrong = TALLY_CLEAN;

	if (buffer_alloc(&buffer, gpu, bytes, err) < 0 ||
	    by_kernel(gpu, buffer.address, bytes, pattern, NULL, err) < 0 ||
	    by_host(gpu, buffer.address, bytes, pattern, &host, err) < 0 ||
	    by_kernel(gpu, buffer.address, bytes, pattern_complement(pattern), &wrong, err) < 0)
		return -1;
	if (host.wrong_bytes)
		return fail(err, STATUS_CORRUPT,
			    "test data that the GPU wrote reached the host wrong");
	if (wrong.wrong_bytes != bytes)
		return fail(err, STATUS_CORRUPT, "the GPU's check of the data misses wrong bytes");
	gpu->checker_proved = true;
	return 0;
}

static int visit(struct place place, uint64_t bytes, struct pattern pattern, struct tally *tally,
		 struct error *err)
{
	struct gpu *gpu = place.buffer->gpu;
	struct error no_kernels = { 0 };
	CUfunction function;

	if (place.buffer->host) {
		if (tally)
			pattern_check(pattern, place_host(place), bytes, place_address(place),
				      tally);
		else
			pattern_fill(pattern, place_host(place), bytes);
		return 0;
	}
	if (gpu_enter(gpu, err) < 0)
		return -1;
	if (module_function(gpu, CHECK_KERNEL, &function, &no_kernels) < 0)
		return by_host(gpu, place_address(place), bytes, pattern, tally, err);
	if (!gpu->checker_proved && prove_checker(gpu, err) < 0)
		return -1;
	return by_kernel(gpu, place_address(place), bytes, pattern, tally, err);
}

int contents_fill(struct place place, uint64_t bytes, struct pattern pattern, struct error *err)
{
	return visit(place, bytes, pattern, NULL, err);
}

int contents_check(struct place place, uint64_t bytes, struct pattern pattern, struct tally *tally,
		   struct error *err)
{
	return visit(place, bytes, pattern, tally, err);
}
