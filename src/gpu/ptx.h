/* Finding the kernels in PTX text. The driver's JIT judges everything else about it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define KERNEL_NAME_LIMIT 255

enum op {
	OP_COPY,
	OP_READ,
	OP_WRITE,
	OP_HELPER, /* not a transfer: launched by code that knows it by name */
};

const char *op_name(enum op op);

enum kernel_layout {
	KERNEL_STRIDE, /* the grid fills the GPU once, and its blocks loop */
	KERNEL_TILE,   /* a block moves one tile, so the grid must cover the range */
	KERNEL_PACED,  /* as stride, by a timetable that the memory's peak sets */
};

/* An entry and its "// gpusol:" line. Without that line it is a grid-stride copy. */
struct kernel {
	char name[KERNEL_NAME_LIMIT + 1];
	enum op op;
	enum kernel_layout layout;
	unsigned access;  /* bytes in one load or store; 0 if unknown */
	unsigned unroll;  /* accesses that a thread has in flight */
	unsigned align;   /* source and destination must be alike modulo this */
	unsigned threads; /* the only block size that it works with, or 0 */
	size_t module;    /* set by the catalogue */
	bool foreign;     /* from a user's file; set by the catalogue */
};

/*
 * Appends the kernels of `text` to a growing array. An entry that has no "// gpusol:" line and
 * does not take three 64-bit parameters is passed over. Errors start with `name` and the line.
 */
int ptx_scan(const char *name, const char *text, struct kernel **kernels, size_t *count,
	     struct error *err);
