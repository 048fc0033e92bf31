#include "judge/facts/decode.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

/* A report's figures are rounded. */
#define ROUNDING 1.001
/* By how much the clocks of two machines may differ. */
#define CLOCK_SLACK_SECONDS 300

static bool is_slice(const json_t *entry)
{
	return !strncmp(get_text(entry, "uuid"), "MIG-", 4);
}

static const struct profile *entry_profile(const json_t *entry)
{
	char *minor;
	long major = strtol(get_text(entry, "compute_capability"), &minor, 10);

	return profile_find((struct card_model){
		.name = is_slice(entry) ? "" : get_text(entry, "name"),
		.major = (double)major,
		.minor = *minor ? strtod(minor + 1, NULL) : 0,
		.integrated = get_flag(entry, "integrated"),
	});
}

void report_name_profiles(json_t *report)
{
	json_each(entry, get(report, "gpus")) {
		const struct profile *profile = entry_profile(entry);

		if (!get(entry, "name"))
			continue;
		put_text(entry, "profile", profile->name);
		put_text(entry, "profile_figures", figures_name(profile->figures));
		put_text(entry, "profile_source", profile->source);
	}
}

static void add_failure(const struct decoder *decoder, struct gpu_facts *gpu, const json_t *row,
			const char *table, enum rows rows)
{
	struct failure failure = decode_failure(decoder, row, table);

	failure.rows = rows;
	array_append(gpu->failures, gpu->failure_count, failure);
}

static void add_row(const struct decoder *decoder, const struct gpu_facts *gpu, enum rows rows,
		    const json_t *row)
{
	struct row_list *list = &decoder->rows[gpu - decoder->run->gpus][rows];

	list->items = array_grow(list->items, list->count, sizeof(void *));
	list->items[list->count++] = row;
}

static void decode_entry(const struct decoder *decoder, struct gpu_facts *gpu, const json_t *entry)
{
	autofree char *place = entry_place(entry);

	*gpu = (struct gpu_facts){
		.run = decoder->run,
		.index = get_number(entry, "index"),
		.name = decode_text(decoder, entry, "name"),
		.uuid = decode_text(decoder, entry, "uuid"),
		.serial = decode_text(decoder, entry, "serial"),
		.pci = decode_text(decoder, entry, "pci"),
		.place = store_copy(decoder->store, place),
		.vbios = decode_text(decoder, entry, "vbios"),
		.inforom = decode_text(decoder, entry, "inforom"),
		.profile = entry_profile(entry),
		.slice = is_slice(entry),
		.integrated = get_flag(entry, "integrated"),
		.c2c = get_flag(entry, "c2c"),
		.peak_given = has_text(entry, "peak_source", "user"),
		.located = get(entry, "numa_nodes"),
	};
	add_row(decoder, gpu, ROWS_ENTRY, entry);
	if (get(entry, "reason") || get(entry, "status"))
		add_failure(decoder, gpu, entry, "", ROWS_ENTRY);
	else if (!*gpu->name || !get(entry, "compute_capability") || isnan(gpu->index))
		gpu->flaw = "it does not say what kind of GPU this is";
	decoder->run->narrowed |= gpu->slice;
}

static enum rows sort_copy(const json_t *row)
{
	if (get_integer(row, "src_offset") || get_integer(row, "dst_offset") ||
	    get(row, "row_bytes"))
		return ROWS_OTHER;
	if (has_text(row, "requested", "driver"))
		return ROWS_DRIVER_COPY;
	if (!has_text(row, "requested", "ptx"))
		return ROWS_OTHER;
	return has_text(row, "op", "copy")    ? ROWS_COPY
	       : has_text(row, "op", "read")  ? ROWS_READ
	       : has_text(row, "op", "write") ? ROWS_WRITE
					      : ROWS_OTHER;
}

static enum rows sort_host(const json_t *row)
{
	bool up = has_text(row, "direction", "h2d");

	if (!has_text(row, "memory", "pinned") || !has_text(row, "requested", "driver") ||
	    get_flag(row, "duplex") || !get(row, "direction") || !get(row, "together"))
		return ROWS_OTHER;
	if (get_flag(row, "together"))
		return up ? ROWS_UPLOAD_TOGETHER : ROWS_OTHER;
	return up ? ROWS_UPLOAD : ROWS_DOWNLOAD;
}

static enum rows sort_health(const json_t *row)
{
	return has_text(row, "moment", "load") ? ROWS_LOAD
	       : get(row, "moment")            ? ROWS_REST
					       : ROWS_OTHER;
}

