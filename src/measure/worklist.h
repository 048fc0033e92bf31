/* A transfer's blocks as the kernels of kernels/list.m4 take them. */
#pragma once

#include "measure/transfer.h"

#define WORKLIST_THREADS 256
#define WORKLIST_WARPS (WORKLIST_THREADS / 32)

/*
 * A kernel that reads the list from host memory saves the 2 us of an upload. But reads of one line
 * are served one after another there, and with blocks this long too many CTAs want the same line.
 */
#define WORKLIST_LONG_BYTES (256 * KIB)

struct list_entry {
	CUdeviceptr dst;
	CUdeviceptr src;
};

struct worklist {
	CUfunction function;
	struct buffer entries; /* pinned */
	CUdeviceptr address; /* where the kernel reads them; at first, where the host writes them */
	uint64_t count;
	uint64_t bytes;  /* of one block */
	uint64_t pieces; /* of all the blocks; a warp copies one at a time */
	uint64_t share;  /* the pieces that a CTA takes at once */
	uint64_t ctas;   /* that it takes to cover the pieces in one pass */
};

/* The start of both kernels' parameters. */
#define WORKLIST_PARAMETERS(list) &(list)->address, &(list)->count, &(list)->bytes, &(list)->share

/* Loads the kernel and makes room for the list. Free its entries even after a failure. */
int worklist_open(struct worklist *list, const struct transfer *transfer, const char *kernel,
		  struct error *err);

/* Sets the share and the CTAs, for so many pieces to a warp, or as many as a CTA can fetch. */
void worklist_divide(struct worklist *list, uint64_t pieces_per_warp);

/* Writes the transfer's present blocks, and returns the entries. */
struct list_entry *worklist_write(const struct worklist *list, const struct transfer *transfer);
