/* What the driver itself says is wrong. */
#include "judge/facts/xid.h"
#include "judge/rules/answer.h"

void judge_xid(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	struct xid xid = xid_meaning(value_of(gpu, FACT_GRAVEST_XID));

	if (xid.number == 0 && !is_known(gpu, FACT_XIDS_WATCHED))
		answer->inapplicable = "Xids could not be watched for";
	found_fault(answer,
		    xid.gravity == XID_HARDWARE
			    ? FAULT_MAJOR
			    : minor_if(xid.number > 0 && xid.gravity == XID_DOUBTFUL),
		    "Xid %g came during the run: %s", xid.number, xid.meaning);
	answer->code = (uint64_t)xid.number;
	because(answer, CAUSE_XID, "the driver reported it to NVML");
}

void judge_recovery(const struct subject *subject, struct answer *answer)
{
	static const char *const needs[] = {
		"an action that is newer than gpusol",   "a reset",
		"a reset by rebooting the node",         "its peer traffic drained",
		"its peer traffic drained, and a reset",
	};
	double action = value_of(subject->gpu, FACT_RECOVERY);

	found_fault(answer, major_if(action > 0), "it needs %s",
		    needs[action < 5 ? (size_t)action : 0]);
	because(answer, CAUSE_NEEDS_RESET, "NVML's recovery action is %g", action);
}

void judge_repair(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	bool in_sram = value_of(gpu, FACT_SRAM_EXCEEDED) > 0;

	if (!is_known(gpu, FACT_SRAM_EXCEEDED) && !is_known(gpu, FACT_UNREPAIRABLE) &&
	    !is_known(gpu, FACT_REPAIR_PENDING))
		answer->inapplicable = "this GPU or its driver has no flags for it";
	found_fault(answer, minor_if(value_of(gpu, FACT_REPAIR_PENDING) > 0),
		    "the repair of a memory channel or a TPC is pending");
	because(answer, CAUSE_NEEDS_RESET, "a spare takes over at the next reset");
	if (in_sram || value_of(gpu, FACT_UNREPAIRABLE) > 0) {
		found_fault(answer, FAULT_MAJOR, "%s",
			    in_sram ? "its uncorrectable SRAM errors exceed the vendor's threshold"
				    : "it has memory that cannot be repaired");
		because(answer, CAUSE_BAD_MEMORY, "the card itself has set that flag");
	}
}

const char *unless_no_vgpu(const struct subject *subject)
{
	return subject->gpu->facts[FACT_LICENSED].state == FACT_ABSENT ? "it needs no licence"
								       : NULL;
}

void judge_licence(const struct subject *subject, struct answer *answer)
{
	found_fault(answer, major_if(value_of(subject->gpu, FACT_LICENSED) == 0),
		    "it is a vGPU without a licence");
	because(answer, CAUSE_NO_LICENCE, "it slows to a crawl some 20 minutes after the boot");
}
