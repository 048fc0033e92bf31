#include "run/pairing.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/text.h"
#include "experiments/sweep/net.h"
#include "experiments/sweep/net_ports.h"
#include "run/meeting.h"

/* For a listener that was started at the same moment. */
#define CONNECT_GRACE_SECONDS 5

struct pairing {
	const struct setup *setup;
	const struct net_settings *settings;
	struct supervision supervision;
	json_t *ends; /* the task of each GPU or port, with the "row" that says which it is */
	char *name;   /* as a caller */
	double started;
};

static const char *host_name(const struct pairing *pairing)
{
	return get_text(get(pairing->supervision.report, "host"), "name");
}

/* The user's choice of devices is left alone. */
static bool chooses_devices(void)
{
	const char *devices = getenv("UCX_NET_DEVICES");

	return !devices || !*devices;
}

/* Takes over the task. */
static void add_end(struct pairing *pairing, json_t *task, const json_t *ports)
{
	autofree char *nic = NULL;
	json_t *row = json_object();

	json_each(port, chooses_devices() ? ports : NULL)
		text_take(&nic, ",", net_port_name(port));
	put_number(row, "gpu", get_number(task, "gpu"));
	put_text(row, "path", path_net.name);
	put_text(row, "memory", pairing->setup->plan->host_only ? "host" : "gpu");
	put_text(row, "nic", nic);
	put(task, "row", row);
	json_array_append_new(pairing->ends, task);
}

static void find_ends(struct pairing *pairing)
{
	const struct setup *setup = pairing->setup;
	json_t *report = pairing->supervision.report;
	json_auto_t *ports = setup->plan->host_only ? net_active_ports(report)
						    : net_rails(report, setup->machine);

	json_each(task, setup->tasks)
		add_end(pairing, json_incref(task), json_array_get(ports, task_index));
	if (!setup->plan->host_only)
		return;
	if (!json_array_size(ports) || !chooses_devices())
		add_end(pairing, run_host_task(setup, ""), NULL);
	else
		json_each(port, ports) {
			json_auto_t *alone = json_pack("[O]", port);

			add_end(pairing, run_host_task(setup, get_text(port, "pci")), alone);
		}
}

/* So that a missing UCX is known at once, and not when a peer has come. */
static int try_ucx(const struct pairing *pairing)
{
	json_auto_t *tasks = json_pack("[o]", json_deep_copy(json_array_get(pairing->ends, 0)));
	struct supervision supervision = pairing->supervision;
	struct error failure = { 0 };

	put_text(json_array_get(tasks, 0), "role", "check");
	supervision.table = NULL;
	supervision.err = &failure;
	/* A GPU's own trouble will be a row of its session, and is no reason to leave the others.
	 */
	if (workers_run(&supervision, tasks, pairing->setup->progress) == 0 ||
	    failure.source == SOURCE_CUDA || failure.source == SOURCE_STUCK)
		return 0;
	return fail_as(pairing->supervision.err, &failure, "%s", failure.text);
}

/* What each side tells the other of its end. */
static json_t *introduction(const struct pairing *pairing, const json_t *end)
{
	json_t *message = json_deep_copy(get(end, "row"));

	put_text(message, "host", host_name(pairing));
	return message;
}

static json_t *session_row(const json_t *end, const json_t *peer)
{
	json_t *row = json_deep_copy(get(end, "row"));

	put_text(row, "peer_host", get_text(peer, "host"));
	put_number(row, "peer_gpu", get_number(peer, "gpu"));
	put_text(row, "peer_nic", get_text(peer, "nic"));
	put_flag(row, "connected", true);
	return row;
}

/*
 * For a session that never began. `end` is NULL if the peer was to choose it. `begun` says that an
 * earlier session with this peer did.
 */
