#include "measure/arithmetic.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "gpu/module.h"

#define FIRST_STEPS 256
#define MOST_STEPS (1 << 24)
/* The kernel aligns its operands to this, and tests its shared memory in pieces of this size. */
#define SHARED_UNIT 1024
#define NAMED_SMS 8

static size_t result_bytes(const struct arithmetic *work)
{
	return (size_t)work->gpu->device.sm_count * sizeof(struct block_result);
}

static CUdeviceptr results_of(const struct arithmetic *work, uint64_t run)
{
	return work->memory.address + OPERAND_BYTES + run % ARITHMETIC_QUEUE * result_bytes(work);
}

static bool is_wanted(const struct product *product, struct arithmetic_plan plan,
		      const struct device *device)
{
	if (product->kind != plan.kind || !product_runs_on(product, device))
		return false;
	if (plan.cublas == CUBLAS_ONLY)
		return product->by_cublas;
	if (product->by_cublas)
		return plan.cublas == CUBLAS_IF_FASTER && device_needs_own_mma(device);
	return !(product->only_there && plan.without_wgmma);
}

static int load_best(struct arithmetic *work, struct arithmetic_plan plan, struct error *err)
{
	struct error refusal = { 0 };

	for (const struct product *product = products; product->kernel; product++) {
		if (!is_wanted(product, plan, &work->gpu->device))
			continue;
		work->product = product;
		refusal = (struct error){ 0 };
		if (module_function(work->gpu, product->kernel, &work->function, &refusal) == 0 &&
		    (!product->by_cublas || gemm_open(work, &refusal) == 0))
			return 0;
		gemm_close(&work->gemm);
	}
	if (!work->product)
		return fail(err, STATUS_SKIPPED, "this GPU has no %s", kind_name(plan.kind));
	return fail_as(err, &refusal, "%s", refusal.text);
}

