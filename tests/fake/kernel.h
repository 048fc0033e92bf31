/* Modules and launches in the fake driver. */
#pragma once

#include "fake.h"
#include "gpu/ptx.h"
#include "measure/operands.h"

struct CUfunc_st {
	struct kernel kernel;
	CUcontext context;
	int carveout_pct;
	int shared_bytes;        /* that it declares */
	struct program *program; /* NULL if it does what its description says */
};

struct fake_launch {
	CUfunction function;
	unsigned blocks;
	unsigned threads;
	unsigned shared_bytes;
	CUstream stream;
	void **parameters;
};

/* A launch's parameter of 64 bits. */
static inline uint64_t fake_parameter(const struct fake_launch *launch, size_t index)
{
	return *(const uint64_t *)launch->parameters[index];
}

/* A helper kernel is played by the exported function of its name with "fake_" before it. */
typedef CUresult fake_helper(const struct fake_launch *launch);

CUresult fake_arithmetic(const struct fake_launch *launch, const struct product *product);
fake_helper fake_screen, fake_gemm_spread, fake_gemm_digest;

/* interpreter.c */

/* What a run of a program touched. */
struct trace {
	CUdeviceptr dst, src, end; /* the lowest addresses, and the end of what was written */
	unsigned access;           /* the widest */
	bool idle;                 /* it must not write */
};

/* From the text of an entry, which must last. NULL if it has an instruction that is not known. */
struct program *program_read(const char *entry);
CUresult program_run(struct program *program, const struct fake_launch *launch,
		     struct trace *trace);
