#include "report/migrate.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"

/* No GPU had more before 0.3.0, so pairs that add up to more share their links. */
#define MOST_NVLINKS 18

/* The readings and the tables that came with 0.3.0. */
/* clang-format off */
static const char *const new_in_0_3[] = {
	"max_sm_clock_mhz", "default_power_limit_w", "power_limit_w", "slowdown_temperature_c",
	"max_memory_temperature_c", "banks_spares_none", "sram_threshold_exceeded",
	"repair_pending", "unrepairable_memory", "confidential", "nvlink_peers", "ecc_corrected",
	"remapped_corrected", "remapped_uncorrected", "retired_corrected", "retired_uncorrected",
	"retirement_pending", "recovery_action", "fabric_state", "fabric_status", "xids_watched",
	"nvlink_errors", "nvlinks", "memory_temperature_c", "pcie_generation", "pcie_width",
	"current_power_limit_w", "lifetime_ecc_uncorrected", "compute", "xids", "nic", NULL,
};

static const char *const new_in_0_4[] = {
	"compute_mode", "fabric_health", "fabric_summary", "clique", "licensed", "node",
	"collective", "screen", "partial_load", NULL,
};
/* clang-format on */

/* An error had only its text. */
static void number_error(json_t *row, const char *text)
{
	const char *nvml = strstr(text, "NVML");
	const char *cuda = strstr(text, " gave ");
	enum error_source source = SOURCE_CUDA;
	const char *number = cuda && strchr(cuda, '(') ? strchr(cuda, '(') + 1 : NULL;

	if (has_text(row, "status", status_name(STATUS_CORRUPT))) {
		source = SOURCE_DATA;
		number = text;
	} else if (nvml && get(row, "moment")) {
		source = SOURCE_NVML;
		number = strncmp(nvml, "NVML error ", 11) ? "" : nvml + 11;
	}
	if (!number || get(row, "error_source"))
		return;
	put_text(row, "error_source", error_source_name(source));
	put_count(row, "error_code", strtoull(number, NULL, 10));
}

static bool had_no_nvml(const json_t *report, const json_t *gpu)
{
	json_each(row, report_rows(report, "health"))
		if (is_about(row, gpu) && has_text(row, "status", status_name(STATUS_SKIPPED)) &&
		    has_text(row, "error_source", error_source_name(SOURCE_NVML)))
			return true;
	return !strncmp(get_text(gpu, "uuid"), "MIG-", 4) || get_flag(gpu, "integrated");
}

static void mark_nulls(json_t *row, const char *const *keys)
{
	for (; *keys; keys++)
		if (!get(row, *keys))
			add_word(row, "absent", *keys);
}

/* Null meant "absent" as well as "missing". It is a hole, unless this GPU may well lack it. */
static void mark_absent(json_t *row, const json_t *gpu, bool no_nvml)
{
	bool no_ecc = no_nvml || json_is_false(get(gpu, "ecc"));

	mark_nulls(row, KEYS("processes", "used_bytes", "utilization_pct", "power_w",
			     "temperature_c", "sm_clock_mhz"));
	if (no_ecc)
		mark_nulls(row, KEYS("ecc_uncorrected"));
	if (no_ecc || strtod(get_text(gpu, "compute_capability"), NULL) < 8)
		mark_nulls(row, KEYS("remap_pending", "remap_failed"));
	if (no_nvml)
		mark_nulls(row, KEYS("pcie_replays", "memory_clock_mhz", "slowdown_pct",
				     "power_capped"));
}

static bool is_first_push(const json_t *row, const json_t *gpu)
{
	return is_about(row, gpu) && has_text(row, "direction", "push") &&
	       get_integer(row, "attempt") == 1 && row_is_ok(row);
}

static bool has_nvswitch(const json_t *report)
{
	json_each(gpu, get(report, "gpus")) {
		uint64_t sum = 0;

		json_each(row, report_rows(report, "peer"))
			sum += is_first_push(row, gpu) ? get_integer(row, "nvlinks") : 0;
		if (sum > MOST_NVLINKS)
			return true;
	}
	return false;
}

