#include "measure/transfer.h"

#include <sys/param.h>

#include "base/stats.h"
#include "base/units.h"

uint64_t rows_extent(struct pitch rows, uint64_t payload)
{
	uint64_t extent = payload;

	if (rows.pitch && __builtin_mul_overflow(howmany(payload, rows.width), rows.pitch, &extent))
		return SIZE_LIMIT;
	return MIN(extent, SIZE_LIMIT);
}

void transfer_write_arrays(const struct transfer *transfer, uint64_t *arrays)
{
	const struct block *blocks = transfer_blocks(transfer);
	const size_t count = transfer_batch(transfer);

	for (size_t i = 0; i < count; i++) {
		arrays[i] = place_address(place_after(transfer->dst, blocks[i].dst));
		arrays[count + i] = place_address(place_after(transfer->src, blocks[i].src));
		arrays[2 * count + i] = transfer->bytes;
	}
}

uint64_t transfer_traffic(const struct transfer *transfer)
{
	const struct buffer *src = transfer->src.buffer;
	const struct buffer *dst = transfer->dst.buffer;
	bool local = transfer->op == OP_COPY && !src->host && !dst->host &&
		     src->gpu->device.index == dst->gpu->device.index;

	return (local ? 2 : 1) * transfer_payload(transfer);
}

double samples_gbps(const struct samples *samples, uint64_t bytes)
{
	return (double)bytes / stats_median(samples->seconds, samples->count) / 1e9;
}