static void record(const struct pairing *pairing, const json_t *end, const char *peer, bool begun,
		   const struct error *failure)
{
	json_auto_t *row = json_deep_copy(get(end ? end : json_array_get(pairing->ends, 0), "row"));

	if (pairing->supervision.err->status != STATUS_OK)
		return;
	if (!end) {
		json_object_del(row, "gpu");
		json_object_del(row, "nic");
	}
	put_text(row, "peer_host", peer);
	put_flag(row, "connected", false);
	row_set_outcome(row, failure);
	if (begun)
		put_textf(row, "reason", "interrupted: %s", failure->text);
	table_append(report_find_table(pairing->supervision.report, net_table.name), row);
}

/* UCX listens on every interface that it may use, so that is only the one of our own connection. */
static void put_devices(json_t *task, int fd)
{
	const char *nic = get_text(get(task, "row"), "nic");
	const struct short_text interface = tcp_interface(fd);

	if (chooses_devices())
		put_textf(task, "devices", "%s%s%s", nic, *nic ? "," : "",
			  *interface.text ? interface.text : "lo");
}

static void run_session(const struct pairing *pairing, const json_t *end, struct connection *call)
{
	json_t *task = json_deep_copy(end);
	json_auto_t *tasks = json_pack("[o]", task);
	struct wire inherited = call->wire;

	put_text(task, "role", call->wire.listens ? "target" : "initiator");
	put(task, "row", session_row(end, call->message));
	put_devices(task, call->wire.fd);
	/* On one machine both would choose the same CPU, and spin on it in turns. */
	if (call->wire.listens && tcp_is_local(call->wire.fd) && !pairing->setup->plan->wish.cpus)
		put_number(task, "cpu", -1);
	inherited.fd = fcntl(call->wire.fd, F_DUPFD, WORKER_FD + 1);
	put(task, "wire", wire_export(&inherited));
	workers_run(&pairing->supervision, tasks, pairing->setup->progress);
	close(inherited.fd);
}

/* A session for each of our ends. After a failure to meet, the rest are not tried. */
static void initiate(const struct pairing *pairing, struct meeting *meeting, const char *peer,
		     struct error *failure)
{
	bool begun = false;

	json_each(end, pairing->ends) {
		scoped(connection_close) struct connection call = { .wire = WIRE_CLOSED };
		json_t *request = introduction(pairing, end);

		put_text(request, "caller", pairing->name);
		put_integer(request, "number", end_index);
		put_flag(request, "last", end_index + 1 == json_array_size(pairing->ends));
		if (failure->status != STATUS_OK)
			json_decref(request);
		else if (meeting_call(meeting, request, &call, failure) == 0 &&
			 !same_value(get(call.message, "memory"), get(get(end, "row"), "memory")))
			error_set(failure, STATUS_ERROR,
				  "%s has --memory %s: give both sides the same", peer,
				  get_text(call.message, "memory"));
		begun |= failure->status == STATUS_OK;
		if (failure->status == STATUS_OK)
			run_session(pairing, end, &call);
		else
			record(pairing, end, peer, begun, failure);
	}
}

/* The GPU with the caller's index or the port with its name, since those share a rail. */
static const json_t *matching_end(const struct pairing *pairing, const json_t *request)
{
	const char *key = pairing->setup->plan->host_only ? "nic" : "gpu";

	json_each(end, pairing->ends)
		if (same_value(get(get(end, "row"), key), get(request, key)))
			return end;
	return json_array_get(pairing->ends,
			      get_integer(request, "number") % json_array_size(pairing->ends));
}

/* Serves one caller's sessions, up to its last. `peer` is NULL if that may be anyone. */
static void serve(const struct pairing *pairing, struct meeting *meeting, const char *peer,
		  struct error *failure)
{
	autofree char *name = peer ? xstrdup(peer) : NULL;

