/* The device memory: its contents, its errors and its rates. */
#include <math.h>
#include <string.h>

#include "judge/rules/answer.h"

/* Of the memory that was free, and of all of it. The context and the driver keep some. */
#define LEAST_OF_FREE 0.75
#define LEAST_OF_ALL 0.66

static void report_wrong_data(const struct gpu_facts *gpu, const struct failure *failure,
			      struct answer *answer)
{
	const char *table = failure ? failure->table : "memory";
	bool on_host = !strcmp(table, "host");
	bool on_peer = !strcmp(table, "peer");
	const char *where =
		on_host   ? "crossed the host link"
		: on_peer ? "crossed to a peer"
		: !strcmp(table, "sweep") || !strcmp(table, "streams") || !strcmp(table, "blocking")
			? "arrived"
			: "came from its memory";
	double bytes = value_of(gpu, FACT_WRONG_BYTES);

	bytes = bytes > 0 || !failure ? bytes : (double)failure->code;
	if (bytes > 0)
		found(answer, bytes, "%.0f wrong byte%s %s", bytes, plural(bytes), where);
	else
		found_fault(answer, FAULT_MAJOR, "wrong data %s", where);
	because(answer,
		on_host   ? CAUSE_LINK_ERRORS
		: on_peer ? CAUSE_PEER_DATA
			  : CAUSE_BAD_MEMORY,
		"%s", failure ? failure->reason : "the test of the memory counted them");
}

/* Neither another process nor a waiver of "peer" excuses wrong data, or an uncorrectable error. */
const char *unless_sound_pair(const struct subject *subject)
{
	const struct pair *pair = subject->pair;

	return !pair || (pair->failure && failure_is_fault(pair->failure)) ? NULL
									   : "it was not tested";
}

/* It says nothing of the GPU, so only the command that ran it fails. */
void judge_own_kernel(const struct subject *subject, struct answer *answer)
{
	const struct failure *failure = failure_of_data(subject->gpu, true);

	found_fault(answer, major_if(failure && subject->purpose == FOR_CLOSING),
		    "your kernel gave wrong data");
	because(answer, CAUSE_OWN_KERNEL, "%s", failure ? failure->reason : "");
}

/* A check has been told to allow what others hold. On Grace, that is the host's cache. */
static double least_covered(const struct gpu_facts *gpu, enum run_kind kind)
{
	double all = value_of(gpu, FACT_MEMORY_BYTES);

	if (gpu->integrated || !(kind & (RUN_FULL | RUN_MEMORY)))
		return 0;
	return kind == RUN_MEMORY && !gpu->c2c
		       ? LEAST_OF_ALL * all
		       : LEAST_OF_FREE * (all - value_of(gpu, FACT_USED_BEFORE));
}

void judge_data(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	const struct failure *corrupt = failure_of_data(gpu, false);
	double covered = value_of(gpu, FACT_COVERED_BYTES);
	enum run_kind kind = subject->run->kind;

	if (subject->pair) {
		found_broken_pair(answer, subject->pair);
		return;
	}
	if (corrupt || value_of(gpu, FACT_WRONG_BYTES) > 0) {
		report_wrong_data(gpu, corrupt, answer);
		return;
	}
	if (kind == RUN_OTHER && (!gpu->measured || failure_of_test(gpu))) {
		answer->inapplicable = "it was not tested";
	} else if ((!gpu->finished && kind != RUN_OTHER) || (kind == RUN_FULL && covered == 0)) {
		return;
	} else if (covered < least_covered(gpu, kind)) {
		found(answer, NAN, "much of its memory is untested");
		because(answer, CAUSE_NOT_TESTED, "the test covers only %s of its %s",
			format_rough_size(covered).text,
			format_rough_size(value_of(gpu, FACT_MEMORY_BYTES)).text);
	} else {
		found(answer, 0, "no wrong data");
	}
}

void judge_ecc(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	const struct failure *failure = failure_from(gpu, SOURCE_CUDA, CUDA_ECC_UNCORRECTABLE);
	double counted = fmax(value_of(gpu, FACT_ECC_ERRORS), value_of(gpu, FACT_BURN_IN_ECC));
	double errors = fmax(counted, failure != NULL);

	if (!failure && gpu->facts[FACT_ECC_ERRORS].state == FACT_ABSENT)
		answer->inapplicable = "this GPU counts no ECC errors";
	else if (errors == 0 && is_known(gpu, FACT_ECC_ON) && value_of(gpu, FACT_ECC_ON) == 0)
		answer->inapplicable = "ECC is off";
	found(answer, errors, "%.0f uncorrectable ECC error%s since the driver was loaded", errors,
	      plural(errors));
	if (failure)
		because(answer, CAUSE_BAD_MEMORY, "%s", failure->reason);
	else
		because(answer, CAUSE_BAD_MEMORY, "NVML counted %.0f of them during the run",
			value_of(gpu, FACT_NEW_ECC_ERRORS) + counted -
				value_of(gpu, FACT_ECC_ERRORS));
}

