/* Compiles only if our prototypes and constants are those of cublas_v2.h. */
#include "gpu/cublas.h"

#include <cublas_v2.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): types, not expressions */
#define SAME_TYPE(name, parameters)                                                                \
	_Static_assert(__builtin_types_compatible_p(unsigned parameters, __typeof__(name)), #name);
/* NOLINTEND(bugprone-macro-parentheses) */
#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);

CUBLAS_ENTRIES(SAME_TYPE)
CUBLAS_CONSTANTS(SAME_VALUE)
