/* Whether the GPUs are there, whether they answer, and whether each could be tested. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

/* An MPS server that is full or recovering turns clients away, which says nothing of the driver. */
static bool driver_refused(const struct run *run)
{
	const struct failure *failure = run->failure;

	return failure && !run->count && failure->source == SOURCE_CUDA &&
	       failure->status != STATUS_TIMEOUT && !failure_shows(failure, SHOWS_BUSY_MPS);
}

/* A process that has no driver, or was given no GPU, says nothing of its node. */
void judge_driver(const struct subject *subject, struct answer *answer)
{
	const struct run *run = subject->run;

	if (driver_refused(run) && failure_shows(run->failure, SHOWS_NO_START)) {
		found_fault(answer, FAULT_MAJOR, "the driver is there, but does not start");
		because(answer, CAUSE_NO_DRIVER, "%s", run->failure->reason);
	} else if (run->count) {
		found_fault(answer, FAULT_NONE, "the driver starts");
	} else {
		answer->inapplicable = "this process got no GPU";
	}
}

double expected_gpus(const struct subject *subject)
{
	return count_demanded(subject, "gpus", subject->run->criteria.expect_gpus);
}

double gpus_on_bus(const struct subject *subject)
{
	const struct run *run = subject->run;

	return expected_gpus(subject) > 0 || run->narrowed ||
			       run->on_bus.value <= run->visible.value
		       ? 0
		       : run->on_bus.value;
}

static void cannot_count(struct answer *answer, const struct failure *failure, const char *whose)
{
	found(answer, NAN, "the GPUs cannot be counted");
	if (failure)
		because(answer, CAUSE_NOT_TESTED, "%s", failure->reason);
	else
		because(answer, CAUSE_BAD_REPORT, "it does not say how many GPUs %s", whose);
}

static void count_without_driver(const struct subject *subject, struct answer *answer)
{
	const struct run *run = subject->run;

	if (run->failure && !(expected_gpus(subject) > 0)) {
		answer->inapplicable = "the driver did not start";
	} else if (driver_refused(run)) {
		found(answer, 0, "CUDA shows no GPU");
		answer->excused = run->narrowed && run->failure->code == CUDA_INVALID_DEVICE;
		because(answer, answer->excused ? CAUSE_HIDDEN_GPU : CAUSE_NO_DRIVER, "%s",
			run->failure->reason);
	} else {
		cannot_count(answer, run->failure, "CUDA shows");
	}
}

static void count_in_run(const struct subject *subject, struct answer *answer)
{
	const struct run *run = subject->run;
	const struct run *baseline = run->criteria.baseline;
	double visible = run->visible.value;
	double on_bus = run->on_bus.value;
	double expected = expected_gpus(subject);

	if (run->visible.state != FACT_KNOWN &&
	    !(driver_refused(run) && run->failure->code == CUDA_NO_DEVICE)) {
		count_without_driver(subject, answer);
		return;
	}
	found(answer, visible, "CUDA shows %g GPU%s", visible, plural(visible));
	because(answer, CAUSE_MISSING_GPU, "the PCI bus has %g", on_bus);
	if (expected > 0 && visible > expected) {
		found_fault(answer, FAULT_MINOR, "CUDA shows %g GPUs, and %g are expected", visible,
			    expected);
		answer->cause = CAUSE_EXTRA_GPU;
	} else if (!(expected > 0) && !run->narrowed) {
		if (run->on_bus.state != FACT_KNOWN)
			cannot_count(answer, NULL, "the bus has");
		else if (run->count && in_baseline(run->gpus) &&
			 run_gpu_total(run) < (double)baseline->count)
			found_nothing(
				answer, "a GPU may be missing", CAUSE_MISSING_GPU,
				"this machine has more in the baseline; --expect-gpus settles it");
	} else if (run->narrowed && (on_bus == 0 || on_bus >= expected)) {
		/* No GPU at all on the bus means that the bus cannot be seen. */
		because(answer, CAUSE_HIDDEN_GPU, "CUDA_VISIBLE_DEVICES or MIG narrows the view");
		answer->excused = true;
	}
}

void judge_count(const struct subject *subject, struct answer *answer)
{
	(subject->run ? count_in_run : count_in_fleet)(subject, answer);
}

/* What leaves a GPU without any result matters even where each row alone does not. */
static const struct failure *untested(const struct run *run, const struct gpu_facts *gpu)
{
	const struct failure *failure = failure_of_test(gpu);

	if (!failure && !(run->kind & RUN_CHECK))
		failure = failure_with(gpu, STATUS_ERROR);
	if (failure && run->kind == RUN_OTHER && failure->rows == ROWS_ENTRY && gpu->measured)
		return NULL;
	return failure || gpu->measured ? failure : failure_with(gpu, STATUS_SKIPPED);
}

