/* What we use of nccl.h, so that the build does not need it. tests/toolkit/nccl.c checks it. */
#pragma once

/* clang-format off */

#define NCCL_CONSTANTS(X) \
	X(NCCL_UNIQUE_ID_BYTES, 128) \
	X(ncclSuccess, 0) \
	X(ncclSystemError, 2) \
	X(ncclRemoteError, 6) \
	X(ncclFloat32, 7) \
	X(ncclSum, 0)

#define NCCL_REDUCTION \
	(const void *, void *, size_t, ncclDataType_t, ncclRedOp_t, ncclComm_t, cudaStream_t)

/* X(result, name, parameters) */
#define NCCL_ENTRIES(X) \
	X(ncclResult_t, ncclGetVersion, (int *)) \
	X(const char *, ncclGetErrorString, (ncclResult_t)) \
	X(ncclResult_t, ncclGetUniqueId, (ncclUniqueId *)) \
	X(ncclResult_t, ncclCommInitRank, (ncclComm_t *, int, ncclUniqueId, int)) \
	X(ncclResult_t, ncclCommGetAsyncError, (ncclComm_t, ncclResult_t *)) \
	X(ncclResult_t, ncclCommDestroy, (ncclComm_t)) \
	X(ncclResult_t, ncclAllReduce, NCCL_REDUCTION) \
	X(ncclResult_t, ncclReduceScatter, NCCL_REDUCTION) \
	X(ncclResult_t, ncclAllGather, \
	  (const void *, void *, size_t, ncclDataType_t, ncclComm_t, cudaStream_t)) \
	X(ncclResult_t, ncclSend, \
	  (const void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t)) \
	X(ncclResult_t, ncclRecv, (void *, size_t, ncclDataType_t, int, ncclComm_t, cudaStream_t)) \
	X(ncclResult_t, ncclGroupStart, (void)) \
	X(ncclResult_t, ncclGroupEnd, (void))

/* clang-format on */
