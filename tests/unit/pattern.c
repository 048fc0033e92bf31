#include "measure/pattern.h"

#include "support/harness.h"

#define BYTES 1001

static struct tally check(struct pattern pattern, const unsigned char *memory, size_t bytes)
{
	struct tally tally = TALLY_CLEAN;

	pattern_check(pattern, memory, bytes, 0, &tally);
	return tally;
}

START_TEST(any_part_of_a_range_is_the_same_stream)
{
	struct pattern pattern = pattern_new();
	unsigned char memory[BYTES];

	pattern_fill(pattern, memory, BYTES);
	ck_assert_uint_eq(
		check(pattern_after(pattern, _i), memory + _i, BYTES - (size_t)_i).wrong_bytes, 0);
}
END_TEST

START_TEST(poison_stale_and_misplaced_data_are_wrong)
{
	struct pattern pattern = pattern_new();
	unsigned char memory[BYTES];

	pattern_fill(pattern, memory, BYTES);
	ck_assert_uint_eq(check(pattern_complement(pattern), memory, BYTES).wrong_bytes, BYTES);
	ck_assert_uint_gt(check(pattern_new(), memory, BYTES).wrong_bytes, 950);
	for (int bit = 0; bit < 48; bit++)
		ck_assert_uint_gt(
			check(pattern_after(pattern, INT64_C(1) << bit), memory, BYTES).wrong_bytes,
			950);
}
END_TEST

START_TEST(the_tally_has_count_place_and_bits)
{
	struct pattern pattern = pattern_new();
	unsigned char memory[BYTES];

	pattern_fill(pattern, memory, BYTES);
	memory[17] ^= 0x04;
	memory[1000] ^= 0x80;

	struct tally tally = check(pattern, memory, BYTES);

	ck_assert_uint_eq(tally.wrong_bytes, 2);
	ck_assert_uint_eq(tally.first_address, 17);
	ck_assert_uint_eq(tally.flipped_bits, 0x0480);
}
END_TEST

const struct test tests[] = {
	TEST_ROUNDS(any_part_of_a_range_is_the_same_stream, 9),
	TEST(poison_stale_and_misplaced_data_are_wrong),
	TEST(the_tally_has_count_place_and_bits),
	{ 0 },
};
