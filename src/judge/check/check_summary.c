#include "judge/check/check_summary.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/sentences.h"

/* The table has every finding. More paragraphs than this would not be read. */
#define PARAGRAPH_LIMIT 64
#define BRIEF_FINDING_LIMIT 100

/* clang-format off */
#define COLUMN_SHARE(name, title) { .key = (name), .heading = (title), .unit = "%", .decimals = 1 }
/* clang-format on */

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "verdict", .heading = "Verdict" },
	COLUMN_SHARE("copy_pct", "Copy"),
	COLUMN_SHARE("read_pct", "Read"),
	COLUMN_SHARE("write_pct", "Write"),
	{ .key = "link", .heading = "Link" },
	{ .key = "upload_gbps", .heading = "Up", .unit = "GB/s", .decimals = 1 },
	{ .key = "download_gbps", .heading = "Down", .unit = "GB/s", .decimals = 1 },
	{ .key = "verified_bytes", .heading = "Verified", .unit = "B", .style = STYLE_ROUGH_SIZE },
	{ .key = "cause", .heading = "Cause" },
	{ 0 },
};

const struct table overview_table = { .name = "overview", .title = "Overview", .columns = columns };

static enum verdict verdict_of(const json_t *object)
{
	return verdict_named(get_text(object, "verdict"));
}

/* The first of the gravest rows about a GPU, or with NULL of all. NULL if there are no rows. */
static const json_t *gravest(const json_t *report, const json_t *gpu)
{
	const json_t *found = NULL;

	json_each(row, report_rows(report, check_table.name))
		if ((!gpu || is_about(row, gpu)) && (!found || verdict_of(row) > verdict_of(found)))
			found = row;
	return found;
}

static void add_overview(json_t *report, const struct evidence *evidence)
{
	const json_t *worst = gravest(report, evidence->gpu);
	double rated = get_number(evidence->gpu, "rated_gbps");
	json_auto_t *row = json_object();
	uint64_t verified = 0;

	json_each(region, evidence->regions)
		verified += row_is_ok(region) ? get_integer(region, "bytes") : 0;
	put_text(evidence->gpu, "verdict", verdict_name(verdict_of(worst)));
	put_flag(evidence->gpu, "busy", *evidence->busy);
	put_number(row, "gpu", get_number(evidence->gpu, "index"));
	put_text(row, "verdict", verdict_name(verdict_of(worst)));
	put_number(row, "copy_pct", 100 * evidence->rates[RATE_COPY].gbps / rated);
	put_number(row, "read_pct", 100 * evidence->rates[RATE_READ].gbps / rated);
	put_number(row, "write_pct", 100 * evidence->rates[RATE_WRITE].gbps / rated);
	put_text(row, "link", get_text(evidence->link, "link"));
	put_number(row, "upload_gbps", evidence->rates[RATE_UPLOAD].gbps);
	put_number(row, "download_gbps", evidence->rates[RATE_DOWNLOAD].gbps);
	put_count(row, "verified_bytes", verified);
	put_text(row, "cause", get_text(worst, "cause"));
	table_append(report_table(report, &overview_table), row);
}

/* Such as "7 GPUs pass, 1 fails". */
static char *tally_gpus(const json_t *report)
{
	static const char *const verbs[][2] = {
		[VERDICT_PASS] = { "passes", "pass" },
		[VERDICT_WARN] = { "passes with a warning", "pass with warnings" },
		[VERDICT_UNKNOWN] = { "is unknown", "are unknown" },
		[VERDICT_FAIL] = { "fails", "fail" },
	};
	size_t counts[ARRAY_SIZE(verbs)] = { 0 };
	char *text = NULL;

	json_each(gpu, get(report, "gpus"))
		counts[verdict_of(gpu)]++;
	for (size_t i = ARRAY_SIZE(verbs); i-- > 0;) {
		bool many = counts[i] > 1;

		if (!counts[i])
			continue;

		autofree char *before = text;

		text = before ? xasprintf("%s, %zu %s", before, counts[i], verbs[i][many])
			      : xasprintf("%zu GPU%s %s", counts[i], many ? "s" : "",
					  verbs[i][many]);
	}
	return text ? text : xstrdup("no GPU was tested");
}

static void list_items(struct sentences *out, const char *lead, const bool *listed)
{
	char names[512] = "";

	for (enum item item = 0; item < ITEM_COUNT; item++)
		if (listed[item])
			snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s",
				 *names ? ", " : "", item_name(item));
	if (*names)
		sentences_add(out, "%s: %s.", lead, names);
}

