/* The screen on a real GPU: as it is, and with faults written into its PTX. */
#include "measure/screen.h"

#include <stdio.h>

#include "base/text.h"
#include "gpu/catalogue.h"
#include "support/hardware.h"

const char *skip_reason(void)
{
	return hardware_missing();
}

/*
 * Flips a bit in the next result from that spelling on, where `condition` sets %hit. It may use
 * %sm, and %value, which has the result.
 */
static void plant(const struct gpu *gpu, const struct screen_kind *kind, const char *spelling,
		  const char *condition, unsigned bit)
{
	struct module *module =
		&gpu->catalogue->modules[catalogue_find(gpu->catalogue, kind->kernel)->module];
	autofree char *label = xasprintf("\nKIND_%d:", (int)kind->number);
	autofree char *line = xasprintf("\n\t%s ", spelling);
	const char *result = strstr(module->text, label);

	/* The hash has some of the same instructions. */
	do {
		result = strstr(result, line);
		ck_assert_msg(result, "%s is not in %s", spelling, kind->name);
		result += strlen(line);
	} while (result[0] == '%' && result[1] != 'r');
	while (strncmp(result, "%r", 2) != 0 || result[3] != '_')
		result++;

	const char *end =
		strchr(strstr(spelling, "wgmma") ? strstr(result, "wait_group") : result, ';') + 1;
	unsigned bits = result[2] == 'd' ? 64 : result[2] == 'h' ? 16 : 32;
	autofree char *read = xasprintf("cvt.u64.u%u %%value, %.5s;", bits, result);
	autofree char *flip = result[2] == 'p' ? xasprintf("not.pred %.5s, %.5s", result, result)
					       : xasprintf("xor.b%u %.5s, %.5s, %llu", bits, result,
							   result, 1ULL << bit % bits);
	char *text = xasprintf("%.*s { .reg .pred %%hit; .reg .b32 %%sm, %%part; .reg .b64 %%value;"
			       "mov.u32 %%sm, %%smid; %s %s @%%hit %s; }%s",
			       (int)(end - module->text), module->text,
			       result[2] == 'p' ? "" : read, condition, flip, end);

	free(module->text);
	module->text = text;
}

static const struct screen_kind *kind_of(const char *spelling)
{
	autofree char *word = xasprintf(" %s ", spelling);

	array_each(kind, screen_kinds, screen_kind_count) {
		autofree char *words = xasprintf(" %s ", kind->spellings);

		if (strstr(words, word))
			return kind;
	}
	ck_abort_msg("no kind has %s", spelling);
	return NULL;
}

/* What it prints on Hopper is tests/fake/first_steps.h. */
START_TEST(a_sound_gpu_passes_and_its_digests_follow_from_the_seed)
{
	struct gpu *gpu = hardware_open();
	scoped(screen_close) struct screen screen = { 0 };
	autofree uint32_t *digests = xcalloc(screen_kind_count, sizeof(*digests));
	static const uint32_t seeds[] = { 1, 0xdeadbeef, 1 };
	struct error err = { 0 };
	int reached = 0;

	assert_works(screen_open(&screen, gpu, &err));
	for (size_t run = 0; run < ARRAY_SIZE(seeds); run++) {
		assert_works(screen_run(&screen, seeds[run], SCREEN_STEPS, &err));
		for (size_t i = 0; i < screen_kind_count; i++) {
			const struct screened *kind = &screen.kinds[i];

			digests[i] = run ? digests[i] : kind->digest;
			ck_assert_msg(!kind->function ||
					      (kind->digest == digests[i]) == (seeds[run] == 1),
				      "%s", screen_kinds[i].name);
			if (!run && kind->function && screen_kinds[i].exact)
				printf("{ \"%s\", 0x%08x },\n", screen_kinds[i].name, kind->first);
		}
	}
	for (uint32_t seed = 2; seed < 100; seed++)
		assert_works(screen_run(&screen, seed * 0x01234567, SCREEN_STEPS / 64, &err));
	for (size_t sm = 0; sm < SM_LIMIT; sm++)
		reached += screen.score->sms[sm].runs > 0;
	ck_assert_int_eq(reached, gpu->device.sm_count);
}
END_TEST

/* Of the top 32 bits of the first operand. */
static const struct {
	uint32_t mask, value;
	unsigned bit;
} bands[] = {
	{ 0x7ff00000, 0x12300000, 0 },  /* one exponent of fp64, or an eighth of one of fp32 */
	{ 0xfff80000, 0xed980000, 63 }, /* and the sign */
	{ 0xfffffff0, 0x00000010, 7 },  /* integers from 16 to 31, and the least subnormals */
};