/* NVLinks were counted only for each pair, which tells a GPU's own where there is a switch. */
static void count_nvlinks(const json_t *report, json_t *gpu)
{
	double most = NAN;

	json_each(row, report_rows(report, "peer"))
		if (is_first_push(row, gpu))
			most = fmax(most, (double)get_integer(row, "nvlinks"));
	put_integer(gpu, "nvlink_peers", 0);
	json_each(row, report_rows(report, "health"))
		if (is_about(row, gpu) && !has_text(row, "moment", "load"))
			put_number(row, "nvlinks", most);
}

/* A finding was one paragraph, with the labels in it. */
static void split_finding(json_t *note)
{
	static const char *const labels[] = { "Cause", "Next", "Repeat" };
	autofree char *text = xstrdup(get_text(note, "text"));
	char *cause = strstr(text, ". Cause: ");
	char *next = cause ? strstr(cause + strlen(". Cause: "), " Next: ") : NULL;
	char *repeat = next ? strstr(next + strlen(" Next: "), " Repeat: gpusol ") : NULL;
	autofree char *who =
		get(note, "gpu") ? xasprintf("GPU %g: ", get_number(note, "gpu")) : xstrdup("");

	if (!repeat || get(note, "heading"))
		return;

	char *starts[] = { cause + 1, next, repeat };

	cause[0] = next[0] = repeat[0] = '\0';
	put_textf(note, "heading", "%s%s", who, text);
	put_textf(note, "text", "%s.", text);
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		note_add_line(note, labels[i], "%s", starts[i] + strlen(labels[i]) + strlen(" : "));
}

static void from_0_2(json_t *report)
{
	bool switched = has_nvswitch(report);

	json_each(table, get(report, "tables"))
		json_each(row, get(table, "rows"))
			number_error(row, get_text(row, "reason"));
	json_each(note, get(report, "notes"))
		if (note_is(note, NOTE_ERROR) && json_is_object(get(report, "host")))
			number_error(get(report, "host"), get_text(note, "text"));
		else if (note_is(note, NOTE_SUMMARY))
			split_finding(note);
	json_each(gpu, get(report, "gpus")) {
		bool no_nvml = had_no_nvml(report, gpu);

		number_error(gpu, get_text(gpu, "reason"));
		mark_nulls(gpu, KEYS("processes", "used_bytes", "utilization_pct"));
		if (switched)
			count_nvlinks(report, gpu);
		for (const char *const *table = KEYS("health", "soak"); *table; table++)
			json_each(row, report_rows(report, *table))
				if (is_about(row, gpu))
					mark_absent(row, gpu, no_nvml);
	}
}

/* With no word for it, the command was copy. */
static const char *guess_subcommand(const json_t *report)
{
	const char *word = json_string_value(json_array_get(get(report, "command"), 1));

	if (get(report, "criteria"))
		return "check";
	if (report_find_table(report, "compare"))
		return "compare";
	if (report_find_table(report, "health"))
		return report_find_table(report, "copy") ? "check" : "memory";
	return word && isalpha((unsigned char)*word) ? word : "copy";
}

static void from_0_3(json_t *report)
{
	for (const char *const *key = new_in_0_3; *key; key++)
		if (!has_word(report, "gathered", *key))
			add_word(report, "not_gathered", *key);
	for (const char *const *key = new_in_0_4; *key; key++)
		add_word(report, "not_gathered", *key);
	json_each(row, report_rows(report, "kernel"))
		add_word(report, "own_kernels", get_text(row, "method"));
	json_each(row, report_rows(report, "burn_in"))
		mark_nulls(row, KEYS("traffic_gbps", "ecc_uncorrected", "ecc_corrected"));
	json_each(note, get(report, "notes"))
		if (!strncmp(get_text(note, "text"), "Verdict: ", strlen("Verdict: ")))
			put_flag(note, "leads", true);
	put_text(report, "subcommand", guess_subcommand(report));
}

json_t *report_migrate(json_t *report)
{
	if (get(report, "subcommand"))
		return report;
	if (!get(report, "gathered"))
		from_0_2(report);
	from_0_3(report);
	return report;
}
