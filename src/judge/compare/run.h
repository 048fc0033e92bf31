/* What a comparison keeps of one report: some kilobytes, so that thousands fit. */
#pragma once

#include "judge/rules/limits.h"
#include "report/report.h"

#define NOBODY SIZE_MAX

/* What some rows of a table measured: all of their parameters but the GPU. */
struct measurement {
	char *label;     /* such as "copy 4 GiB read ptx" */
	char *routeless; /* of a pair: the label without its route */
	char *table;
	char *unit;
	bool lower_is_better;
	bool in_memory; /* bound by device memory, which is far steadier than a link */
};

/* The best try of one GPU at one measurement, in one place: a peer, a region or a window. */
struct entry {
	size_t measurement;
	unsigned gpu; /* its place in the report's list */
	int peer;     /* likewise, or -1 */
	double place;
	double rate; /* the value, or its inverse if lower is better */
	double spread_pct;
};

/* Of one method in a session of gpusol net: its largest transfer, or else how it failed. */
struct net_result {
	double gpu; /* NAN for host memory */
	double peer_gpu;
	char *nic;
	char *peer_host;
	char *peer_nic;
	char *device;
	bool connected; /* the two parents met, so the peer's GPU and port are known */
	enum status status;
	double gbps;
	char *detail; /* the transport, or the reason */
	char *label;
};

/* What a cell that did not pass leaves behind. */
struct problem {
	const struct rule *rule;
	const struct gpu_facts *gpu; /* NULL for the node */
	enum verdict verdict;
	bool among_others; /* it shows only beside the other GPUs of its run */
	double value;
	struct limit limit;
	const char *cause;
};

/* What a run made of a GPU or of the node, by the place of each rule. */
struct results {
	uint64_t judged;          /* a bit for each that passed, warned or failed */
	float values[RULE_LIMIT]; /* of those; NAN for none */
};

/* One GPU in one run. */
struct gpu_run {
	const struct gpu_facts *gpu;
	const struct run *run;
	struct card *card;
	const char *identity; /* of the card */
	size_t place;         /* among all, with each host's newest first */
	const char *model;
	enum verdict verdict;
	struct results results;
};

/* Whether the time of a report can be believed. Only runs of one kind can be put in order. */
enum dating {
	DATED_NOT,
	DATED_AHEAD,
	DATED_WELL,
};

struct run {
	struct node_facts node;
	struct criteria criteria;
	struct error *flaw; /* why it cannot be compared, or NULL */
	bool is_comparison;
	char command[24];
	double started; /* in seconds since the epoch */
	enum dating dating;
	double rate_sum;
	struct measurement *measurements; /* until the fleet takes them over */
	size_t measurement_count;
	struct entry *entries;
	size_t entry_count;
	bool is_net;
	struct net_result *net_results;
	size_t net_result_count;

	/* The fleet sets these. */
	size_t host;
	struct gpu_run *gpus;
	struct results results; /* of the node's own rules */
	struct problem *problems;
	size_t problem_count;
};

void *run_decode(const json_t *report);
void run_free(void *memory);

void measurement_free(struct measurement *measurement);

/* A part of run_decode(): the entries of every table that has a metric. */
void run_read_entries(struct run *run, const json_t *report);

/*
 * Another. A row of gpusol net is about two nodes, and must not be held against the one that wrote
 * it: this gives a copy of the report without them, which the caller releases.
 */
json_t *run_take_net_results(struct run *run, const json_t *report);
void net_result_free(struct net_result *result);

/* By measurement, GPU and place, and then the fastest first. */
void entries_sort(struct entry *entries, size_t count);

/* Whether it is certain that the first ran after the second. */
bool run_is_later(const struct run *run, const struct run *than);
