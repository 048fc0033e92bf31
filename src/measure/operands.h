/* The kinds of arithmetic, their operands and their right results. See kernels/arithmetic.m4. */
#pragma once

#include "gpu/device.h"

#define OPERAND_ROW_BYTES 128
#define OPERAND_BYTES (384 * (size_t)OPERAND_ROW_BYTES)

enum kind {
	KIND_FP64,
	KIND_FP32,
	KIND_FP16,
	KIND_BF16,
	KIND_FP8,
	KIND_COUNT,
};

const char *kind_name(enum kind kind);

/* What a card is tested in: fp16 only where there is no bf16. */
bool kind_is_usual(enum kind kind, const struct device *device);

/* A kernel, and the product of matrices that one block of it forms. */
struct product {
	const char *kernel;
	const char *instruction;
	enum kind kind;
	int least_sm; /* the compute capability, as in "sm_80" */
	bool only_there;
	bool by_cublas; /* its kernel only checks the results */
	unsigned rows, columns, depth;
};

/* Of each kind the best comes first. The last has no kernel. */
extern const struct product products[];

bool product_runs_on(const struct product *product, const struct device *device);

/* Whether only an instruction of that GPU's own takes its tensor cores to their peak. */
bool device_needs_own_mma(const struct device *device);

/* Whether the card can do the product's kind of arithmetic faster than this. */
bool product_falls_short(const struct product *product, const struct device *device);

/* FLOP a clock an SM. NAN if that is unknown for the card, or out of the instruction's reach. */
double product_peak(const struct product *product, const struct device *device);

/* Fills OPERAND_BYTES with new random operands. */
void operands_fill(const struct product *product, void *operands);

/* The digest that a block must leave, less its serial number. */
uint64_t operands_digest(const struct product *product, const void *operands);

/* What a block leaves. */
struct block_result {
	uint64_t digest, cycles, nanoseconds, sm;
};
