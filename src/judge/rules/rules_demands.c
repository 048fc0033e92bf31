/* What is judged only on demand: what the node is made of, and rates in their own units. */
#include <fnmatch.h>

#include "judge/rules/answer.h"

const char *model_of(const struct subject *subject)
{
	return subject->gpu->name;
}

const char *driver_of(const struct subject *subject)
{
	return subject->run->driver;
}

const char *vbios_of(const struct subject *subject)
{
	return subject->gpu->vbios;
}

void judge_text(const struct subject *subject, struct answer *answer)
{
	const char *pattern = subject->limit.in_contract;
	const char *text = subject->rule->text(subject);

	if (!*text)
		answer->inapplicable = "it could not be read";
	found_fault(answer,
		    major_if(fnmatch(pattern, text, FNM_CASEFOLD) != 0 &&
			     fnmatch(pattern, without_brand(text), FNM_CASEFOLD) != 0),
		    "%s is %s", subject->rule->name, text);
	because(answer, CAUSE_DEMAND, "the contract says %s", pattern);
}

const char *unless_burn_in_is_short(const struct subject *subject)
{
	return !had_burn_in(subject) ? unless_no_burn_in(subject)
	       : value_of(subject->gpu, FACT_BURN_IN_SECONDS) < limit_for(subject).fail
		       ? "the burn-in was shorter"
		       : NULL;
}

/* The last window ends when the time is up, or a moment before. */
void judge_burn_in_time(const struct subject *subject, struct answer *answer)
{
	double seconds = value_of(subject->gpu, FACT_BURN_IN_SECONDS);

	if (value_of(subject->gpu, FACT_SOAK_SECONDS) >= 0.99 * seconds)
		found(answer, seconds, "the burn-in lasted %g s", seconds);
}

void judge_least(const struct subject *subject, struct answer *answer)
{
	const struct rule *rule = subject->rule;
	enum rows rows = fact_rows(rule->needs[0]);
	double rate = value_of(subject->gpu, rule->needs[0]);

	found(answer, rate, "%s gets %.4g %s", rule->in_place_of ? rule->in_place_of : rule->name,
	      rate, rule->unit);
	if (rows == ROWS_UPLOAD || rows == ROWS_DOWNLOAD)
		diagnose_link(subject, answer);
	else
		diagnose_device(subject->gpu, answer);
	if (answer->cause == CAUSE_SLOW_MEMORY)
		because(answer, CAUSE_DEMAND, "nothing throttles the GPU");
}

void judge_least_pair(const struct subject *subject, struct answer *answer)
{
	const struct pair *pair = subject->pair;

	if (pair->push.state != FACT_KNOWN)
		return;
	found(answer, pair->push.value, "GPU %g to GPU %g gets %.4g GB/s", pair->gpu->index,
	      pair->peer->index, pair->push.value);
	diagnose_pair(subject, answer);
}

void judge_least_port(const struct subject *subject, struct answer *answer)
{
	const struct port *port = subject->port;

	if (!port->is_rail || port->state != PORT_ACTIVE)
		answer->inapplicable = "no rail is active";
	else if (port->gbit > 0)
		found(answer, port->gbit, "port %s runs at %g Gb/s", port->name, port->gbit);
	because(answer, CAUSE_NETWORK_PORT, "it has trained to that");
}
