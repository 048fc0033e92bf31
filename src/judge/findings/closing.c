#include "judge/findings/closing.h"

#include <math.h>

#include "base/alloc.h"
#include "judge/findings/findings.h"

enum exit_status closing_judge(json_t *report, summary_fn *summarise, struct error *why)
{
	scoped(judgement_free) struct judgement judgement = { .purpose = FOR_CLOSING };

	/* Whoever measures a GPU that is in use has chosen to. */
	limits_parse(&judgement.limits, "busy=off", why);
	if (engine_judge_report(&judgement, report, why) < 0)
		return EXIT_USAGE;
	if (summarise)
		summarise(report, &judgement);
	findings_note(&judgement, report);

	const struct fault *fault = gravest_fault(&judgement, NULL);

	if (judgement.verdict >= VERDICT_UNKNOWN && !isnan(fault->index))
		error_set(why, STATUS_ERROR, "GPU %g: %s: %s", fault->index, fault->text,
			  fault->evidence);
	/* A run that broke off as a whole has said why. */
	else if (judgement.verdict >= VERDICT_UNKNOWN &&
		 (fault->port || fault->run->group_count || !fault->run->is_incomplete))
		error_set(why, STATUS_ERROR, "%s: %s", fault->text, fault->evidence);
	return verdict_status(judgement.verdict);
}

bool closing_finds_slow(const json_t *report, const json_t *row)
{
	scoped(judgement_free) struct judgement judgement = { .purpose = FOR_CLOSING };
	json_t *alone = json_deep_copy(row);
	json_auto_t *part = json_pack("{sOs[{sss[]s[o]}]}", "gpus", get(report, "gpus"), "tables",
				      "name", "collective", "columns", "rows", alone);

	/* As a whole group, which has no others to be weighed against. */
	json_object_del(alone, "round");
	engine_judge_report(&judgement, part, &(struct error){ 0 });
	array_each(fault, judgement.faults, judgement.fault_count)
		if (fault->rule->subjects & OF_GROUP)
			return true;
	return false;
}
