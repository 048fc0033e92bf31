/* The driver API's types, with the layout that cuda.h gives them on 64-bit Linux. */
#pragma once

#include <stddef.h>

#include "gpu/cuda_lists.h"

typedef int CUresult;
typedef int CUdevice;
typedef int CUdevice_attribute;
typedef int CUfunction_attribute;
typedef int CUjit_option;
typedef int CUlimit;
typedef int CUpointer_attribute;
typedef int CUstreamCaptureMode;
typedef int CUstreamCaptureStatus;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUevent_st *CUevent;
typedef struct CUfunc_st *CUfunction;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;

typedef struct {
	unsigned char bytes[16];
} CUuuid;

typedef int CUmemPool_attribute;
typedef struct CUmemPoolHandle_st *CUmemoryPool;

/* NOLINTBEGIN(performance-no-int-to-ptr): the API's names for the two default streams */
#define CU_STREAM_LEGACY ((CUstream)0x1)
#define CU_STREAM_PER_THREAD ((CUstream)0x2)
/* NOLINTEND(performance-no-int-to-ptr) */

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

typedef struct {
	size_t srcXInBytes, srcY;
	int srcMemoryType;
	const void *srcHost;
	CUdeviceptr srcDevice;
	void *srcArray;
	size_t srcPitch, dstXInBytes, dstY;
	int dstMemoryType;
	void *dstHost;
	CUdeviceptr dstDevice;
	void *dstArray;
	size_t dstPitch, WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef int CUmulticastGranularity_flags;
typedef unsigned long long CUmemGenericAllocationHandle;

typedef struct {
	unsigned numDevices;
	size_t size;
	unsigned long long handleTypes, flags;
} CUmulticastObjectProp;

typedef struct {
	int type, requestedHandleTypes;
	int location[2]; /* its kind, and which of them */
	void *win32HandleMetaData;
	unsigned char allocFlags[8];
} CUmemAllocationProp;

#define CUDA_ENUMERATOR(name, value) name = (value),
enum {
	CUDA_CONSTANTS(CUDA_ENUMERATOR)
};

_Static_assert(sizeof(CUipcMemHandle) == 64 && sizeof(CUDA_MEMCPY2D) == 128 &&
		       sizeof(CUmemcpyAttributes) == 24 && sizeof(CUmulticastObjectProp) == 32 &&
		       sizeof(CUmemAllocationProp) == 32 &&
		       sizeof(CUgraphExecUpdateResultInfo) == 24,
	       "layout");
