/* The part of cuda_lists.h that serves host and peer links. */
#pragma once

/* Types that only these entries use. The test against the toolkit gets them from cuda.h. */
#ifndef CUDA_VERSION
#endif

/* clang-format off */

#define CUDA_LINK_ENTRIES(X) \
	X(cuDevicePrimaryCtxRelease, _v2, 11000, REQUIRED, (CUdevice)) \
	X(cuCtxCreate, _v2, 3020, REQUIRED, (CUcontext *, unsigned, CUdevice)) \
	X(cuCtxDestroy, _v2, 4000, REQUIRED, (CUcontext)) \
	X(cuCtxDisablePeerAccess, , 4000, REQUIRED, (CUcontext)) \
	X(cuMemHostRegister, _v2, 6050, REQUIRED, (void *, size_t, unsigned)) \
	X(cuMemHostUnregister, , 4000, REQUIRED, (void *))

#define CUDA_LINK_CONSTANTS(X) \
	X(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES, 100) \
	X(CU_MEMHOSTREGISTER_PORTABLE, 1) \
	X(CU_MEMHOSTREGISTER_DEVICEMAP, 2)

/* clang-format on */
