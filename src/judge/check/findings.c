#include "judge/check/findings.h"

#include <string.h>

#include "base/alloc.h"
#include "judge/rules/rule.h"

/* The table has every finding. More notes than this would not be read. */
#define FINDING_LIMIT 64

static enum verdict verdict_of(const json_t *row)
{
	return verdict_named(get_text(row, "verdict"));
}

/* That one wrong byte is too many goes without saying. */
static bool limit_is_news(const json_t *row)
{
	const struct rule *rule = rule_named(get_text(row, "item"));

	return rule && get(row, "limit") && get(row, "value") &&
	       (get(row, "unit") || rule->bounds[0].fail != 1 || rule->sense == BAD_UNDER);
}

static const char *prefix_of(const json_t *row)
{
	const char *prefix = rule_named(get_text(row, "item"))->prefix;

	return prefix ? prefix : "";
}

char *finding_describe(const json_t *row)
{
	const char *unit = get_text(row, "unit");

	if (!limit_is_news(row))
		return xstrdup(get_text(row, "finding"));
	return xasprintf("%s (limit %s%g%.1s)", get_text(row, "finding"), prefix_of(row),
			 get_number(row, "limit"), *unit == '%' || *unit == 'x' ? unit : "");
}

static bool has_same_cause(const json_t *row, const json_t *other)
{
	return same_value(get(row, "gpu"), get(other, "gpu")) &&
	       has_text(row, "cause", get_text(other, "cause"));
}

/* One cause usually shows in several items. The first of them is `lead`. */
static json_t *symptoms_of(const json_t *report, json_t *lead)
{
	json_t *symptoms = json_pack("[O]", lead);

	/* Why there is no result says it all, however many items lack one. */
	json_each(row, report_rows(report, "check"))
		if (row != lead && has_same_cause(row, lead) &&
		    (verdict_of(row) != VERDICT_UNKNOWN || get(row, "value")))
			json_array_append(symptoms, row);
	return symptoms;
}

static bool same_but_for_digits(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "0123456789.");
		b += strspn(b, "0123456789.");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

static bool is_same_finding(const json_t *row, const json_t *other)
{
	return get(row, "gpu") && get(other, "gpu") && verdict_of(row) == verdict_of(other) &&
	       has_text(row, "cause", get_text(other, "cause")) &&
	       has_text(row, "item", get_text(other, "item")) &&
	       same_but_for_digits(get_text(row, "evidence"), get_text(other, "evidence"));
}

/* Whether it only lacks a result, after a fault of its GPU or a test that broke off. */
static bool is_aftermath(const json_t *lead, const json_t *all)
{
	bool untested = has_text(lead, "cause", cause_name(CAUSE_NOT_TESTED));

	json_each(row, verdict_of(lead) == VERDICT_UNKNOWN && !get(lead, "value") ? all : NULL)
		if (row != lead && same_value(get(row, "gpu"), get(lead, "gpu")) &&
		    get(row, "gpu") &&
		    (untested ? verdict_of(row) == VERDICT_FAIL : has_text(row, "item", "tested")))
			return true;
	return false;
}

static void add_limits(json_t *note, const json_t *symptoms)
{
	autofree char *text = NULL;

	json_each(row, symptoms) {
		if (!limit_is_news(row))
			continue;

		autofree char *before = text;
		const char *unit = *prefix_of(row) ? "" : get_text(row, "unit");

		text = xasprintf("%s%s%s %s %s%g%s%s", before ? before : "", before ? ", " : "",
				 get_text(row, "item"), get_text(row, "bound"), prefix_of(row),
				 get_number(row, "limit"), *unit && !strchr("%x", *unit) ? " " : "",
				 unit);
	}
	if (text)
		note_add_line(note, "Limit", "%s", text);
}

/* `leads` has the gravest symptom of each GPU with this finding. The rest is the first GPU's. */
static void add_lines(json_t *note, const json_t *symptoms, const json_t *leads)
{
	const json_t *lead = json_array_get(leads, 0);
	bool differ = false;

	json_each(row, leads)
		differ |= !has_text(row, "finding", get_text(lead, "finding")) ||
			  !has_text(row, "evidence", get_text(lead, "evidence"));

	autofree char *whose =
		differ ? xasprintf("GPU %g: ", get_number(lead, "gpu")) : xstrdup("");

	json_each(row, symptoms)
		note_add_line(note, row_index ? NULL : "What", "%s%s", whose,
			      get_text(row, "finding"));
	json_each(row, differ ? leads : NULL)
		if (row_index)
			note_add_line(note, NULL, "GPU %g: %s", get_number(row, "gpu"),
				      get_text(row, "finding"));
	add_limits(note, symptoms);
	note_add_line(note, "Cause", "%s (%s%s)", get_text(lead, "cause"), whose,
		      get_text(lead, "evidence"));
	note_add_line(note, "Next", "%s", get_text(lead, "advice"));
	note_add_line(note, "Repeat", "%s", get_text(lead, "repeat"));
}

/* Each GPU has its own note for programs. People get that of the first with the same finding. */
static void note_finding(json_t *report, const json_t *all, json_t *lead)
{
	const json_t *gpu = report_gpu(report, get_number(lead, "gpu"));
	json_auto_t *symptoms = symptoms_of(report, lead);
	json_auto_t *leads = json_array();
	autofree char *found = NULL;

	json_each(row, all)
		if ((row == lead || is_same_finding(row, lead)) && !is_aftermath(row, all))
			json_array_append(leads, row);
	json_each(row, symptoms) {
		autofree char *before = found;
		autofree char *more = finding_describe(row);

		found = xasprintf("%s%s%s", before ? before : "", before ? "; " : "", more);
	}

	json_t *note =
		report_note(report, gpu, NOTE_SUMMARY, "%s: %s", get_text(lead, "verdict"), found);
	autofree char *gpus = rows_name_gpus(leads);
	autofree char *place = json_array_size(leads) == 1 && get(gpu, "pci")
				       ? xasprintf(" (%s)", get_text(gpu, "pci"))
				       : xstrdup("");

	put_text(note, "verdict", get_text(lead, "verdict"));
	if (json_array_get(leads, 0) == lead) {
		put_textf(note, "heading", "%s%s: %s", *gpus ? gpus : "Node", place,
			  get_text(lead, "verdict"));
		add_lines(note, symptoms, leads);
	} else {
		put_flag(note, "folded", true);
	}
	put_textf(note, "text", "%s: %s. Cause: %s (%s). Next: %s Repeat: %s",
		  get_text(lead, "verdict"), found, get_text(lead, "cause"),
		  get_text(lead, "evidence"), get_text(lead, "advice"), get_text(lead, "repeat"));
}

void findings_note(json_t *report)
{
	json_auto_t *leads = json_array();

	for (enum verdict verdict = VERDICT_FAIL; verdict > VERDICT_PASS; verdict--) {
		json_each(row, report_rows(report, "check")) {
			bool wanted = verdict_of(row) == verdict &&
				      json_array_size(leads) < FINDING_LIMIT;

			json_each(lead, wanted ? leads : NULL)
				wanted = !has_same_cause(row, lead);
			if (wanted)
				json_array_append(leads, row);
		}
	}
	json_each(lead, leads)
		note_finding(report, leads, lead);
}
