/* From the rows of a report to rates. Tables describe themselves, so any command's will do. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "base/text.h"
#include "judge/facts/decoder.h"

/*
 * Parameters that say which try or which place a row is, rather than what it measured. The best
 * try counts, and the median of the places. What a NUMA node means to a GPU is in "local".
 */
#define TRIES KEYS("gpu", "attempt", "numa_node")
#define PLACES KEYS("peer", "offset", "time_s")
/* Results that part one measurement from another as a parameter does. */
#define CONDITIONS KEYS("bytes", "local", "instruction")
/* A pair stays the same measurement whatever its route, or a lost link would go unnoticed. */
#define ROUTES KEYS("route", "junction")

/* How to read the rows of one table. */
struct reading_plan {
	const char *table;
	const json_t *metric;
	const char *place;
	json_t *parts; /* the columns that make the label */
};

/* One row. */
struct
try {
	struct rate rate;
	double place;
};

/* How well a column stands for its table; 0 if it cannot. */
static int merit(const json_t *table, const json_t *column)
{
	/* Shares and ratios only restate another metric, and plain counts are of errors. */
	if (!has_text(column, "role", "metric") || !get(column, "better") ||
	    !*get_text(column, "unit") || has_text(column, "unit", "%") ||
	    has_text(column, "unit", "x"))
		return 0;
	if (has_any_text(column, "key", KEYS("traffic_gbps", "flop_per_clock")))
		return 3;
	return has_text(column, "key", get_text(get(table, "chart"), "value")) ? 2 : 1;
}

static struct reading_plan plan_for(const struct decoder *decoder, const json_t *table,
				    json_t *parts)
{
	struct reading_plan plan = { .table = decode_text(decoder, table, "name"),
				     .place = "",
				     .parts = parts };

	json_each(column, get(table, "columns")) {
		bool parameter = has_text(column, "role", "parameter");

		if (merit(table, column) > merit(table, plan.metric))
			plan.metric = column;
		if (parameter && has_any_text(column, "key", PLACES))
			plan.place = get_text(column, "key");
		else if (parameter ? !has_any_text(column, "key", TRIES)
				   : has_any_text(column, "key", CONDITIONS))
			json_array_append(parts, column);
	}
	return plan;
}

static void add_part(char **label, const json_t *column, const json_t *row)
{
	const char *key = get_text(column, "key");
	const json_t *value = get(row, key);
	bool is_offset = has_text(column, "style", "offset");

	if (!value || json_is_false(value) || (is_offset && get_number(row, key) == 0))
		return;
	if (!json_is_number(value))
		text_add(label, "", " %.255s", json_is_string(value) ? get_text(row, key) : key);
	else if (has_text(column, "unit", "B") && !is_offset)
		text_add(label, "", " %s", format_size(get_integer(row, key)).text);
	else
		text_add(label, "", " %s=%.15g", key, get_number(row, key));
}

static enum rate_kind kind_of(const json_t *metric, const json_t *row, bool of_pair)
{
	if (has_text(metric, "key", "traffic_gbps") && !get_flag(row, "cached"))
		return RATE_MEMORY;
	if (has_text(metric, "key", "flop_per_clock"))
		return RATE_COMPUTE;
	if (has_text(metric, "key", "tflops"))
		return RATE_CLOCK;
	if (of_pair && has_text(metric, "unit", "GB/s") && !get_flag(row, "duplex"))
		return RATE_PEER;
	return get_flag(row, "together") ? RATE_TOGETHER : RATE_LINK;
}

static const struct measurement *measurement_of(const struct decoder *decoder,
						const struct reading_plan *plan, const json_t *row,
						bool of_pair)
{
	autofree char *label = xstrdup("");

	json_each(column, plan->parts)
		if (!of_pair || !has_any_text(column, "key", ROUTES))
			add_part(&label, column, row);
	return store_measurement(
		decoder->store,
		(struct measurement){
			.table = plan->table,
			.label = store_copy(decoder->store, label),
			.unit = decode_text(decoder, plan->metric, "unit"),
			.kind = kind_of(plan->metric, row, of_pair),
			.lower_is_better = has_text(plan->metric, "better", "lower"),
			.by_driver = has_text(row, "requested", "driver"),
		});
}

/* The fact of a check that this row went into, if any. */
static enum fact_id fact_of(const struct rate *rate, const char *table, const json_t *row)
{
	enum rows rows = decode_kind_of_row(table, row);
	double bytes = get_number(row, "bytes");

	if (rate->pair)
		return rate->of->by_driver && bytes == rate->pair->push.bytes ? FACT_BEST_PAIR
									      : FACT_NONE;
	for (enum fact_id id = FACT_COPY; id <= FACT_UPLOAD_TOGETHER; id++)
		if (rows == fact_rows(id) && bytes == rate->gpu->facts[id].bytes)
			return id;
	for (enum fact_id id = FACT_FP64; rows == ROWS_COMPUTE && id <= FACT_FP8; id++)
		if (has_text(row, "kind", fact_key(id)))
			return id;
	return FACT_NONE;
}

