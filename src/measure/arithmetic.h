/* Running one kind of arithmetic on every SM, and keeping the score of each. */
#pragma once

#include "gpu/buffer.h"
#include "measure/events.h"
#include "measure/operands.h"

/* With two runs queued, the GPU never waits for the host. */
#define ARITHMETIC_QUEUE 2
#define SM_LIMIT 1024

struct sm_score {
	uint64_t runs;
	uint64_t wrong;
	uint64_t least_cycles;
};

/* Of the runs since the last arithmetic_renew(). */
struct score {
	struct sm_score sms[SM_LIMIT];
	uint64_t runs;
	uint64_t wrong;       /* results that differ from those of the other SMs */
	uint64_t wrong_alike; /* runs in which most SMs agreed, but not with the host */
	double seconds;
	double cycles, nanoseconds; /* of all blocks */
};

/* What a product by cuBLAS needs. */
struct gemm {
	struct cublasContext *handle;
	CUfunction spread;
	struct buffer matrices;
	uint64_t tiles; /* of the result, for each SM; each is the product's own */
};

struct arithmetic {
	struct gpu *gpu;
	const struct product *product;
	CUfunction function;
	CUstream stream;
	struct events events;
	struct buffer memory; /* the operands, and the results of each queued run */
	unsigned threads, shared_bytes, unroll;
	struct gemm gemm;
	uint64_t steps;
	double step_seconds; /* in the latest run */
	uint64_t submitted, collected;
	unsigned char *operands;
	uint64_t digest; /* 0 until it is needed */
	struct score *score;
};

enum cublas_use {
	CUBLAS_NEVER,
	CUBLAS_IF_FASTER,
	CUBLAS_ONLY,
};

struct arithmetic_plan {
	enum kind kind;
	enum cublas_use cublas;
	double run_seconds;
	bool without_wgmma;
	bool shares_sms; /* leaves room for the blocks of other kernels */
};

/*
 * Takes the best kernel that loads, and fails with STATUS_SKIPPED if none does. Close it even after
 * a failure.
 */
int arithmetic_open(struct arithmetic *work, struct gpu *gpu, struct arithmetic_plan plan,
		    struct error *err);
void arithmetic_close(struct arithmetic *work);

/* New operands and a clean score. No run may be queued. */
int arithmetic_renew(struct arithmetic *work, struct error *err);

/* Makes the runs last about so long. None may be queued. */
void arithmetic_pace(struct arithmetic *work, double run_seconds);

/* Queues runs until the queue is full. */
int arithmetic_submit(struct arithmetic *work, struct error *err);

/* Whether the oldest run has ended, or has failed. */
bool arithmetic_is_ready(const struct arithmetic *work);

/* Waits for the oldest runs until `left` are queued, and scores them. */
int arithmetic_collect(struct arithmetic *work, uint64_t left, struct error *err);

/* The FLOP of one block in one run. */
double arithmetic_flop(const struct arithmetic *work);

static inline bool arithmetic_went_wrong(const struct arithmetic *work)
{
	return work->score->wrong || work->score->wrong_alike;
}

/* Fails with STATUS_CORRUPT if the score has a wrong result, and names the SMs. */
int arithmetic_verify(const struct arithmetic *work, struct error *err);

/* The digest that more than half of the blocks have or, without one, `otherwise`. */
uint64_t blocks_majority(const struct block_result *results, size_t count, uint64_t otherwise);

/* The SM that was wrong most often. */
size_t score_worst(const struct score *score);

/* Fails with STATUS_CORRUPT, saying `how` that SM went wrong, and which others did. */
int score_blame(const struct score *score, const char *how, struct error *err);

/* gemm.c. A step is one call of cuBLAS, in which each tile takes the product so many times. */
#define GEMM_DEPTH 128

/* Fails with STATUS_SKIPPED where there is no cuBLAS or too little memory. */
int gemm_open(struct arithmetic *work, struct error *err);
void gemm_close(struct gemm *gemm);

/* Fills the matrices from the operands. */
int gemm_spread(struct arithmetic *work, struct error *err);
int gemm_submit(struct arithmetic *work, CUdeviceptr results, struct error *err);
