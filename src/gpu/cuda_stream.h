/* The part of cuda_lists.h that serves streams and pools. */
#pragma once

/* Types that only these entries use. The test against the toolkit gets them from cuda.h. */
#ifndef CUDA_VERSION
typedef int CUmemPool_attribute;
typedef struct CUmemPoolHandle_st *CUmemoryPool;

/* NOLINTBEGIN(performance-no-int-to-ptr): the API's names for the two default streams */
#define CU_STREAM_LEGACY ((CUstream)0x1)
#define CU_STREAM_PER_THREAD ((CUstream)0x2)
/* NOLINTEND(performance-no-int-to-ptr) */
#endif

/* clang-format off */

#define CUDA_STREAM_ENTRIES(X) \
	X(cuCtxGetStreamPriorityRange, , 5050, REQUIRED, (int *, int *)) \
	X(cuStreamCreateWithPriority, , 5050, REQUIRED, (CUstream *, unsigned, int)) \
	X(cuEventQuery, , 2000, REQUIRED, (CUevent)) \
	X(cuDeviceGetDefaultMemPool, , 11020, OPTIONAL, (CUmemoryPool *, CUdevice)) \
	X(cuMemPoolSetAttribute, , 11020, OPTIONAL, (CUmemoryPool, CUmemPool_attribute, void *)) \
	X(cuMemPoolTrimTo, , 11020, OPTIONAL, (CUmemoryPool, size_t)) \
	X(cuMemAllocAsync, , 11020, OPTIONAL, (CUdeviceptr *, size_t, CUstream)) \
	X(cuMemFreeAsync, , 11020, OPTIONAL, (CUdeviceptr, CUstream))

#define CUDA_STREAM_CONSTANTS(X) \
	X(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4)

/* clang-format on */