static bool read_try(const struct decoder *decoder, const struct reading_plan *plan,
		     const json_t *row, const json_t **firsts, struct try *try)
{
	const struct run *run = decoder->run;
	const struct gpu_facts *gpu = run_gpu(run, get_number(row, "gpu"));
	double value = get_number(row, get_text(plan->metric, "key"));

	if (!row_is_ok(row) || !gpu || !(value > 0) || get(row, "peer_host"))
		return false;

	const struct pair *pair = run_pair(run, gpu, run_gpu(run, get_number(row, "peer")));
	const json_t **first = &firsts[gpu - run->gpus];

	/* Regions go by the size of the first: the last is whatever was left. */
	if (!*first || strcmp(plan->place, "offset") != 0)
		*first = row;
	try->place = fmax(get_number(row, plan->place), -1);
	try->rate = (struct rate){ .of = measurement_of(decoder, plan, *first, pair),
				   .gpu = gpu,
				   .pair = pair,
				   .spread_pct = get_number(row, "spread_pct") };
	try->rate.value = try->rate.of->lower_is_better ? 1 / value : value;
	if (run->kind & RUN_CHECK)
		try->rate.fact = fact_of(&try->rate, plan->table, row);
	return isfinite(try->rate.value);
}

static int compare_rates(const struct rate *a, const struct rate *b)
{
	int order = ORDER(a->gpu, b->gpu);

	order = order || a->of == b->of ? order : strcmp(a->of->label, b->of->label);
	return order || !a->pair || !b->pair ? order : ORDER(a->pair, b->pair);
}

/* By rate and place, and then the fastest first. */
static int compare_tries(const void *left, const void *right)
{
	const struct try *a = left;
	const struct try *b = right;
	int order = compare_rates(&a->rate, &b->rate);

	order = order ? order : ORDER(a->place, b->place);
	return order ? order : ORDER(b->rate.value, a->rate.value);
}

static void add_rate(struct run *run, struct rate rate)
{
	struct gpu_facts *gpu = &run->gpus[rate.gpu - run->gpus];

	run->rate_sum += rate.value;
	array_append(gpu->rates, gpu->rate_count, rate);
}

/* A check's own rates are what their facts say: a third try after a fall outweighs the first. */
static void fold_tries(struct run *run, const struct try *tries, size_t count)
{
	autofree double *bests = xcalloc(count, sizeof(*bests));
	struct rate rate = tries->rate;
	size_t places = 0;

	for (size_t i = 0; i < count; i++)
		if (!i || tries[i].place != tries[i - 1].place)
			bests[places++] = tries[i].rate.value;
	rate.value = stats_median(bests, places);
	rate.readings = (unsigned)count;
	if (rate.fact && !rate.pair && is_known(rate.gpu, rate.fact))
		rate.value = value_of(rate.gpu, rate.fact);
	add_rate(run, rate);
}

static void read_table(const struct decoder *decoder, const json_t *table)
{
	json_auto_t *parts = json_array();
	const struct reading_plan plan = plan_for(decoder, table, parts);
	const json_t *rows = plan.metric ? get(table, "rows") : NULL;
	autofree const json_t **firsts = xcalloc(decoder->run->count, sizeof(void *));
	autofree struct try *tries = xcalloc(json_array_size(rows), sizeof(*tries));
	size_t count = 0;

	json_each(row, rows)
		count += read_try(decoder, &plan, row, firsts, &tries[count]);
	qsort(tries, count, sizeof(*tries), compare_tries);
	each_group(first, end, count, !compare_rates(&tries[first].rate, &tries[end].rate))
		fold_tries(decoder->run, &tries[first], end - first);
}

static void add_clock(const struct decoder *decoder, const struct gpu_facts *gpu, enum fact_id id,
		      const char *label)
{
	struct measurement clock = {
		.table = "clock", .label = label, .unit = "MHz", .kind = RATE_CLOCK
	};

	if (decoder->run->kind & RUN_CHECK && value_of(gpu, id) > 0)
		add_rate(decoder->run,
			 (struct rate){ .of = store_measurement(decoder->store, clock),
					.gpu = gpu,
					.value = value_of(gpu, id),
					.spread_pct = NAN,
					.readings = gpu->facts[id].readings,
					.fact = id });
}

void decode_rates(const struct decoder *decoder)
{
	json_each(table, get(decoder->report, "tables"))
		read_table(decoder, table);
	array_each(gpu, decoder->run->gpus, decoder->run->count) {
		add_clock(decoder, gpu, FACT_SM_CLOCK, " of the SMs under load");
		/* A burn-in lowers that one, and has a rate of its own. */
		if (!is_known(gpu, FACT_BURN_IN_CLOCK))
			add_clock(decoder, gpu, FACT_COMPUTE_CLOCK, " of the SMs in arithmetic");
		if (gpu->rate_count)
			gpu->rates = allocated(
				reallocarray(gpu->rates, gpu->rate_count, sizeof(*gpu->rates)));
	}
}
