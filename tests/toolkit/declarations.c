/* Compiles only if our prototypes and constants are those of the toolkit's headers. */
#include <cuda.h>
#include <cudaTypedefs.h>

#include "gpu/cuda_lists.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): types, not expressions */
#define SAME_TYPE(name, suffix, version, need, parameters)                                         \
	_Static_assert(                                                                            \
		__builtin_types_compatible_p(CUresult(*) parameters, PFN_##name##_v##version),     \
		#name #suffix);
/* NOLINTEND(bugprone-macro-parentheses) */
CUDA_ENTRIES(SAME_TYPE)

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
CUDA_CONSTANTS(SAME_VALUE)

_Static_assert(sizeof(CUuuid) == 16 && sizeof(CUDA_MEMCPY2D) == 128 &&
		       sizeof(CUipcMemHandle) == 64 && sizeof(CUmemcpyAttributes) == 24 &&
		       sizeof(CUgraphExecUpdateResultInfo) == 24 && sizeof(CUdeviceptr) == 8 &&
		       sizeof(CUmulticastObjectProp) == 32 && sizeof(CUmemAllocationProp) == 32 &&
		       sizeof(CUresult) == sizeof(int),
	       "layout");
