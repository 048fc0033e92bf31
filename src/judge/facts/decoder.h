/* What the parts of run_decode() share. */
#pragma once

#include "judge/facts/store.h"

struct row_list {
	const json_t **items;
	size_t count;
};

struct decoder {
	const json_t *report;
	struct store *store;
	struct run *run;
	struct row_list (*rows)[ROWS_COUNT]; /* for each GPU */
};

/* FACT_MISSING, unless the report says that its release did not look for this key or table. */
static inline enum fact_state state_without(const struct decoder *decoder, const char *key)
{
	return has_word(decoder->report, "not_gathered", key) ? FACT_NOT_GATHERED : FACT_MISSING;
}

/* A text member, as a copy that lasts as long as the store. */
const char *decode_text(const struct decoder *decoder, const json_t *object, const char *key);

struct failure decode_failure(const struct decoder *decoder, const json_t *row, const char *table);

/* Such as "PCI 0000:1b:00.0, module 2". The caller frees it. */
char *entry_place(const json_t *entry);

enum rows decode_kind_of_row(const char *table, const json_t *row);

static inline struct fact fact_known(double value, unsigned readings)
{
	return (struct fact){
		.state = FACT_KNOWN, .value = value, .latest = value, .readings = readings
	};
}

/* Folds the rows of one GPU into every fact of list.h that is not derived. */
void fold_facts(const struct decoder *decoder, size_t place);

/* One rate, of which there should be `expected` rows. */
struct fact fold_rate(struct row_list rows, const char *key, size_t expected);

/* Sets the facts that list.h calls derived, but for BEST_PAIR, and amends those of the link. */
void derive_facts(const struct decoder *decoder, size_t place);

/* Those of the tables "compute" and "screen". */
void derive_arithmetic(const struct decoder *decoder, size_t place);

void decode_pairs(const struct decoder *decoder);
void decode_ports(const struct decoder *decoder);
void decode_node(const struct decoder *decoder);
void decode_groups(const struct decoder *decoder); /* after decode_node() */
void decode_rates(const struct decoder *decoder);
void decode_sessions(const struct decoder *decoder);
void decode_criteria(const struct decoder *decoder);
