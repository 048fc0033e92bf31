/* The NVLink fabric that joins the GPUs of a board or a rack. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

#define FABRIC_DONE 3
#define SUMMARY_UNHEALTHY 2
#define SUMMARY_LIMITED 3
#define CONFIGURATION_SHIFT 8

/* Nodes have gone back into service with the state "done" and a status of failure. */
void judge_fabric(const struct subject *subject, struct answer *answer)
{
	double state = value_of(subject->gpu, FACT_FABRIC_STATE);
	double status = value_of(subject->gpu, FACT_FABRIC_STATUS);

	found_fault(answer, major_if(state != FABRIC_DONE || status > 0),
		    "it has not joined the NVLink fabric");
	if (state == FABRIC_DONE)
		because(answer, CAUSE_FABRIC, "its registration ended with NVML error %g", status);
	else
		because(answer, CAUSE_FABRIC, "its registration %s",
			state == 1 ? "has not started" : "is still in progress");
}

const char *unless_no_fabric(const struct subject *subject)
{
	return subject->gpu->facts[subject->rule->needs[0]].state == FACT_ABSENT
		       ? "NVML tells of no such fabric"
		       : NULL;
}

/* Each field of the mask is 0 if unsupported, 1 if true and 2 if false. The gravest come last. */
void judge_fabric_health(const struct subject *subject, struct answer *answer)
{
	static const struct {
		unsigned shift, bad;
		enum gravity gravity;
		const char *text;
	} fields[] = {
		{ 2, 1, FAULT_MINOR, "its routes are being recovered" },
		{ 6, 1, FAULT_MINOR, "it is recovering from an access timeout" },
		{ 0, 1, FAULT_MINOR, "its bandwidth is degraded" },
		{ 12, 2, FAULT_MAJOR, "it is in no partition" },
		{ 4, 1, FAULT_MAJOR, "its routes are unhealthy" },
	};
	static const char *const mistakes[16] = {
		[2] = "the system's GUID",
		"the chassis's serial number",
		"no partition",
		"too few links",
		"its firmware",
		"its location",
		"the GPU's state",
	};
	const uint32_t mask =
		(uint32_t)fmin(value_of(subject->gpu, FACT_FABRIC_HEALTH), UINT32_MAX);
	const unsigned mistake = mask >> CONFIGURATION_SHIFT & 15;
	const double summary = value_of(subject->gpu, FACT_FABRIC_SUMMARY);

	found_fault(
		answer,
		summary == SUMMARY_UNHEALTHY ? FAULT_MAJOR : minor_if(summary == SUMMARY_LIMITED),
		"the NVLink fabric is %s", summary == SUMMARY_UNHEALTHY ? "unhealthy" : "limited");
	array_each(field, fields, ARRAY_SIZE(fields))
		if ((mask >> field->shift & 3) == field->bad)
			found_fault(answer, fmax(field->gravity, answer->value),
				    "in the NVLink fabric, %s", field->text);
	if (mistake > 1)
		found_fault(answer, FAULT_MAJOR, "the NVLink fabric is wrongly configured: %s",
			    mistakes[mistake] ? mistakes[mistake]
					      : "for a reason newer than gpusol");
	because(answer, CAUSE_FABRIC, "NVML's health mask is %#x", mask);
}

static double in_clique_of(const struct gpu_facts *gpu)
{
	double count = 0;

	array_each(other, gpu->run->gpus, gpu->run->count)
		count += is_known(other, FACT_CLIQUE) && !clique_order(other, gpu);
	return count;
}

/* A rack can be parted on purpose, so between nodes only a small clique is a remark. */
void judge_clique(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;

	found_fault(answer,
		    minor_if(gpu->clique_size < gpu->usual_clique &&
			     gpu->clique_size <=
				     fmax((double)subject->host->present, gpu->usual_clique / 4)),
		    "it is in clique %.0f, which only %g GPUs of the fleet share",
		    value_of(gpu, FACT_CLIQUE), gpu->clique_size);
	array_each(other, gpu->run->gpus, gpu->run->count)
		if (is_known(other, FACT_CLIQUE) && clique_order(other, gpu) &&
		    in_clique_of(other) >= in_clique_of(gpu))
			found_fault(answer, FAULT_MAJOR,
				    "it is in clique %.0f, and GPU %g in %.0f%s",
				    value_of(gpu, FACT_CLIQUE), other->index,
				    value_of(other, FACT_CLIQUE),
				    other->cluster == gpu->cluster ? "" : " of another cluster");
	because(answer, CAUSE_FABRIC, "NVLink joins only the GPUs of one clique");
}

const char *unless_no_rack(const struct subject *subject)
{
	const struct run *run = subject->run;

	array_each(gpu, run->gpus, run->count)
		if (*gpu->cluster && (gpu->c2c || gpu->profile->board > 0))
			return run->node.is_described ? NULL
						      : "the host's settings could not be read";
	return "its NVLinks end at the node";
}

void judge_imex(const struct subject *subject, struct answer *answer)
{
	found_fault(answer, minor_if(subject->run->node.imex_channels == 0),
		    "there is no IMEX channel that this user may open");
	because(answer, CAUSE_NO_IMEX, "NVLink between nodes needs one");
}
