/* The links of gpusol net. Short of wrong data, no end fails unless its partners are cleared. */
#include <math.h>

#include "base/alloc.h"
#include "judge/engine/blame.h"
#include "judge/engine/steps.h"
#include "judge/rules/reference.h"

static int compare_groups(const struct net_link *a, const struct net_link *b)
{
	int order = strcmp(a->group, b->group);

	return order ? order : strverscmp(a->session->rate.of->label, b->session->rate.of->label);
}

static int compare_links(const void *left, const void *right)
{
	const struct net_link *a = left;
	const struct net_link *b = right;

	if (compare_groups(a, b))
		return compare_groups(a, b);
	return a->ends[0] != b->ends[0] ? ORDER(a->ends[0], b->ends[0])
					: ORDER(a->ends[1], b->ends[1]);
}

/* The two directions of one pair agree however slow it is. */
static void hold_together(const struct net_link *links, size_t count)
{
	autofree double *values = xcalloc(count, sizeof(*values));
	const struct net_link *last = NULL;
	bool several = false;
	size_t members = 0;

	array_each(link, links, count) {
		if (link->session->failure.status != STATUS_OK)
			continue;
		several |= last && last->pair != link->pair;
		values[members++] = (last = link)->session->rate.value;
	}

	struct reference known = reference_from(values, several ? members : 0, RATE_PEER);

	array_each(link, links, count)
		if (link->session->failure.status == STATUS_OK)
			link->session->rate.references[BASIS_FLEET] = known;
}

/* Returns whether the rule judged the link. */
static bool decide_link(struct subject *subject, const struct net_link *link,
			struct decision *decision)
{
	struct standard standards[STANDARD_LIMIT];
	size_t count;

	subject->link = link;
	subject->run = link->session->run;
	subject->host = &subject->fleet->hosts[subject->run->host];
	if (subject->rule->rates) {
		subject->rate = &link->session->rate;
		count = reference(subject, standards);
		if (!count)
			return false;
		subject->standard = standards[count - 1];
	}
	decide(subject, decision);
	return decision->cell.state == CELL_JUDGED;
}

/* Or else another process may be why, or the end of its own run. */
static bool was_fit(const struct fleet *fleet, const struct net_end *end, bool failed)
{
	const struct card *card = end->card == NOBODY ? NULL : &fleet->cards[end->card];

	return (!card || (card->runs[0]->seen_idle && card->verdict < VERDICT_UNKNOWN)) &&
	       (!failed || fleet->hosts[end->host].run_count);
}

static const char *port_of(const struct net_end *end)
{
	return *end->nic ? end->nic : end->device;
}

static void lay_to_end(struct judgement *judgement, const struct subject *subject,
		       const struct decision *decision, const struct graph *graph, size_t side)
{
	static const char *const reasons[] = {
		[BLAME_THIS] = "it does well with no partner, while they do with others",
		[BLAME_BETWEEN] =
			"both do well with others: look at the switches and cables between them",
		[BLAME_UNCLEAR] = "another partner would tell which of the two is at fault",
		[BLAME_DESIGN] = "every pair has this, so look at what all nodes share",
	};
	struct fleet *fleet = &judgement->fleet;
	const size_t *ends = subject->link->ends;
	const struct net_end *end = &fleet->ends[ends[side]];
	const struct net_end *other = &fleet->ends[ends[1 - side]];
	enum status status = subject->link->session->failure.status;
	enum blame own = blame_of(graph, ends[side], ends[1 - side]);
	bool by_other =
		own != BLAME_THIS && blame_of(graph, ends[1 - side], ends[side]) == BLAME_THIS;
	struct fault *fault = own == BLAME_OTHER ? NULL : add_fault(judgement, subject, decision);

	if (!fault)
		return;

	bool proved = own == BLAME_THIS ? was_fit(fleet, end, status != STATUS_OK)
					: own == BLAME_DESIGN && status == STATUS_OK;

	if (fault->verdict == VERDICT_FAIL && !proved && (status != STATUS_CORRUPT || by_other))
		fault->verdict = own == BLAME_BETWEEN && status == STATUS_OK && !subject->strict
					 ? VERDICT_WARN
					 : VERDICT_UNKNOWN;
	fault->scope = own == BLAME_DESIGN && proved ? SCOPE_SLOT : SCOPE_OWN;
	fault->host = end->host;
	fault->card = end->card;
	fault->index = end->gpu;
	fault->port = port_of(end);
	fault->rate = NULL;
	fault->code = own;
	fault->text = store_text(&fleet->store, "with %s%s%s: %s", fleet->hosts[other->host].name,
				 *port_of(other) ? " port " : "", port_of(other), fault->text);
	if (fault->cause != CAUSE_NOT_COMPARED && judgement->purpose == FOR_FLEET)
		fault->evidence = store_text(
			&fleet->store, "%s; %s", fault->evidence,
			by_other ? "that partner is at fault, so test this one with another"
				 : reasons[own]);
}

/* A port can be bad in one direction, or by one method, so a pair is as bad as its worst link. */
static void weigh_links(struct judgement *judgement, struct subject subject, struct graph *graph)
{
	const struct fleet *fleet = subject.fleet;
	autofree size_t *edges = xcalloc(fleet->net_pair_count, sizeof(*edges)); /* from 1 */
	struct decision decision;

	array_each(link, fleet->links, fleet->link_count) {
		enum status status = link->session->failure.status;

		if (!decide_link(&subject, link, &decision))
			continue;
		keep_worse(cell_of(judgement, subject.run, NULL, subject.rule), decision.cell,
			   subject.rule->sense);
		if (!edges[link->pair]) {
			graph_add(graph, link->ends[0], link->ends[1], false);
			edges[link->pair] = graph->edge_count;
		}
		graph->edges[edges[link->pair] - 1].bad |= decision.cell.verdict != VERDICT_PASS;
		/* A node that sent no report may have worked until it died. */
		graph->ends[link->ends[1]].doubted |=
			status != STATUS_OK && status != STATUS_CORRUPT &&
			!fleet->hosts[fleet->ends[link->ends[1]].host].run_count;
	}
	/* Nodes of which any ports work together can at least be reached. */
	for (size_t i = graph->edge_count; i-- > 0;)
		if (!graph->edges[i].bad)
			graph_add(graph, fleet->ends[graph->edges[i].ends[0]].whole,
				  fleet->ends[graph->edges[i].ends[1]].whole, false);
	blame(graph);
}

void judge_network(struct judgement *judgement, struct subject subject)
{
	const struct fleet *fleet = &judgement->fleet;
	struct net_link *links = fleet->links;
	struct decision decision;

	if (!fleet->link_count)
		return;
	qsort(links, fleet->link_count, sizeof(*links), compare_links);
	each_group(first, end, fleet->link_count, !compare_groups(&links[first], &links[end]))
		hold_together(links + first, end - first);
	for (subject.rule = rules; subject.rule->name; subject.rule++) {
		scoped(graph_free) struct graph graph = graph_new(fleet->end_count);
		struct subject one = subject;

		if (!(subject.rule->subjects & OF_LINK))
			continue;
		weigh_links(judgement, subject, &graph);
		array_each(link, links, fleet->link_count)
			for (size_t side = 0; side < 2 && decide_link(&one, link, &decision);
			     side++)
				lay_to_end(judgement, &one, &decision, &graph, side);
	}
}
