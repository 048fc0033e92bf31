#include "judge/check/evidence.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/units.h"
#include "judge/expectation.h"

/* A report's figures are rounded. */
#define ROUNDING 1.001

const char *const gpu_traits[] = { "name", "sm_count", "ecc", NULL };

void rate_add(struct rate *rate, const json_t *row, const char *key)
{
	double gbps = get_number(row, key);
	double bytes = get_number(row, "bytes");

	if (!row_is_ok(row) || !(gbps > 0)) {
		rate->failure = rate->failure ? rate->failure : row;
		return;
	}
	if (bytes < get_number(rate->row, "bytes"))
		return;
	if (bytes > get_number(rate->row, "bytes"))
		rate->attempts = 0;
	if (!rate->attempts++ || gbps > rate->gbps) {
		rate->gbps = gbps;
		rate->row = row;
	}
}

static void take_copy(struct evidence *evidence, json_t *row)
{
	enum rate_kind kind = has_text(row, "op", "read")    ? RATE_READ
			      : has_text(row, "op", "write") ? RATE_WRITE
							     : RATE_COPY;

	if (get_integer(row, "src_offset") || get_integer(row, "dst_offset"))
		return;
	if (has_text(row, "requested", "ptx"))
		rate_add(&evidence->rates[kind], row, "traffic_gbps");
	else if (has_text(row, "requested", "driver"))
		rate_add(&evidence->rates[RATE_DRIVER_COPY], row, "traffic_gbps");
}

static void take_host(struct evidence *evidence, json_t *row)
{
	bool up = has_text(row, "direction", "h2d");

	if (!has_text(row, "memory", "pinned") || !has_text(row, "requested", "driver") ||
	    get_flag(row, "duplex"))
		return;
	if (!get_flag(row, "together"))
		rate_add(&evidence->rates[up ? RATE_UPLOAD : RATE_DOWNLOAD], row, "payload_gbps");
	else if (up)
		rate_add(&evidence->rates[RATE_UPLOAD_TOGETHER], row, "payload_gbps");
}

static void take_link(struct evidence *evidence, json_t *row)
{
	evidence->link_readings += get(row, "generation") != NULL;
	if (!get(evidence->link, "ceiling_gbps") ||
	    get_number(row, "ceiling_gbps") > get_number(evidence->link, "ceiling_gbps"))
		evidence->link = row;
}

static void take_bridge(struct evidence *evidence, json_t *row)
{
	json_array_append(evidence->bridges, row);
}

static void take_region(struct evidence *evidence, json_t *row)
{
	json_array_append(evidence->regions, row);
	if (get_number(row, "errors") > 0 && !evidence->corrupt) {
		evidence->corrupt = row;
		evidence->corrupt_table = "memory";
	} else if (row_is_ok(row) && !(get_number(row, "errors") >= 0)) {
		evidence->flaw = "a region of its memory has no count of wrong bytes";
	}
}

static void take_peer(struct evidence *evidence, json_t *row)
{
	if (has_text(row, "direction", "push") && has_text(row, "requested", "driver") &&
	    !get_flag(row, "duplex") && !has_text(row, "route", "self"))
		rate_add(&evidence->rates[RATE_PEER], row, "payload_gbps");
}

static void take_load(struct load *load, const json_t *row)
{
	double slowdown = get_number(row, "slowdown_pct");

	load->memory_mhz = fmax(load->memory_mhz, get_number(row, "memory_clock_mhz"));
	load->temperature_c = fmax(load->temperature_c, get_number(row, "temperature_c"));
	load->power_capped |= get_flag(row, "power_capped");
	load->readings++;
	if (!isnan(get_number(row, "memory_clock_mhz")))
		load->clock_readings++;
	if (isnan(slowdown))
		return;
	if (!(slowdown < load->slowdown_pct))
		load->throttle = get_text(row, "throttle");

	double sum = load->slowdown_readings ? load->slowdown_pct * load->slowdown_readings : 0;

	load->slowdown_pct = (sum + slowdown) / ++load->slowdown_readings;
}

