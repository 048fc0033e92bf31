#include "judge/engine/blame.h"

#include "base/alloc.h"

/* Of an end's edges. */
#define NEARLY_ALL 0.8

struct graph graph_new(size_t ends)
{
	return (struct graph){ .ends = xcalloc(ends, sizeof(struct end)), .end_count = ends };
}

void graph_free(struct graph *graph)
{
	free(graph->ends);
	free(graph->edges);
}

void graph_add(struct graph *graph, size_t first, size_t second, bool bad)
{
	array_append(graph->edges, graph->edge_count, ((struct edge){ { first, second }, bad }));
}

static bool is_suspect(const struct end *end)
{
	return end->doubted || (double)end->bad >= NEARLY_ALL * (double)end->edges;
}

void blame(struct graph *graph)
{
	for (size_t i = 0; i < 2 * graph->edge_count; i++) {
		struct end *end = &graph->ends[graph->edges[i / 2].ends[i % 2]];

		end->edges++;
		end->bad += graph->edges[i / 2].bad;
	}
	for (size_t i = 0; i < 2 * graph->edge_count; i++) {
		const struct edge *edge = &graph->edges[i / 2];
		bool other_is_cleared = !is_suspect(&graph->ends[edge->ends[1 - i % 2]]);

		graph->ends[edge->ends[i % 2]].alone |= edge->bad && other_is_cleared;
		graph->has_good_edge |= !edge->bad;
	}
}

enum blame blame_of(const struct graph *graph, size_t end, size_t other)
{
	const struct end *own = &graph->ends[end];

	if (!is_suspect(own))
		return is_suspect(&graph->ends[other]) ? BLAME_OTHER : BLAME_BETWEEN;
	if (own->alone && own->bad >= 2 && own->bad >= own->least)
		return BLAME_THIS;
	return graph->has_good_edge || graph->edge_count < 2 ? BLAME_UNCLEAR : BLAME_DESIGN;
}

bool blame_prefers(const struct graph *graph, size_t end, size_t other)
{
	const struct end *first = &graph->ends[end];
	const struct end *second = &graph->ends[other];

	return first->doubted != second->doubted ? second->doubted : second->bad > first->bad;
}
