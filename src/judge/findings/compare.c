/* A thousand nodes on one screen, and in the tables a row for each host, card and fault. */
#include "judge/findings/compare.h"

#include <math.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/findings/comparison.h"

/* A longer table is left out of the terminal, where the findings speak for it. */
#define SHOWN_ROWS 64
/* Of those that had not failed. More would not be read. */
#define MOST_GONE_CARDS 20

enum effort {
	EFFORT_NO_CHECK,
	EFFORT_QUICK,
	EFFORT_FULL,
	EFFORT_BURN_IN,
};

/* A row of "cards": a card, or with NOBODY the host. */
struct listing {
	size_t host;
	size_t card;
	enum verdict verdict;
	const struct fault *worst;
};

void comparison_put(const struct comparison *comparison, json_t *row, const char *key,
		    const char *text)
{
	if (!json_object_get(comparison->texts, text))
		json_object_set_new_nocheck(comparison->texts, text, text_value(text));
	json_object_set(row, key, json_object_get(comparison->texts, text));
}

static enum effort effort_on(const struct card *card)
{
	enum effort most = EFFORT_NO_CHECK;

	for (size_t i = 0; i < card->count; i++) {
		const struct gpu_facts *gpu = card->runs[i];
		enum effort own = !gpu->finished                        ? EFFORT_NO_CHECK
				  : is_known(gpu, FACT_BURN_IN_SECONDS) ? EFFORT_BURN_IN
				  : gpu->run->kind == RUN_FULL          ? EFFORT_FULL
				  : gpu->run->kind == RUN_QUICK         ? EFFORT_QUICK
									: EFFORT_NO_CHECK;

		most = own > most ? own : most;
	}
	return most;
}

/* That of each host's least tested card. The caller frees them. */
static enum effort *efforts_of_hosts(const struct fleet *fleet)
{
	enum effort *efforts = xcalloc(fleet->host_count, sizeof(*efforts));

	for (size_t i = 0; i < fleet->host_count; i++)
		efforts[i] = fleet->hosts[i].present ? EFFORT_BURN_IN : EFFORT_NO_CHECK;
	array_each(card, fleet->cards, fleet->card_count)
		if (!card->gone && effort_on(card) < efforts[card->host])
			efforts[card->host] = effort_on(card);
	return efforts;
}

static json_t *row_of(const struct comparison *comparison, size_t host, enum verdict verdict,
		      enum effort effort)
{
	static const char *const names[] = { "no check", "quick", "full", "burn-in" };
	json_t *row = json_object();

	comparison_put(comparison, row, "host", comparison->fleet->hosts[host].name);
	comparison_put(comparison, row, "verdict", verdict_name(verdict));
	comparison_put(comparison, row, "tested", names[effort]);
	put_flag(row, "partial", effort < EFFORT_FULL);
	return row;
}

static char *cause_of(const struct fault *fault)
{
	return xasprintf("%s%s (%s)", fault->earlier ? "in an earlier run, " : "", fault->text,
			 fault->evidence);
}

/* Those of the newest rates have rows with figures. A fault that all GPUs share is one row. */
static void list_faults(const struct comparison *comparison)
{
	static const char *const scopes[] = {
		[SCOPE_OWN] = "report", [SCOPE_NODE] = "node", [SCOPE_SLOT] = "slot"
	};
	json_auto_t *listed = json_object();

	array_each(fault, comparison->judgement->faults, comparison->judgement->fault_count) {
		if (!fault->stands || (fault->rate && fault->rate->newest == fault->rate))
			continue;

		bool shared = fault->scope == SCOPE_NODE;
		autofree char *item = fault_item(fault);
		autofree char *cause = cause_of(fault);
		autofree char *subject =
			xasprintf("%zu %zu %s %d", fault->host, shared ? NOBODY : fault->card, item,
				  fault->verdict);
		json_auto_t *row = row_of(comparison, fault->host, fault->verdict, EFFORT_NO_CHECK);
		size_t next = json_object_size(listed);

		if (number_for(listed, subject, next) != next)
			continue;
		put_number(row, "gpu", shared ? NAN : fault->index);
		comparison_put(comparison, row, "metric", item);
		comparison_put(comparison, row, "scope", scopes[fault->scope]);
		comparison_put(comparison, row, "cause", cause);
		table_append(report_table(comparison->report, &compare_table), row);
	}
}

