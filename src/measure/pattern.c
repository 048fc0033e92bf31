#include "measure/pattern.h"

#include <endian.h>
#include <string.h>

#include "base/clock.h"

/* The same as WORD in kernels/pattern.m4. No two indices give the same word. */
static uint64_t word_at(uint64_t index)
{
	uint64_t word = index * UINT64_C(0x9e3779b97f4a7c15);

	word = (word ^ word >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return word ^ word >> 32;
}

/* The eight bytes of the stream from any position, as they lie in memory. */
static uint64_t bytes_at(struct pattern pattern, size_t offset)
{
	uint64_t position = pattern.position + offset;
	unsigned shift = position % 8 * 8;
	uint64_t word = word_at(position / 8);

	if (shift)
		word = word >> shift | word_at(position / 8 + 1) << (64 - shift);
	return htole64(word ^ pattern.invert);
}

struct pattern pattern_new(void)
{
	uint64_t word = word_at((uint64_t)(clock_seconds() * 1e9));

	/* Far from both ends of the stream, so that no offset wraps around. */
	return (struct pattern){ .position = (word >> 2 | UINT64_C(1) << 62) & ~UINT64_C(15) };
}

void pattern_fill(struct pattern pattern, void *memory, size_t bytes)
{
	size_t whole = bytes - bytes % 8;
	uint64_t word;

	for (size_t offset = 0; offset < whole; offset += 8) {
		word = bytes_at(pattern, offset);
		memcpy((char *)memory + offset, &word, 8);
	}
	word = bytes_at(pattern, whole);
	memcpy((char *)memory + whole, &word, bytes % 8);
}

static void count_differences(const unsigned char *found, uint64_t word, size_t bytes,
			      uint64_t address, struct tally *tally)
{
	const unsigned char *expected = (const unsigned char *)&word;

	for (size_t i = 0; i < bytes; i++) {
		uint64_t difference = found[i] ^ expected[i];

		if (!difference)
			continue;
		tally->wrong_bytes++;
		tally->flipped_bits |= difference << (address + i) % 8 * 8;
		if (address + i < tally->first_address)
			tally->first_address = address + i;
	}
}

void pattern_check(struct pattern pattern, const void *memory, size_t bytes, uint64_t address,
		   struct tally *tally)
{
	const unsigned char *found = memory;
	size_t whole = bytes - bytes % 8;

	for (size_t offset = 0; offset < whole; offset += 8) {
		uint64_t word = bytes_at(pattern, offset);

		if (memcmp(found + offset, &word, 8) != 0)
			count_differences(found + offset, word, 8, address + offset, tally);
	}
	count_differences(found + whole, bytes_at(pattern, whole), bytes % 8, address + whole,
			  tally);
}
