/* The engine: a cell for each rule and subject, which is unknown until it has earned more. */
#pragma once

#include "judge/rules/limits.h"

struct cell {
	const struct rule *rule;
	const struct gpu_facts *gpu; /* NULL for the node */
	enum verdict verdict;
	const char *not_judged; /* why the verdict does not count, or NULL */
	bool lacking;           /* that is for lack of a figure on this hardware */
	double value;           /* NAN for none */
	double limit;           /* the one that was broken, or else the nearest */
	bool uncalibrated;
	struct limit bounds;
	struct answer *finding; /* NULL if it passed, or was not judged */
};

/* Those of each GPU in turn, and then the node's. */
struct cells {
	struct cell *items;
	size_t count;
};

/* Also sets the members of the facts that are not from the report. */
struct cells engine_judge(struct node_facts *node, const struct criteria *criteria);
void cells_free(struct cells *cells);

/* The first of the gravest cells of a GPU, or with NULL of all. NULL if none was judged. */
const struct cell *cells_gravest(const struct cells *cells, const struct gpu_facts *gpu);

/* Its verdict. With no cell, nothing was proved. */
enum verdict cells_verdict(const struct cells *cells, const struct gpu_facts *gpu);
