#include "judge/facts/verdict.h"

#include <string.h>

#include "base/alloc.h"

static const char *const names[] = {
	[VERDICT_PASS] = "pass",
	[VERDICT_WARN] = "warn",
	[VERDICT_UNKNOWN] = "unknown",
	[VERDICT_FAIL] = "fail",
};

const char *verdict_name(enum verdict verdict)
{
	return names[verdict];
}

enum verdict verdict_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return (enum verdict)i;
	return VERDICT_UNKNOWN;
}

enum exit_status verdict_status(enum verdict verdict)
{
	return verdict == VERDICT_FAIL      ? EXIT_FAULT
	       : verdict == VERDICT_UNKNOWN ? EXIT_UNMEASURED
					    : EXIT_OK;
}
