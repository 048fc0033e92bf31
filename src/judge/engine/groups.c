/* The groups of gpusol collective. A node answers for one only if the pairs point to it. */
#include <math.h>

#include "base/alloc.h"
#include "judge/engine/blame.h"
#include "judge/engine/steps.h"

static bool is_bad(struct subject *subject, const struct rank_group *group,
		   struct decision *decision)
{
	subject->group = group;
	decide(subject, decision);
	return decision->cell.state == CELL_JUDGED && decision->cell.verdict != VERDICT_PASS;
}

/* A group that does well clears all of its nodes. One that does not says something only of a pair.
 */
static void weigh_groups(struct judgement *judgement, struct subject subject, struct graph *graph)
{
	struct decision decision;

	array_each(group, subject.run->groups, subject.run->group_count) {
		const bool bad = is_bad(&subject, group, &decision);
		const size_t count = group->hosts.count;

		if (decision.cell.state != CELL_JUDGED)
			continue;
		keep_worse(cell_of(judgement, subject.run, NULL, subject.rule), decision.cell,
			   subject.rule->sense);
		for (size_t i = 1; i < count && (!bad || count == 2) && group->round > 0; i++)
			graph_add(graph, group->host_numbers[i - 1], group->host_numbers[i], bad);
	}
	blame(graph);
}

static void lay_to_host(struct judgement *judgement, const struct subject *subject,
			const struct decision *decision, size_t host, const char *reason)
{
	struct fault *fault = add_fault(judgement, subject, decision);
	struct fleet *fleet = &judgement->fleet;

	fault->host = host == NOBODY ? fault->host : host;
	fault->scope = host == NOBODY && subject->group->hosts.count ? SCOPE_SLOT : SCOPE_OWN;
	if (host != NOBODY)
		fault->text = store_text(&fleet->store, "with %s, %s", fleet->hosts[host].name,
					 fault->text);
	if (reason)
		fault->evidence = store_text(&fleet->store, "%s; %s", fault->evidence, reason);
}

/* Returns whether the pairs have named some node. */
static bool name_hosts(struct judgement *judgement, struct subject subject,
		       const struct graph *graph)
{
	autofree bool *named = xcalloc(judgement->fleet.host_count, sizeof(*named));
	struct decision decision;
	bool some = false;

	array_each(group, subject.run->groups, subject.run->group_count) {
		for (size_t side = 0; group->hosts.count == 2 && side < 2; side++) {
			const size_t host = group->host_numbers[side];

			if (named[host] || !is_bad(&subject, group, &decision) ||
			    blame_of(graph, host, group->host_numbers[1 - side]) != BLAME_THIS)
				continue;
			some = named[host] = true;
			lay_to_host(judgement, &subject, &decision, host,
				    "it does well with no partner, while they do with others");
		}
	}
	return some;
}

static size_t host_at_fault(const struct rank_group *group)
{
	for (size_t i = 0; i < group->hosts.count; i++)
		if (!strcmp(group->hosts.items[i], group->host_at_fault))
			return group->host_numbers[i];
	return NOBODY;
}

static void judge_by_rule(struct judgement *judgement, struct subject subject)
{
	scoped(graph_free) struct graph graph = graph_new(judgement->fleet.host_count);
	struct decision decision;

	weigh_groups(judgement, subject, &graph);

	const bool named = name_hosts(judgement, subject, &graph);

	array_each(group, subject.run->groups, subject.run->group_count) {
		/* A rule of the node has judged those within it, and so has that of its all-reduce.
		 */
		bool is_judged = !group->hosts.count && (subject.rule->subjects & OF_NODE ||
							 group->traffic == TRAFFIC_ALL_REDUCE);
		bool lasts = group->failure.status == STATUS_CORRUPT || group->hosts.count == 1;

		if (is_judged || (!lasts && (named || group->round > 0)) ||
		    !is_bad(&subject, group, &decision))
			continue;
		lay_to_host(
			judgement, &subject, &decision, host_at_fault(group),
			!group->hosts.count || host_at_fault(group) != NOBODY ? NULL
			: graph.has_good_edge
				? "smaller groups do well, so look at the switches between them"
				: "no smaller group does well, so look at what all nodes share");
	}
}

void judge_groups(struct judgement *judgement, struct subject subject)
{
	array_each(host, judgement->fleet.hosts, judgement->fleet.host_count) {
		subject.host = host;
		subject.run = newest_with_groups(host);
		for (subject.rule = rules; subject.run && subject.rule->name; subject.rule++)
			if (subject.rule->subjects & OF_GROUP)
				judge_by_rule(judgement, subject);
	}
}
