/* A libFuzzer target: whatever loads goes to every renderer, and every judge of saved reports. */
#include <locale.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/explain/explain.h"
#include "judge/findings/check.h"
#include "judge/findings/compare.h"
#include "render/render.h"
#include "report/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static void require(bool holds, const char *what, const char *where)
{
	if (holds)
		return;
	fprintf(stderr, "broken: %s, in %s\n", what, where);
	abort();
}

static void render_all(const json_t *report)
{
	for (const struct format *const *format = formats; *format; format++) {
		/* Either way of the terminal, by something that the input can change. */
		struct canvas canvas = { .details = json_object_size(report) % 2 };
		scoped(contents_free) struct contents out = render(*format, report, canvas);
		const char *name = (*format)->name;

		require(!memchr(out.data, '\033', out.size), "no escape sequence", name);
		require(!memchr(out.data, '\0', out.size), "no NUL", name);
		if (!strcmp(name, "html") || !strcmp(name, "svg"))
			require(!strstr(out.data, "<script"), "no script", name);
	}
}

/* What `gpusol explain` makes of some figures beside this saved sweep. */
static json_t *explain_beside(const json_t *sweep)
{
	const struct figure figures[] = { { .bytes = 4096, .batch = 1, .gbps = 0.4 },
					  { .bytes = 16384, .batch = 1, .gbps = 1.5 } };
	scoped(log_free) struct log log = { 0 };
	const struct inquiry inquiry = { .log = &log, .link = link_none(), .sweep = sweep };
	json_t *report = report_new((char *const[]){ NULL });
	struct error err = { 0 };

	log_add_typed(&log, figures, ARRAY_SIZE(figures));
	explain(report, &inquiry, &err);
	return report;
}

static bool take(json_t *report, const char *file, void *fleet)
{
	struct error err = { 0 };
	json_auto_t *explanation = explain_beside(report);

	render_all(report);
	render_all(explanation);
	(void)file;
	/* Twice, so that one report is a before and after. */
	for (int i = 0; i < 2; i++) {
		struct run *run = run_decode(report, &((struct fleet *)fleet)->store);

		run->started += i * 1e4;
		fleet_add(fleet, run);
	}
	json_decref(baseline_from(report));
	if (check_judge(report, &err) >= 0)
		render_all(report);
	return true;
}

static void complain(const struct error *flaw, void *context)
{
	(void)context;
	require(strstr(flaw->text, "standard input:") == flaw->text ||
			strstr(flaw->text, "standard input is ") == flaw->text,
		"a flaw has its place", flaw->text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	autofree char *text = memcpy(xcalloc(size, 1), data, size);
	scoped(judgement_free) struct judgement judgement = { .purpose = FOR_FLEET };
	json_auto_t *comparison = report_new((char *const[]){ NULL });

	setlocale(LC_CTYPE, "C.UTF-8");
	stdin = allocated(fmemopen(text, size, "r"));
	report_load_each((const char *[]){ "-" }, 1,
			 &(struct report_reader){
				 .take = take, .complain = complain, .context = &judgement.fleet });
	fclose(stdin);
	if (judgement.fleet.run_count) {
		fleet_arrange(&judgement.fleet, NULL, NULL);
		engine_judge(&judgement);
		compare_tabulate(&judgement, false, true, comparison);
		render_all(comparison);
	}
	return 0;
}

static size_t pick(unsigned *seed, size_t limit)
{
	return (size_t)rand_r(seed) % limit;
}

/* A member or an item of a value. */
struct spot {
	json_t *parent;
	void *member;
	size_t item;
	json_t *value;
};

/* Walks down at random, mostly to a leaf and mostly through the tables. */
static struct spot pick_spot(json_t *value, unsigned *seed)
{
	struct spot spot = { .value = value };

	for (size_t count; (count = json_object_size(value) + json_array_size(value));) {
		spot = (struct spot){ .parent = value, .item = pick(seed, count) };
		spot.member = json_object_iter(value);
		for (size_t i = 0; spot.member && i < spot.item; i++)
			spot.member = json_object_iter_next(value, spot.member);

		void *inward = json_object_iter_at(value, get(value, "rows") ? "rows" : "tables");

		spot.member = inward && pick(seed, 3) ? inward : spot.member;
		value = spot.value = spot.member ? json_object_iter_value(spot.member)
						 : json_array_get(value, spot.item);
		if (pick(seed, 16) == 0)
			break;
	}
	return spot;
}

static json_t *odd_value(unsigned *seed)
{
	json_auto_t *values = json_loads(
		"[null, true, false, 0, 1, -1, 0.5, 3, 4096, 1e-320, 1e308, -1e308, 1e18, [], {},"
		" 9223372036854775807, [null, [1], \"a\"], \"\", \"=1\", \"<script>\", "
		"\"\\u001b[2J\","
		" \"a\\n\\\"\\\\\", \"\\u4e2d\\u0301\", \"%n\", \"ok\", \"corrupt\", \"fail\"]",
		0, NULL);

	return json_incref(json_array_get(values, pick(seed, json_array_size(values))));
}

/* Changed bytes rarely leave a report that loads, so most changes are of whole values. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	json_auto_t *report = pick(&seed, 4) ? json_loadb((char *)data, size, 0, NULL) : NULL;

	for (size_t changes = 1 + pick(&seed, 6); report && changes; changes--) {
		struct spot spot = pick_spot(report, &seed);
		json_t *value = pick(&seed, 3) ? odd_value(&seed)
					       : json_deep_copy(pick_spot(report, &seed).value);

		if (spot.member)
			json_object_iter_set_new(spot.parent, spot.member, value);
		else
			json_array_set_new(spot.parent, spot.item, value);
	}

	autofree char *text = report ? json_dumps(report, JSON_COMPACT) : NULL;

	if (!text || strlen(text) > room)
		return LLVMFuzzerMutate(data, size, room);
	return (size_t)((uint8_t *)mempcpy(data, text, strlen(text)) - data);
}
