#include "base/message.h"
#include "cli/output.h"
#include "experiments/health/ports.h"
#include "experiments/topology.h"
#include "run/selection.h"

struct topo_settings {
	const char *input;
};

static const struct option_row options[] = {
	{ OPTION("--input", "FILE.xml", read_text), SETTING(topo_settings, input), .letter = 'i',
	  .input = true, .help = "Show a machine saved by hwloc's lstopo instead of this one" },
	{ 0 },
};

static bool is_listed(const json_t *gpus, struct pci_address address)
{
	json_each(gpu, gpus)
		if (has_text(gpu, "pci", pci_format(address).text))
			return true;
	return false;
}

/* NVIDIA's GPUs in bus order, and any other device that the user names by its address. */
static json_t *candidates(const struct machine *machine, const struct list *names)
{
	size_t count;
	autofree struct pci_address *found = machine_gpus(machine, &count);
	json_t *gpus = json_array();
	struct pci_address address;

	for (size_t i = 0; i < count; i++)
		json_array_append_new(gpus, json_pack("{si ss}", "index", (int)i, "pci",
						      pci_format(found[i]).text));
	for (size_t i = 0; i < names->count; i++)
		if (pci_parse(names->items[i], &address) && machine_has_device(machine, address) &&
		    !is_listed(gpus, address))
			json_array_append_new(gpus,
					      json_pack("{ss}", "pci", pci_format(address).text));
	return gpus;
}

static void add_ports(json_t *report, const struct machine *machine, const json_t *gpus)
{
	json_auto_t *ports = ports_list();

	ports_find_gpus(ports, gpus, machine);
	json_each(port, ports)
		table_append(report_table(report, &nic_table), port);
	json_each(row, report_rows(report, "topo")) {
		const json_t *index = get(json_array_get(gpus, row_index), "index");

		json_each(port, ports)
			json_each(near, get(port, "gpus"))
				if (json_equal(near, index))
					put_textf(row, "ports", "%s%s%s/%g", get_text(row, "ports"),
						  get(row, "ports") ? " " : "",
						  get_text(port, "name"), get_number(port, "port"));
	}
}

static int describe(json_t *report, const struct plan *plan, struct error *err)
{
	const struct topo_settings *settings = plan->settings;
	scoped(machine_free) struct machine machine = { 0 };

	if (machine_load(&machine, settings->input, err) < 0)
		return -1;

	json_auto_t *gpus = candidates(&machine, &plan->gpus);
	autofree struct pci_address *addresses = xcalloc(json_array_size(gpus), sizeof(*addresses));

	if (selection_apply(&plan->gpus, gpus, err) < 0)
		return -1;
	json_each(gpu, gpus)
		pci_parse(get_text(gpu, "pci"), &addresses[gpu_index]);
	if (settings->input)
		report_note(report, NULL, NOTE_REMARK, "This is the machine in %s.",
			    settings->input);
	if (!json_array_size(gpus))
		report_note(report, NULL, NOTE_SUMMARY, "No NVIDIA GPU shows on the PCI bus.");
	topology_add_nodes(report, &machine);
	if (topology_add_gpus(report, &machine, &plan->wish, addresses, json_array_size(gpus),
			      err) < 0)
		return -1;
	if (machine.live)
		add_ports(report, &machine, gpus);
	return 0;
}

static enum exit_status run(const struct request *request)
{
	json_auto_t *report = request_new_report(request);
	struct error err = { 0 };

	if (describe(report, &request->plan, &err) < 0)
		return error_exit_status(&err);
	return output_deliver(request, report, EXIT_OK);
}

const struct command command_topo = {
	.name = "topo",
	.summary = "Show the path from each NUMA node to its GPUs; needs no driver",
	.own = { .rows = options },
	.shared = { &options_gpus, &options_placement, &options_output },
	.settings_size = sizeof(struct topo_settings),
	.run = run,
};