/* Each spelling of a kind goes wrong on an SM of its own, while those are a minority. */
START_TEST(a_fault_in_any_spelling_is_pinned_on_its_sm_and_kind)
{
	struct gpu *gpu = hardware_open();
	size_t sms = (size_t)gpu->device.sm_count;
	scoped(screen_close) struct screen screen = { 0 };
	autofree size_t *planted = xcalloc(screen_kind_count, sizeof(*planted));
	autofree char *amiss = NULL;
	struct error err = { 0 };

	for (size_t i = 0; i < screen_kind_count; i++) {
		autofree char *spellings = xstrdup(screen_kinds[i].spellings);

		for (char *rest = spellings; rest && 2 * (planted[i] + 1) < sms; planted[i]++) {
			autofree char *condition =
				xasprintf("and.b32 %%part, %%a0, %u; setp.eq.u32 %%hit, %%part, %u;"
					  "setp.eq.and.u32 %%hit, %%sm, %zu, %%hit;",
					  bands[_i].mask, bands[_i].value, (i + planted[i]) % sms);

			plant(gpu, &screen_kinds[i], strsep(&rest, " "), condition, bands[_i].bit);
		}
	}
	assert_works(screen_open(&screen, gpu, &err));
	ck_assert_int_eq(screen_run(&screen, 1, SCREEN_STEPS, &err), -1);
	ck_assert_msg(err.status == STATUS_CORRUPT, "%s", err.text);
	for (size_t i = 0; i < screen_kind_count; i++) {
		ck_assert_msg(screen.kinds[i].function || gpu->device.major != 9, "%s: %s",
			      screen_kinds[i].name, screen.kinds[i].lack);
		for (size_t n = 0; screen.kinds[i].function && n < sms; n++)
			if (screen.kinds[i].wrong[(i + n) % sms] != (n < planted[i]))
				text_add(&amiss, ", ", "spelling %zu of %s", n,
					 screen_kinds[i].name);
	}
	ck_assert_msg(!amiss, "%.3000s", amiss);
}
END_TEST

static const struct {
	const char *spelling;
	unsigned lowest, count; /* of the bits of its result's exponent */
} floats[] = {
	{ "add.f32", 23, 8 },
	{ "mul.f32", 23, 8 },
	{ "fma.rn.f32", 23, 8 },
	{ "div.rn.f32", 23, 8 },
	{ "ex2.approx.f32", 23, 8 },
	{ "add.f64", 52, 11 },
	{ "fma.rn.f64", 52, 11 },
	{ "div.rn.f64", 52, 11 },
	{ "fma.rn.f16x2", 10, 5 },
	{ "fma.rn.bf16x2", 23, 8 },
	{ "cvt.rn.f32.f64", 23, 8 },
	{ "cvt.rn.satfinite.e4m3x2.f32", 3, 4 },
	{ "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16", 10, 5 },
	{ "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", 23, 8 },
	{ "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32", 23, 8 },
	{ "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64", 52, 11 },
	{ "wgmma.mma_async.sync.aligned.m64n16k16.f32.bf16.bf16", 23, 8 },
	{ "wgmma.mma_async.sync.aligned.m64n16k8.f32.tf32.tf32", 23, 8 },
};

/* Each of a minority of the SMs goes wrong at one exponent, from the subnormals to infinity. */
START_TEST(results_reach_exponents_all_over_their_range)
{
	struct gpu *gpu = hardware_open();
	int last = (gpu->device.sm_count - 3) / 2;
	scoped(screen_close) struct screen screen = { 0 };
	struct error err = { 0 };

	array_each(result, floats, ARRAY_SIZE(floats)) {
		autofree char *condition = xasprintf(
			"bfe.u64 %%value, %%value, %u, %u; cvt.u32.u64 %%part, %%value;"
			"mul.lo.u32 %%sm, %%sm, %u; add.u32 %%sm, %%sm, %d; div.u32 %%sm, %%sm, %d;"
			"setp.eq.u32 %%hit, %%part, %%sm;",
			result->lowest, result->count, (1U << result->count) - 1, last - 1, last);

		plant(gpu, kind_of(result->spelling), result->spelling, condition, 0);
	}
	assert_works(screen_open(&screen, gpu, &err));
	ck_assert_int_eq(screen_run(&screen, 1, SCREEN_STEPS, &err), -1);
	array_each(result, floats, ARRAY_SIZE(floats)) {
		const struct screened *kind =
			&screen.kinds[kind_of(result->spelling) - screen_kinds];

		for (int sm = 0; kind->function && sm < gpu->device.sm_count; sm++)
			ck_assert_msg(kind->wrong[sm] == (sm <= last), "%s on SM %d",
				      result->spelling, sm);
	}
}
END_TEST

static const char *const faults[][3] = {
	{ "mul.rz.f32", "setp.lt.u32 %hit, %a0, 0x10000000;",
	  "every SM differs from the CPU in mul.f32" },
	{ "ex2.approx.ftz.f32",
	  "setp.eq.u64 %hit, %value, 0x3f800001; setp.eq.and.u32 %hit, %sm, 3, %hit;",
	  "SM 3 differs from the other SMs in ex2.f32" },
};

START_TEST(a_fault_is_told_in_words)
{
	struct gpu *gpu = hardware_open();
	scoped(screen_close) struct screen screen = { 0 };
	struct error err = { 0 };

	plant(gpu, kind_of(faults[_i][0]), faults[_i][0], faults[_i][1], 0);
	assert_works(screen_open(&screen, gpu, &err));
	screen_run(&screen, 1, SCREEN_STEPS, &err);
	ck_assert_str_eq(err.text, faults[_i][2]);
}
END_TEST

const struct test tests[] = {
	TEST(a_sound_gpu_passes_and_its_digests_follow_from_the_seed),
	TEST_EACH(a_fault_in_any_spelling_is_pinned_on_its_sm_and_kind, bands),
	TEST(results_reach_exponents_all_over_their_range),
	TEST_EACH(a_fault_is_told_in_words, faults),
	{ 0 },
};
