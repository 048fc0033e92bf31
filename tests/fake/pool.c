/* The stream-ordered pool. pools=0 takes it away. */
#include "fake.h"

static struct CUmemPoolHandle_st {
	uint64_t release_threshold;
} pools[FAKE_GPU_LIMIT];

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device)
{
	ENTER();
	*pool = &pools[device];
	return fake_number(device, "pools", 1) != 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
	ENTER();
	if (attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
		return CUDA_ERROR_INVALID_VALUE;
	pool->release_threshold = *(const uint64_t *)value;
	return CUDA_SUCCESS;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep)
{
	ENTER();
	(void)pool;
	(void)keep;
	return CUDA_SUCCESS;
}

/* A pool that may not keep its memory has to ask the system again, which takes a millisecond. */
CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream)
{
	ENTER();
	if (pools[fake_context()->gpu].release_threshold < bytes)
		fake_advance(stream, 1e-3);
	return cuMemAlloc_v2(address, bytes);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
	ENTER();
	(void)stream;
	return cuMemFree_v2(address);
}
