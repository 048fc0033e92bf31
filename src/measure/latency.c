#include "measure/latency.h"

#include "base/alloc.h"
#include "measure/contents.h"
#include "measure/events.h"

/* See kernels/chase.m4. */
#define LINE_BYTES 128
#define MULTIPLIER UINT64_C(0x5851f42d4c957f2d)
#define LINK_THREADS 256

#define SAMPLES 9
#define MOST_HOPS 2048
/* Few enough pages for the TLBs to hold, so that this is the memory's latency and not theirs. */
#define MOST_LINES (64 * MIB / LINE_BYTES)

/* The chain takes the front of the buffer. Writing the rest afterwards drives it out of L2. */
static int lay_chain(struct gpu *gpu, const struct buffer *buffer, uint64_t lines,
		     struct error *err)
{
	struct place rest = { .buffer = buffer, .offset = (int64_t)(lines * LINE_BYTES) };
	CUdeviceptr chain = buffer->address;
	uint64_t multiplier = MULTIPLIER;
	void *parameters[] = { &chain, &lines, &multiplier };
	CUfunction link;

	if (gpu_enter(gpu, err) < 0 || module_function(gpu, "chase_link", &link, err) < 0 ||
	    module_launch(link, (lines - 1) / LINK_THREADS + 1, LINK_THREADS, 0, gpu->stream,
			  parameters, err) < 0 ||
	    CU(err, cuStreamSynchronize(gpu->stream)) < 0)
		return -1;
	return contents_fill(rest, buffer->bytes - lines * LINE_BYTES, pattern_new(), err);
}

/* Each sample goes on from where the last one ended, so no line is read twice. */
static int chase(struct gpu *gpu, CUdeviceptr chain, uint64_t lines, uint64_t hops,
		 struct samples *samples, struct error *err)
{
	scoped(events_free) struct events events = { 0 };
	void *parameters[] = { &chain, &lines, &hops, &gpu->scratch };
	uint64_t cursor = 0;
	uint64_t expected = 0;
	CUfunction function;

	if (gpu_enter(gpu, err) < 0 || module_function(gpu, "chase", &function, err) < 0 ||
	    events_create(&events, SAMPLES + 1, err) < 0 ||
	    gpu_upload(gpu, gpu->scratch, &cursor, sizeof(cursor), err) < 0)
		return -1;
	/* The launch before the first event is the warm-up. */
	for (size_t i = 0; i <= SAMPLES; i++)
		if (module_launch(function, 1, 1, 0, gpu->stream, parameters, err) < 0 ||
		    CU(err, cuEventRecord(events.items[i], gpu->stream)) < 0)
			return -1;
	for (samples->count = 0; samples->count < SAMPLES; samples->count++) {
		double *seconds = &samples->seconds[samples->count];

		if (events_seconds(&events, samples->count, samples->count + 1, seconds, err) < 0)
			return -1;
		*seconds /= (double)hops;
	}
	if (gpu_download(gpu, &cursor, gpu->scratch, sizeof(cursor), err) < 0)
		return -1;
	for (uint64_t i = 0; i < hops * (SAMPLES + 1); i++)
		expected = (expected * MULTIPLIER + 1) % lines;
	if (cursor != expected)
		return fail(err, STATUS_CORRUPT,
			    "a chain of pointers did not lead where it was laid");
	return 0;
}

int latency_measure(struct gpu *gpu, const struct buffer *buffer, struct samples *samples,
		    struct error *err)
{
	uint64_t lines = MOST_LINES;

	while (lines * LINE_BYTES > buffer->bytes / 2)
		lines /= 2;

	uint64_t hops = lines / (SAMPLES + 1) < MOST_HOPS ? lines / (SAMPLES + 1) : MOST_HOPS;

	/* With fewer hops, the launch would be a visible part of each sample. */
	if (hops < MOST_HOPS / 8)
		return fail(err, STATUS_SKIPPED, "%s is too small a buffer to measure latency in",
			    format_size(buffer->bytes).text);
	if (lay_chain(gpu, buffer, lines, err) < 0)
		return -1;
	return chase(gpu, buffer->address, lines, hops, samples, err);
}
