/* Every kernel of arithmetic on a real GPU: as it is, and with one bit flipped once. */
#include "measure/arithmetic.h"

#include <stdio.h>

#include "gpu/catalogue.h"
#include "support/hardware.h"

#define MARK "// A step ends here."
#define CHOSEN_SM 7

const char *skip_reason(void)
{
	return hardware_missing();
}

/* In one thread of one SM, in the third run, five steps before its end. */
static void plant_fault(struct module *module, const struct product *product, bool in_operand)
{
	char *mark = strstr(strstr(module->text, product->kernel), MARK);
	/* The tensor cores themselves drop the ten lowest bits of a sum of fp8. */
	int bit = in_operand                  ? product->kind == KIND_FP64 ? 50 : 22
		  : product->kind == KIND_FP8 ? 10
					      : 0;
	const char *where = in_operand ? "%b1" : "%acc5";
	char *text =
		xasprintf("%.*s%s setp.eq.u32 %%more, %%left, 5;"
			  "setp.eq.and.u32 %%more, %%sm, %d, %%more;"
			  "setp.eq.and.u32 %%more, %%thread, 201, %%more;"
			  "setp.eq.and.u64 %%more, %%serial, 2, %%more;"
			  "@%%more xor.b%d %s, %s, %llu; %s",
			  (int)(mark - module->text), module->text,
			  product->only_there ? "wgmma.wait_group.sync.aligned 0;" : "", CHOSEN_SM,
			  product->kind == KIND_FP64 ? 64 : 32, where, where, 1ULL << bit, mark);

	free(module->text);
	module->text = text;
}

START_TEST(one_wrong_bit_names_its_sm_and_none_names_nobody)
{
	const struct product *product = &products[_i / 3];
	bool faulty = _i % 3;
	/* The operands of wgmma are in no register. */
	bool in_operand = _i % 3 == 2 && !product->only_there;
	struct gpu *gpu = hardware_open();
	scoped(arithmetic_close) struct arithmetic work = { 0 };
	struct error err = { 0 };
	int reached = 0;

	if (!product_runs_on(product, &gpu->device) || product->by_cublas)
		return;
	if (faulty)
		plant_fault(
			&gpu->catalogue
				 ->modules[catalogue_find(gpu->catalogue, product->kernel)->module],
			product, in_operand);
	assert_works(
		arithmetic_open(&work, gpu,
				(struct arithmetic_plan){ .kind = product->kind,
							  .run_seconds = 0.02,
							  .without_wgmma = !product->only_there },
				&err));
	ck_assert_ptr_eq(work.product, product);
	assert_works(arithmetic_submit(&work, &err));
	assert_works(arithmetic_collect(&work, 0, &err));
	for (size_t sm = 0; sm < SM_LIMIT; sm++)
		reached += work.score->sms[sm].runs > 0;
	ck_assert_int_eq(reached, gpu->device.sm_count);
	arithmetic_verify(&work, &err);

	autofree char *named = xasprintf("SM %d gave a wrong %s result in 1 of 4 runs", CHOSEN_SM,
					 kind_name(product->kind));

	ck_assert_str_eq(err.text, faulty ? named : "");
}
END_TEST

/* In the second round, the lowest bit of one sum is flipped as it is read. */
START_TEST(every_result_of_cublas_is_checked)
{
	struct gpu *gpu = hardware_open();
	struct module *module =
		&gpu->catalogue->modules[catalogue_find(gpu->catalogue, "gemm_digest")->module];
	char *mark = strstr(module->text, "mov.f32 %sum, %acc5;");
	scoped(arithmetic_close) struct arithmetic work = { 0 };
	struct error err = { 0 };

	if (_i)
		module->text = xasprintf("%.*s setp.eq.u32 %%more, %%left, 65536;"
					 "setp.eq.and.u32 %%more, %%block, 0, %%more;"
					 "setp.eq.and.u32 %%more, %%thread, 201, %%more;"
					 "setp.eq.and.u64 %%more, %%step, 1, %%more;"
					 "@%%more xor.b32 %%acc5, %%acc5, 1; %s",
					 (int)(mark - module->text), module->text, mark);
	if (arithmetic_open(&work, gpu,
			    (struct arithmetic_plan){
				    .kind = KIND_BF16, .cublas = CUBLAS_ONLY, .run_seconds = 0.05 },
			    &err) < 0) {
		ck_assert_msg(err.status == STATUS_SKIPPED, "%s", err.text);
		printf("not tested: %s\n", err.text);
		return;
	}
	assert_works(arithmetic_submit(&work, &err));
	assert_works(arithmetic_collect(&work, 0, &err));
	arithmetic_verify(&work, &err);
	ck_assert_str_eq(err.text, _i ? "a product by cuBLAS had a wrong bf16 result" : "");
}
END_TEST

START_TEST(a_burn_in_by_cublas_leaves_no_memory_that_looks_like_a_strangers)
{
	struct result run = shell(NULL, "gpusol check --gpu 0 --duration 1 --method cublas --json");

	assert_lacks(notes_of(run.report), "changed hands");
}
END_TEST

const struct test tests[] = {
	TEST(a_burn_in_by_cublas_leaves_no_memory_that_looks_like_a_strangers),
	TEST_ROUNDS(one_wrong_bit_names_its_sm_and_none_names_nobody, 3 * 8),
	TEST_ROUNDS(every_result_of_cublas_is_checked, 2),
	{ 0 },
};