/* A reading that NVML refused is still a row with the other readings. A lost one is not. */
static bool is_nvml_failure(const json_t *row)
{
	return get(row, "moment") && strstr(get_text(row, "reason"), "NVML");
}

static void take_health(struct evidence *evidence, json_t *row)
{
	if (!row_is_ok(row) && !is_nvml_failure(row))
		return;
	evidence->processes = fmax(evidence->processes, get_number(row, "processes"));
	evidence->utilization_pct =
		fmax(evidence->utilization_pct, get_number(row, "utilization_pct"));
	evidence->used_bytes = fmax(evidence->used_bytes, get_number(row, "used_bytes"));
	if (has_text(row, "moment", "load"))
		take_load(&evidence->load, row);
	else if (has_text(row, "moment", "before"))
		evidence->before = row;
	else
		evidence->latest = row;
	if (has_text(row, "moment", "after"))
		evidence->after = row;
}

static void note_failure(struct evidence *evidence, const char *table, const json_t *row)
{
	const json_t **first = &evidence->failure;

	if (has_text(row, "status", "corrupt")) {
		first = &evidence->corrupt;
		evidence->corrupt_table = *first ? evidence->corrupt_table : table;
	} else if (strstr(get_text(row, "reason"), "CUDA_ERROR_ECC_UNCORRECTABLE")) {
		first = &evidence->ecc_failure;
	} else if (is_nvml_failure(row)) {
		first = &evidence->nvml_failure;
	} else if (has_text(row, "status", "skipped") && get(row, "bytes")) {
		/* Whichever item needs that transfer will miss it. */
		return;
	}
	*first = *first ? *first : row;
}

static const struct {
	const char *table;
	void (*take)(struct evidence *evidence,
		     json_t *row); /* absent if only its failures count */
	bool on_device; /* its rates are bounded by the GPU's peak, and not by their own ceiling */
	bool paired;    /* a failure may be either GPU's */
} sources[] = {
	{ .table = "copy", .take = take_copy, .on_device = true },
	{ .table = "memory", .take = take_region, .on_device = true },
	{ .table = "host", .take = take_host },
	{ .table = "host_link", .take = take_link },
	{ .table = "host_path", .take = take_bridge },
	{ .table = "health", .take = take_health },
	{ .table = "soak" },
	{ .table = "peer", .take = take_peer, .paired = true },
};

static bool is_too_fast(const json_t *gpu, const json_t *row, bool on_device)
{
	double peak = fmax(get_number(gpu, "peak_gbps"), get_number(gpu, "rated_gbps"));

	if (!row_is_ok(row) || get_flag(row, "duplex"))
		return false;
	if (on_device)
		return !get_flag(row, "cached") &&
		       get_number(row, "traffic_gbps") > ROUNDING * peak;
	return get_number(row, "payload_gbps") > ROUNDING * get_number(row, "ceiling_gbps");
}

static bool has_lost_its_peak(const json_t *gpu)
{
	return !(get_number(gpu, "rated_gbps") > 0) && !get_flag(gpu, "integrated") &&
	       get_number(gpu, "bus_width_bits") > 0 &&
	       fmax(get_number(gpu, "rated_clock_mhz"), get_number(gpu, "memory_clock_mhz")) > 0;
}

/* A user who allows some memory to be in use expects the process that holds it. */
static double strangers(double processes, const struct limits *limits)
{
	return limits->items[ITEM_BUSY].given ? 0 : processes;
}

static bool is_much(double bytes, const struct limits *limits)
{
	return limit_judge(limits_get(limits, ITEM_BUSY, NULL), bytes / MIB) == VERDICT_FAIL;
}

/* Not by its utilisation, which may be left from a run that has ended. The worker waits that out.
 */
bool gpu_is_taken(const json_t *gpu, const struct limits *limits)
{
	return strangers(get_number(gpu, "processes"), limits) > 0 ||
	       is_much(get_number(gpu, "used_bytes"), limits);
}

