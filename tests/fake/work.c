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

#include "links.h"
#include "measure/pattern.h"

/*
 * Timing repeats a transfer hundreds of times, or two in turn. Doing the same thing again would
 * change nothing.
 */
static struct work latest;
static struct work beside; /* the one before, if the two share no memory */

static void forget_work(void)
{
	latest = beside = (struct work){ 0 };
}

void fake_forget(void)
{
	forget_work();
	fake_links_rest();
}

static bool is_same(const struct work *a, const struct work *b)
{
	return a->name == b->name && a->dst == b->dst && a->src == b->src && a->bytes == b->bytes &&
	       a->position == b->position && a->invert == b->invert;
}

/* Whether what `writer` writes is something that `other` reads or writes. */
static bool disturbs(const struct work *writer, const struct work *other)
{
	CUdeviceptr end = writer->dst + writer->bytes;

	return (other->src < end && writer->dst < other->src + other->bytes) ||
	       (other->dst < end && writer->dst < other->dst + other->bytes);
}

static void remember(const struct work *work)
{
	bool apart = work->kind == WORK_COPY && latest.kind == WORK_COPY &&
		     !disturbs(work, &latest) && !disturbs(&latest, work);

	beside = apart ? latest : (struct work){ 0 };
	latest = *work;
}

static bool suffers(int gpu, const char *key, const char *pair_key, const struct work *work)
{
	return fake_matches(gpu, key, work->name) || fake_pair_matches(pair_key, work);
}

static void spoil(int gpu, const struct work *work)
{
	unsigned char *dst = fake_pointer(work->dst);
	uint64_t offset = (uint64_t)fake_number(gpu, "corrupt_offset", 1000);

	if (suffers(gpu, "corrupt", "peer_corrupt", work) && offset < work->bytes)
		dst[offset] ^= 4;
	if (fake_matches(gpu, "overrun", work->name))
		memset(dst + work->bytes, 0, 16);
}

static void move(int gpu, const struct work *work)
{
	struct pattern pattern = { .position = work->position, .invert = work->invert };

	remember(work);
	if (work->kind == WORK_READ) {
		struct tally *tally = fake_pointer(work->tally);

		pattern_check(pattern, fake_pointer(work->src), work->bytes, work->src, tally);
		if (tally->wrong_bytes)
			forget_work();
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

	if (!is_same(work, &latest) && !is_same(work, &beside) &&
	    !suffers(gpu, "idle", "peer_idle", work))
		move(gpu, work);

	double link = fake_link_rate(work);
	double seconds = link > 0 ? (double)work->bytes / link : traffic / rate;

	return fake_number(gpu, "launch_us", 0) * 1e-6 + seconds / fake_cells(work);
}