/* On HBM it costs nothing, so there is no reason to have it off. */
void judge_ecc_mode(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool is_free =
		gpu->profile->figures != FIGURES_NONE && !gpu->profile->gddr && !gpu->integrated;
	bool usual = others_most(subject, FACT_ECC_ON) > 0;
	bool expected = usual || is_free;

	found_fault(answer, minor_if(expected && value_of(gpu, FACT_ECC_ON) == 0), "ECC is off");
	because(answer, CAUSE_ECC_OFF, "%s",
		usual ? "other GPUs of its model have it on" : "this model is meant to have it on");
}

/* Older cards retire pages. */
void judge_remap(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool retiring = value_of(gpu, FACT_RETIRE_PENDING) > 0;

	if (!is_known(gpu, FACT_REMAP_FAILED) && !is_known(gpu, FACT_RETIRE_PENDING) &&
	    !is_known(gpu, FACT_REMAP_PENDING))
		answer->inapplicable = "this GPU does not replace bad memory";
	found_fault(answer, minor_if(retiring || value_of(gpu, FACT_REMAP_PENDING) > 0),
		    "a %s is pending", retiring ? "page retirement" : "row remap");
	because(answer, CAUSE_PENDING_REMAP, "bad memory awaits a reset");
	if (value_of(gpu, FACT_REMAP_FAILED) > 0) {
		found_fault(answer, FAULT_MAJOR, "a row remap has failed");
		because(answer, CAUSE_BAD_MEMORY, "a bad row could not be remapped");
	}
}

bool has_spent_bank(const struct subject *subject)
{
	return value_of(subject->gpu, FACT_SPENT_BANKS) > 0;
}

/* A bank has eight spare rows, and an older card can retire 64 pages. */
void judge_remapped(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool pages = !is_known(gpu, FACT_REMAPPED_SINGLE);
	double single = value_of(gpu, pages ? FACT_RETIRED_SINGLE : FACT_REMAPPED_SINGLE);
	double twofold = value_of(gpu, pages ? FACT_RETIRED_DOUBLE : FACT_REMAPPED_DOUBLE);

	if (pages && !is_known(gpu, FACT_RETIRED_SINGLE))
		answer->inapplicable = "this GPU does not count the memory that it has replaced";
	found(answer, single + twofold, "%g %s", single + twofold,
	      pages ? "pages have been retired" : "rows have been remapped");
	because(answer, CAUSE_WORN_MEMORY,
		"%g for corrected errors and %g for uncorrectable ones%s", single, twofold,
		has_spent_bank(subject) ? ", and a bank has no spare row left" : "");
}

void judge_corrected(const struct subject *subject, struct answer *answer)
{
	double rise = fmax(value_of(subject->gpu, FACT_NEW_CORRECTED),
			   value_of(subject->gpu, FACT_BURN_IN_CORRECTED));

	found(answer, rise, "corrected ECC errors rose by %.0f", rise);
	because(answer, CAUSE_WORN_MEMORY, "a healthy GPU has hardly any");
}

/* By the rated peak: a GPU with a low clock must not lower its own bar. */
void judge_rate(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	enum fact_id rate = subject->rule->needs[0];
	double pct = 100 * value_of(gpu, rate) / value_of(gpu, FACT_RATED_GBPS);

	found(answer, pct, "%s gets %.1f%% of the rated peak", subject->rule->name, pct);
	diagnose_device(gpu, answer);
}

void judge_driver_copy(const struct subject *subject, struct answer *answer)
{
	double driver = value_of(subject->gpu, FACT_DRIVER_COPY);
	double kernel = value_of(subject->gpu, FACT_COPY);

	found(answer, driver / kernel, "cuMemcpyDtoDAsync runs at %.2fx the best kernel's rate",
	      driver / kernel);
	because(answer, CAUSE_DRIVER, "a kernel moves %.0f GB/s, and the driver %.0f", kernel,
		driver);
}

void judge_region(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	double below =
		100 * (1 - value_of(gpu, FACT_SLOWEST_REGION) / value_of(gpu, FACT_MEDIAN_REGION));

	found(answer, below, "the region at %s is %.1f%% below the median",
	      format_size((uint64_t)value_of(gpu, FACT_SLOWEST_OFFSET)).text, below);
	diagnose_device(gpu, answer);
}

void judge_lifetime_ecc(const struct subject *subject, struct answer *answer)
{
	double errors = value_of(subject->gpu, FACT_LIFETIME_ECC);

	found(answer, errors, "it has had %.0f uncorrectable ECC errors in its life", errors);
	because(answer, CAUSE_WORN_MEMORY, "the card keeps that count through resets");
}
