/* Compiles only if our prototypes and constants are those of nccl.h. */
#include <nccl.h>

#include "gpu/nccl_lists.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): types, not expressions */
#define SAME_TYPE(result, name, parameters)                                                        \
	_Static_assert(__builtin_types_compatible_p(result parameters, __typeof__(name)), #name);
/* NOLINTEND(bugprone-macro-parentheses) */
#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);

NCCL_ENTRIES(SAME_TYPE)
NCCL_CONSTANTS(SAME_VALUE)

_Static_assert(sizeof(ncclUniqueId) == NCCL_UNIQUE_ID_BYTES && sizeof(ncclResult_t) == sizeof(int),
	       "layout");
