/* libcuda, opened at run time. Only workers open it: a driver that hangs takes its process along.
 */
#pragma once

#include "base/error.h"
#include "gpu/cuda_types.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression */
#define CUDA_POINTER(name, suffix, version, need, parameters) CUresult(*name##suffix) parameters;
struct cuda_driver {
	CUDA_ENTRIES(CUDA_POINTER)
};

extern struct cuda_driver cu;

/* Loads and initialises the driver. */
int driver_open(struct error *err);

/*
 * Turns a result into 0, or into -1 and an error that names the call and what to try. The status
 * is STATUS_SKIPPED where the machine lacks something, such as memory, and else STATUS_ERROR.
 */
int driver_check(CUresult result, const char *call, struct error *err);

/* Makes a checked call: CU(err, cuInit(0)). */
#define CU(err, call) driver_check(cu.call, #call, err)
