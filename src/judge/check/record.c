#include "judge/check/record.h"

#include <string.h>

#include "base/alloc.h"

const struct table record_table = {
	.name = "record",
	.title = "For the vendor",
	.layout = LAYOUT_RECORDS,
	.columns =
		(const struct column[]){
			COLUMN_GPU,
			{ .key = "name", .heading = "Model" },
			{ .key = "serial", .heading = "Serial" },
			{ .key = "part_number", .heading = "Part number" },
			{ .key = "uuid", .heading = "UUID" },
			{ .key = "place", .heading = "Place" },
			{ .key = "versions", .heading = "Versions" },
			{ .key = "started", .heading = "Time" },
			{ .key = "findings", .heading = "Findings" },
			{ .key = "counters", .heading = "Counters" },
			{ .key = "repeat", .heading = "Repeat", .style = STYLE_COMMAND },
			{ 0 },
		},
};

/* A label and a key in turn, and then NULL. */
static const char *const counters[] = {
	"uncorrectable ECC",
	"ecc_uncorrected",
	"in its life",
	"lifetime_ecc_uncorrected",
	"corrected ECC",
	"ecc_corrected",
	"in its life",
	"lifetime_ecc_corrected",
	"rows remapped for uncorrectable errors",
	"remapped_uncorrected",
	"for corrected ones",
	"remapped_corrected",
	"remap pending",
	"remap_pending",
	"remap failed",
	"remap_failed",
	"banks without a spare row",
	"banks_spares_none",
	"SRAM threshold exceeded",
	"sram_threshold_exceeded",
	"unrepairable memory",
	"unrepairable_memory",
	"pages retired for uncorrectable errors",
	"retired_uncorrected",
	"for corrected ones",
	"retired_corrected",
	"PCIe replays",
	"pcie_replays",
	"NVLinks",
	"nvlink_states",
	"NVLink errors",
	"nvlink_errors",
	"recovery action",
	"recovery_action",
	NULL,
};

/* Appends to a member of the record those of the values that are known. */
static void list(json_t *record, const char *key, const json_t *from, const char *const *labels)
{
	for (; *labels; labels += 2) {
		const json_t *value = get(from, labels[1]);
		autofree char *text = json_is_string(value) ? xstrdup(json_string_value(value))
				      : json_is_boolean(value)
					      ? xstrdup(json_is_true(value) ? "yes" : "no")
					      : xasprintf("%.15g", json_number_value(value));

		if (value)
			put_textf(record, key, "%s%s%s %s", get_text(record, key),
				  get(record, key) ? ", " : "", labels[0], text);
	}
}

static void put_findings(json_t *record, const json_t *report, const json_t *gpu)
{
	json_each(row, report_rows(report, "check")) {
		if (!is_about(row, gpu) || !has_text(row, "verdict", "fail"))
			continue;
		autofree char *figures =
			get(row, "value") && get(row, "limit")
				? xasprintf(" (value %.4g, limit %g)", get_number(row, "value"),
					    get_number(row, "limit"))
				: xstrdup("");

		put_textf(record, "findings", "%s%sItem %s: %s%s.", get_text(record, "findings"),
			  get(record, "findings") ? " " : "", get_text(row, "item"),
			  get_text(row, "finding"), figures);
		if (!strstr(get_text(record, "findings"), get_text(row, "evidence")))
			put_textf(record, "findings", "%s Evidence: %s.",
				  get_text(record, "findings"), get_text(row, "evidence"));
		if (!get(record, "repeat"))
			put_text(record, "repeat", get_text(row, "repeat"));
	}
}

static void record_failure(json_t *report, const json_t *gpu)
{
	const json_t *host = get(report, "host");
	json_auto_t *record = json_deep_copy(gpu);

	/* The latest reading of each counter. */
	json_each(row, report_rows(report, "health"))
		for (const char *const *label = counters; is_about(row, gpu) && *label; label += 2)
			if (get(row, label[1]))
				json_object_set(record, label[1], get(row, label[1]));
	put_number(record, "gpu", get_number(gpu, "index"));
	put_text(record, "started", get_text(report, "started"));
	list(record, "place", host,
	     (const char *const[]){ "host", "name", "product", "product", NULL });
	list(record, "place", gpu,
	     (const char *const[]){ "PCI", "pci", "module", "module", "slot", "slot", NULL });
	list(record, "versions", gpu,
	     (const char *const[]){ "VBIOS", "vbios", "InfoROM", "inforom", NULL });
	list(record, "versions", host,
	     (const char *const[]){ "driver", "driver", "kernel", "kernel", NULL });
	list(record, "versions", report, (const char *const[]){ "gpusol", "version", NULL });
	list(record, "counters", record, counters);
	put_findings(record, report, gpu);
	table_append(report_table(report, &record_table), record);
}

void record_failures(json_t *report)
{
	json_each(gpu, get(report, "gpus"))
		if (has_text(gpu, "verdict", "fail"))
			record_failure(report, gpu);
}
