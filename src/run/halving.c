#include "run/halving.h"

#include "base/alloc.h"

#define PARTNERS 2

static void add_nodes(struct numbers *to, const uint64_t *nodes, size_t count)
{
	array_each(node, nodes, count)
		array_append(to->values, to->count, *node);
}

static struct numbers *add_subgroup(struct halving *halving)
{
	array_append(halving->subgroups, halving->count, (struct subgroup){ 0 });
	return &halving->subgroups[halving->count - 1].nodes;
}

static void free_subgroups(struct subgroup *subgroups, size_t count)
{
	array_each(subgroup, subgroups, count)
		numbers_free(&subgroup->nodes);
	free(subgroups);
}

struct halving halving_start(struct numbers nodes)
{
	struct halving halving = { 0 };

	*add_subgroup(&halving) = nodes;
	return halving;
}

void halving_free(struct halving *halving)
{
	free_subgroups(halving->subgroups, halving->count);
	numbers_free(&halving->passed);
	numbers_free(&halving->suspects);
}

static void halve(struct halving *halving, const struct subgroup *subgroup)
{
	const uint64_t *nodes = subgroup->nodes.values;
	const size_t count = subgroup->nodes.count;

	if (subgroup->result == SUBGROUP_PASSED) {
		add_nodes(&halving->passed, nodes, count);
	} else if (subgroup->result == SUBGROUP_FAILED && count < 4) {
		add_nodes(&halving->suspects, nodes, count);
	} else if (subgroup->result == SUBGROUP_FAILED) {
		add_nodes(add_subgroup(halving), nodes, count / 2);
		add_nodes(add_subgroup(halving), nodes + count / 2, count - count / 2);
	}
}

/* As many suspects at a time as there are partners. */
static void pair_off(struct halving *halving)
{
	const struct numbers *passed = &halving->passed;
	const size_t first = halving->pair_rounds / PARTNERS * passed->count;
	const size_t shift = halving->pair_rounds++ % PARTNERS;

	for (size_t i = 0; i < passed->count && first + i < halving->suspects.count; i++) {
		const uint64_t pair[] = { halving->suspects.values[first + i],
					  passed->values[(i + shift) % passed->count] };

		add_nodes(add_subgroup(halving), pair, ARRAY_SIZE(pair));
	}
}

bool halving_next(struct halving *halving)
{
	struct subgroup *done = halving->subgroups;
	const size_t count = halving->count;

	halving->subgroups = NULL;
	halving->count = 0;
	halving->round++;
	for (size_t i = 0; i < count && !halving->pair_rounds; i++)
		halve(halving, &done[i]);
	free_subgroups(done, count);
	if (!halving->count)
		pair_off(halving);
	return halving->count > 0;
}
