/* The one description of a transfer, and of its samples. */
#pragma once

#include "gpu/buffer.h"
#include "measure/launch.h"

struct method;
struct beside;
struct rma;

/* How the bytes move: a method of method.h, such as "driver", or "ptx:NAME" for a kernel. */
struct means {
	const struct method *method;
	const struct kernel *kernel; /* for ptx; NULL leaves it to the search */
	struct shape shape;          /* no threads leaves it to the search */
};

/* Where a block lies, from the transfer's two places. */
struct block {
	int64_t dst;
	int64_t src;
};

/* All zeros for a flat copy. */
struct pitch {
	uint64_t width, pitch;
};

struct transfer {
	struct gpu *gpu; /* that does the work */
	enum op op;
	struct place src; /* unused by a write */
	struct place dst; /* unused by a read */
	uint64_t bytes;   /* of one block */
	struct means means;
	struct pitch rows;     /* if it has a pitch, `bytes` is a multiple of that, gaps included */
	const struct rma *rma; /* if one end is on another machine */

	/* For the scattered copies of burst.h. Zeros mean one block and one thread. */
	size_t batch;               /* the blocks in one submission */
	unsigned threads;           /* that each submit batches of their own */
	unsigned thread;            /* which of them this is */
	const struct block *blocks; /* of the next submission; fixed until it is complete */
	struct beside *beside;      /* that keep the GPU busy meanwhile, or NULL */
};

/* The bytes that so much payload spans, as whole rows. */
uint64_t rows_extent(struct pitch rows, uint64_t payload);

/* The bytes of one block, less the gaps. */
static inline uint64_t transfer_payload(const struct transfer *transfer)
{
	return transfer->rows.pitch ? transfer->bytes / transfer->rows.pitch * transfer->rows.width
				    : transfer->bytes;
}

static inline size_t transfer_batch(const struct transfer *transfer)
{
	return transfer->blocks ? transfer->batch : 1;
}

static inline unsigned transfer_threads(const struct transfer *transfer)
{
	return transfer->threads ? transfer->threads : 1;
}

static inline const struct block *transfer_blocks(const struct transfer *transfer)
{
	static const struct block whole = { 0 };

	return transfer->blocks ? transfer->blocks : &whole;
}

/* Writes three arrays, one after another: the blocks' destinations, sources and sizes. */
void transfer_write_arrays(const struct transfer *transfer, uint64_t *arrays);

#define SAMPLE_LIMIT 64

struct sampling {
	unsigned count; /* up to SAMPLE_LIMIT; fewer are taken of a very slow transfer */
	double seconds; /* a sample repeats the transfer until it lasts about this long */
};

/* For the figures that people quote. */
#define SAMPLING_FINE ((struct sampling){ .count = 9, .seconds = 5e-3 })
/* For the many points of a curve. */
#define SAMPLING_BRISK ((struct sampling){ .count = 5, .seconds = 1e-3 })

/* The seconds that one transfer took, in each sample. */
struct samples {
	double seconds[SAMPLE_LIMIT];
	size_t count;
};

/* The bytes that pass through one GPU's memory: a local copy reads and writes each one. */
uint64_t transfer_traffic(const struct transfer *transfer);

/* The median rate at which the samples moved `bytes`, in GB/s. */
double samples_gbps(const struct samples *samples, uint64_t bytes);
