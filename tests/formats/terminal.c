/* Matrices, and the width of lines. */
#include "formats/samples.h"

static size_t widest_line(const char *text)
{
	size_t widest = 0;

	for (; *text; text += strcspn(text, "\n") + 1)
		widest = strcspn(text, "\n") > widest ? strcspn(text, "\n") : widest;
	return widest;
}

START_TEST(a_matrix_loses_no_row)
{
	json_t *report = sample_report(CHART_MATRIX);

	sample_row(report,
		   "'gpu': 2, 'peer': 1, 'rate_gbps': 21, 'route': 'PCIe', 'pct_of_peak': 33");
	sample_row(report,
		   "'gpu': 0, 'peer': 1, 'rate_gbps': 301, 'route': 'NVLink', 'pct_of_peak': 75");
	sample_row(report,
		   "'gpu': 1, 'peer': 0, 'rate_gbps': 310, 'route': 'NVLink', 'pct_of_peak': 78");
	sample_row(report, "'gpu': 0, 'peer': 2, 'status': 'corrupt', 'reason': 'a wrong byte'");
	sample_row(report, "'gpu': 0, 'peer': 1, 'rate_gbps': 299");
	sample_row(report, "'gpu': 2, 'status': 'error', 'reason': 'it died'");

	autofree char *text = rendered(&format_table, report);

	assert_contains(text, "Rate GB/s (Peer across)\n"
			      "GPU      0       1             2\n"
			      "  0      .   301.0   corrupt [1]\n"
			      "  1  310.0       .             .\n"
			      "  2      .    21.0a            .\n"
			      "  [1] a wrong byte\n"
			      "  Unmarked: NVLink, Of peak 75-78%\n"
			      "  a: PCIe, Of peak 33%\n");
	assert_contains(text, "299.0");
	assert_contains(text, "error [1]\n");
	assert_contains(text, "ok\n  [1] it died\n");
}
END_TEST

START_TEST(each_mix_and_each_unit_has_a_matrix)
{
	json_t *report = sample_report(CHART_MATRIX);

	sample_row(report, "'gpu': 0, 'peer': 1, 'method': 'a', 'rate_gbps': 10, 'wait_us': 20");
	sample_row(report, "'gpu': 0, 'peer': 1, 'method': 'b', 'rate_gbps': 30");

	autofree char *text = rendered(&format_table, report);

	assert_contains(text, "a, Rate GB/s (Peer across)\nGPU     1\n  0  10.0\n");
	assert_contains(text, "a, Wait us (Peer across)\nGPU     1\n  0  20.0\n");
	assert_contains(text, "b, Rate GB/s (Peer across)\nGPU     1\n  0  30.0\n");
	assert_lacks(text, "b, Wait");
}
END_TEST

START_TEST(sixteen_gpus_fit)
{
	json_t *report = sample_report(CHART_MATRIX);

	for (int i = 0; i < 16 * 16; i++)
		sample_row(report, "'gpu': %d, 'peer': %d, %s", i / 16, i % 16,
			   _i ? "'status': 'skipped', 'reason': 'no access'"
			      : "'rate_gbps': 370.2");

	autofree char *text = rendered(&format_table, report);

	ck_assert_uint_eq(occurrences(text, _i ? " [1]" : " 370"), _i ? 257 : 256);
	ck_assert_uint_eq(occurrences(text, "[1] skipped: no access"), _i ? 1 : 0);
	ck_assert_uint_le(widest_line(text), 100);
}
END_TEST

START_TEST(the_usual_tables_fit_100_columns)
{
	struct result run = shell("", "gpusol %s", _i ? "occupancy -m ptx:tile16_stream" : "copy");

	assert_status(run, 0);
	ck_assert_uint_le(widest_line(run.out), 102);
}
END_TEST

#define WORDS "one two three four five six seven eight nine ten eleven twelve "

START_TEST(long_text_wraps_but_a_command_does_not)
{
	json_t *report = sample_report(CHART_NONE);

	put_text(report_find_table(report, "sample"), "layout", "records");
	sample_row(report, "'route': '" WORDS WORDS "end'");

	json_t *note = report_note(report, NULL, NOTE_SUMMARY, "Slow");

	note_add_line(note, "Cause", "heat (92 C).");
	note_add_line(note, "Next", "Cool it.");
	note_add_line(note, "Repeat", "gpusol " WORDS WORDS);

	autofree char *text = rendered(&format_table, report);

	assert_contains(text, "five\n         six seven eight nine ten eleven twelve end\n");
	assert_contains(text,
			"Slow\nCause:  heat (92 C).\nNext:   Cool it.\nRepeat: gpusol " WORDS WORDS
			"\n");
}
END_TEST

START_TEST(a_folded_table_is_left_to_details_and_the_other_formats)
{
	json_t *report = sample_report(CHART_NONE);

	put_flag(report_find_table(report, "sample"), "folded", true);
	sample_row(report, "'rate_gbps': 123.4");

	autofree char *text = rendered(&format_table, report);
	autofree char *all = render(&format_table, report, (struct canvas){ .details = true }).data;
	autofree char *page = rendered(&format_html, report);

	assert_lacks(text, "123.4");
	assert_contains(all, "123.4");
	assert_contains(page, "123.4");
}
END_TEST

const struct test tests[] = {
	TEST(a_matrix_loses_no_row),
	TEST(each_mix_and_each_unit_has_a_matrix),
	TEST_ROUNDS(sixteen_gpus_fit, 2),
	TEST_ROUNDS(the_usual_tables_fit_100_columns, 2),
	TEST(long_text_wraps_but_a_command_does_not),
	TEST(a_folded_table_is_left_to_details_and_the_other_formats),
	{ 0 },
};
