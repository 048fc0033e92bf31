/*
 * All that gpusol uses of the CUDA driver API, as lists, so that it builds without the toolkit.
 * tests/toolkit/declarations.c checks each line against the toolkit where there is one.
 */
#pragma once

/* clang-format off */

/*
 * X(name, suffix, version, need, parameters). The symbol is the name plus the suffix: a bare name
 * is the oldest ABI, often with 32-bit sizes, and a later suffix may have other parameters.
 * `version` is the CUDA release that introduced this prototype. What driver R470 has is REQUIRED;
 * an OPTIONAL entry is NULL where the driver lacks it.
 */
#define CUDA_ENTRIES(X) \
	X(cuInit, , 2000, REQUIRED, (unsigned)) \
	X(cuDriverGetVersion, , 2020, REQUIRED, (int *)) \
	X(cuGetErrorName, , 6000, REQUIRED, (CUresult, const char **)) \
	X(cuDeviceGetCount, , 2000, REQUIRED, (int *)) \
	X(cuDeviceGet, , 2000, REQUIRED, (CUdevice *, int)) \
	X(cuDeviceGetName, , 2000, REQUIRED, (char *, int, CUdevice)) \
	X(cuDeviceGetUuid, , 9020, REQUIRED, (CUuuid *, CUdevice)) \
	X(cuDeviceGetUuid, _v2, 11040, REQUIRED, (CUuuid *, CUdevice)) \
	X(cuDeviceGetPCIBusId, , 4010, REQUIRED, (char *, int, CUdevice)) \
	X(cuDeviceGetAttribute, , 2000, REQUIRED, (int *, CUdevice_attribute, CUdevice)) \
	X(cuDeviceTotalMem, _v2, 3020, REQUIRED, (size_t *, CUdevice)) \
	X(cuDevicePrimaryCtxRetain, , 7000, REQUIRED, (CUcontext *, CUdevice)) \
	X(cuCtxSetCurrent, , 4000, REQUIRED, (CUcontext)) \
	X(cuCtxGetDevice, , 2000, REQUIRED, (CUdevice *)) \
	X(cuCtxGetLimit, , 3010, REQUIRED, (size_t *, CUlimit)) \
	X(cuModuleUnload, , 2000, REQUIRED, (CUmodule)) \
	X(cuMemcpy2DAsync, _v2, 3020, REQUIRED, (const CUDA_MEMCPY2D *, CUstream)) \
	X(cuMemcpyAsync, , 4000, REQUIRED, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
	X(cuPointerGetAttribute, , 4000, REQUIRED, (void *, CUpointer_attribute, CUdeviceptr)) \
	X(cuPointerGetAttributes, , 7000, REQUIRED, \
	  (unsigned, CUpointer_attribute *, void **, CUdeviceptr)) \
	X(cuStreamIsCapturing, , 10000, REQUIRED, (CUstream, CUstreamCaptureStatus *)) \
	X(cuCtxSynchronize, , 2000, REQUIRED, (void)) \
	X(cuCtxResetPersistingL2Cache, , 11000, REQUIRED, (void)) \
	X(cuMemGetInfo, _v2, 3020, REQUIRED, (size_t *, size_t *)) \
	X(cuMemAlloc, _v2, 3020, REQUIRED, (CUdeviceptr *, size_t)) \
	X(cuMemFree, _v2, 3020, REQUIRED, (CUdeviceptr)) \
	X(cuMemHostAlloc, , 2020, REQUIRED, (void **, size_t, unsigned)) \
	X(cuMemFreeHost, , 2000, REQUIRED, (void *)) \
	X(cuMemHostGetDevicePointer, _v2, 3020, REQUIRED, (CUdeviceptr *, void *, unsigned)) \
	X(cuDeviceCanAccessPeer, , 4000, REQUIRED, (int *, CUdevice, CUdevice)) \
	X(cuCtxEnablePeerAccess, , 4000, REQUIRED, (CUcontext, unsigned)) \
	X(cuMemcpyPeerAsync, , 4000, REQUIRED, \
	  (CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream)) \
	X(cuMemcpyHtoDAsync, _v2, 3020, REQUIRED, (CUdeviceptr, const void *, size_t, CUstream)) \
	X(cuMemcpyDtoHAsync, _v2, 3020, REQUIRED, (void *, CUdeviceptr, size_t, CUstream)) \
	X(cuMemcpyDtoDAsync, _v2, 3020, REQUIRED, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
	X(cuStreamCreate, , 2000, REQUIRED, (CUstream *, unsigned)) \
	X(cuStreamDestroy, _v2, 4000, REQUIRED, (CUstream)) \
	X(cuStreamSynchronize, , 2000, REQUIRED, (CUstream)) \
	X(cuStreamQuery, , 2000, REQUIRED, (CUstream)) \
	X(cuStreamBeginCapture, _v2, 10010, REQUIRED, (CUstream, CUstreamCaptureMode)) \
	X(cuStreamEndCapture, , 10000, REQUIRED, (CUstream, CUgraph *)) \
	X(cuGraphInstantiateWithFlags, , 11040, REQUIRED, \
	  (CUgraphExec *, CUgraph, unsigned long long)) \
	X(cuGraphLaunch, , 10000, REQUIRED, (CUgraphExec, CUstream)) \
	X(cuGraphExecDestroy, , 10000, REQUIRED, (CUgraphExec)) \
	X(cuGraphDestroy, , 10000, REQUIRED, (CUgraph)) \
	X(cuEventCreate, , 2000, REQUIRED, (CUevent *, unsigned)) \
	X(cuEventDestroy, _v2, 4000, REQUIRED, (CUevent)) \
	X(cuEventRecord, , 2000, REQUIRED, (CUevent, CUstream)) \
	X(cuEventSynchronize, , 2000, REQUIRED, (CUevent)) \
	X(cuEventElapsedTime, , 2000, REQUIRED, (float *, CUevent, CUevent)) \
	X(cuModuleLoad, , 2000, REQUIRED, (CUmodule *, const char *)) \
	X(cuModuleLoadDataEx, , 2010, REQUIRED, \
	  (CUmodule *, const void *, unsigned, CUjit_option *, void **)) \
	X(cuModuleGetFunction, , 2000, REQUIRED, (CUfunction *, CUmodule, const char *)) \
	X(cuFuncGetAttribute, , 2020, REQUIRED, (int *, CUfunction_attribute, CUfunction)) \
	X(cuFuncSetAttribute, , 9000, REQUIRED, (CUfunction, CUfunction_attribute, int)) \
	X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , 6050, REQUIRED, \
	  (int *, CUfunction, int, size_t)) \
	X(cuLaunchKernel, , 4000, REQUIRED, \
	  (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
	   CUstream, void **, void **)) \
	X(cuDevicePrimaryCtxRelease, _v2, 11000, REQUIRED, (CUdevice)) \
	X(cuCtxCreate, _v2, 3020, REQUIRED, (CUcontext *, unsigned, CUdevice)) \
	X(cuCtxDestroy, _v2, 4000, REQUIRED, (CUcontext)) \
	X(cuCtxDisablePeerAccess, , 4000, REQUIRED, (CUcontext)) \
	X(cuMemHostRegister, _v2, 6050, REQUIRED, (void *, size_t, unsigned)) \
	X(cuMemHostUnregister, , 4000, REQUIRED, (void *)) \
	X(cuCtxGetStreamPriorityRange, , 5050, REQUIRED, (int *, int *)) \
	X(cuStreamCreateWithPriority, , 5050, REQUIRED, (CUstream *, unsigned, int)) \
	X(cuEventQuery, , 2000, REQUIRED, (CUevent)) \
	X(cuDeviceGetDefaultMemPool, , 11020, OPTIONAL, (CUmemoryPool *, CUdevice)) \
	X(cuMemPoolSetAttribute, , 11020, OPTIONAL, (CUmemoryPool, CUmemPool_attribute, void *)) \
	X(cuMemPoolTrimTo, , 11020, OPTIONAL, (CUmemoryPool, size_t)) \
	X(cuMemAllocAsync, , 11020, OPTIONAL, (CUdeviceptr *, size_t, CUstream)) \
	X(cuMemFreeAsync, , 11020, OPTIONAL, (CUdeviceptr, CUstream)) \
	X(cuIpcGetMemHandle, , 4010, REQUIRED, (CUipcMemHandle *, CUdeviceptr)) \
	X(cuIpcOpenMemHandle, _v2, 11000, REQUIRED, (CUdeviceptr *, CUipcMemHandle, unsigned)) \
	X(cuIpcCloseMemHandle, , 4010, REQUIRED, (CUdeviceptr)) \
	X(cuMemCreate, , 10020, REQUIRED, \
	  (CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *, \
	   unsigned long long)) \
	X(cuMulticastGetGranularity, , 12010, OPTIONAL, \
	  (size_t *, const CUmulticastObjectProp *, CUmulticastGranularity_flags)) \
	X(cuMulticastCreate, , 12010, OPTIONAL, \
	  (CUmemGenericAllocationHandle *, const CUmulticastObjectProp *)) \
	X(cuMulticastAddDevice, , 12010, OPTIONAL, (CUmemGenericAllocationHandle, CUdevice)) \
	X(cuMulticastBindMem, , 12010, OPTIONAL, \
	  (CUmemGenericAllocationHandle, size_t, CUmemGenericAllocationHandle, size_t, size_t, \
	   unsigned long long)) \
	X(cuGraphExecUpdate, _v2, 12000, OPTIONAL, \
	  (CUgraphExec, CUgraph, CUgraphExecUpdateResultInfo *)) \
	X(cuMemcpyBatchAsync, , 12080, OPTIONAL, \
	  (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, \
	   size_t *, CUstream)) \
	X(cuMemcpyBatchAsync, _v2, 13000, OPTIONAL, \
	  (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, size_t, \
	   CUstream))

/* X(name, value) */
#define CUDA_CONSTANTS(X) \
	X(CUDA_SUCCESS, 0) \
	X(CUDA_ERROR_INVALID_VALUE, 1) \
	X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
	X(CUDA_ERROR_STUB_LIBRARY, 34) \
	X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46) \
	X(CUDA_ERROR_NO_DEVICE, 100) \
	X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
	X(CUDA_ERROR_ECC_UNCORRECTABLE, 214) \
	X(CUDA_ERROR_NVLINK_UNCORRECTABLE, 220) \
	X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221) \
	X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
	X(CUDA_ERROR_JIT_COMPILATION_DISABLED, 223) \
	X(CUDA_ERROR_NOT_READY, 600) \
	X(CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
	X(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, 704) \
	X(CUDA_ERROR_NOT_SUPPORTED, 801) \
	X(CUDA_ERROR_SYSTEM_NOT_READY, 802) \
	X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803) \
	X(CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE, 804) \
	X(CUDA_ERROR_MPS_CONNECTION_FAILED, 805) \
	X(CUDA_ERROR_MPS_SERVER_NOT_READY, 807) \
	X(CUDA_ERROR_MPS_MAX_CLIENTS_REACHED, 808) \
	X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
	X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
	X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18) \
	X(CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 32) \
	X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36) \
	X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37) \
	X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
	X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39) \
	X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
	X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
	X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
	X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
	X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
	X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
	X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4) \
	X(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 9) \
	X(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 6) \
	X(CU_MEMORYTYPE_HOST, 1) \
	X(CU_MEMORYTYPE_UNIFIED, 4) \
	X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
	X(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3) \
	X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8) \
	X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
	X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
	X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12) \
	X(CU_STREAM_CAPTURE_STATUS_NONE, 0) \
	X(CU_JIT_ERROR_LOG_BUFFER, 5) \
	X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
	X(CU_MEMHOSTALLOC_PORTABLE, 1) \
	X(CU_MEMHOSTALLOC_DEVICEMAP, 2) \
	X(CU_STREAM_NON_BLOCKING, 1) \
	X(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1) \
	X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 100) \
	X(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, 124) \
	X(CU_MEMHOSTREGISTER_PORTABLE, 1) \
	X(CU_MEMHOSTREGISTER_DEVICEMAP, 2) \
	X(CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4) \
	X(CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED, 132) \
	X(CU_MULTICAST_GRANULARITY_MINIMUM, 0) \
	X(CU_MEM_ALLOCATION_TYPE_PINNED, 1) \
	X(CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 1) \
	X(CU_MEM_LOCATION_TYPE_DEVICE, 1) \
	X(CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, 1) \
	X(CU_MEMCPY_SRC_ACCESS_ORDER_STREAM, 1)

/* clang-format on */