static void list_hosts(const struct comparison *comparison, const enum effort *efforts)
{
	size_t silent = 0;

	for (size_t i = 0; i < comparison->fleet->host_count; i++) {
		const struct host *host = &comparison->fleet->hosts[i];

		if (!host->run_count && silent++ >= SILENT_HOST_LIMIT)
			continue;

		json_auto_t *row = row_of(comparison, i, host->verdict, efforts[i]);
		scoped(coverage_free) struct coverage coverage =
			coverage_of(comparison->judgement, host);
		autofree char *gaps = xstrdup("");

		array_each(gap, coverage.gaps.items, coverage.gaps.count)
			text_add(&gaps, LINE_BREAK, "%s", *gap);
		comparison_put(comparison, row, "not_tested", gaps);
		put_integer(row, "reports", host->run_count);
		put_integer(row, "gpus", host->present);
		table_append(report_table(comparison->report, &hosts_table), row);
	}
	if (silent > SILENT_HOST_LIMIT)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "%zu hosts sent no report. The tables list the first %d.", silent,
			    SILENT_HOST_LIMIT);
}

static int compare_listings(const void *left, const void *right)
{
	const struct listing *a = left;
	const struct listing *b = right;
	int order = ORDER(b->verdict, a->verdict);

	order = order ? order : ORDER(a->host, b->host);
	return order ? order : ORDER(a->card, b->card);
}

static void add_listing(const struct comparison *comparison, const struct listing *listing,
			enum effort of_host)
{
	const struct card *card =
		listing->card == NOBODY ? NULL : &comparison->fleet->cards[listing->card];
	const struct fault *worst = listing->worst;
	json_auto_t *row = row_of(comparison, listing->host, listing->verdict,
				  card ? effort_on(card) : of_host);
	autofree char *item = worst ? fault_item(worst) : NULL;
	autofree char *cause = worst ? cause_of(worst) : NULL;

	if (card) {
		put_number(row, "gpu", card->runs[0]->index);
		put_text(row, "serial", card->runs[0]->serial);
		put_text(row, "uuid", card->runs[0]->uuid);
		comparison_put(comparison, row, "name", card->runs[0]->name);
		comparison_put(comparison, row, "pci", card->runs[0]->pci);
	}
	if (worst)
		put_textf(row, "finding", "%s: %s", item, cause);
	table_append(report_table(comparison->report, &cards_table), row);
}

/* What is a host's own, or that of a card which it no longer has, gets a row without a GPU. */
static void list_cards(const struct comparison *comparison, const enum effort *efforts)
{
	const struct fleet *fleet = comparison->fleet;
	autofree struct listing *all = xcalloc(fleet->card_count + fleet->host_count, sizeof(*all));
	size_t count = 0;

	array_each(fault, comparison->judgement->faults, comparison->judgement->fault_count) {
		bool own = fault->card != NOBODY && !fleet->cards[fault->card].gone;
		struct listing *listing = &all[own ? fault->card : fleet->card_count + fault->host];

		if (fault->stands && fault_weight(fault) > listing->verdict)
			*listing = (struct listing){ fault->host, own ? fault->card : NOBODY,
						     fault_weight(fault), fault };
	}
	for (size_t i = 0; i < fleet->card_count + fleet->host_count; i++)
		if (all[i].worst)
			all[count++] = all[i];
		else if (i < fleet->card_count && !fleet->cards[i].gone)
			all[count++] = (struct listing){ .host = fleet->cards[i].host, .card = i };
	qsort(all, count, sizeof(*all), compare_listings);
	array_each(listing, all, count)
		add_listing(comparison, listing, efforts[listing->host]);
}

static void note_gone_cards(const struct comparison *comparison)
{
	size_t sound = 0;

	array_each(card, comparison->fleet->cards, comparison->fleet->card_count) {
		const struct gpu_facts *gpu = card->runs[0];

		if (card->gone && *gpu->name &&
		    (card->failed ? !card->unconfirmed : sound++ < MOST_GONE_CARDS))
			report_note(comparison->report, NULL, NOTE_REMARK,
				    "On %s, %s, which was GPU %g, is no longer there%s%s.",
				    comparison->fleet->hosts[card->host].name, gpu->identity,
				    gpu->index, card->failed ? ". It had failed: " : "",
				    card->failed ? card->failed : "");
	}
}

static void note_names(const struct comparison *comparison)
{
	const struct fleet *fleet = comparison->fleet;
	scoped(list_free) struct list unexpected = { 0 };
	scoped(list_free) struct list shared = { 0 };

	array_each(host, fleet->hosts, fleet->host_count) {
		if (!host->listed_as)
			list_add(&unexpected, host->name);
		if (host->shared)
			list_add(&shared, host->name);
	}

	autofree char *extra = hosts_brief(&unexpected, HOSTS_WIDTH);
	autofree char *doubled = hosts_brief(&shared, HOSTS_WIDTH);

	if (unexpected.count && unexpected.count < fleet->host_count)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "Not among the expected hosts, but compared all the same: %s.", extra);
	if (shared.count)
		report_note(comparison->report, NULL, NOTE_REMARK,
			    "The reports of %s have different cards, so several machines seem to "
			    "share a name, and all are judged. If the cards were replaced, remove "
			    "the older reports.",
			    doubled);
}

