/* Batches of copies. As in a real driver, each entry point exists only from its `cuda` on. */
#include "fake.h"

/* NOLINTBEGIN(readability-non-const-parameter): the driver's prototypes */
static CUresult batch_13(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
			 CUmemcpyAttributes *attributes, size_t *firsts, size_t attribute_count,
			 CUstream stream)
{
	static const char name[] = "cuMemcpyBatchAsync";

	RETURN_IF(fake_enter(name));
	LOCKED;

	if (!stream || attribute_count != 1 || firsts[0] != 0 ||
	    attributes->srcAccessOrder != CU_MEMCPY_SRC_ACCESS_ORDER_STREAM)
		return CUDA_ERROR_INVALID_VALUE;
	for (size_t i = 0; i < count; i++) {
		struct work work = {
			.name = name,
			.dst = dsts[i],
			.src = srcs[i],
			.bytes = sizes[i],
			.efficiency = fake_number(fake_context()->gpu, "driver_efficiency", 0.89),
		};

		RETURN_IF(fake_submit(stream, &work));
	}
	return CUDA_SUCCESS;
}
/* NOLINTEND(readability-non-const-parameter) */

static CUresult batch_12(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
			 CUmemcpyAttributes *attributes, size_t *firsts, size_t attribute_count,
			 size_t *failed, CUstream stream)
{
	*failed = SIZE_MAX;
	return batch_13(dsts, srcs, sizes, count, attributes, firsts, attribute_count, stream);
}

/* These run when the symbols are looked up. */
__attribute__((used)) static __typeof__(batch_12) *find_batch_12(void)
{
	return fake_number(NO_GPU, "cuda", 13000) >= 12080 ? batch_12 : NULL;
}

__attribute__((used)) static __typeof__(batch_13) *find_batch_13(void)
{
	return fake_number(NO_GPU, "cuda", 13000) >= 13000 ? batch_13 : NULL;
}

__typeof__(batch_12) cuMemcpyBatchAsync __attribute__((ifunc("find_batch_12")));
__typeof__(batch_13) cuMemcpyBatchAsync_v2 __attribute__((ifunc("find_batch_13")));
