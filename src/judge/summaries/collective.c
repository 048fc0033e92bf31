#include "judge/summaries/summary.h"

static bool has_figure(const struct judgement *judgement, const char *item)
{
	return !isnan(cell_of(judgement, judgement->fleet.runs[0], NULL, rule_named(item))->limit);
}

void collective_summarise(json_t *report, const struct judgement *judgement)
{
	const struct run *run = judgement->fleet.runs[0];
	double rounds = 0;
	char *text = NULL;

	array_each(group, run->groups, run->group_count) {
		rounds = fmax(rounds, group->round);
		if (group->round > 0 || group->rate.state != FACT_KNOWN)
			continue;
		if (!text)
			say(&text, "Bus rates of %g ranks, by NCCL %s:", group->ranks,
			    group->version);
		say_line(&text, "%s gets %.4g GB/s at %s%s%s%s.", group->op, group->rate.value,
			 format_rough_size(group->rate.bytes).text,
			 *group->transport ? ", by " : "", group->transport,
			 group->nvls ? " with NVLS" : "");
	}
	if (text && !has_figure(judgement, "collective-rate") &&
	    !has_figure(judgement, "all-reduce"))
		say_line(&text,
			 "No rate is known for such a group at that size, so none is judged.");
	if (rounds > 0)
		say_line(&text,
			 "The whole group was slow or broke, so smaller ones ran in %g more "
			 "round%s.",
			 rounds, plural(rounds));
	publish(&text, report, NAN);
}