static void note_verdict(const struct comparison *comparison, enum verdict verdict,
			 const enum effort *efforts)
{
	static const struct {
		enum verdict verdict;
		bool quick;
		const char *words[2];
	} lines[] = {
		{ VERDICT_FAIL, false, { "host fails", "hosts fail" } },
		{ VERDICT_UNKNOWN, false, { "host is unknown", "hosts are unknown" } },
		{ VERDICT_WARN, false, { "host has a warning", "hosts have warnings" } },
		{ VERDICT_PASS,
		  true,
		  { "host passes, but only a quick check", "hosts pass, but only a quick check" } },
		{ VERDICT_PASS, false, { "host passes", "hosts pass" } },
	};
	const struct fleet *fleet = comparison->fleet;
	bool partial = false;
	bool checked = false;
	size_t listed = 0;
	size_t gpus = 0;

	for (size_t i = 0; i < fleet->host_count; i++) {
		gpus += fleet->hosts[i].present;
		partial |= efforts[i] < EFFORT_FULL;
		checked |= efforts[i] != EFFORT_NO_CHECK;
	}

	autofree char *rest = xasprintf(", for %zu GPU%s in %zu host%s", gpus, plural((double)gpus),
					fleet->host_count, plural((double)fleet->host_count));
	json_t *note = verdict_note(comparison->report, verdict, partial, rest);

	put_textf(comparison->report, "title", "GPU fleet: %zu host%s", fleet->host_count,
		  plural((double)fleet->host_count));
	array_each(line, lines, ARRAY_SIZE(lines)) {
		scoped(list_free) struct list hosts = { 0 };
		bool named = line->quick || line->verdict != VERDICT_PASS;

		for (size_t i = 0; i < fleet->host_count; i++)
			if (fleet->hosts[i].verdict == line->verdict &&
			    (line->verdict != VERDICT_PASS ||
			     line->quick == (efforts[i] == EFFORT_QUICK)))
				list_add(&hosts, fleet->hosts[i].name);

		autofree char *names = hosts_brief(&hosts, HOSTS_WIDTH);

		if (hosts.count)
			note_add_line(note, listed++ ? NULL : "Hosts", "%zu %s%s%s.", hosts.count,
				      line->words[hosts.count > 1], named ? ": " : "",
				      named ? names : "");
	}
	if (checked)
		coverage_note_fleet(comparison->judgement, note);
}

void compare_tabulate(const struct judgement *judgement, bool terse, bool whole, json_t *report)
{
	/* With the flags that say where people find each. */
	static const struct {
		const struct table *table;
		const char *flags[3];
	} tables[] = {
		{ &cards_table, { "leads", "folded" } },
		{ &contract_table, { "leads" } },
		{ &returns_table, { "leads", "folded" } },
		{ &fleet_table, { NULL } },
		{ &differences_table, { NULL } },
		{ &changes_table, { NULL } },
		{ &findings_table, { "appendix" } },
		{ &compare_table, { "folded" } },
		{ &hosts_table, { "linked", "folded" } },
		{ &host_findings_table, { "linked", "folded" } },
	};
	json_auto_t *texts = json_object();
	const struct comparison comparison = { judgement, &judgement->fleet, report, texts, terse };
	autofree enum effort *efforts = efforts_of_hosts(&judgement->fleet);

	array_each(entry, tables, ARRAY_SIZE(tables)) {
		json_t *table = report_table(report, entry->table);

		for (const char *const *flag = entry->flags; *flag; flag++)
			put_flag(table, *flag, true);
	}
	note_verdict(&comparison,
		     verdict_worse(judgement->verdict, whole ? VERDICT_PASS : VERDICT_UNKNOWN),
		     efforts);
	findings_note(judgement, report);
	compare_rates(&comparison);
	list_faults(&comparison);
	list_hosts(&comparison, efforts);
	contract_tabulate(judgement, report);
	if (!terse) {
		list_cards(&comparison, efforts);
		compare_returns(&comparison);
		findings_tabulate(judgement, report_table(report, &host_findings_table));
	}
	compare_traits(&comparison);
	note_gone_cards(&comparison);
	note_names(&comparison);
	json_each(table, get(report, "tables"))
		if (json_array_size(get(table, "rows")) > SHOWN_ROWS)
			put_flag(table, "folded", true);
}
