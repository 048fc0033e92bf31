#include "experiments/sweep/net_ports.h"

#include <math.h>

#include "base/alloc.h"
#include "experiments/health/ports.h"
#include "topo/pcie.h"

char *net_port_name(const json_t *port)
{
	return xasprintf("%s:%g", get_text(port, "name"), get_number(port, "port"));
}

json_t *net_active_ports(const json_t *report)
{
	json_t *active = json_array();

	json_each(port, report_rows(report, nic_table.name))
		if (has_text(port, "state", "ACTIVE"))
			json_array_append(active, port);
	return active;
}

static unsigned nearness(const struct machine *machine, const json_t *gpu, const json_t *port)
{
	struct pci_address a;
	struct pci_address b;

	if (!pci_parse(get_text(gpu, "pci"), &a) || !pci_parse(get_text(port, "pci"), &b))
		return 0;

	struct junction junction = machine_junction(machine, a, b);

	return junction.name ? junction.depth : 0;
}

struct merit {
	unsigned nearness;
	double gbit;
	size_t users;
};

static bool is_better(struct merit a, struct merit b)
{
	if (a.nearness != b.nearness)
		return a.nearness > b.nearness;
	return a.gbit != b.gbit ? a.gbit > b.gbit : a.users < b.users;
}

static json_t *best_port(const json_t *ports, const json_t *given, const struct machine *machine,
			 const json_t *gpu)
{
	struct merit most = { 0 };
	json_t *best = NULL;

	json_each(port, ports) {
		struct merit merit = { .nearness = nearness(machine, gpu, port),
				       .gbit = fmax(get_number(port, "rate_gbit"), 0) };

		json_each(other, given)
			merit.users += other == port;
		if (!best || is_better(merit, most)) {
			best = port;
			most = merit;
		}
	}
	return best;
}

json_t *net_nearest_ports(json_t *report, const struct machine *machine)
{
	json_auto_t *active = net_active_ports(report);
	json_t *given = json_array();

	json_each(gpu, get(report, "gpus")) {
		const json_t *nearest =
			best_port(report_rows(report, nic_table.name), given, machine, gpu);
		json_t *port = best_port(active, given, machine, gpu);

		if (nearest &&
		    (!port || nearness(machine, gpu, nearest) > nearness(machine, gpu, port))) {
			autofree char *name = net_port_name(nearest);

			report_note(report, gpu, NOTE_REMARK,
				    "The nearest network port, %s, is not active, and so is not "
				    "tested.",
				    name);
		}
		json_array_append(given, port ? port : json_null());
	}
	return given;
}

/* As NCCL would use it: as near and as fast as the GPU's own, while the GPU's link has room. */
static bool can_add(const struct machine *machine, const json_t *gpu, const json_t *rails,
		    const json_t *port)
{
	const json_t *own = json_array_get(rails, 0);
	const struct pcie_link link = { .generation =
						(unsigned)get_integer(gpu, "pcie_max_generation"),
					.width = (unsigned)get_integer(gpu, "pcie_max_width") };

	return own && nearness(machine, gpu, port) == nearness(machine, gpu, own) &&
	       get_number(port, "rate_gbit") == get_number(own, "rate_gbit") &&
	       (double)(json_array_size(rails) + 1) * get_number(port, "rate_gbit") / 8 <=
		       pcie_gbps(link);
}

json_t *net_rails(json_t *report, const struct machine *machine)
{
	json_auto_t *nearest = net_nearest_ports(report, machine);
	json_auto_t *active = net_active_ports(report);
	json_t *all = json_array();

	json_each(port, nearest)
		json_array_append_new(all,
				      json_is_null(port) ? json_array() : json_pack("[O]", port));
	json_each(port, active) {
		json_t *fewest = NULL;
		bool is_spare = true;

		json_each(rails, all) {
			is_spare &= json_array_get(rails, 0) != port;
			if (can_add(machine, report_entry(report, rails_index), rails, port) &&
			    (!fewest || json_array_size(rails) < json_array_size(fewest)))
				fewest = rails;
		}
		if (is_spare && fewest)
			json_array_append(fewest, port);
	}
	return all;
}

double net_rails_gbit(json_t *report, const struct machine *machine)
{
	json_auto_t *all = net_rails(report, machine);
	json_auto_t *seen = json_object();
	double gbit = 0;

	json_each(rails, all) {
		json_each(port, rails) {
			autofree char *name = net_port_name(port);

			gbit += get(seen, name) ? 0 : get_number(port, "rate_gbit");
			put_flag(seen, name, true);
		}
	}
	return gbit > 0 ? gbit : NAN;
}
