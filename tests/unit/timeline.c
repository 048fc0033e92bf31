/* Overlap, on timelines whose answer is plain. */
#include "measure/timeline.h"
#include "support/harness.h"

static const struct stage_times one_second = { { 1, 1, 1 } };

static struct overlap overlap_of(struct span first, struct span second)
{
	struct span spans[] = { first, second };
	struct timeline timeline = { .spans = spans, .count = 2, .seconds = 2 };

	return timeline_overlap(&timeline, one_second);
}

static struct span span(enum stage stage, double ready, double end)
{
	return (struct span){ .stage = stage, .ready = ready, .end = end };
}

START_TEST(only_different_stages_overlap)
{
	const struct span upload = span(STAGE_UPLOAD, 0, 1);
	struct overlap kernel = overlap_of(upload, span(STAGE_KERNEL, 0.5, 1.5));
	struct overlap download = overlap_of(upload, span(STAGE_DOWNLOAD, 0.5, 1.5));

	ck_assert_double_eq(kernel.any_pct, 25);
	ck_assert_double_eq(kernel.duplex_pct, 0);
	ck_assert_double_eq(download.any_pct, 25);
	ck_assert_double_eq(download.duplex_pct, 25);
	ck_assert_double_eq(overlap_of(upload, upload).any_pct, 0);
}
END_TEST

/* As on a GPU with one copy engine. */
START_TEST(waiting_is_no_overlap)
{
	struct overlap overlap = overlap_of(span(STAGE_UPLOAD, 0, 1), span(STAGE_DOWNLOAD, 0, 2));

	ck_assert_double_eq(overlap.any_pct, 0);
}
END_TEST

START_TEST(a_quick_span_does_not_start_before_it_was_ready)
{
	struct overlap overlap = overlap_of(span(STAGE_UPLOAD, 0, 1), span(STAGE_KERNEL, 1, 1.5));

	ck_assert_double_eq(overlap.any_pct, 0);
}
END_TEST

const struct test tests[] = {
	TEST(only_different_stages_overlap),
	TEST(waiting_is_no_overlap),
	TEST(a_quick_span_does_not_start_before_it_was_ready),
	{ 0 },
};
