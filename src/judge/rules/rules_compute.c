/* The arithmetic: its results, its work in each clock, and the clock that it sustains. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

static void report_wrong_results(const struct gpu_facts *gpu, const struct failure *first,
				 struct answer *answer)
{
	autofree char *others = xstrdup("");
	double wrong = 0;
	unsigned count = 0;

	for (const struct failure *failure = first; failure < gpu->failures + gpu->failure_count;
	     failure++) {
		if (failure->source != SOURCE_ARITHMETIC)
			continue;
		wrong += fmax((double)failure->code, 1);
		if (count++ && count <= 4)
			text_add(&others, "", "; then %s", failure->reason);
	}
	found(answer, wrong, "%s", first->reason);
	because(answer, CAUSE_BAD_SM, "%.0f wrong result%s in all%s", wrong, plural(wrong), others);
}

void judge_arithmetic(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;
	const struct failure *failure = failure_from(gpu, SOURCE_ARITHMETIC, 0);

	if (failure) {
		report_wrong_results(gpu, failure, answer);
	} else if (gpu->facts[FACT_TESTED_SMS].state == FACT_NOT_GATHERED) {
		answer->inapplicable = "the run did not test it";
	} else if (value_of(gpu, FACT_MISSED_SMS) > 0) {
		found(answer, NAN, "%g of its SMs could not be reached",
		      value_of(gpu, FACT_MISSED_SMS));
		because(answer, CAUSE_NOT_TESTED,
			"the others computed rightly; MPS can keep a process off some");
	} else {
		found(answer, 0, "no wrong result");
	}
}

/* A kind that either has not tested is no difference. Names the first few. */
static unsigned differing_kinds(const char *own, const char *other, char **names)
{
	unsigned count = 0;

	for (const char *end; (end = strchr(own + 1, ' ')); own = end) {
		const size_t name = strcspn(own, "=");
		const char *same = memmem(other, strlen(other), own, name + 1);

		if (same && strncmp(same, own, (size_t)(end - own) + 1) != 0 && count++ < 4)
			text_add(names, ", ", "%.*s", (int)name - 1, own + 1);
	}
	return count;
}

/* A GPU's own SMs cannot show what is wrong on all of them alike. */
void judge_screen(const struct subject *subject, struct answer *answer)
{
	const struct screen_facts *own = &subject->gpu->screen;
	const struct gpu_facts *rival = own->rival;
	autofree char *names = NULL;
	const unsigned count =
		rival && rival->screen.cards >= own->cards
			? differing_kinds(own->digests, rival->screen.digests, &names)
			: 0;

	found_fault(answer, count ? FAULT_MAJOR : FAULT_NONE,
		    "its results differ from those of other GPUs of its model in %s%s",
		    count ? names : "nothing", count > 4 ? " and more" : "");
	if (!count)
		return;
	because(answer, CAUSE_BAD_SM,
		"for the same work, %zu gave its results and %zu gave others, such as GPU %g of %s",
		own->cards, rival->screen.cards, rival->index, rival->run->host_name);
	/* Within a node, one of them is faulty in any case. */
	answer->excused =
		rival->screen.cards == own->cards && rival->run->host != subject->run->host;
}

void judge_slow_sm(const struct subject *subject, struct answer *answer)
{
	const struct gpu_facts *gpu = subject->gpu;

	found(answer, value_of(gpu, FACT_SLOWEST_SM_PCT),
	      "SM %g takes %.1f%% more cycles than the median for %s",
	      value_of(gpu, FACT_SLOWEST_SM), value_of(gpu, FACT_SLOWEST_SM_PCT), gpu->slow_kind);
	because(answer, CAUSE_BAD_SM, "all SMs do the same work, and this was its best run");
}

bool is_calibrated(const struct subject *subject)
{
	return subject->gpu->profile->figures == FIGURES_OURS;
}

void judge_compute_rate(const struct subject *subject, struct answer *answer)
{
	enum fact_id share = subject->rule->needs[0];
	double pct = value_of(subject->gpu, share);

	found(answer, pct, "%s gets %.1f%% of the peak at its clock",
	      subject->gpu->weak_kinds[share == FACT_TENSOR_PCT], pct);
	diagnose_arithmetic(answer);
}

void judge_compute_clock(const struct subject *subject, struct answer *answer)
{
	found_sm_clock(subject, answer, "at full arithmetic");
}
