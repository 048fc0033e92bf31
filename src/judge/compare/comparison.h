/* What the parts of compare_fleet() share. */
#pragma once

#include "judge/compare/fleet.h"

struct compare_rules {
	struct limits limits;
	bool strict;          /* a warning is a failure */
	bool findings_only;   /* nobody will see the rows of "compare" that pass */
	struct list expected; /* hosts */
};

/* What a row that does not pass is about. */
enum scope {
	SCOPE_GPU,
	SCOPE_NODE,   /* nearly all GPUs of the host */
	SCOPE_SLOT,   /* the GPU of that index in nearly all hosts */
	SCOPE_CHANGE, /* the GPU against its earlier report */
	SCOPE_REPORT, /* no rate: what a report says, or lacks */
};

struct fleet_finding {
	enum verdict verdict;
	enum scope scope;
	size_t host;
	double gpu; /* its index, or NAN */
	double deviation_pct;
	const json_t *row; /* of "compare" or "changes" */
};

struct comparison {
	struct fleet *fleet;
	const struct compare_rules *rules;
	json_t *report;
	json_t *texts; /* so that tens of thousands of rows share their strings */
	struct fleet_finding *findings;
	size_t finding_count;
	size_t gone_cards;
	bool several_models;
	enum verdict verdict;
};

extern const struct table compare_table;
extern const struct table changes_table;
extern const struct table findings_table;
extern const struct table fleet_table;
extern const struct table differences_table;
extern const struct table hosts_table;
extern const struct table cards_table;

const char *scope_name(enum scope scope);

/* Like put_text(), for a text that many rows have. */
void comparison_put(struct comparison *comparison, json_t *row, const char *key, const char *text);

/* The series as people read it, with the model if the fleet has several. Interned. */
const char *comparison_metric(struct comparison *comparison, const struct series *series);

/* A rate in the series' own unit. */
double series_value(const struct series *series, double rate);

/*
 * The verdict on a rate that is `deviation_pct` from its reference. What the noise can explain
 * gets the next milder one.
 */
enum verdict deviation_judge(struct limit limit, double deviation_pct, double noise_pct);

/* A low rate is only unknown if its GPU was not seen to be idle, and arithmetic only warns. */
enum verdict sample_judge(const struct series *series, const struct sample *sample,
			  enum verdict verdict);

/* The limit of like-memory or like-link, whichever suits the series; or of a baseline's two. */
struct limit series_limit(const struct comparison *comparison, const struct series *series,
			  bool baseline);

struct limit comparison_limit(const struct comparison *comparison, const char *item);

/* Adds host, gpu, verdict and scope to a row, and the row to a table. Counts the verdict. */
void comparison_add(struct comparison *comparison, const struct table *table, json_t *row,
		    struct fleet_finding finding);

/* Adds a row of SCOPE_REPORT. */
void comparison_add_problem(struct comparison *comparison, struct fleet_finding finding,
			    const char *item, const char *cause);

/* Sets each GPU's newest sample against the one before it, and leaves only the newest. */
void compare_changes(struct comparison *comparison, struct series *series);

/* Sets each sample against the others. */
void compare_outliers(struct comparison *comparison, struct series *series);

/* Carries over what the engine found in each run, unless a later run has cleared it. */
void compare_problems(struct comparison *comparison);

/* From the pairs of gpusol net, finds the ports that are bad with every partner. */
void compare_network(struct comparison *comparison);

/* Finds the hosts and GPUs about which the reports say too little. */
void compare_gaps(struct comparison *comparison);

/* Driver, VBIOS and ECC mode: within each model, and between a GPU's reports. */
void compare_traits(struct comparison *comparison);

/* Puts the findings in a few lines for people. */
void compare_summarise(struct comparison *comparison);

/* Of findings that are sorted, the worst first. */
void compare_list_cards(struct comparison *comparison);

/* The names of hosts that have something in common. */
struct host_set {
	const char **names;
	size_t count;
};

void host_set_add(struct host_set *set, const char *name);
void host_set_free(struct host_set *set);

/* As a host list, which ends in "..." after about `width` characters. The caller frees it. */
char *host_set_brief(const struct host_set *set, size_t width);

#define SENTENCE_HOSTS_WIDTH 300
