/* What a vendor asks for, of a card that is to be returned. */
#include "base/alloc.h"
#include "judge/facts/decode.h"

/* A label and a key in turn, and then NULL. */
/* clang-format off */
static const char *const counters[] = {
	"uncorrectable ECC", "ecc_uncorrected",
	"in its life", "lifetime_ecc_uncorrected",
	"corrected ECC", "ecc_corrected",
	"in its life", "lifetime_ecc_corrected",
	"rows remapped for uncorrectable errors", "remapped_uncorrected",
	"for corrected ones", "remapped_corrected",
	"remap pending", "remap_pending",
	"remap failed", "remap_failed",
	"banks without a spare row", "banks_spares_none",
	"SRAM threshold exceeded", "sram_threshold_exceeded",
	"unrepairable memory", "unrepairable_memory",
	"pages retired for uncorrectable errors", "retired_uncorrected",
	"for corrected ones", "retired_corrected",
	"PCIe replays", "pcie_replays",
	"NVLinks", "nvlink_states",
	"NVLink errors", "nvlink_errors",
	"recovery action", "recovery_action",
	NULL,
};
/* clang-format on */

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

json_t *report_record(const json_t *report, double index)
{
	const json_t *host = get(report, "host");
	const json_t *gpu = report_gpu(report, index);
	json_t *record = gpu ? json_deep_copy(gpu) : json_object();

	/* The latest reading of each counter. */
	json_each(row, report_rows(report, "health"))
		for (const char *const *label = counters; is_about(row, gpu) && *label; label += 2)
			if (get(row, label[1]))
				json_object_set(record, label[1], get(row, label[1]));
	put_number(record, "gpu", get_number(gpu, "index"));
	put_text(record, "started", get_text(report, "started"));
	list(record, "place", host, KEYS("host", "name", "product", "product"));
	list(record, "place", gpu, KEYS("PCI", "pci", "module", "module", "slot", "slot"));
	list(record, "versions", gpu, KEYS("VBIOS", "vbios", "InfoROM", "inforom"));
	list(record, "versions", host, KEYS("driver", "driver", "kernel", "kernel"));
	list(record, "versions", report, KEYS("gpusol", "version"));
	list(record, "counters", record, counters);
	return record;
}
