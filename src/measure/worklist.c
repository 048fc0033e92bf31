#include "measure/worklist.h"

#include <sys/param.h>

#define PIECE_BYTES 4096

int worklist_open(struct worklist *list, const struct transfer *transfer, const char *kernel,
		  struct error *err)
{
	*list = (struct worklist){
		.count = transfer_batch(transfer),
		.bytes = transfer->bytes,
		.pieces = transfer_batch(transfer) * howmany(transfer->bytes, PIECE_BYTES),
	};
	if (transfer->src.buffer->memory == MEMORY_PAGEABLE ||
	    transfer->dst.buffer->memory == MEMORY_PAGEABLE)
		return fail(err, STATUS_SKIPPED, "a kernel cannot reach pageable memory");
	if (module_function(transfer->gpu, kernel, &list->function, err) < 0 ||
	    buffer_alloc_pinned(&list->entries, transfer->gpu,
				list->count * sizeof(struct list_entry), err) < 0)
		return -1;
	list->address = list->entries.address;
	return 0;
}

void worklist_divide(struct worklist *list, uint64_t pieces_per_warp)
{
	list->share = MIN(pieces_per_warp * WORKLIST_WARPS, WORKLIST_THREADS);
	list->ctas = howmany(list->pieces, list->share);
}

struct list_entry *worklist_write(const struct worklist *list, const struct transfer *transfer)
{
	struct list_entry *entries = (void *)list->entries.host;
	const struct block *blocks = transfer_blocks(transfer);
	const CUdeviceptr dst = place_address(transfer->dst);
	const CUdeviceptr src = place_address(transfer->src);
	const uint64_t count = list->count;

	for (uint64_t i = 0; i < count; i++)
		entries[i] = (struct list_entry){ .dst = dst + (CUdeviceptr)blocks[i].dst,
						  .src = src + (CUdeviceptr)blocks[i].src };
	return entries;
}