static const struct source {
	const char *table;
	enum rows (*sort)(const json_t *row); /* absent if all are of one kind */
	enum rows rows;
	bool describes; /* its rows have no status */
} sources[] = {
	{ .table = "copy", .sort = sort_copy },
	{ .table = "host", .sort = sort_host },
	{ .table = "health", .sort = sort_health },
	{ .table = "memory", .rows = ROWS_REGION },
	{ .table = "xids", .rows = ROWS_XID, .describes = true },
	{ .table = "soak", .rows = ROWS_LOAD },
	{ .table = "burn_in", .rows = ROWS_BURN_IN },
	{ .table = "swings", .rows = ROWS_SWING },
	{ .table = "compute", .rows = ROWS_COMPUTE },
	{ .table = "screen", .rows = ROWS_SCREEN },
	{ .table = "host_link", .rows = ROWS_LINK, .describes = true },
	{ .table = "host_path", .rows = ROWS_BRIDGE, .describes = true },
};

static const struct source *source_named(const char *table)
{
	static const struct source other;

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (!strcmp(table, sources[i].table))
			return &sources[i];
	return &other;
}

enum rows decode_kind_of_row(const char *table, const json_t *row)
{
	const struct source *source = source_named(table);

	return source->sort ? source->sort(row) : source->rows;
}

/* The failure of a pair is the pair's. Outside a check, that goes only for a fault. */
static bool is_of_pair(const struct decoder *decoder, const char *table, const json_t *row)
{
	if (!get(row, "peer") || decoder->run->kind & RUN_CHECK)
		return get(row, "peer");
	if (strcmp(table, "peer") != 0 || same_value(get(row, "peer"), get(row, "gpu")))
		return false;

	struct failure failure = decode_failure(decoder, row, table);

	return failure_is_fault(&failure);
}

static void fail_run(const struct decoder *decoder, const json_t *outcome)
{
	struct failure failure = decode_failure(decoder, outcome, "");

	if (!decoder->run->failure)
		decoder->run->failure = duplicate(&failure);
}

static bool is_too_fast(const json_t *entry, const json_t *row)
{
	double peak = fmax(get_number(entry, "peak_gbps"), get_number(entry, "rated_gbps"));

	if (get(row, "direction"))
		return get_number(row, "payload_gbps") > ROUNDING * get_number(row, "ceiling_gbps");
	return !get_flag(row, "cached") && get_number(row, "traffic_gbps") > ROUNDING * peak;
}

static void take_row(const struct decoder *decoder, const char *table, const json_t *row)
{
	const struct source *source = source_named(table);
	struct run *run = decoder->run;
	struct gpu_facts *gpu = run_gpu(run, get_number(row, "gpu"));
	bool paired = is_of_pair(decoder, table, row);
	enum rows rows = decode_kind_of_row(table, row);
	bool ok = row_is_ok(row);

	if (!gpu || (paired && !run_gpu(run, get_number(row, "peer")))) {
		if (!get(row, "gpu") && row_has_failed(row))
			fail_run(decoder, row);
		else if (source->table || get(row, "status"))
			run->flaw = "it has rows for a GPU that it does not list";
		return;
	}
	gpu->measured |= ok;
	if (ok && run->kind & RUN_CHECK &&
	    is_too_fast(decoder->rows[gpu - run->gpus][ROWS_ENTRY].items[0], row))
		gpu->flaw = "a rate is above what the hardware can do";
	if (ok && source->sort == sort_health && rows == ROWS_OTHER)
		gpu->flaw = "a reading does not say when it was taken";
	if (!ok && !paired && (get(row, "status") || (source->table && !source->describes)))
		add_failure(decoder, gpu, row, table, rows);
	if (rows != ROWS_OTHER)
		add_row(decoder, gpu, rows, row);
	if (rows == ROWS_LOAD || rows == ROWS_BURN_IN || (rows == ROWS_SWING && ok))
		add_row(decoder, gpu, ROWS_HEAT, row);
	if (rows == ROWS_REST && !has_text(row, "moment", "after-peers"))
		add_row(decoder, gpu, ROWS_ALONE, row);
	gpu->finished |= rows == ROWS_REST && has_text(row, "moment", "after");
}

/* Not one of two nodes, nor of a group of ranks, unless one GPU of this node got wrong data. */
static bool is_of_one_gpu(const char *table, const json_t *row)
{
	if (!strcmp(table, "collective"))
		return get(row, "gpu") && !get(row, "hosts") &&
		       row_outcome(row).status == STATUS_CORRUPT;
	return !get(row, "peer_host") && strcmp(table, "multicast") != 0;
}