void judge_tested(const struct subject *subject, struct answer *answer)
{
	const struct run *run = subject->run;
	const struct gpu_facts *gpu = subject->gpu;
	const struct failure *failure = gpu ? untested(run, gpu) : run->failure;
	const char *flaw = gpu ? gpu->flaw : run->flaw;
	const char *what = gpu ? "its test did not finish" : "the run did not finish";

	if (gpu && *gpu->busy && !gpu->finished && run->kind & RUN_CHECK)
		answer->inapplicable = "it is in use";
	else if (flaw)
		found_nothing(answer, "the report contradicts itself", CAUSE_BAD_REPORT, flaw);
	else if (!gpu && driver_refused(run))
		found_nothing(answer, "no GPU could be opened", CAUSE_NO_DRIVER, failure->reason);
	else if (failure)
		found_nothing(answer, what, CAUSE_NOT_TESTED, failure->reason);
	else if (gpu && !gpu->finished && run->kind != RUN_OTHER)
		found_nothing(answer, what, CAUSE_NOT_TESTED, "the run did not get that far");
	else
		found_fault(answer, FAULT_NONE, "it was tested");
}

static const struct {
	enum error_source source;
	unsigned code;
	enum cause cause;
	const char *text;
} deaths[] = {
	{ SOURCE_NVML, NVML_LOST, CAUSE_DEAD_GPU, "it is lost: it has fallen off the bus" },
	{ SOURCE_NVML, NVML_RESET_REQUIRED, CAUSE_NEEDS_RESET, "it needs a reset" },
	{ SOURCE_CUDA, CUDA_NVLINK_UNCORRECTABLE, CAUSE_PEER_LINK,
	  "it had an uncorrectable NVLink error" },
	{ SOURCE_STUCK, 0, CAUSE_DEAD_GPU, "it holds a process that cannot be killed" },
};

/* In exclusive or prohibited mode, a GPU refuses because it was told to. */
static bool refuses_context(const struct gpu_facts *gpu, const struct failure *failure)
{
	return !gpu->measured && failure_shows(failure, SHOWS_NO_START) &&
	       !(failure->code == CUDA_UNAVAILABLE && value_of(gpu, FACT_COMPUTE_MODE) > 0);
}

/* What another process could cause too. Outside a check the kernel may be the user's own. */
static bool found_death_while_idle(const struct gpu_facts *gpu, struct answer *answer)
{
	unsigned hangs = 0;
	unsigned faults = 0;

	array_each(failure, gpu->failures, gpu->failure_count) {
		hangs += failure->status == STATUS_TIMEOUT && failure->source == SOURCE_CUDA;
		faults += failure_shows(failure, SHOWS_BAD_KERNEL);
		if (hangs < 2 && faults < 2 && !refuses_context(gpu, failure))
			continue;
		found_fault(answer, FAULT_MAJOR, "%s",
			    hangs > 1    ? "it hung twice"
			    : faults > 1 ? "it faulted twice in gpusol's own work"
					 : "it refuses a context");
		because(answer, CAUSE_DEAD_GPU, "%s", failure->reason);
		answer->excused = *gpu->busy || !gpu->seen_idle;
		return true;
	}
	return false;
}

void judge_responding(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;

	for (size_t i = 0; i < ARRAY_SIZE(deaths); i++) {
		const struct failure *failure = failure_from(gpu, deaths[i].source, deaths[i].code);

		if (failure) {
			found_fault(answer, FAULT_MAJOR, "%s", deaths[i].text);
			because(answer, deaths[i].cause, "%s", failure->reason);
			return;
		}
	}
	if (subject->run->kind & RUN_CHECK && found_death_while_idle(gpu, answer))
		return;
	if (failure_with(gpu, STATUS_TIMEOUT) || !gpu->measured)
		answer->inapplicable = "it was not tested";
	else
		found_fault(answer, FAULT_NONE, "it answers");
}

void judge_busy(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;

	if (*gpu->busy)
		found_nothing(answer, "it is in use", CAUSE_ANOTHER_PROCESS, gpu->busy);
	else if (!gpu->seen_idle)
		answer->inapplicable = "nothing shows whether another process has it";
	else if (is_known(gpu, FACT_USED_BEFORE) && !gpu->c2c && !gpu->integrated)
		found(answer, floor(value_of(gpu, FACT_USED_BEFORE) / MIB), "it is idle");
	else
		found_fault(answer, FAULT_NONE, "it is idle");
}

void judge_sensors(const struct subject *subject, struct answer *answer)
{
	const struct failure *failure = failure_from(subject->gpu, SOURCE_NVML, 0);

	if (failure)
		found_nothing(answer, "its sensors could not be read", CAUSE_NO_SENSORS,
			      failure->reason);
	else
		found_fault(answer, FAULT_NONE, "NVML answers");
}
