#include "judge/facts/decode.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

/* A report's figures are rounded. */
#define ROUNDING 1.001
#define STORE_CHUNK_BYTES 2048

static bool is_slice(const json_t *entry)
{
	return !strncmp(get_text(entry, "uuid"), "MIG-", 4);
}

const struct profile *entry_profile(const json_t *entry)
{
	char *minor;
	long major = strtol(get_text(entry, "compute_capability"), &minor, 10);

	return profile_find((struct card_model){
		.name = is_slice(entry) ? "" : get_text(entry, "name"),
		.major = (double)major,
		.minor = *minor ? strtod(minor + 1, NULL) : 0,
		.sms = get_number(entry, "sm_count"),
		.integrated = get_flag(entry, "integrated"),
	});
}

static void add_failure(const struct decoder *decoder, struct gpu_facts *gpu, const json_t *row,
			const char *table, enum rows rows)
{
	struct failure failure = *decode_failure(decoder, row, table);

	failure.rows = rows;
	array_append(gpu->failures, gpu->failure_count, failure);
}

static void add_row(const struct decoder *decoder, const struct gpu_facts *gpu, enum rows rows,
		    const json_t *row)
{
	struct row_list *list = &decoder->rows[gpu - decoder->node->gpus][rows];

	list->items = array_grow(list->items, list->count, sizeof(void *));
	list->items[list->count++] = row;
}

static void decode_entry(const struct decoder *decoder, struct gpu_facts *gpu, const json_t *entry)
{
	*gpu = (struct gpu_facts){
		.index = get_number(entry, "index"),
		.name = decoder_keep(decoder, get_text(entry, "name")),
		.uuid = decoder_keep(decoder, get_text(entry, "uuid")),
		.serial = decoder_keep(decoder, get_text(entry, "serial")),
		.pci = decoder_keep(decoder, get_text(entry, "pci")),
		.vbios = decoder_keep(decoder, get_text(entry, "vbios")),
		.inforom = decoder_keep(decoder, get_text(entry, "inforom")),
		.profile = entry_profile(entry),
		.slice = is_slice(entry),
		.integrated = get_flag(entry, "integrated"),
		.c2c = get_flag(entry, "c2c"),
		.located = get(entry, "numa_nodes"),
	};
	add_row(decoder, gpu, ROWS_ENTRY, entry);
	if (get(entry, "reason") || get(entry, "status"))
		add_failure(decoder, gpu, entry, "", ROWS_ENTRY);
	else if (!*gpu->name || !get(entry, "compute_capability") || isnan(gpu->index))
		gpu->flaw = "it does not say what kind of GPU this is";
	decoder->node->narrowed |= gpu->slice;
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
	{ .table = "compute", .rows = ROWS_COMPUTE },
	{ .table = "host_link", .rows = ROWS_LINK, .describes = true },
	{ .table = "host_path", .rows = ROWS_BRIDGE, .describes = true },
};

static bool is_too_fast(const json_t *entry, const json_t *row)
{
	double peak = fmax(get_number(entry, "peak_gbps"), get_number(entry, "rated_gbps"));

	if (get(row, "direction"))
		return get_number(row, "payload_gbps") > ROUNDING * get_number(row, "ceiling_gbps");
	return !get_flag(row, "cached") && get_number(row, "traffic_gbps") > ROUNDING * peak;
}

static void take_row(const struct decoder *decoder, const struct source *source, const char *table,
		     const json_t *row)
{
	struct node_facts *node = decoder->node;
	struct gpu_facts *gpu = node_gpu(node, get_number(row, "gpu"));
	bool paired = get(row, "peer") && node->kind & RUN_CHECK;
	enum rows rows = source->sort ? source->sort(row) : source->rows;
	bool ok = row_is_ok(row);

	if (!gpu || (paired && !node_gpu(node, get_number(row, "peer")))) {
		if (source->table || get(row, "status"))
			node->flaw = "it has rows for a GPU that it does not list";
		return;
	}
	gpu->measured |= ok;
	if (ok && node->kind & RUN_CHECK &&
	    is_too_fast(decoder->rows[gpu - node->gpus][ROWS_ENTRY].items[0], row))
		gpu->flaw = "a rate is above what the hardware can do";
	if (ok && source->sort == sort_health && rows == ROWS_OTHER)
		gpu->flaw = "a reading does not say when it was taken";
	if (!ok && !paired && (get(row, "status") || (source->table && !source->describes)))
		add_failure(decoder, gpu, row, table, rows);
	if (rows != ROWS_OTHER)
		add_row(decoder, gpu, rows, row);
	if (rows == ROWS_LOAD || rows == ROWS_BURN_IN)
		add_row(decoder, gpu, ROWS_HEAT, row);
	if (rows == ROWS_REST && !has_text(row, "moment", "after-peers"))
		add_row(decoder, gpu, ROWS_ALONE, row);
	gpu->finished |= rows == ROWS_REST && has_text(row, "moment", "after");
}

