#include "experiments/kernel.h"

#include "base/alloc.h"
#include "experiments/rates.h"
#include "measure/convention.h"

/* clang-format off */
#define COLUMNS_LOADS \
	{ .key = "access_bytes", .heading = "Load", .unit = "B", .style = STYLE_SIZE }, \
	{ .key = "loads_in_flight", .heading = "At once" }, \
	{ .key = "block_threads", .heading = "Threads" }, \
	{ .key = "blocks_per_sm" }, \
	{ .key = "occupancy_pct", .heading = "Occupancy", .unit = "%" }, \
	COLUMN_ROUGH_SIZE("inflight_bytes", "In flight/SM")
/* clang-format on */

const struct table kernel_table = {
	.name = "kernel",
	.title = "Your kernels",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			COLUMN_BYTES,
			{ .key = "method", .role = ROLE_PARAMETER },
			{ .key = "label", .heading = "Method" },
			{ .key = "registers", .heading = "Registers" },
			COLUMN_ROUGH_SIZE("shared_bytes", "Shared"),
			COLUMNS_LOADS,
			COLUMN_ROUGH_SIZE("needed_bytes", "Needed"),
			{ .key = "coalesced" },
			{ .key = "loops" },
			{ .key = "element_bytes", .unit = "B" },
			{ .key = "launch" },
			{ .key = "advice" },
			{ 0 },
		},
};

const struct table reference_table = {
	.name = "reference",
	.title = "Plain copies to compare them with",
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			COLUMN_BYTES,
			{ .key = "method", .heading = "Method", .role = ROLE_PARAMETER },
			COLUMNS_LOADS,
			{ .key = "payload_gbps", .unit = "GB/s" },
			COLUMN_GBPS("traffic_gbps", "Traffic"),
			COLUMN_PCT_OF_PEAK,
			COLUMNS_SAMPLES,
			{ .key = "cached" },
			COLUMNS_OUTCOME,
			{ 0 },
		},
};

static json_t *begin_row(const struct job *job, const struct means *means, uint64_t bytes)
{
	const struct kernel *kernel = means->kernel;
	const struct code *code = &kernel->code;
	json_t *row = job_row(job);

	put_integer(row, "bytes", bytes);
	put_text(row, "method", means_name(means).text);
	put_count(row, "access_bytes", kernel->access ? kernel->access : code->access);
	put_count(row, "loads_in_flight",
		  kernel->access || !code->access ? kernel->unroll * !!kernel->access
						  : code->loaded / code->access);
	return row;
}

static int put_resources(json_t *row, struct gpu *gpu, const struct means *means, struct error *err)
{
	struct launch launch;
	int registers, shared;

	if (launch_prepare(&launch, gpu, means->kernel, means->shape, err) < 0 ||
	    CU(err, cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, launch.function)) <
		    0 ||
	    CU(err, cuFuncGetAttribute(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
				       launch.function)) < 0)
		return -1;
	rates_put_launch(row, &launch);
	put_number(row, "registers", registers);
	put_count(row, "shared_bytes", (unsigned)shared + means->kernel->convention.shared);
	return 0;
}

void kernel_describe(struct job *job, const struct means *means, uint64_t bytes)
{
	const struct kernel *kernel = means->kernel;
	json_auto_t *row = begin_row(job, means, bytes);
	double step = kernel->code.thread_step;
	struct error err = { 0 };

	put_textf(row, "label", "ptx:%s", kernel_label(kernel));
	if (!job_begin(job, &kernel_table, row, "describing %s", kernel_label(kernel)))
		return;
	if (step > 0)
		put_flag(row, "coalesced", step <= kernel->code.access);
	if (kernel->convention.state == CONVENTION_KNOWN) {
		autofree char *words = convention_words(
			kernel, means->shape.threads ? means->shape.threads
						     : kernel->convention.tile_threads);

		put_text(row, "launch", words);
		put_count(row, "element_bytes", kernel->convention.element);
	}
	if (means->shape.threads && put_resources(row, job->gpu, means, &err) == 0)
		put_flag(row, "loops", kernel->layout == KERNEL_STRIDE);
	job_finish(job, row, &err);
}

void kernel_measure_references(struct job *job, const struct workspace *space, uint64_t bytes)
{
	static const char *const names[] = { "tile4",  "tile8",    "tile4x4",
					     "tile16", "tile16x4", "stride16" };

	job_expect(job, ARRAY_SIZE(names));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct transfer transfer = workspace_copy(space, bytes);

		transfer.means = (struct means){ &method_ptx,
						 catalogue_find(&job->plan->catalogue, names[i]),
						 { .threads = 256 } };

		json_auto_t *row = begin_row(job, &transfer.means, bytes);
		struct error err = { 0 };

		if (!job_begin(job, &reference_table, row, "measuring ptx:%s", names[i]))
			continue;
		rates_measure(job, transfer, SAMPLING_BRISK, row, &err);
		job_finish(job, row, &err);
	}
}
