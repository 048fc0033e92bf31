/* The table "nic", as a fact for each port. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

/* Each is compared with every other. */
#define PORT_LIMIT 2048

static bool has_hole(const json_t *row)
{
	static const char *const keys[] = { "state",      "physical_state", "rate_gbit",
					    "link_layer", "model",          "board",
					    "pcie_gbps",  "new_errors",     "counters",
					    "name" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!get(row, keys[i]) && !has_word(row, "absent", keys[i]))
			return true;
	return false;
}

static enum port_state state_of(const json_t *row)
{
	if (has_text(row, "state", "ACTIVE") || has_text(row, "state", "ACTIVE_DEFER"))
		return PORT_ACTIVE;
	if (!has_text(row, "state", "DOWN") && !has_text(row, "state", "INIT") &&
	    !has_text(row, "state", "ARMED"))
		return PORT_UNREADABLE;
	if (has_text(row, "state_before", "ACTIVE"))
		return PORT_DROPPED;
	if (!has_text(row, "state", "DOWN") || has_text(row, "physical_state", "LinkUp") ||
	    has_text(row, "physical_state", "PortConfigurationTraining") ||
	    has_text(row, "physical_state", "LinkErrorRecovery"))
		return PORT_STUCK;
	return get_number(get(row, "counters"), "link_downed") > 0 ? PORT_DROPPED : PORT_UNUSED;
}

/* The counters are narrow, and stay at their tops until they are reset. The widest come first. */
static void find_full_counter(struct port *port, const json_t *counters)
{
	static const struct {
		const char *name;
		double top;
	} tops[] = {
		{ "symbol_error", 65535 },
		{ "port_rcv_errors", 65535 },
		{ "port_rcv_remote_physical_errors", 65535 },
		{ "link_downed", 255 },
		{ "link_error_recovery", 255 },
		{ "local_link_integrity_errors", 15 },
		{ "excessive_buffer_overrun_errors", 15 },
	};

	for (size_t i = 0; !port->full_counter && i < ARRAY_SIZE(tops); i++) {
		if (get_number(counters, tops[i].name) != tops[i].top)
			continue;
		port->full_counter = tops[i].name;
		port->fills_soon = tops[i].top < 65535;
	}
}

/* Only some functions of the adapter that leads to the NVSwitches say so. */
static bool manages_switches(const json_t *rows, const json_t *row)
{
	const char *pci = get_text(row, "pci");

	json_each(other, rows)
		if (get_flag(other, "management") &&
		    (other == row ||
		     (*pci && !strncmp(pci, get_text(other, "pci"), strcspn(pci, ".") + 1))))
			return true;
	return false;
}

bool ports_are_alike(const struct port *a, const struct port *b, bool leniently)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->kind); i++)
		if (strcmp(a->kind[i], b->kind[i]) != 0 &&
		    !(leniently && !(*a->kind[i] && *b->kind[i])))
			return false;
	return a->is_virtual == b->is_virtual && a->manages_switches == b->manages_switches;
}

/* Of the kind that carries the most, the port that is nearest to a GPU. NULL if there is none. */
static const struct port *find_first_rail(const struct run *run)
{
	const struct port *first = NULL;
	double most = 0;

	array_each(port, run->ports, run->port_count) {
		double gbit = 1;
		double count = 0;

		array_each(other, run->ports, run->port_count) {
			if (!ports_are_alike(port, other, false))
				continue;
			gbit = fmax(gbit, other->state == PORT_ACTIVE ? other->gbit : 0);
			count += !other->is_virtual || other->state == PORT_ACTIVE;
		}
		if (port->manages_switches ||
		    (first &&
		     (count * gbit < most ||
		      (count * gbit == most && port->near_gpus - 1 >= first->near_gpus - 1))))
			continue;
		first = port;
		most = count * gbit;
	}
	return first;
}

/* A rail lies beside one GPU or two. One of another make serves a GPU that the rest do not. */
static bool is_rail(const struct run *run, const struct port *first, const struct port *port)
{
	if (!first || (first->near_gpus && port->near_gpus > MAX(first->near_gpus, 2)))
		return false;
	if (ports_are_alike(port, first, true))
		return true;
	array_each(other, run->ports, run->port_count)
		if (ports_are_alike(other, first, false) && other->near_gpu == port->near_gpu)
			return false;
	return port->near_gpus && !port->manages_switches && port->gbit >= first->gbit &&
	       !strcmp(port->kind[0], first->kind[0]);
}

void decode_ports(const struct decoder *decoder)
{
	struct run *run = decoder->run;
	const json_t *rows = report_rows(decoder->report, "nic");

	if (json_array_size(rows) > PORT_LIMIT) {
		run->flaw = "it has more network ports than gpusol can judge";
		rows = NULL;
	}
	run->port_list.state = (unsigned char)(rows ? FACT_KNOWN : state_without(decoder, "nic"));
	run->port_count = json_array_size(rows);
	run->ports = xcalloc(run->port_count, sizeof(*run->ports));
	json_each(row, rows) {
		autofree char *name =
			xasprintf("%.64s/%g", get_text(row, "name"), get_number(row, "port"));

		run->port_list.partial |= has_hole(row);
		run->ports[row_index] = (struct port){
			.name = store_copy(decoder->store, name),
			.kind = { decode_text(decoder, row, "link_layer"),
				  decode_text(decoder, row, "model"),
				  decode_text(decoder, row, "board") },
			.firmware = decode_text(decoder, row, "firmware"),
			.state_name = decode_text(decoder, row, "state"),
			.rising = decode_text(decoder, row, "rising"),
			.retrying = decode_text(decoder, row, "retrying"),
			.new_retries = get_number(row, "new_retries"),
			.state = state_of(row),
			.gbit = fmax(get_number(row, "rate_gbit"), 0),
			.pcie_gbps = fmax(get_number(row, "pcie_gbps"), 0),
			.new_errors = (double)get_integer(row, "new_errors"),
			.counts_errors = get(row, "new_errors"),
			.is_virtual = get_flag(row, "virtual"),
			.manages_switches = manages_switches(rows, row),
			.near_gpus = json_array_size(get(row, "gpus")),
			.near_gpu = json_number_value(json_array_get(get(row, "gpus"), 0)),
		};
		find_full_counter(&run->ports[row_index], get(row, "counters"));
	}

	const struct port *first = find_first_rail(run);

	array_each(port, run->ports, run->port_count) {
		port->is_rail = is_rail(run, first, port);
		if (port->is_rail && port->state == PORT_ACTIVE)
			run->rails = (struct rails){ run->rails.count + 1,
						     fmax(run->rails.gbit, port->gbit) };
	}
}