/* A block takes more than half of an SM's shared memory, so that each SM gets one. */
static int size_blocks(struct arithmetic *work, bool shares_sms, struct error *err)
{
	const struct kernel *kernel = catalogue_find(work->gpu->catalogue, work->product->kernel);
	int needed = (int)(work->product->rows + work->product->columns) * OPERAND_ROW_BYTES +
		     SHARED_UNIT;
	int bytes = 0;

	if (CU(err,
	       cuDeviceGetAttribute(&bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
				    work->gpu->device.handle)) < 0)
		return -1;
	bytes = (int)fmax(shares_sms ? bytes / 2 + 2 * SHARED_UNIT : bytes, needed);
	bytes -= bytes % SHARED_UNIT;
	work->threads = kernel->threads;
	work->unroll = kernel->unroll;
	work->steps = work->gemm.handle ? 1 : FIRST_STEPS;
	work->shared_bytes = (unsigned)bytes;
	return CU(err, cuFuncSetAttribute(work->function,
					  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
}

int arithmetic_open(struct arithmetic *work, struct gpu *gpu, struct arithmetic_plan plan,
		    struct error *err)
{
	int lowest;
	int highest;

	*work = (struct arithmetic){ .gpu = gpu,
				     .operands = xcalloc(OPERAND_BYTES, 1),
				     .score = xcalloc(1, sizeof(*work->score)) };
	if (gpu_enter(gpu, err) < 0 || load_best(work, plan, err) < 0 ||
	    size_blocks(work, plan.shares_sms, err) < 0 ||
	    CU(err, cuCtxGetStreamPriorityRange(&lowest, &highest)) < 0 ||
	    CU(err, cuStreamCreateWithPriority(&work->stream, CU_STREAM_NON_BLOCKING, highest)) <
		    0 ||
	    events_create(&work->events, 2 * (size_t)ARITHMETIC_QUEUE, err) < 0 ||
	    buffer_alloc(&work->memory, gpu, OPERAND_BYTES + ARITHMETIC_QUEUE * result_bytes(work),
			 err) < 0 ||
	    arithmetic_renew(work, err) < 0 || arithmetic_submit(work, err) < 0 ||
	    arithmetic_collect(work, 0, err) < 0)
		return -1;

	struct score *score = work->score;
	double first =
		score->nanoseconds * 1e-9 / (double)(score->runs * (uint64_t)gpu->device.sm_count);

	/* The results of those first runs count, and their times do not. */
	if (!work->gemm.handle)
		work->step_seconds = first / FIRST_STEPS;
	arithmetic_pace(work, plan.run_seconds);
	score->seconds = score->cycles = score->nanoseconds = 0;
	score->runs = 0;
	for (size_t sm = 0; sm < SM_LIMIT; sm++)
		score->sms[sm].least_cycles = 0;
	return 0;
}

void arithmetic_pace(struct arithmetic *work, double run_seconds)
{
	work->steps = (uint64_t)fmin(fmax(run_seconds / work->step_seconds, 1), MOST_STEPS);
}

void arithmetic_close(struct arithmetic *work)
{
	gemm_close(&work->gemm);
	if (work->stream)
		cu.cuStreamDestroy_v2(work->stream);
	events_free(&work->events);
	buffer_free(&work->memory);
	free(work->operands);
	free(work->score);
}

int arithmetic_renew(struct arithmetic *work, struct error *err)
{
	operands_fill(work->product, work->operands);
	work->digest = 0;
	memset(work->score, 0, sizeof(*work->score));
	if (gpu_upload(work->gpu, work->memory.address, work->operands, OPERAND_BYTES, err) < 0)
		return -1;
	return work->gemm.handle ? gemm_spread(work, err) : 0;
}

static int launch(struct arithmetic *work, CUdeviceptr results, struct error *err)
{
	void *parameters[] = { &work->memory.address, &results, &work->steps, &work->submitted };

	if (work->gemm.handle)
		return gemm_submit(work, results, err);
	return module_launch(work->function, (uint64_t)work->gpu->device.sm_count, work->threads,
			     work->shared_bytes, work->stream, parameters, err);
}

int arithmetic_submit(struct arithmetic *work, struct error *err)
{
	for (; work->submitted < work->collected + ARITHMETIC_QUEUE; work->submitted++) {
		CUevent *events = work->events.items + work->submitted % ARITHMETIC_QUEUE * 2;

		if (CU(err, cuEventRecord(events[0], work->stream)) < 0 ||
		    launch(work, results_of(work, work->submitted), err) < 0 ||
		    CU(err, cuEventRecord(events[1], work->stream)) < 0)
			return -1;
	}
	if (!work->digest)
		work->digest = operands_digest(work->product, work->operands);
	return 0;
}

bool arithmetic_is_ready(const struct arithmetic *work)
{
	return cu.cuEventQuery(work->events.items[work->collected % ARITHMETIC_QUEUE * 2 + 1]) !=
	       CUDA_ERROR_NOT_READY;
}

uint64_t blocks_majority(const struct block_result *results, size_t count, uint64_t otherwise)
{
	for (size_t i = 0; i <= count / 2; i++) {
		size_t votes = 0;

		for (size_t j = i; j < count; j++)
			votes += results[j].digest == results[i].digest;
		if (votes > count / 2 && votes > 1)
			return results[i].digest;
	}
	return otherwise;
}

static int score_run(struct arithmetic *work, const struct block_result *results, struct error *err)
{
	size_t count = (size_t)work->gpu->device.sm_count;
	uint64_t tiles = work->gemm.handle ? work->steps * work->gemm.tiles : 1;
	uint64_t right = tiles * work->digest + work->collected;
	uint64_t usual = blocks_majority(results, count, right);
	struct score *score = work->score;

	score->runs++;
	score->wrong_alike += usual != right;
	for (const struct block_result *result = results; result < results + count; result++) {
		if (result->sm >= SM_LIMIT || !result->cycles)
			return fail(err, STATUS_ERROR,
				    "invalid measurement: a block left no result");

		struct sm_score *sm = &score->sms[result->sm];
		bool wrong = result->digest != usual && result->digest != right;

		sm->runs++;
		/* Nothing says which SM cuBLAS gave a tile to. */
		sm->wrong += wrong && !work->gemm.handle;
		score->wrong += wrong;
		if (!sm->least_cycles || result->cycles < sm->least_cycles)
			sm->least_cycles = result->cycles;
		score->cycles += (double)result->cycles;
		score->nanoseconds += (double)result->nanoseconds;
	}
	return 0;
}

int arithmetic_collect(struct arithmetic *work, uint64_t left, struct error *err)
{
	autofree struct block_result *results = xcalloc(result_bytes(work), 1);

	for (; work->collected + left < work->submitted; work->collected++) {
		size_t start = work->collected % ARITHMETIC_QUEUE * 2;
		double seconds;

		if (events_seconds(&work->events, start, start + 1, &seconds, err) < 0 ||
		    gpu_download(work->gpu, results, results_of(work, work->collected),
				 result_bytes(work), err) < 0 ||
		    score_run(work, results, err) < 0)
			return -1;
		work->score->seconds += seconds;
		work->step_seconds = seconds / (double)work->steps;
	}
	return 0;
}

double arithmetic_flop(const struct arithmetic *work)
{
	const struct product *product = work->product;
	uint64_t formed = work->gemm.handle ? work->steps * work->gemm.tiles * GEMM_DEPTH
					    : 2 + work->steps * work->unroll;

	return 2.0 * product->rows * product->columns * product->depth * (double)formed;
}

size_t score_worst(const struct score *score)
{
	size_t worst = 0;

	for (size_t sm = 0; sm < SM_LIMIT; sm++)
		worst = score->sms[sm].wrong > score->sms[worst].wrong ? sm : worst;
	return worst;
}

int score_blame(const struct score *score, const char *how, struct error *err)
{
	size_t worst = score_worst(score);
	autofree char *others = NULL;
	unsigned count = 0;

	for (size_t sm = 0; sm < SM_LIMIT; sm++)
		if (score->sms[sm].wrong && sm != worst && ++count <= NAMED_SMS)
			text_add(&others, ", ", "SM %zu", sm);
	return fail_as(err, ERROR_FROM(STATUS_CORRUPT, SOURCE_ARITHMETIC, score->wrong),
		       "SM %zu %s%s%s%s", worst, how, count ? "; also wrong were " : "",
		       count ? others : "", count > NAMED_SMS ? " and more" : "");
}

static int blame(const struct arithmetic *work, struct error *err)
{
	const struct score *score = work->score;
	const struct sm_score *worst = &score->sms[score_worst(score)];
	autofree char *how = xasprintf("gave a wrong %s result in %" PRIu64 " of %" PRIu64 " runs",
				       kind_name(work->product->kind), worst->wrong, worst->runs);

	if (!work->gemm.handle)
		return score_blame(score, how, err);
	return fail_as(err, ERROR_FROM(STATUS_CORRUPT, SOURCE_ARITHMETIC, score->wrong),
		       "a product by cuBLAS had a wrong bf16 result");
}

int arithmetic_verify(const struct arithmetic *work, struct error *err)
{
	const struct score *score = work->score;
	/* That tensor cores do these sums exactly is not specified, and proved only for Hopper. */
	bool exact = work->product->kind <= KIND_FP32 || work->gpu->device.major == 9;

	if (score->wrong)
		return blame(work, err);
	if (!score->wrong_alike)
		return 0;
	return fail_as(err,
		       exact ? ERROR_FROM(STATUS_CORRUPT, SOURCE_ARITHMETIC, score->wrong_alike)
			     : ERROR_FROM(STATUS_ERROR, SOURCE_NONE, 0),
		       "in %" PRIu64 " run%s the SMs agreed on a %s result that is not the host's",
		       score->wrong_alike, plural((double)score->wrong_alike),
		       kind_name(work->product->kind));
}
