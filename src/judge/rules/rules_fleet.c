/* A host that was not measured, or not compared, must never look like a healthy one. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

static bool ran_net(const struct host *host)
{
	for (size_t i = 0; i < host->run_count; i++)
		if (!strcmp(host->runs[i]->command, "net"))
			return true;
	return false;
}

void judge_reports(const struct subject *subject, struct answer *answer)
{
	const struct host *host = subject->host;

	if (!host->run_count)
		found_nothing(answer, "no report came", CAUSE_NO_REPORT, "it was expected");
	else if (host->runs[0]->dating != host->runs[host->run_count - 1]->dating)
		found_nothing(answer, "which of its reports is the newest cannot be told",
			      CAUSE_BAD_REPORT, "one is dated in the future or not at all");
	else if (ran_net(host) && !host->on_network)
		found_nothing(answer, "no report has a measurement with this node",
			      CAUSE_NOT_COMPARED, "it ran gpusol net");
	else
		found_fault(answer, FAULT_NONE, "it has reported");
}

void count_in_fleet(const struct subject *subject, struct answer *answer)
{
	const struct host *host = subject->host;
	double usual = host->present ? subject->fleet->models[host->model].gpus : 0;

	found_fault(answer, FAULT_NONE, "it has its GPUs");
	because(answer, CAUSE_MISSING_GPU, "--limit gpus=off accepts that");
	if ((double)host->present < usual)
		found(answer, NAN, "%zu of its GPUs are reported, where other hosts have %g",
		      host->present, usual);
	for (size_t i = 1; i < host->run_count; i++) {
		const struct run *newest = host->runs[0];

		if (!newest->narrowed && newest->visible.value < host->runs[i]->visible.value &&
		    runs_share_machine(newest, host->runs[i]))
			found(answer, NAN, "CUDA shows %g GPUs, and showed %g before",
			      newest->visible.value, host->runs[i]->visible.value);
	}
}

/* A check needs nothing to compare with, and a finding may already say why there are no rates. */
const char *unless_judged_already(const struct subject *subject)
{
	const struct card *card = subject->card;

	if (subject->link)
		return unless_off_the_network(subject);
	if (subject->host->in_group || newest_with_groups(subject->host))
		return "its collective has a floor";
	for (size_t i = 0; i < card->count; i++)
		if (card->runs[i]->run->kind & RUN_CHECK)
			return "it was checked";
	return card->gone || card->verdict >= VERDICT_UNKNOWN ? "it has a verdict" : NULL;
}

void judge_compared(const struct subject *subject, struct answer *answer)
{
	const struct card *card = subject->card;
	const struct session *session = subject->link ? subject->link->session : NULL;
	bool compared =
		session ? session->rate.references[BASIS_FLEET].usual > 0 : card->on_network;

	for (size_t i = 0; !session && i < card->count; i++) {
		array_each(rate, card->runs[i]->rates, card->runs[i]->rate_count) {
			for (enum basis basis = 0; basis < BASIS_COUNT; basis++)
				compared |= rate->references[basis].usual > 0;
			if (!rate->stands_apart)
				continue;
			found(answer, NAN, "no other host has measured '%s%s'", rate->of->table,
			      rate->of->label);
			because(answer, CAUSE_NOT_COMPARED,
				"its GPUs agree, however slow they are");
			return;
		}
	}
	if (compared)
		found_fault(answer, FAULT_NONE, "it was compared");
	else
		found_nothing(answer, "it has no measurement that another has too",
			      CAUSE_NOT_COMPARED,
			      "neither of its model, nor in an earlier report of its own");
}

void judge_replaced(const struct subject *subject, struct answer *answer)
{
	const struct card *card = subject->card;

	found_fault(answer, minor_if(card->failed && card->unconfirmed),
		    "%.64s is no longer there. It had failed: %s", card->runs[0]->identity,
		    card->failed ? card->failed : "");
	because(answer, CAUSE_REPLACED, "Either it was replaced, or two machines have this name");
}
