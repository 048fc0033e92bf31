/*
 * Defects of particular places in device memory. These keys name a region by its number, in the
 * order in which ranges of region_bytes (512 KiB) were first written:
 *
 *   stuck   bit 3 of its bytes at 5000 and 9000 is always set
 *   alias   what is written to its first 64 bytes lands in the region before it too
 *   slow    a copy from it runs at half the rate
 */
#include <string.h>

#include "fake.h"
#include "health.h"

#define REGION_LIMIT 64

static CUdeviceptr regions[REGION_LIMIT];
static int region_count;

static int region_of(int gpu, const struct work *work)
{
	CUdeviceptr address = work->kind == WORK_WRITE ? work->dst : work->src;

	if (work->kind != WORK_COPY &&
	    (double)work->bytes != fake_number(gpu, "region_bytes", 512 << 10))
		return -1;
	for (int i = 0; i < region_count; i++)
		if (regions[i] == address)
			return i;
	if (region_count == REGION_LIMIT || work->kind != WORK_WRITE)
		return -1;
	regions[region_count] = address;
	return region_count++;
}

double fake_cells(const struct work *work)
{
	int gpu = fake_context()->gpu;
	int region = region_of(gpu, work);
	unsigned char *dst = fake_pointer(work->dst);

	fake_progress(gpu, work->name);
	if (region < 0)
		return 1;
	if (work->kind != WORK_WRITE)
		return work->kind == WORK_COPY && region == fake_number(gpu, "slow", -1) ? 0.5 : 1;
	if (region == fake_number(gpu, "stuck", -1)) {
		dst[5000] |= 8;
		dst[9000] |= 8;
	}
	if (region > 0 && region == fake_number(gpu, "alias", -1))
		memcpy(fake_pointer(regions[region - 1]), dst, 64);
	return 1;
}
