/* The cards and nodes to send back: one row for each that fails, with its first fault. */
#include <math.h>

#include "base/alloc.h"
#include "judge/findings/comparison.h"

/* The card or, after the cards, the host. */
static size_t owner_of(const struct fleet *fleet, const struct fault *fault)
{
	return fault->card == NOBODY || fault->scope == SCOPE_NODE ? fleet->card_count + fault->host
								   : fault->card;
}

static double date_of(const struct fault *fault)
{
	return fault->run && fault->run->dating != DATED_NOT ? fault->run->started : NAN;
}

static void add_return(const struct comparison *comparison, const struct fault *fault, double first)
{
	const struct fleet *fleet = comparison->fleet;
	const struct host *host = &fleet->hosts[fault->host];
	bool is_card = owner_of(fleet, fault) < fleet->card_count;
	autofree char *item = fault_item(fault);
	autofree char *finding = fault_describe(fault);
	json_auto_t *row = json_object();

	put_text(row, "part", is_card ? "card" : "node");
	put_text(row, "host", host->name);
	put_text(row, "serial", host->run_count ? host->runs[0]->serial : NULL);
	if (is_card) {
		const struct gpu_facts *gpu = fleet->cards[fault->card].runs[0];

		put_number(row, "gpu", gpu->index);
		put_text(row, "serial", gpu->serial);
		put_text(row, "place", gpu->place);
		put_text(row, "name", gpu->name);
		put_text(row, "uuid", gpu->uuid);
	}
	put_text(row, "item", item);
	put_text(row, "cause", cause_name(fault->cause));
	put_text(row, "finding", finding);
	put_text(row, "evidence", fault->evidence);
	if (!isnan(first))
		put_time(row, "first", (time_t)first);
	table_append(report_table(comparison->report, &returns_table), row);
}

void compare_returns(const struct comparison *comparison)
{
	const struct judgement *judgement = comparison->judgement;
	const struct fleet *fleet = comparison->fleet;
	autofree struct {
		const struct fault *fault;
		double first;
	} *owners = xcalloc(fleet->card_count + fleet->host_count, sizeof(*owners));

	array_each(fault, judgement->faults, judgement->fault_count) {
		const struct fault **own = &owners[owner_of(fleet, fault)].fault;

		/* Wrong results come before whatever else a card has. */
		if (fault->stands && fault_weight(fault) == VERDICT_FAIL &&
		    (!*own || fault->rule->lasting > (*own)->rule->lasting)) {
			*own = fault;
			owners[owner_of(fleet, fault)].first = NAN;
		}
	}
	/* A later run that fails again takes the place of an earlier one, but not of its date. */
	array_each(fault, judgement->faults, judgement->fault_count) {
		size_t both[] = { owner_of(fleet, fault), fleet->card_count + fault->host };

		array_each(owner, both, ARRAY_SIZE(both))
			if (fault->verdict == VERDICT_FAIL && owners[*owner].fault &&
			    owners[*owner].fault->rule == fault->rule)
				owners[*owner].first = fmin(owners[*owner].first, date_of(fault));
	}
	array_each(owner, owners, fleet->card_count + fleet->host_count)
		if (owner->fault)
			add_return(comparison, owner->fault, owner->first);
}
