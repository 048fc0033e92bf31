/* The tables "screen" and "compute": of each kind the better try, and of the kinds the worst. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "judge/facts/decoder.h"

#define MOST_SCREEN_KINDS 1000

/* The tries of one kind. */
struct tries {
	const json_t *steadiest;
	double flop, tflops, pct, mhz;
	unsigned count;
};

static bool is_whole(const json_t *row)
{
	return row_is_ok(row) && get_number(row, "sms") > 0 && get_number(row, "missed_sms") >= 0 &&
	       get_number(row, "flop_per_clock") > 0 && get_number(row, "sm_clock_mhz") > 0 &&
	       get_number(row, "slowest_pct") >= 0 &&
	       (get_number(row, "peak_flop_per_clock") > 0 ||
		has_word(row, "absent", "peak_flop_per_clock"));
}

static struct tries tries_of(struct row_list rows, const char *kind)
{
	struct tries tries = { .pct = NAN };

	for (size_t i = 0; i < rows.count; i++) {
		const json_t *row = rows.items[i];

		if (!has_text(row, "kind", kind) || !is_whole(row))
			continue;
		if (!(get_number(row, "slowest_pct") >= get_number(tries.steadiest, "slowest_pct")))
			tries.steadiest = row;
		tries.flop = fmax(tries.flop, get_number(row, "flop_per_clock"));
		tries.tflops = fmax(tries.tflops, get_number(row, "tflops"));
		tries.pct = fmax(tries.pct, 100 * get_number(row, "flop_per_clock") /
						    get_number(row, "peak_flop_per_clock"));
		tries.mhz = fmax(tries.mhz, get_number(row, "sm_clock_mhz"));
		tries.count++;
	}
	return tries;
}

/* True if the value is the worst so far. `sign` is 1 if more is worse, and -1 if less is. */
static bool keep_worst(struct fact *fact, double value, double sign, unsigned readings)
{
	if (isnan(value) || (fact->state == FACT_KNOWN && sign * value <= sign * fact->value))
		return false;
	*fact = fact_known(value, readings);
	return true;
}

static void take_kind(struct gpu_facts *gpu, enum fact_id kind, struct tries tries)
{
	struct fact *facts = gpu->facts;
	bool tensor = kind > FACT_FP32;

	facts[kind] = fact_known(tries.flop, tries.count);
	facts[kind - FACT_FP64 + FACT_FP64_TFLOPS] = fact_known(tries.tflops, tries.count);
	keep_worst(&facts[FACT_TESTED_SMS], get_number(tries.steadiest, "sms"), -1, tries.count);
	keep_worst(&facts[FACT_MISSED_SMS], get_number(tries.steadiest, "missed_sms"), 1,
		   tries.count);
	keep_worst(&facts[FACT_COMPUTE_CLOCK], tries.mhz, -1, tries.count);
	if (keep_worst(&facts[tensor ? FACT_TENSOR_PCT : FACT_FMA_PCT], tries.pct, -1, tries.count))
		gpu->weak_kinds[tensor] = fact_key(kind);
	if (keep_worst(&facts[FACT_SLOWEST_SM_PCT], get_number(tries.steadiest, "slowest_pct"), 1,
		       tries.count)) {
		facts[FACT_SLOWEST_SM] =
			fact_known((double)get_integer(tries.steadiest, "slowest_sm"), 1);
		gpu->slow_kind = fact_key(kind);
	}
}

static void add_untested(const struct decoder *decoder, struct gpu_facts *gpu, const char *kinds,
			 const char *reason)
{
	gpu->untested = store_text(decoder->store, "%s%s%s (%s)", gpu->untested,
				   *gpu->untested ? "; " : "", kinds, reason);
}

