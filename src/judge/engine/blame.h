/*
 * Who is at fault when something that has two ends is bad: a pair of GPUs, a link between two
 * ports, or the GPU that one host has in one slot.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct end {
	bool doubted; /* on other evidence, so no good edge clears it */
	size_t least; /* the bad edges that it takes to be at fault, if more than two */

	/* blame() sets the rest. */
	size_t edges;
	size_t bad;
	bool alone; /* some bad edge has no other suspect */
};

struct edge {
	size_t ends[2];
	bool bad;
};

enum blame {
	BLAME_OTHER,   /* the other end is the suspect, and this one is cleared */
	BLAME_THIS,    /* it is bad with nearly all partners, of which some do well with others */
	BLAME_BETWEEN, /* both do well with others */
	BLAME_UNCLEAR, /* another partner would tell */
	BLAME_DESIGN,  /* there are several edges, and all are bad */
};

struct graph {
	struct end *ends;
	struct edge *edges;
	size_t end_count;
	size_t edge_count;
	bool has_good_edge;
};

struct graph graph_new(size_t ends);
void graph_free(struct graph *graph);
void graph_add(struct graph *graph, size_t first, size_t second, bool bad);

/* Weighs all edges. It comes after the last, and before the two questions below. */
void blame(struct graph *graph);

/* What a bad edge between the two says of the first. */
enum blame blame_of(const struct graph *graph, size_t end, size_t other);

/* Whether, of the two, the second is likelier to be at fault. */
bool blame_prefers(const struct graph *graph, size_t end, size_t other);
