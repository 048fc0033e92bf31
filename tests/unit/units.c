#include "base/units.h"

#include "base/stats.h"
#include "base/text.h"
#include "support/harness.h"
#include "topo/bitmap.h"
#include "topo/pci.h"

static const struct {
	const char *text;
	uint64_t bytes;
} sizes[] = {
	{ "0", 0 },
	{ "4096", 4096 },
	{ "512B", 512 },
	{ "4K", 4096 },
	{ "4k", 4096 },
	{ "4KiB", 4096 },
	{ "4kib", 4096 },
	{ "4Ki", 4096 },
	{ "4kB", 4000 },
	{ "4KB", 4000 },
	{ " 4 GiB\r\n", 4 * GIB },
	{ "1.5M", 1572864 },
	{ "1.1GB", 1100000000 },
	{ "1T", 1024 * GIB },
	{ "4294967297", 4 * GIB + 1 },
};

START_TEST(sizes_are_read_as_typed)
{
	struct error err = { 0 };
	uint64_t bytes;

	ck_assert_msg(parse_size(sizes[_i].text, &bytes, &err) == 0, "%s", err.text);
	ck_assert_uint_eq(bytes, sizes[_i].bytes);
}
END_TEST

static const struct {
	const char *text;
	const char *cause;
} bad_lists[] = {
	{ "", "missing" },         { "1,,2", "missing" },
	{ "0", "above zero" },     { "-1", "not a size" },
	{ "4X", "not a size" },    { "1e3", "not a size" },
	{ "0x10", "not a size" },  { "1.2.3K", "not a size" },
	{ "1.024", "whole" },      { "4,096", "grouping" },
	{ "8:4", "reversed" },     { "4K:", "not a size" },
	{ "1:2:4", "not a size" }, { "18446744073709551617", "limit" },
	{ "2000T", "limit" },
};

START_TEST(a_bad_list_names_its_flaw)
{
	scoped(numbers_free) struct numbers list = { 0 };
	struct error err = { 0 };

	ck_assert_int_eq(parse_sizes(bad_lists[_i].text, &list, &err), -1);
	ck_assert_int_eq(err.status, STATUS_USAGE);
	assert_contains(err.text, bad_lists[_i].cause);
}
END_TEST

START_TEST(a_range_doubles_and_keeps_its_end)
{
	static const uint64_t expected[] = { 1, 1024, 2048, 4096, 5000 };
	scoped(numbers_free) struct numbers list = { 0 };
	struct error err = { 0 };

	ck_assert_int_eq(parse_sizes("1, 1K:5000,2K", &list, &err), 0);
	ck_assert_uint_eq(list.count, ARRAY_SIZE(expected));
	ck_assert_mem_eq(list.values, expected, sizeof(expected));
}
END_TEST

START_TEST(what_is_printed_is_read_back)
{
	uint64_t seed = 1;

	for (int i = 0; i < 20000; i++) {
		uint64_t bytes = random_below(&seed, MIB) << random_below(&seed, 31);
		struct pci_address address = { (unsigned)random_below(&seed, UINT32_MAX) >> i % 32,
					       (unsigned)random_below(&seed, 256),
					       (unsigned)random_below(&seed, 32),
					       (unsigned)random_below(&seed, 8) };
		struct pci_address address_again;
		struct error err = { 0 };
		uint64_t bytes_again;

		ck_assert(parse_size(format_size(bytes).text, &bytes_again, &err) == 0 &&
			  bytes_again == bytes &&
			  pci_parse(pci_format(address).text, &address_again) &&
			  pci_equal(address, address_again));
	}
}
END_TEST

/* Each parser either accepts a string, with a result in range, or says why not. */
START_TEST(random_text_is_accepted_or_explained)
{
	static const char alphabet[] = "00112345789.,:- kKMGiBbxe\t\xff";
	uint64_t seed = 2;

	for (int i = 0; i < 20000; i++) {
		scoped(numbers_free) struct numbers list = { 0 };
		autobitmap hwloc_bitmap_t set = bitmap_new();
		struct error size_error = { 0 };
		struct error set_error = { 0 };
		char text[12] = "";
		bool sound = true;

		for (uint64_t n = random_below(&seed, sizeof(text)); n-- > 0;)
			text[n] = alphabet[random_below(&seed, sizeof(alphabet) - 1)];
		if (parse_sizes(text, &list, &size_error) < 0)
			sound = size_error.status == STATUS_USAGE;
		for (size_t k = 0; k < list.count; k++)
			sound &= list.values[k] > 0 && list.values[k] <= SIZE_LIMIT;
		if (bitmap_parse(text, set, &set_error) < 0)
			sound &= set_error.status == STATUS_USAGE;
		else
			sound &= hwloc_bitmap_weight(set) > 0 &&
				 hwloc_bitmap_last(set) <= INDEX_LIMIT;
		ck_assert_msg(sound, "%s", text);
	}
}
END_TEST

START_TEST(pci_addresses_match_however_they_are_spelled)
{
	struct pci_address nvml;
	struct pci_address lspci;

	ck_assert(pci_parse("00000000:4C:00.0", &nvml) && pci_parse("4c:00.0", &lspci));
	ck_assert(pci_equal(nvml, lspci));
	ck_assert(!pci_parse("4c", &nvml) && !pci_parse("0:4c:00.0x", &nvml) &&
		  !pci_parse("1:100:0.0", &nvml));
}
END_TEST

START_TEST(statistics_ignore_an_outlier)
{
	const double values[] = { 103, 100, 9000, 101, 102 };

	ck_assert_double_eq(stats_median(values, 5), 102);
	ck_assert_double_eq(stats_median(values, 4), 102);
	ck_assert_double_eq_tol(stats_spread_pct(values, 5), 200.0 / 102, 1e-9);
	ck_assert_double_nan(stats_spread_pct(values, 1));
	ck_assert_double_nan(stats_median(values, 0));
}
END_TEST

START_TEST(text_becomes_printable)
{
	autofree char *text = text_printable("b\xc3\xbcro \033[2J\xff\xc2\x9b\n");

	ck_assert_str_eq(text, "b\xc3\xbcro \\x1b[2J\\xff\\xc2\\x9b\\x0a");
}
END_TEST

START_TEST(numbers_are_printed_without_an_exponent)
{
	ck_assert_str_eq(format_rough_size(1000 * 0x1p40).text, "1000 TiB");
	ck_assert_str_eq(format_number(999.7, 3).text, "1000");
	ck_assert_str_eq(format_number(-12345678, 6).text, "-12345678");
	ck_assert_str_eq(format_number(2.5, 3).text, "2.5");
	ck_assert_str_eq(format_number(8.333e-5, 3).text, "0.0000833");
	ck_assert_str_eq(format_number(1e300, 3).text, "1e+300");
}
END_TEST

const struct test tests[] = {
	TEST(numbers_are_printed_without_an_exponent),
	TEST_EACH(sizes_are_read_as_typed, sizes),
	TEST_EACH(a_bad_list_names_its_flaw, bad_lists),
	TEST(a_range_doubles_and_keeps_its_end),
	TEST(what_is_printed_is_read_back),
	TEST(random_text_is_accepted_or_explained),
	TEST(pci_addresses_match_however_they_are_spelled),
	TEST(statistics_ignore_an_outlier),
	TEST(text_becomes_printable),
	{ 0 },
};
