/* What was demanded and never measured is unknown. Any run of a card or a host can meet a demand.
 */
#include <math.h>

#include "base/alloc.h"
#include "judge/engine/steps.h"
#include "judge/rules/answer.h"

const struct run *demanding_run(const struct host *host)
{
	for (size_t i = 0; i < host->run_count; i++)
		if (host->runs[i]->criteria.contract.count)
			return host->runs[i];
	return host->run_count ? host->runs[0] : NULL;
}

const struct cell *latest_cell(const struct judgement *judgement, struct subject *subject)
{
	const struct card *card = subject->card;
	const struct cell *best = NULL;

	for (size_t i = 0; i < (card ? card->count : subject->host->run_count); i++) {
		const struct gpu_facts *gpu = card ? card->runs[i] : NULL;
		const struct run *run = card ? gpu->run : subject->host->runs[i];
		const struct cell *cell = cell_of(judgement, run, gpu, subject->rule);

		if (best && !has_verdict(judgement, cell) &&
		    (best->state != CELL_LEFT_OUT || cell->state == CELL_LEFT_OUT))
			continue;
		best = cell;
		subject->run = run;
		subject->gpu = gpu;
		if (has_verdict(judgement, cell))
			break;
	}
	return best;
}

bool next_subject(const struct fleet *fleet, struct subject *subject)
{
	const struct host *host = subject->host;
	size_t next = subject->card ? (size_t)(subject->card - fleet->cards) + 1 : host->first_card;

	if (!rule_is_of_gpus(subject->rule) || !host->present) {
		subject->card = NULL;
		return !subject->run && host->run_count;
	}
	while (next < fleet->card_count && fleet->cards[next].gone)
		next++;
	subject->card = &fleet->cards[next];
	return next < fleet->card_count && &fleet->hosts[subject->card->host] == host;
}

static void judge_demand(struct judgement *judgement, struct subject subject)
{
	while (next_subject(&judgement->fleet, &subject)) {
		const struct cell *latest = latest_cell(judgement, &subject);
		const struct fault *fault = fault_numbered(judgement, latest->fault);
		struct decision gap = {
			.cell = { .value = NAN, .limit = NAN, .verdict = VERDICT_UNKNOWN },
			.limit = subject.limits->items[subject.rule - rules],
		};

		if (has_verdict(judgement, latest) || (fault && fault->stands))
			continue;
		found(&gap.answer, NAN, "%s is demanded, and was not measured", subject.rule->name);
		because(&gap.answer, CAUSE_NOT_MEASURED, "%s",
			fault ? fault->evidence : latest->why_not);
		add_fault(judgement, &subject, &gap);
		gap.cell.fault = (unsigned)judgement->fault_count;
		*cell_of(judgement, subject.run, subject.gpu, subject.rule) = gap.cell;
	}
}

void judge_demands(struct judgement *judgement, struct subject subject)
{
	array_each(host, judgement->fleet.hosts, judgement->fleet.host_count) {
		if (!host->run_count)
			continue;

		struct limits limits = limits_in_force(judgement, demanding_run(host));

		subject.host = host;
		subject.limits = &limits;
		for (subject.rule = rules; subject.rule->name; subject.rule++)
			if (limits.items[subject.rule - rules].demanded)
				judge_demand(judgement, subject);
	}
}
