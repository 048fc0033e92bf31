/* Faults in words. They are grouped by their subjects and their codes, never by their wording. */
#pragma once

#include "judge/engine/engine.h"

/* About so many characters of a list of hosts go into a sentence. */
#define HOSTS_WIDTH 300

/* Adds a note for each finding, the gravest first, with its What, Limit, Cause, Next and Repeat. */
void findings_note(const struct judgement *judgement, json_t *report);

/* The same for each host alone, as rows of a table. */
void findings_tabulate(const struct judgement *judgement, json_t *table);

/* Adds the note that leads. */
json_t *verdict_note(json_t *report, enum verdict verdict, bool partial, const char *rest);

/* The first of the gravest that stand, of that GPU or, with NULL, of all. NULL if there is none. */
const struct fault *gravest_fault(const struct judgement *judgement, const struct gpu_facts *gpu);

/* The caller frees each of these. */

/* What was found, with its limit unless that goes without saying. */
char *fault_describe(const struct fault *fault);

/* Its rule's name, or for a network link the port's. */
char *fault_item(const struct fault *fault);

/* The command that shows it again, and then exits with 1. NULL if no check of one node does. */
char *fault_repeat(const struct fault *fault);

/* As a host list, which ends in "..." after about `width` characters. */
char *hosts_brief(const struct list *hosts, size_t width);

/* Adds a row for each line of the hosts' contracts. */
void contract_tabulate(const struct judgement *judgement, json_t *report);

extern const struct table contract_table;

/* The parts of a host that its runs have tested, or NULL; and those that they have not, and why. */
struct coverage {
	char *tested;
	struct list gaps;
};

struct coverage coverage_of(const struct judgement *judgement, const struct host *host);
void coverage_free(struct coverage *coverage);

/* Adds that to the note of a check, or of a fleet. */
void coverage_note(const struct judgement *judgement, json_t *note);
void coverage_note_fleet(const struct judgement *judgement, json_t *note);
