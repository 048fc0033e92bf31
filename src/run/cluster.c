#include "run/cluster.h"

#include <math.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "experiments/sweep/net_ports.h"

/* Beyond the timeout, for a node to kill its workers and say so. */
#define REPLY_GRACE_SECONDS 6
/* To read what has come while another node was waited for. */
#define LAST_LOOK_SECONDS 0.1

static void add_task(struct cluster *cluster, const json_t *model, bool is_twin)
{
	autobitmap hwloc_bitmap_t pool = bitmap_new();
	json_t *task = json_deep_copy(model);
	const int cpu = (int)get_number(task, "cpu");

	if (is_twin && cpu >= 0 &&
	    bitmap_parse(get_text(task, "pool"), pool, &(struct error){ 0 }) == 0)
		put_number(task, "cpu", placement_next_cpu(cluster->setup->machine, pool, &cpu, 1));
	put_integer(task, "slot", json_array_size(cluster->tasks));
	json_array_append_new(cluster->tasks, task);
}

json_t *cluster_obey(struct cluster *cluster, json_t *order)
{
	if (has_text(order, "type", "stop")) {
		workers_stop(&cluster->workers);
		return json_array();
	}
	if (!cluster->workers.count)
		cluster->workers = workers_start(&cluster->supervision, cluster->tasks);
	return workers_ask(&cluster->workers, order, cluster->setup->progress);
}

static struct meeting meeting_with(const struct cluster *cluster, const struct address *address,
				   double due)
{
	return (struct meeting){ .supervision = &cluster->supervision,
				 .secret = cluster->settings->secret,
				 .listener = cluster->settings->listener,
				 .address = address,
				 .due = due };
}

static void follow(struct cluster *cluster, json_t *facts)
{
	const struct address first = ranks_address(&cluster->settings->ranks, 0);
	struct meeting meeting =
		meeting_with(cluster, &first, clock_awake() + cluster->supervision.timeout);
	scoped(connection_close) struct connection call = { .wire = WIRE_CLOSED };
	struct error failure = { 0 };

	listener_expect(meeting.listener, 0, first.host);
	meeting_await(&meeting, &call, &failure);
	for (json_t *answer = facts; failure.status == STATUS_OK;) {
		wire_send(&call.wire, json_pack("{so}", "answer", answer));
		facts = NULL;
		if (meeting_follow(&meeting, &call, &failure) < 0 ||
		    has_text(call.message, "type", "bye"))
			break;
		answer = cluster_obey(cluster, call.message);
	}
	json_decref(facts);
	if (failure.status != STATUS_OK)
		error_pass(cluster->supervision.err, &failure, "%s", failure.text);
	else
		report_note(cluster->supervision.report, NULL, NOTE_SUMMARY,
			    "This node took part in the run of %s, whose report has the figures.",
			    first.host);
}

static void gather(struct cluster *cluster)
{
	const struct ranks *ranks = &cluster->settings->ranks;
	const double due = clock_awake() + cluster->supervision.timeout;

	for (unsigned i = 0; i < ranks->hosts.count; i++) {
		struct cluster_node *node = &cluster->nodes[i];
		struct meeting meeting = meeting_with(cluster, &node->address, due);

		node->address = ranks_address(ranks, i);
		if (i && meeting_call(&meeting, json_pack("{ss}", "caller", ranks->hosts.items[0]),
				      &node->call, &node->absent) == 0)
			node->facts = json_incref(get(node->call.message, "answer"));
	}
}

void cluster_open(struct cluster *cluster, const struct setup *setup,
		  const struct cluster_settings *settings)
{
	const size_t hosts = settings->ranks.hosts.count;
	json_t *facts = json_object();

	*cluster = (struct cluster){ .setup = setup,
				     .settings = settings,
				     .supervision = *setup->supervision,
				     .tasks = json_array() };
	cluster->supervision.gives_orders = true;
	cluster->supervision.confirms_hangs = false;
	json_each(task, setup->tasks)
		for (int twin = 0; twin <= settings->self; twin++)
			add_task(cluster, task, twin);
	put_integer(facts, "ranks", json_array_size(cluster->tasks));
	if (hosts || settings->network)
		put_number(facts, "rail_gbit",
			   net_rails_gbit(setup->supervision->report, setup->machine));
	if (settings->ranks.own) {
		follow(cluster, facts);
		return;
	}
	cluster->count = hosts ? hosts : 1;
	cluster->nodes = xcalloc(cluster->count, sizeof(*cluster->nodes));
	array_each(node, cluster->nodes, cluster->count)
		node->call.wire = WIRE_CLOSED;
	cluster->nodes->facts = facts;
	gather(cluster);
}

void cluster_close(struct cluster *cluster)
{
	workers_stop(&cluster->workers);
	array_each(node, cluster->nodes, cluster->count) {
		if (node->call.wire.stage == WIRE_OPEN &&
		    cluster->supervision.err->status == STATUS_OK)
			wire_send(&node->call.wire, channel_message("bye"));
		connection_close(&node->call);
		json_decref(node->facts);
		json_decref(node->replies);
	}
	free(cluster->nodes);
	json_decref(cluster->tasks);
}

static json_t *hear_replies(const struct cluster *cluster, struct cluster_node *node, double due)
{
	const struct meeting meeting = meeting_with(cluster, &node->address, due);
	json_t *reply;

	if (node->absent.status == STATUS_OK &&
	    meeting_hear(&meeting, &node->call, fmax(due, clock_awake() + LAST_LOOK_SECONDS),
			 &node->absent) == 0)
		return json_incref(get(node->call.message, "answer"));
	connection_close(&node->call);
	reply = json_pack("{sb}", "lost", true);
	row_set_outcome(reply, &node->absent);
	return json_pack("[o]", reply);
}

void cluster_ask(struct cluster *cluster)
{
	const double due = clock_awake() + cluster->supervision.timeout + REPLY_GRACE_SECONDS;

	array_each(node, cluster->nodes, cluster->count)
		if (node->order && node->call.wire.stage == WIRE_OPEN)
			wire_send(&node->call.wire, json_incref(node->order));
	array_each(node, cluster->nodes, cluster->count) {
		json_auto_t *order = node->order;

		if (!order)
			continue;
		node->order = NULL;
		json_decref(node->replies);
		node->replies = node == cluster->nodes ? cluster_obey(cluster, order)
						       : hear_replies(cluster, node, due);
		json_each(reply, node->replies)
			put_text(reply, "host", node->address.host);
	}
}