	for (bool begun = false, last = false; !last;) {
		scoped(connection_close) struct connection call = { .wire = WIRE_CLOSED };

		if (failure->status != STATUS_OK || meeting_await(meeting, &call, failure) < 0) {
			record(pairing, NULL, name, begun, failure);
			return;
		}

		const json_t *end = matching_end(pairing, call.message);

		wire_send(&call.wire, introduction(pairing, end));
		if (!same_value(get(call.message, "memory"), get(get(end, "row"), "memory"))) {
			message("refused %s, which has --memory %s", get_text(call.message, "host"),
				get_text(call.message, "memory"));
			continue;
		}
		listener_expect(meeting->listener, meeting->turn, get_text(call.message, "caller"));
		free(name);
		name = xstrdup(get_text(call.message, "host"));
		run_session(pairing, end, &call);
		begun = true;
		last = get_flag(call.message, "last");
		if (!meeting->address)
			meeting->due = clock_awake() + pairing->supervision.timeout;
	}
	if (!peer && pairing->supervision.err->status == STATUS_OK)
		report_note(pairing->supervision.report, NULL, NOTE_SUMMARY,
			    "This was the listener for %s, whose report has the figures.", name);
}

/* In a round each of the two calls the other, the lower rank first. That makes two turns. */
static void play_round(const struct pairing *pairing, struct meeting meeting, unsigned round)
{
	const struct ranks *ranks = &pairing->settings->ranks;
	const unsigned partner = round_partner((unsigned)ranks->hosts.count, round, ranks->own);
	const struct address address = ranks_address(ranks, partner);
	struct error failure = { 0 };

	meeting.address = &address;
	meeting.due = pairing->started + pairing->supervision.timeout;
	for (unsigned half = 0; half < 2 && partner != ranks->own; half++) {
		bool calls = (ranks->own > partner) == half;

		meeting.turn = 2 * round + half;
		listener_expect(meeting.listener, meeting.turn, calls ? NULL : address.host);
		(calls ? initiate : serve)(pairing, &meeting, address.host, &failure);
	}
}

static void meet(struct pairing *pairing)
{
	const struct net_settings *settings = pairing->settings;
	const struct ranks *ranks = &settings->ranks;
	struct meeting meeting = { .supervision = &pairing->supervision,
				   .secret = settings->secret,
				   .listener = settings->listener };
	autofree char *name = ranks->hosts.count ? xstrdup(ranks->hosts.items[ranks->own])
						 : xasprintf("%s %d", host_name(pairing), getpid());
	struct error failure = { 0 };

	pairing->name = name;
	if (settings->listens) {
		struct address address = listener_address(settings->listener);

		pairing->setup->progress(0, NULL);
		message("listening on %s", address_format(&address).text);
		listener_expect(settings->listener, 0, "");
		meeting.due = INFINITY;
		serve(pairing, &meeting, NULL, &failure);
	} else if (settings->connects) {
		meeting.address = &settings->address;
		meeting.due =
			clock_awake() + fmin(pairing->supervision.timeout, CONNECT_GRACE_SECONDS);
		initiate(pairing, &meeting, settings->address.host, &failure);
	}
	for (unsigned round = 0; round < settings->rounds; round++)
		play_round(pairing, meeting, round);
}

int pairing_conduct(const struct setup *setup)
{
	json_auto_t *ends = json_array();
	struct pairing pairing = { .setup = setup,
				   .settings = setup->plan->settings,
				   .supervision = *setup->supervision,
				   .ends = ends,
				   .started = clock_awake() };
	json_t *report = setup->supervision->report;

	pairing.supervision.single_use = true;
	put_flag(get(report, "host"), "listener", pairing.settings->listens);
	find_ends(&pairing);
	if (try_ucx(&pairing) == 0)
		meet(&pairing);

	const json_t *rows = report_rows(report, net_table.name);

	/* Either of these ends its session, and leaves the rest of it out. */
	json_each(row, rows)
		if (has_text(row, "status", status_name(STATUS_ERROR)) ||
		    has_text(row, "status", status_name(STATUS_TIMEOUT)))
			put_flag(report, "complete", false);
	put_integer(report_find_table(report, net_table.name), "row_count", json_array_size(rows));
	return setup->supervision->err->status == STATUS_OK ? 0 : -1;
}
