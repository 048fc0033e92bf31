/* What a vendor asks for, of a card that is to be returned. */
#include "base/alloc.h"
#include "base/text.h"
#include "judge/facts/decode.h"
#include "judge/facts/decoder.h"

/* A label and a key in turn, and then NULL. */
/* clang-format off */
static const char *const counters[] = {
	"uncorrectable ECC", "ecc_uncorrected",
	"uncorrectable ECC in its life", "lifetime_ecc_uncorrected",
	"corrected ECC", "ecc_corrected",
	"corrected ECC in its life", "lifetime_ecc_corrected",
	"rows remapped for uncorrectable errors", "remapped_uncorrected",
	"rows remapped for corrected errors", "remapped_corrected",
	"remap pending", "remap_pending",
	"remap failed", "remap_failed",
	"banks without a spare row", "banks_spares_none",
	"SRAM threshold exceeded", "sram_threshold_exceeded",
	"unrepairable memory", "unrepairable_memory",
	"pages retired for uncorrectable errors", "retired_uncorrected",
	"pages retired for corrected errors", "retired_corrected",
	"PCIe replays", "pcie_replays",
	"NVLinks", "nvlink_states",
	"NVLink errors", "nvlink_errors",
	"recovery action", "recovery_action",
	NULL,
};
/* clang-format on */

/* Appends those of the values that are known. */
static void list(char **list, const char *separator, const json_t *from, const char *const *labels)
{
	for (; *labels; labels += 2) {
		const json_t *value = get(from, labels[1]);

		if (json_is_number(value))
			text_add(list, separator, "%s %.15g", labels[0], json_number_value(value));
		else if (value)
			text_add(list, separator, "%s %s", labels[0],
				 json_is_string(value) ? json_string_value(value)
				 : json_is_true(value) ? "yes"
						       : "no");
	}
}

char *entry_place(const json_t *entry)
{
	char *place = xstrdup("");

	list(&place, ", ", entry, KEYS("PCI", "pci", "module", "module", "slot", "slot"));
	return place;
}

json_t *report_record(const json_t *report, double index)
{
	const json_t *host = get(report, "host");
	const json_t *gpu = report_gpu(report, index);
	json_t *record = gpu ? json_deep_copy(gpu) : json_object();
	autofree char *place = NULL;
	autofree char *versions = NULL;
	autofree char *counts = NULL;

	/* The latest reading of each counter. */
	json_each(row, report_rows(report, "health"))
		for (const char *const *label = counters; is_about(row, gpu) && *label; label += 2)
			if (get(row, label[1]))
				json_object_set(record, label[1], get(row, label[1]));
	put_number(record, "gpu", get_number(gpu, "index"));
	put_text(record, "started", get_text(report, "started"));
	list(&place, ", ", host, KEYS("host", "name", "product", "product", "serial", "serial"));
	text_take(&place, ", ", entry_place(gpu));
	list(&versions, ", ", gpu, KEYS("VBIOS", "vbios", "InfoROM", "inforom"));
	list(&versions, ", ", host, KEYS("driver", "driver", "kernel", "kernel"));
	list(&versions, ", ", report, KEYS("gpusol", "version"));
	list(&counts, LINE_BREAK, record, counters);
	put_text(record, "place", place);
	put_text(record, "versions", versions);
	put_text(record, "counters", counts);
	return record;
}
