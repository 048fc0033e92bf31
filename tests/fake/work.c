/*
 * Moving the bytes, and the faults of data. These keys name calls or kernels by a pattern:
 *
 *   corrupt   flips bit 2 of the byte at corrupt_offset (1000) of the destination
 *   overrun   also clears the 16 bytes after the destination
 *   idle      moves nothing
 *
 * `speed` scales every rate, and launch_us is added to every piece of work.
 */
#include <string.h>

#include "fake.h"
#include "measure/pattern.h"

/* Timing repeats a transfer hundreds of times. Doing the same thing again would change nothing. */
static struct work latest;

void fake_forget(void)
{
	latest = (struct work){ 0 };
}

static bool is_repeat(const struct work *work)
{
	return work->name == latest.name && work->dst == latest.dst && work->src == latest.src &&
	       work->bytes == latest.bytes && work->position == latest.position &&
	       work->invert == latest.invert;
}

static void spoil(int gpu, const struct work *work)
{
	unsigned char *dst = fake_pointer(work->dst);
	uint64_t offset = (uint64_t)fake_number(gpu, "corrupt_offset", 1000);

	if (fake_matches(gpu, "corrupt", work->name) && offset < work->bytes)
		dst[offset] ^= 4;
	if (fake_matches(gpu, "overrun", work->name))
		memset(dst + work->bytes, 0, 16);
}

static void move(int gpu, const struct work *work)
{
	struct pattern pattern = { .position = work->position, .invert = work->invert };

	latest = *work;
	if (work->kind == WORK_READ) {
		struct tally *tally = fake_pointer(work->tally);

		pattern_check(pattern, fake_pointer(work->src), work->bytes, work->src, tally);
		if (tally->wrong_bytes)
			fake_forget();
		return;
	}
	if (work->kind == WORK_WRITE)
		pattern_fill(pattern, fake_pointer(work->dst), work->bytes);
	else
		memmove(fake_pointer(work->dst), fake_pointer(work->src), work->bytes);
	spoil(gpu, work);
}

double fake_perform(const struct work *work)
{
	int gpu = fake_context()->gpu;
	double traffic = (double)work->bytes * (work->kind == WORK_COPY ? 2 : 1);
	double rate = fake_peak(gpu) * work->efficiency * fake_number(gpu, "speed", 1);

	if (!is_repeat(work) && !fake_matches(gpu, "idle", work->name))
		move(gpu, work);

	double link = fake_link_rate(work);
	double seconds = link > 0 ? (double)work->bytes / link : traffic / rate;

	return fake_number(gpu, "launch_us", 0) * 1e-6 + seconds / fake_cells(work);
}
