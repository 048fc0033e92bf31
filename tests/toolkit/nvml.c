/* Compiles only if our prototypes, structures and constants are those of nvml.h. */
#include <nvml.h>
#include <stddef.h>

#include "gpu/nvml_lists.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): types, not expressions */
#define SAME_TYPE(name, parameters)                                                                \
	_Static_assert(__builtin_types_compatible_p(nvmlReturn_t parameters, __typeof__(name)),    \
		       #name);
#define SAME_LAYOUT(ours, theirs, last)                                                            \
	_Static_assert(sizeof(struct ours) == sizeof(theirs) &&                                    \
			       offsetof(struct ours, last) == offsetof(theirs, last),              \
		       #theirs);
/* NOLINTEND(bugprone-macro-parentheses) */
#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);

NVML_ENTRIES(SAME_TYPE)
NVML_STRUCTS(SAME_LAYOUT)
NVML_CONSTANTS(SAME_VALUE)

_Static_assert(NVML_VERSIONED(struct nvml_memory, 2U) == nvmlMemory_v2 &&
		       NVML_VERSIONED(struct nvml_platform, 2U) == nvmlPlatformInfo_v2 &&
		       NVML_VERSIONED(struct nvml_sram, 1U) == nvmlEccSramErrorStatus_v1 &&
		       NVML_VERSIONED(struct nvml_repair, 1U) == nvmlRepairStatus_v1 &&
		       NVML_VERSIONED(struct nvml_fabric, 3U) == nvmlGpuFabricInfo_v3 &&
		       NVML_FABRIC_V2 == nvmlGpuFabricInfo_v2,
	       "versions");
