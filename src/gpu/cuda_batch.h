/* The part of cuda_lists.h that serves batches and IPC. */
#pragma once

/* Types that only these entries use. The test against the toolkit gets them from cuda.h. */
#ifndef CUDA_VERSION
typedef struct {
	char reserved[64];
} CUipcMemHandle;

typedef struct {
	int srcAccessOrder;
	int srcLocHint[2];
	int dstLocHint[2];
	unsigned flags;
} CUmemcpyAttributes;

typedef struct {
	int result;
	void *errorNode;
	void *errorFromNode;
} CUgraphExecUpdateResultInfo;
#endif

_Static_assert(sizeof(CUipcMemHandle) == 64 && sizeof(CUmemcpyAttributes) == 24 &&
		       sizeof(CUgraphExecUpdateResultInfo) == 24,
	       "layout");

/* clang-format off */

#define CUDA_BATCH_ENTRIES(X) \
	X(cuIpcGetMemHandle, , 4010, REQUIRED, (CUipcMemHandle *, CUdeviceptr)) \
	X(cuIpcOpenMemHandle, _v2, 11000, REQUIRED, (CUdeviceptr *, CUipcMemHandle, unsigned)) \
	X(cuIpcCloseMemHandle, , 4010, REQUIRED, (CUdeviceptr)) \
	X(cuGraphExecUpdate, _v2, 12000, OPTIONAL, \
	  (CUgraphExec, CUgraph, CUgraphExecUpdateResultInfo *)) \
	X(cuMemcpyBatchAsync, , 12080, OPTIONAL, \
	  (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, \
	   size_t *, CUstream)) \
	X(cuMemcpyBatchAsync, _v2, 13000, OPTIONAL, \
	  (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, \
	   CUstream))

#define CUDA_BATCH_CONSTANTS(X) \
	X(CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, 1) \
	X(CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, 1)

/* clang-format on */