/* A pass must say what it does not cover. */
static void note_verdict(const struct hearing *hearing)
{
	json_t *report = hearing->report;
	const json_t *host = get(report, "host");
	autofree char *tally = tally_gpus(report);
	struct sentences out = { 0 };
	bool waived[ITEM_COUNT];
	bool uncalibrated = false;

	for (enum item item = 0; item < ITEM_COUNT; item++)
		waived[item] = limits_waive(&hearing->criteria->limits, item);
	json_each(row, report_rows(report, check_table.name))
		uncalibrated |= get_flag(row, "uncalibrated");
	sentences_add(&out, "Verdict: %s; %s.", get_text(report, "verdict"), tally);
	if (get_number(host, "pci_gpus") > get_number(host, "visible_gpus"))
		sentences_add(&out, "The PCI bus has %g GPUs, and CUDA shows %g.",
			      get_number(host, "pci_gpus"), get_number(host, "visible_gpus"));
	if (hearing->criteria->quick)
		sentences_add(&out,
			      "A quick check leaves out the whole-memory test and the peers.");
	if (uncalibrated)
		sentences_add(&out,
			      "The limits for device memory are uncalibrated on this kind of GPU.");
	list_items(&out, "Not judged, for lack of a figure to go by", hearing->lacking);
	list_items(&out, "Turned off by --limit", waived);
	sentences_publish(&out, report, NULL);
}

static char *describe(const json_t *row)
{
	const char *unit = get_text(row, "unit");
	const char *prefix = !strcmp(unit, "Gen") ? "Gen" : !strcmp(unit, "lanes") ? "x" : "";

	if (!get(row, "limit") || !get(row, "value") ||
	    has_text(row, "item", item_name(ITEM_BUSY)) ||
	    has_text(row, "item", item_name(ITEM_DATA)) ||
	    has_text(row, "item", item_name(ITEM_ECC)))
		return xstrdup(get_text(row, "finding"));
	return xasprintf("%s (limit %s%g%.1s)", get_text(row, "finding"), prefix,
			 get_number(row, "limit"), *unit == '%' || *unit == 'x' ? unit : "");
}

static bool has_same_cause(const json_t *row, const json_t *other)
{
	return same_value(get(row, "gpu"), get(other, "gpu")) &&
	       has_text(row, "cause", get_text(other, "cause"));
}

/* One cause usually shows in several items, so they share a paragraph. */
static void note_cause(json_t *report, const json_t *lead)
{
	autofree char *found = describe(lead);

	json_each(row, report_rows(report, check_table.name)) {
		/* That the test did not finish says it all. */
		if (row == lead || !has_same_cause(row, lead) ||
		    has_text(lead, "item", item_name(ITEM_TESTED)))
			continue;

		autofree char *before = found;
		autofree char *more = describe(row);

		found = xasprintf("%s; %s", before, more);
	}
	report_note(report, report_gpu(report, get_number(lead, "gpu")), NOTE_SUMMARY,
		    "%s: %s. Cause: %s (%s). Next: %s Repeat: %s", get_text(lead, "verdict"), found,
		    get_text(lead, "cause"), get_text(lead, "evidence"), get_text(lead, "advice"),
		    get_text(lead, "repeat"));
}

static void note_findings(json_t *report)
{
	const json_t *leads[PARAGRAPH_LIMIT];
	size_t count = 0;

	for (enum verdict verdict = VERDICT_FAIL; verdict > VERDICT_PASS; verdict--) {
		json_each(row, report_rows(report, check_table.name)) {
			bool wanted = verdict_of(row) == verdict && count < PARAGRAPH_LIMIT;

			for (size_t i = 0; wanted && i < count; i++)
				wanted = !has_same_cause(row, leads[i]);
			if (wanted)
				note_cause(report, leads[count++] = row);
		}
	}
}

void check_summarise(const struct hearing *hearing)
{
	json_t *report = hearing->report;

	for (size_t i = 0; i < hearing->dossier->count; i++)
		add_overview(report, &hearing->dossier->gpus[i]);
	put_text(report, "verdict", verdict_name(verdict_of(gravest(report, NULL))));
	note_verdict(hearing);
	note_findings(report);
}

/* Cuts a long text after a word, if it has one that fits. */
static char *shortened(const char *text)
{
	if (strlen(text) <= BRIEF_FINDING_LIMIT)
		return xstrdup(text);

	const char *space = memrchr(text, ' ', BRIEF_FINDING_LIMIT);
	int length = space ? (int)(space - text) : BRIEF_FINDING_LIMIT;

	while (length && strchr(" ,;:.", text[length - 1]))
		length--;
	return xasprintf("%.*s...", length, text);
}

char *check_brief(const json_t *report)
{
	const json_t *row = gravest(report, NULL);
	const json_t *gpu = report_gpu(report, get_number(row, "gpu"));
	autofree char *tally = tally_gpus(report);

	if (verdict_of(row) == VERDICT_PASS)
		return xasprintf("pass: %s", tally);

	/* Where there is no value, the evidence is the news. */
	bool bare = verdict_of(row) == VERDICT_UNKNOWN;
	autofree char *found = bare ? xstrdup(get_text(row, "evidence")) : describe(row);
	autofree char *news = shortened(found);
	autofree char *who =
		gpu ? xasprintf("GPU %g (%.16s)", get_number(gpu, "index"), get_text(gpu, "pci"))
		    : xstrdup("node");
	autofree char *line = xasprintf("%s: %s: %s: %s; %s", get_text(row, "verdict"), who,
					get_text(row, "cause"), news, tally);

	return text_printable(line);
}