static void take_screen(const struct decoder *decoder, struct gpu_facts *gpu, const json_t *row)
{
	json_t *lacking = get(row, "not_tested");
	autofree char *digests = xstrdup(" ");
	json_auto_t *reasons = json_object();
	const char *key;
	json_t *value;

	if (!json_object_size(get(row, "digests")) || !(get_number(row, "missed_sms") >= 0) ||
	    json_object_size(get(row, "digests")) + json_object_size(lacking) > MOST_SCREEN_KINDS)
		return;
	json_object_foreach(get(row, "digests"), key, value)
		text_add(&digests, "", "%.64s=%.64s ", key, get_text(get(row, "digests"), key));
	json_object_foreach(lacking, key, value) {
		const char *reason = get_text(lacking, key);

		put_textf(reasons, reason, "%s%s%.64s", get_text(reasons, reason),
			  get(reasons, reason) ? ", " : "", key);
	}
	json_object_foreach(reasons, key, value)
		add_untested(decoder, gpu, get_text(reasons, key), key);
	gpu->screen.digests = store_copy(decoder->store, digests);
	gpu->screen.work = decode_text(decoder, row, "work");
	gpu->facts[FACT_SCREENED_KINDS] =
		fact_known((double)json_object_size(get(row, "digests")), 1);
	keep_worst(&gpu->facts[FACT_MISSED_SMS], get_number(row, "missed_sms"), 1, 2);
}

void derive_arithmetic(const struct decoder *decoder, size_t place)
{
	struct gpu_facts *gpu = &decoder->run->gpus[place];
	struct row_list rows = decoder->rows[place][ROWS_COMPUTE];
	struct row_list screens = decoder->rows[place][ROWS_SCREEN];
	bool expected = decoder->run->kind == RUN_FULL || !strcmp(decoder->run->command, "compute");
	bool gathered =
		rows.count || (expected && state_without(decoder, "compute") == FACT_MISSING);
	size_t unexplained = rows.count;
	bool partial = false;

	for (enum fact_id kind = FACT_FP64; kind <= FACT_FP8; kind++) {
		struct tries tries = tries_of(rows, fact_key(kind));

		gpu->facts[kind].state = FACT_ABSENT;
		gpu->facts[kind - FACT_FP64 + FACT_FP64_TFLOPS].state = FACT_ABSENT;
		if (tries.count)
			take_kind(gpu, kind, tries);
		unexplained -= tries.count;
		partial |= tries.count == 1 && decoder->run->kind == RUN_FULL;
	}
	/* A kind that the driver is too old for is lost alone. */
	gpu->untested = "";
	array_each(row, rows.items, rows.count) {
		if (!has_text(*row, "status", status_name(STATUS_SKIPPED)))
			continue;
		unexplained--;
		add_untested(decoder, gpu, get_text(*row, "kind"), get_text(*row, "reason"));
	}
	gpu->facts[FACT_SCREENED_KINDS].state =
		(unsigned char)(expected ? state_without(decoder, "screen") : FACT_ABSENT);
	if (screens.count)
		take_screen(decoder, gpu, screens.items[0]);
	for (enum fact_id id = FACT_FMA_PCT; id <= FACT_TENSOR_PCT; id++)
		if (is_known(gpu, FACT_TESTED_SMS) && !is_known(gpu, id) && !unexplained)
			gpu->facts[id].state = FACT_ABSENT;
	if (is_known(gpu, FACT_BURN_IN_MISSED))
		keep_worst(&gpu->facts[FACT_MISSED_SMS], value_of(gpu, FACT_BURN_IN_MISSED), 1, 2);
	if (is_known(gpu, FACT_BURN_IN_CLOCK))
		keep_worst(&gpu->facts[FACT_COMPUTE_CLOCK], value_of(gpu, FACT_BURN_IN_CLOCK), -1,
			   2);
	for (enum fact_id id = FACT_TESTED_SMS; id <= FACT_COMPUTE_CLOCK; id++) {
		gpu->facts[id].partial = partial || unexplained;
		if (!gathered)
			gpu->facts[id].state = FACT_NOT_GATHERED;
	}
}
