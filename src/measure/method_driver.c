/* The driver's own copy calls. It picks a copy engine or a kernel of its own, and does not say. */
#include "base/alloc.h"
#include "measure/method.h"

int method_driver_copy(struct place dst, struct place src, uint64_t bytes, CUstream stream,
		       struct error *err)
{
	CUcontext to = dst.buffer->gpu->context;
	CUcontext from = src.buffer->gpu->context;

	if (src.buffer->host)
		return CU(err,
			  cuMemcpyHtoDAsync_v2(place_address(dst), place_host(src), bytes, stream));
	if (dst.buffer->host)
		return CU(err,
			  cuMemcpyDtoHAsync_v2(place_host(dst), place_address(src), bytes, stream));
	if (to != from)
		return CU(err, cuMemcpyPeerAsync(place_address(dst), to, place_address(src), from,
						 bytes, stream));
	return CU(err, cuMemcpyDtoDAsync_v2(place_address(dst), place_address(src), bytes, stream));
}

int method_driver_rows(struct place dst, struct place src, uint64_t bytes, struct pitch rows,
		       CUstream stream, struct error *err)
{
	const CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
				     .srcDevice = place_address(src),
				     .srcPitch = rows.pitch,
				     .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
				     .dstDevice = place_address(dst),
				     .dstPitch = rows.pitch,
				     .WidthInBytes = rows.width,
				     .Height = bytes / rows.pitch };

	return CU(err, cuMemcpy2DAsync_v2(&copy, stream));
}

static int copy_block(const struct flight *flight, struct place dst, struct place src,
		      struct error *err)
{
	const struct transfer *transfer = flight->transfer;

	if (transfer->rows.pitch)
		return method_driver_rows(dst, src, transfer->bytes, transfer->rows, flight->stream,
					  err);
	return method_driver_copy(dst, src, transfer->bytes, flight->stream, err);
}

const struct method method_driver = {
	.name = "driver",
	.copies_rows = true,
	.submit_block = copy_block,
};

static int prepare_batch(struct flight *flight, struct error *err)
{
	if (!cu.cuMemcpyBatchAsync && !cu.cuMemcpyBatchAsync_v2)
		return fail(err, STATUS_SKIPPED, "cuMemcpyBatchAsync needs driver R570 or newer");
	flight->state = xcalloc(3 * transfer_batch(flight->transfer), sizeof(uint64_t));
	return 0;
}

static int submit_batch(struct flight *flight, struct error *err)
{
	const size_t count = transfer_batch(flight->transfer);
	CUmemcpyAttributes attributes = { .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM };
	CUdeviceptr *dsts = flight->state;
	size_t *sizes = (size_t *)flight->state + 2 * count;
	size_t first = 0;
	size_t failed;

	transfer_write_arrays(flight->transfer, flight->state);
	if (cu.cuMemcpyBatchAsync_v2)
		return CU(err, cuMemcpyBatchAsync_v2(dsts, dsts + count, sizes, count, &attributes,
						     &first, 1, flight->stream));
	return CU(err, cuMemcpyBatchAsync(dsts, dsts + count, sizes, count, &attributes, &first, 1,
					  &failed, flight->stream));
}

const struct method method_batch = { .name = "batch",
				     .prepare = prepare_batch,
				     .submit = submit_batch };
