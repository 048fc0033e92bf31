/* From the rows of gpusol net to what each session says of its two ends. */
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "judge/compare/run.h"
#include "judge/sweep.h"

static double in_flight(const json_t *row)
{
	return get_number(row, "bytes") * get_number(row, "batch") * get_number(row, "threads");
}

static void add(struct run *run, const json_t *row)
{
	struct net_result result = {
		.gpu = get_number(row, "gpu"),
		.peer_gpu = get_number(row, "peer_gpu"),
		.nic = xstrdup(get_text(row, "nic")),
		.peer_host = xstrdup(get_text(row, "peer_host")),
		.peer_nic = xstrdup(get_text(row, "peer_nic")),
		.device = xstrdup(get_text(row, "device")),
		.connected = get_flag(row, "connected"),
		.status = row_outcome(row).status,
		.gbps = get_number(row, "payload_gbps"),
		.detail = xstrdup(get_text(row, row_is_ok(row) ? "transport" : "reason")),
		.label = xasprintf("net %.16s threads=%g batch=%g %s", get_text(row, "method"),
				   get_number(row, "threads"), get_number(row, "batch"),
				   format_size(get_integer(row, "bytes")).text),
	};

	/* A row that claims a result and has none proves nothing. */
	if (result.status == STATUS_OK && !(result.gbps > 0))
		result.status = STATUS_SKIPPED;
	array_append(run->net_results, run->net_result_count, result);
}

/* Small transfers go by the number of switches, so only the largest says something of a port. */
static void add_session(struct run *run, const json_t *rows)
{
	json_auto_t *methods = sweep_group(rows, KEYS("method"));
	const size_t before = run->net_result_count;

	json_each(method, methods) {
		const json_t *largest = NULL;
		const json_t *failed = NULL;

		json_each(row, method) {
			if (row_is_ok(row))
				largest = in_flight(row) <= in_flight(largest) ? largest : row;
			else if (!has_text(row, "status", status_name(STATUS_SKIPPED)) &&
				 !has_text(failed, "status", status_name(STATUS_CORRUPT)))
				failed = row;
		}
		if (failed || largest)
			add(run, failed ? failed : largest);
	}
	if (run->net_result_count == before)
		add(run, json_array_get(rows, 0));
}

json_t *run_take_net_results(struct run *run, const json_t *report)
{
	json_t *rest = json_deep_copy(report);
	json_t *table = report_find_table(rest, "sweep");
	json_auto_t *paired = json_array();
	json_auto_t *others = json_array();

	json_each(row, get(table, "rows"))
		json_array_append(get(row, "peer_host") ? paired : others, row);
	if (table) {
		put(table, "rows", json_incref(others));
		put_number(table, "row_count",
			   get_number(table, "row_count") - (double)json_array_size(paired));
	}

	/* A lost peer leaves the report incomplete, and its row says whom that concerns. */
	json_each(row, json_is_false(get(rest, "complete")) ? paired : NULL)
		if (has_text(row, "status", status_name(STATUS_ERROR)) ||
		    has_text(row, "status", status_name(STATUS_TIMEOUT)))
			put_flag(rest, "complete", true);

	json_auto_t *sessions = sweep_group(
		paired, KEYS("gpu", "nic", "peer_host", "peer_gpu", "peer_nic", "connected"));

	/* Whatever a listener saw, its caller's report has too. */
	json_each(session, get_flag(get(report, "host"), "listener") ? NULL : sessions)
		add_session(run, session);
	return rest;
}

void net_result_free(struct net_result *result)
{
	free(result->nic);
	free(result->peer_host);
	free(result->peer_nic);
	free(result->device);
	free(result->detail);
	free(result->label);
}
