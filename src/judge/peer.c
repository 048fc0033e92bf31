#include "judge/peer.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "judge/rules/limits.h"
#include "judge/sentences.h"

#define NAMED_PAIR_LIMIT 8

static double rate(const json_t *row)
{
	return get_number(row, "payload_gbps");
}

/* Sets of ordered pairs are objects, with a row under each pair's name. */
static char *pair_name(const json_t *row)
{
	return xasprintf("%g-%g", get_number(row, "gpu"), get_number(row, "peer"));
}

static void add_pair(json_t *pairs, json_t *row)
{
	autofree char *name = pair_name(row);

	json_object_set(pairs, name, row);
}

/* The member of that name, which starts as `empty`. Takes over the reference to that. */
static json_t *member_or(json_t *object, const char *name, json_t *empty)
{
	if (get(object, name))
		json_decref(empty);
	else
		put(object, name, empty);
	return get(object, name);
}

static void name_pairs(json_t *pairs, const char *what, struct sentences *out)
{
	size_t count = json_object_size(pairs);
	struct sentences names = { 0 };
	size_t named = 0;
	const char *name;
	json_t *row;

	json_object_foreach(pairs, name, row)
		if (++named <= NAMED_PAIR_LIMIT)
			sentences_add(&names, "%s%s", name,
				      named < count && named < NAMED_PAIR_LIMIT ? "," : "");
	if (count > NAMED_PAIR_LIMIT)
		sentences_add(&names, "and %zu more", count - NAMED_PAIR_LIMIT);
	if (count)
		sentences_add(out, "%s: pair%s %s.", what, count > 1 ? "s" : "", names.text);
	free(names.text);
}

static void name_pairs_with(const json_t *report, const char *key, const char *value,
			    const char *what, struct sentences *out)
{
	static const char *const tables[] = { "peer", "peer_latency" };
	json_auto_t *pairs = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		json_each(row, report_rows(report, tables[i]))
			if (get(row, "peer") && has_text(row, key, value))
				add_pair(pairs, row);
	name_pairs(pairs, what, out);
}

static char *route_name(const json_t *row)
{
	if (has_text(row, "route", "nvlink"))
		return xasprintf("Over NVLink x%g", get_number(row, "nvlinks"));
	if (has_text(row, "route", "self"))
		return xstrdup("Within one GPU");
	if (has_text(row, "route", "staged"))
		return xstrdup("Staged through the host");
	return xstrdup(has_text(row, "route", "pcie") ? "Over PCIe" : "With peer access");
}

static void describe_route(const char *route, json_t *pairs, struct sentences *out)
{
	const json_t *slowest = NULL;
	const json_t *fastest = NULL;
	const char *name;
	json_t *row;

	json_object_foreach(pairs, name, row) {
		slowest = rate(slowest) <= rate(row) ? slowest : row;
		fastest = rate(fastest) >= rate(row) ? fastest : row;
	}

	size_t count = json_object_size(pairs);
	autofree char *from = rate(fastest) - rate(slowest) < 0.1
				      ? xstrdup("")
				      : xasprintf("%.1f to ", rate(slowest));
	autofree char *share = get(fastest, "pct_of_peak")
				       ? xasprintf(", at best %.0f%% of the ceiling",
						   get_number(fastest, "pct_of_peak"))
				       : xstrdup("");

	sentences_add(out, "%s, %zu pair%s %s%.1f GB/s one way%s.", route, count,
		      count > 1 ? "s reach" : " reaches", from, rate(fastest), share);
}

/* Each pair counts with its fastest transfer. */
static void describe_routes(const json_t *rows, struct sentences *out)
{
	json_auto_t *routes = json_object();
	const char *name;
	json_t *pairs;

	json_each(row, rows) {
		if (!row_is_ok(row) || get_flag(row, "duplex"))
			continue;

		autofree char *route = route_name(row);
		autofree char *pair = pair_name(row);

		pairs = member_or(routes, route, json_object());
		if (!(rate(get(pairs, pair)) >= rate(row)))
			add_pair(pairs, row);
	}
	json_object_foreach(routes, name, pairs)
		describe_route(name, pairs, out);
}

static void find_slow(const json_t *like, double limit_pct, json_t *slow)
{
	autofree double *rates = xcalloc(json_array_size(like), sizeof(*rates));

	json_each(row, like)
		rates[row_index] = rate(row);

	double median = stats_median(rates, json_array_size(like));

	json_each(row, like)
		if (100 * (1 - rate(row) / median) >= limit_pct)
			add_pair(slow, row);
}

/* A pair is set against those that did the same over the same kind of route. */
static void name_slow_pairs(const json_t *rows, struct sentences *out)
{
	double limit_pct = limit_for(&(struct subject){ .rule = rule_named("peer") }).warn;
	autofree char *what = xasprintf("At least %g%% below their like", limit_pct);
	json_auto_t *groups = json_object();
	json_auto_t *slow = json_object();
	const char *name;
	json_t *like;

	json_each(row, rows) {
		if (!row_is_ok(row) || get_flag(row, "duplex"))
			continue;

		autofree char *key = xasprintf(
			"%s %g %s %s %s %.0f", get_text(row, "route"), get_number(row, "nvlinks"),
			get_text(row, "junction"), get_text(row, "direction"),
			get_text(row, "requested"), get_number(row, "bytes"));

		json_array_append(member_or(groups, key, json_array()), row);
	}
	json_object_foreach(groups, name, like)
		find_slow(like, limit_pct, slow);
	name_pairs(slow, what, out);
}

void peer_conclude(json_t *report)
{
	struct sentences out = { 0 };

	describe_routes(report_rows(report, "peer"), &out);
	name_pairs_with(report, "status", "corrupt", "Wrong data arrived", &out);
	name_pairs_with(report, "status", "timeout", "Hung", &out);
	name_slow_pairs(report_rows(report, "peer"), &out);
	name_pairs_with(report, "route", "staged", "No peer access", &out);
	sentences_publish(&out, report, NULL);
}