static void take_table(const struct decoder *decoder, const json_t *table)
{
	const char *name = get_text(table, "name");
	const json_t *rows = get(table, "rows");

	if (json_array_size(rows) < get_integer(table, "row_count") ||
	    (json_array_size(rows) && !get(table, "columns")))
		decoder->run->flaw = "rows or columns have been taken out of it";
	json_each(row, rows)
		if (is_of_one_gpu(name, row))
			take_row(decoder, name, row);
}

static struct fact host_count(const json_t *host, const char *key)
{
	return get_number(host, key) >= 0 ? fact_known(get_number(host, key), 1)
					  : (struct fact){ 0 };
}

/* That leaves a report of gpusol net incomplete, and its session says whom it concerns. */
static bool has_lost_peer(const struct run *run)
{
	array_each(session, run->sessions, run->session_count)
		if (session->failure.status == STATUS_ERROR ||
		    session->failure.status == STATUS_TIMEOUT)
			return true;
	return false;
}

/* The host's entry has the source and the number of the error that the note tells of. */
static void decode_run_failure(const struct decoder *decoder)
{
	const json_t *report = decoder->report;
	json_auto_t *outcome = json_object();
	struct run *run = decoder->run;
	/* With host memory, gpusol net needs no GPU. */
	const char *reason =
		!run->count && strcmp(run->command, "net") != 0 ? "the report has no GPU"
		: run->is_incomplete && !has_lost_peer(run) ? "the report is not marked as complete"
							    : NULL;

	json_each(note, get(report, "notes"))
		if (note_is(note, NOTE_ERROR))
			reason = get_text(note, "text");
	if (!reason)
		return;
	json_object_update(outcome, get(report, "host"));
	put_text(outcome, "reason", reason);
	fail_run(decoder, outcome);
}

static void decode_host(const struct decoder *decoder)
{
	const json_t *host = get(decoder->report, "host");
	struct run *run = decoder->run;
	double started = report_started(decoder->report);

	run->host_name = decode_text(decoder, host, "name");
	run->serial = decode_text(decoder, host, "serial");
	run->command = decode_text(decoder, decoder->report, "subcommand");
	run->driver = decode_text(decoder, host, "driver");
	run->version = decode_text(decoder, decoder->report, "version");
	run->started = fmax(started, 0);
	run->dating = isnan(started)                                       ? DATED_NOT
		      : started > (double)time(NULL) + CLOCK_SLACK_SECONDS ? DATED_AHEAD
									   : DATED_WELL;
	run->is_incomplete = !get_flag(decoder->report, "complete");
	run->listens = get_flag(host, "listener");
	run->visible = host_count(host, "visible_gpus");
	run->on_bus = host_count(host, "pci_gpus");
	run->narrowed = get_flag(host, "gpus_filtered");
	if (run->count < get_integer(host, "selected_gpus"))
		run->flaw = "a GPU has been taken out of it";
	decode_run_failure(decoder);
}

static enum run_kind kind_of_report(const json_t *report)
{
	const json_t *criteria = get(report, "criteria");

	if (!criteria && !has_text(report, "subcommand", "check"))
		return has_text(report, "subcommand", "memory") ? RUN_MEMORY : RUN_OTHER;
	return get_flag(criteria, "quick") && !json_array_size(report_rows(report, "memory"))
		       ? RUN_QUICK
		       : RUN_FULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): for a baseline, which has none of its own */
struct run *run_decode(const json_t *report, struct store *store)
{
	const json_t *entries = get(report, "gpus");
	size_t count = json_array_size(entries);
	struct run *run = xcalloc(1, sizeof(*run));
	const struct decoder decoder = { .report = report,
					 .store = store,
					 .run = run,
					 .rows = xcalloc(count, sizeof(*decoder.rows)) };

	*run = (struct run){ .kind = kind_of_report(report),
			     .gpus = xcalloc(count, sizeof(*run->gpus)),
			     .count = count };
	decode_sessions(&decoder);
	decode_host(&decoder);
	json_each(entry, entries)
		decode_entry(&decoder, &run->gpus[entry_index], entry);
	json_each(table, get(report, "tables"))
		take_table(&decoder, table);
	for (size_t i = 0; i < count; i++) {
		fold_facts(&decoder, i);
		derive_facts(&decoder, i);
		derive_arithmetic(&decoder, i);
	}
	decode_pairs(&decoder);
	decode_ports(&decoder);
	decode_node(&decoder);
	decode_groups(&decoder);
	decode_rates(&decoder);
	decode_criteria(&decoder);
	for (size_t i = 0; i < count * ROWS_COUNT; i++)
		free(decoder.rows[i / ROWS_COUNT][i % ROWS_COUNT].items);
	free(decoder.rows);
	return run;
}
