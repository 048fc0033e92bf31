/* From the rows of gpusol net to what each session says of its two ends. */
#include <math.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

static double in_flight(const json_t *row)
{
	return get_number(row, "bytes") * get_number(row, "batch") * get_number(row, "threads");
}

static void add(const struct decoder *decoder, const json_t *row)
{
	struct measurement measurement = {
		.table = "net",
		.label = store_text(decoder->store, " %.16s threads=%g batch=%g %s",
				    get_text(row, "method"), get_number(row, "threads"),
				    get_number(row, "batch"),
				    format_size(get_integer(row, "bytes")).text),
		.unit = "GB/s",
		.kind = RATE_LINK,
	};
	struct session session = {
		.run = decoder->run,
		.gpu = get_number(row, "gpu"),
		.peer_gpu = get_number(row, "peer_gpu"),
		.nic = decode_text(decoder, row, "nic"),
		.peer_host = decode_text(decoder, row, "peer_host"),
		.peer_nic = decode_text(decoder, row, "peer_nic"),
		.device = decode_text(decoder, row, "device"),
		.transport = decode_text(decoder, row, "transport"),
		.connected = get_flag(row, "connected"),
		.staged = get_flag(row, "staged"),
		.in_flight_bytes = in_flight(row),
		.ceiling_gbps = fmax(get_number(row, "ceiling_gbps"), 0),
		.failure = decode_failure(decoder, row, "net"),
		.rate = { .of = store_measurement(decoder->store, measurement),
			  .value = get_number(row, "payload_gbps") },
	};

	/* A row that claims a result and has none proves nothing. */
	if (row_is_ok(row) && !(session.rate.value > 0))
		session.failure.status = STATUS_SKIPPED;
	array_append(decoder->run->sessions, decoder->run->session_count, session);
}

/* Small transfers go by the number of switches, so only the largest says something of a port. */
static void add_methods(const struct decoder *decoder, const json_t *rows)
{
	json_auto_t *methods = rows_group(rows, KEYS("method"));
	const size_t before = decoder->run->session_count;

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
			add(decoder, failed ? failed : largest);
	}
	if (decoder->run->session_count == before)
		add(decoder, json_array_get(rows, 0));
}

void decode_sessions(const struct decoder *decoder)
{
	json_auto_t *meetings =
		rows_group(report_rows(decoder->report, "sweep"),
			   KEYS("gpu", "nic", "peer_host", "peer_gpu", "peer_nic", "connected"));

	json_each(rows, meetings)
		if (get(json_array_get(rows, 0), "peer_host"))
			add_methods(decoder, rows);
}
