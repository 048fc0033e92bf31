/*
 * The test data: an endless stream of pseudo-random bytes. A range of memory holds a stretch of
 * it, so a byte that lands at the wrong offset, or is left from an earlier run, is wrong.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct pattern {
	uint64_t position; /* in the stream, of the range's first byte */
	uint64_t invert;   /* all zeros, or all ones for the complement */
};

/* What a check found. Kernels write this layout too. */
struct tally {
	uint64_t wrong_bytes;
	uint64_t first_address;
	uint64_t flipped_bits; /* the OR of the differences of aligned 8-byte words */
};

#define TALLY_CLEAN ((struct tally){ .first_address = UINT64_MAX })

/* A stretch that no other run has used. It starts on a word, where kernels are fastest. */
struct pattern pattern_new(void);

static inline struct pattern pattern_after(struct pattern pattern, int64_t bytes)
{
	pattern.position += (uint64_t)bytes;
	return pattern;
}

/* Differs from the pattern in every bit. It is the poison: no byte can be right by luck. */
static inline struct pattern pattern_complement(struct pattern pattern)
{
	pattern.invert = ~pattern.invert;
	return pattern;
}

void pattern_fill(struct pattern pattern, void *memory, size_t bytes);

/* Adds to the tally. `address` is what the tally calls the first byte. */
void pattern_check(struct pattern pattern, const void *memory, size_t bytes, uint64_t address,
		   struct tally *tally);
