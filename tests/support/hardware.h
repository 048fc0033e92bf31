/* For the test programs that need a real GPU. */
#pragma once

#include "gpu/gpu.h"
#include "support/harness.h"

/* Opens GPU 0 in the test's own process, with our kernels. */
struct gpu *hardware_open(void);

/* Why there is no GPU to test, or NULL. */
const char *hardware_missing(void);

#define assert_works(call) ck_assert_msg((call) == 0, "%s", err.text)
