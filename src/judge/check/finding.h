/* The table "check", and the rules that every row of it follows. */
#pragma once

#include "judge/check/cause.h"
#include "judge/check/criteria.h"

extern const struct table check_table;

/* One report being judged. */
struct hearing {
	json_t *report;
	const struct criteria *criteria;
	const struct dossier *dossier;
	const struct evidence *evidence; /* of the GPU in hand; NULL for the node */
	bool crowded;                    /* some GPU of the machine was busy, or not in the run */
	bool all_paired;                 /* no GPU of the machine is missing from the pairs */
	bool lacking[ITEM_COUNT];        /* items that some GPU has no means to show */
};

struct finding {
	enum item item;
	double value;
	struct limit limit;
	enum verdict verdict;
	/* For what can be disturbed: how often it was measured. 0 for a fact. */
	unsigned attempts;
	struct diagnosis diagnosis;
	const char *command; /* that repeats the case: the words after "gpusol", less --gpu */
	const json_t *peer;  /* a second GPU for that command */
	bool everyone;       /* that command needs all the GPUs */
};

/* A finding on a value, under the limit in force. */
struct finding finding_on(const struct hearing *hearing, enum item item, double value);

/* One that has a verdict without a value. */
struct finding finding_of(enum item item, enum verdict verdict, struct diagnosis why);

/*
 * Adds the row, unless the user has waived the item. The text says what was found. With --strict a
 * warning fails. What can be disturbed fails only if it was measured twice, on a GPU that was seen
 * to be idle, and nothing excuses it; otherwise it is unknown.
 */
void finding_add(struct hearing *hearing, struct finding finding, const char *format, ...)
	PRINTF(3, 4);

void finding_pass(struct hearing *hearing, enum item item);

/* Adds an unknown row for an item whose evidence is missing. `failure` is a row, or NULL. */
void finding_missing(struct hearing *hearing, enum item item, const json_t *failure);