static void take_table(const struct decoder *decoder, const json_t *table)
{
	const char *name = get_text(table, "name");
	const json_t *rows = get(table, "rows");
	const struct source *source = &(struct source){ 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (!strcmp(name, sources[i].table))
			source = &sources[i];
	if (json_array_size(rows) < get_integer(table, "row_count"))
		decoder->node->flaw = "rows have been taken out of it";
	json_each(row, rows)
		take_row(decoder, source, name, row);
}

static struct fact host_count(const json_t *host, const char *key)
{
	return get_number(host, key) >= 0 ? fact_known(get_number(host, key), 1)
					  : (struct fact){ 0 };
}

/* The host's entry has the source and the number of the error that the note tells of. */
static void decode_run_failure(const struct decoder *decoder)
{
	const json_t *report = decoder->report;
	json_auto_t *outcome = json_object();
	struct node_facts *node = decoder->node;
	const char *reason = !node->count ? "the report has no GPU"
			     : !get_flag(report, "complete")
				     ? "the report is not marked as complete"
				     : NULL;

	json_each(note, get(report, "notes"))
		if (note_is(note, NOTE_ERROR))
			reason = get_text(note, "text");
	if (!reason)
		return;
	json_object_update(outcome, get(report, "host"));
	put_text(outcome, "reason", reason);
	node->failure = decode_failure(decoder, outcome, "");
}

static void decode_host(const struct decoder *decoder)
{
	const json_t *host = get(decoder->report, "host");
	struct node_facts *node = decoder->node;

	node->host = decoder_keep(decoder, get_text(host, "name"));
	node->command = decoder_keep(decoder, get_text(decoder->report, "subcommand"));
	node->driver = decoder_keep(decoder, get_text(host, "driver"));
	node->version = decoder_keep(decoder, get_text(decoder->report, "version"));
	node->visible = host_count(host, "visible_gpus");
	node->on_bus = host_count(host, "pci_gpus");
	node->narrowed = get_flag(host, "gpus_filtered");
	if (node->count < get_integer(host, "selected_gpus"))
		node->flaw = "a GPU has been taken out of it";
	decode_run_failure(decoder);
}

struct node_facts node_decode(const json_t *report, enum run_kind kind)
{
	const json_t *entries = get(report, "gpus");
	size_t count = json_array_size(entries);
	struct node_facts node = { .kind = kind,
				   .gpus = xcalloc(count, sizeof(*node.gpus)),
				   .count = count,
				   .store = xcalloc(1, sizeof(*node.store)) };
	const struct decoder decoder = {
		.report = report,
		.node = &node,
		.rows = xcalloc(count, sizeof(*decoder.rows)),
	};

	obstack_specify_allocation(node.store, STORE_CHUNK_BYTES, 0, malloc, free);
	decode_host(&decoder);
	json_each(entry, entries)
		decode_entry(&decoder, &node.gpus[entry_index], entry);
	json_each(table, get(report, "tables"))
		take_table(&decoder, table);
	for (size_t i = 0; i < count; i++) {
		fold_facts(&decoder, i);
		derive_facts(&decoder, i);
		derive_arithmetic(&decoder, i);
	}
	if (kind == RUN_FULL)
		decode_pairs(&decoder);
	decode_ports(&decoder);
	for (size_t i = 0; i < count * ROWS_COUNT; i++)
		free(decoder.rows[i / ROWS_COUNT][i % ROWS_COUNT].items);
	free(decoder.rows);
	return node;
}

enum run_kind report_kind(const json_t *report)
{
	const json_t *criteria = get(report, "criteria");

	if (criteria || has_text(report, "subcommand", "check"))
		return get_flag(criteria, "quick") &&
				       !json_array_size(report_rows(report, "memory"))
			       ? RUN_QUICK
			       : RUN_FULL;
	return has_text(report, "subcommand", "memory") ? RUN_MEMORY : RUN_OTHER;
}

struct node_facts entry_decode(json_t *entry)
{
	json_auto_t *report = json_pack("{s[O]}", "gpus", entry);

	return node_decode(report, RUN_OTHER);
}
