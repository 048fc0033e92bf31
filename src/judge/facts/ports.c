/* The table "nic", as a fact for each port. */
#include <math.h>

#include "base/alloc.h"
#include "judge/facts/decoder.h"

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

void decode_ports(const struct decoder *decoder)
{
	struct node_facts *node = decoder->node;
	const json_t *rows = report_rows(decoder->report, "nic");

	node->port_list.state = (unsigned char)(rows ? FACT_KNOWN : state_without(decoder, "nic"));
	node->port_count = json_array_size(rows);
	node->ports = xcalloc(node->port_count, sizeof(*node->ports));
	json_each(row, rows) {
		autofree char *name =
			xasprintf("%.64s/%g", get_text(row, "name"), get_number(row, "port"));

		node->port_list.partial |= has_hole(row);
		node->ports[row_index] = (struct port_facts){
			.name = decoder_keep(decoder, name),
			.kind = { decoder_keep(decoder, get_text(row, "link_layer")),
				  decoder_keep(decoder, get_text(row, "model")),
				  decoder_keep(decoder, get_text(row, "board")) },
			.firmware = decoder_keep(decoder, get_text(row, "firmware")),
			.state_name = decoder_keep(decoder, get_text(row, "state")),
			.rising = decoder_keep(decoder, get_text(row, "rising")),
			.state = state_of(row),
			.gbit = fmax(get_number(row, "rate_gbit"), 0),
			.pcie_gbps = fmax(get_number(row, "pcie_gbps"), 0),
			.new_errors = (double)get_integer(row, "new_errors"),
			.counts_errors = get(row, "new_errors"),
			.is_virtual = get_flag(row, "virtual"),
		};
	}
}