static void look_for_strangers(struct evidence *evidence, const struct limits *limits)
{
	const json_t *gpu = evidence->gpu;
	double growth = evidence->used_bytes - get_number(evidence->before, "used_bytes");
	double utilization = evidence->utilization_pct;
	char *sign = evidence->busy;
	size_t size = sizeof(evidence->busy);

	evidence->seen_idle = limits_waive(limits, ITEM_BUSY) || !isnan(utilization) ||
			      (get(gpu, "used_bytes") && !isnan(growth));
	if (limits_waive(limits, ITEM_BUSY))
		return;
	if (is_much(get_number(gpu, "used_bytes"), limits))
		snprintf(sign, size, "%s of its memory was in use before the run",
			 format_rough_size(get_number(gpu, "used_bytes")).text);
	else if (gpu_is_taken(gpu, limits))
		snprintf(sign, size, "NVML listed a process on it before the run");
	else if (utilization > RESTING_PCT)
		snprintf(sign, size, "it stayed %g%% busy while gpusol was idle", utilization);
	else if (strangers(evidence->processes - 1, limits) > 0)
		snprintf(sign, size, "a process came to it during the run");
	else if (is_much(growth, limits))
		snprintf(sign, size, "%s of its memory was taken during the run",
			 format_rough_size(growth).text);
}

static struct evidence evidence_new(json_t *gpu)
{
	struct evidence evidence = {
		.gpu = gpu,
		.load = { .memory_mhz = NAN,
			  .temperature_c = NAN,
			  .slowdown_pct = NAN,
			  .throttle = "" },
		.processes = NAN,
		.utilization_pct = NAN,
		.used_bytes = NAN,
		.regions = json_array(),
		.bridges = json_array(),
	};

	for (size_t i = 0; i < RATE_KINDS; i++)
		evidence.rates[i].gbps = NAN;
	if (has_lost_its_peak(gpu))
		evidence.flaw = "it has a memory clock and a bus width, but no rated peak";
	return evidence;
}

struct dossier dossier_gather(const json_t *report, const struct limits *limits)
{
	struct dossier dossier = { 0 };

	json_each(gpu, get(report, "gpus"))
		array_append(dossier.gpus, dossier.count, evidence_new(gpu));
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		json_each(row, report_rows(report, sources[i].table)) {
			struct evidence *evidence = dossier_find(&dossier, get_number(row, "gpu"));

			if (!evidence)
				continue;
			if (is_too_fast(evidence->gpu, row, sources[i].on_device))
				evidence->flaw = "a rate is above what the hardware can do";
			if (row_has_failed(row) && !sources[i].paired)
				note_failure(evidence, sources[i].table, row);
			if (sources[i].take)
				sources[i].take(evidence, row);
		}
	}
	for (size_t i = 0; i < dossier.count; i++)
		look_for_strangers(&dossier.gpus[i], limits);
	return dossier;
}

void dossier_free(struct dossier *dossier)
{
	for (size_t i = 0; i < dossier->count; i++) {
		json_decref(dossier->gpus[i].regions);
		json_decref(dossier->gpus[i].bridges);
	}
	free(dossier->gpus);
}

struct evidence *dossier_find(const struct dossier *dossier, double index)
{
	for (size_t i = 0; i < dossier->count; i++)
		if (get_number(dossier->gpus[i].gpu, "index") == index)
			return &dossier->gpus[i];
	return NULL;
}

bool evidence_is_sound(const struct evidence *evidence)
{
	return !*evidence->busy && !evidence->corrupt && !evidence->ecc_failure &&
	       !evidence->failure && !evidence->flaw;
}

bool gpus_are_alike(const json_t *gpu, const json_t *other)
{
	for (const char *const *trait = gpu_traits; *trait; trait++)
		if (!same_value(get(gpu, *trait), get(other, *trait)))
			return false;
	return true;
}

double evidence_rise(const struct evidence *evidence, const char *key)
{
	double rise = get_number(evidence->latest, key) - get_number(evidence->before, key);

	return rise < 0 ? 0 : rise;
}
