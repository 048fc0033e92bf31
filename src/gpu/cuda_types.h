/* The driver API's types, with the layout that cuda.h gives them on 64-bit Linux. */
#pragma once

#include <stddef.h>

#include "gpu/cuda_lists.h"

typedef int CUresult;
typedef int CUdevice;
typedef int CUdevice_attribute;
typedef int CUfunction_attribute;
typedef int CUjit_option;
typedef int CUstreamCaptureMode;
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

#define CUDA_ENUMERATOR(name, value) name = (value),
enum {
	CUDA_CONSTANTS(CUDA_ENUMERATOR)
};
