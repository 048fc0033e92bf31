/* What the parts of compare_tabulate() share. */
#pragma once

#include "judge/findings/findings.h"

struct comparison {
	const struct judgement *judgement;
	const struct fleet *fleet;
	json_t *report;
	json_t *texts; /* so that tens of thousands of rows share their strings */
	bool terse;
};

extern const struct table compare_table, changes_table, findings_table, fleet_table,
	differences_table, hosts_table, cards_table, host_findings_table, returns_table;

/* Like put_text(), for a text that many rows have. */
void comparison_put(const struct comparison *comparison, json_t *row, const char *key,
		    const char *text);

/* The tables of rates: "fleet", "compare", "changes" and "findings". */
void compare_rates(const struct comparison *comparison);

/* Driver, VBIOS and ECC mode: within each model, and between a GPU's reports. */
void compare_traits(const struct comparison *comparison);

void compare_returns(const struct comparison *comparison);
