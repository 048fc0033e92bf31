#include "run/run.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "experiments/health/node.h"
#include "experiments/health/ports.h"
#include "experiments/topology.h"
#include "gpu/health.h"
#include "run/selection.h"

#define PORTS_TIMEOUT_SECONDS 5

/* NULL if that hangs, which is no reason to leave the GPUs untested. */
static json_t *list_ports(const struct setup *setup)
{
	struct supervision supervision = *setup->supervision;
	json_auto_t *tasks = json_pack("[{sb}]", "ports", true);
	struct error failure = { 0 };

	supervision.table = NULL;
	supervision.timeout = fmin(supervision.timeout, PORTS_TIMEOUT_SECONDS);
	supervision.err = &failure;
	if (workers_run(&supervision, tasks, setup->progress) == 0)
		return json_incref(get(json_array_get(tasks, 0), "ports"));
	if (failure.status == STATUS_TIMEOUT && clock_awake() < supervision.deadline)
		report_note(supervision.report, NULL, NOTE_REMARK,
			    "The network ports are unknown: %s.", failure.text);
	else
		error_pass(setup->supervision->err, &failure, "%s", failure.text);
	return NULL;
}

static int add_ports(const struct setup *setup)
{
	json_t *report = setup->supervision->report;
	json_auto_t *rows = list_ports(setup);

	json_array_append_new(get(report, "gathered"), json_string(nic_table.name));
	if (!rows)
		return setup->supervision->err->status == STATUS_OK ? 0 : -1;

	json_t *table = report_table(report, &nic_table);

	ports_find_gpus(rows, get(report, "gpus"), setup->machine);
	json_each(row, rows)
		table_append(table, row);
	put_integer(table, "row_count", json_array_size(rows));
	return 0;
}

static int read_ports_again(const struct setup *setup)
{
	json_t *rows = report_rows(setup->supervision->report, nic_table.name);
	json_auto_t *later = json_array_size(rows) ? list_ports(setup) : NULL;

	ports_update(rows, later);
	return setup->supervision->err->status == STATUS_OK ? 0 : -1;
}

/* Without a driver that works, the bus can still show what is there. */
static void show_bus(json_t *report, const struct machine *machine, const struct plan *plan)
{
	size_t count;
	autofree struct pci_address *gpus = machine_gpus(machine, &count);
	autofree char *firmware = sysfs_path("class/dmi/id");
	autofree char *product = sysfs_text(firmware, "product_name");
	autofree char *serial = sysfs_text(firmware, "product_serial");
	struct error ignored = { 0 };

	put_text(get(report, "host"), "product", product);
	put_text(get(report, "host"), "serial", serial);
	put_integer(get(report, "host"), "pci_gpus", count);
	put_flag(get(report, "host"), "gpus_filtered", getenv("CUDA_VISIBLE_DEVICES") != NULL);
	if (count && !json_array_size(get(report, "gpus")))
		topology_add_gpus(report, machine, &plan->wish, gpus, count, &ignored);
}

/* The report's error says why. */
static void note_no_gpu(json_t *report)
{
	uint64_t on_bus = get_integer(get(report, "host"), "pci_gpus");
	autofree char *count = on_bus ? xasprintf("%" PRIu64, on_bus) : xstrdup("no");

	report_note(report, NULL, NOTE_REMARK,
		    "Nothing was measured: that needs a GPU and a working NVIDIA driver, R470 or "
		    "later. The PCI bus shows %s NVIDIA GPU%s.",
		    count, on_bus > 1 ? "s" : "");
	report_note(report, NULL, NOTE_REMARK,
		    "Without a driver, 'gpusol topo' still shows this machine's layout, 'gpusol "
		    "explain' interprets the figures of other tools, and 'gpusol report', 'gpusol "
		    "compare' and 'gpusol check --from' read saved reports.");
}

static int list_gpus(const struct setup *setup)
{
	json_auto_t *tasks = json_pack("[{}]");
	json_t *report = setup->supervision->report;
	int result = workers_run(setup->supervision, tasks, setup->progress);

	show_bus(report, setup->machine, setup->plan);
	if (result < 0 && !json_array_size(get(report, "gpus")))
		note_no_gpu(report);
	return result;
}

static json_t *task_for(const json_t *gpu, json_t *indices, const struct placement *place)
{
	autofree char *pool = bitmap_text(place->pool);
	json_t *task = json_object();

	put_number(task, "gpu", get_number(gpu, "index"));
	put(task, "gpus", json_incref(indices));
	put(task, "lost", json_array());
	put_text(task, "pci", get_text(gpu, "pci"));
	put_number(task, "cpu", place->cpu);
	put_text(task, "pool", pool);
	put_number(task, "node", place->node);
	put_flag(task, "strict", place->strict);
	put_flag(task, "shared", place->shared);
	return task;
}

json_t *run_host_task(const struct setup *setup, const char *pci)
{
	json_auto_t *device = json_pack("{ss}", "pci", pci);
	json_auto_t *indices = json_array();
	scoped(placements_free) struct placements placements = { 0 };
	struct error checked_before = { 0 };
	struct pci_address address;

	if (!pci_parse(pci, &address))
		address = PCI_NOWHERE;
	placements_choose(&placements, setup->machine, &setup->plan->wish, &address, 1,
			  &checked_before);
	return task_for(device, indices, placements.items);
}

/* Gives each GPU of the report its locality and, if it is admitted, a task for its worker. */
static int assign(const struct setup *setup, admission_fn *admits)
{
	const json_t *gpus = get(setup->supervision->report, "gpus");
	json_auto_t *indices = json_array();
	autofree struct pci_address *addresses = xcalloc(json_array_size(gpus), sizeof(*addresses));
	scoped(placements_free) struct placements placements = { 0 };

	json_each(gpu, gpus)
		if (!pci_parse(get_text(gpu, "pci"), &addresses[gpu_index]))
			addresses[gpu_index] = PCI_NOWHERE;
	if (placements_choose(&placements, setup->machine, &setup->plan->wish, addresses,
			      json_array_size(gpus), setup->supervision->err) < 0)
		return -1;
	json_each(gpu, gpus) {
		topology_put_locality(gpu, &placements.items[gpu_index].locality);
		if (admits && !admits(gpu, setup->plan))
			continue;
		json_array_append(indices, get(gpu, "index"));
		json_array_append_new(setup->tasks,
				      task_for(gpu, indices, &placements.items[gpu_index]));
	}
	return 0;
}

/* Rows arrive as workers finish them. This groups them by GPU, and keeps each GPU's order. */
static void group_rows(json_t *report, const char *table)
{
	json_t *grouped = json_array();

	json_each(gpu, get(report, "gpus"))
		json_each(row, report_rows(report, table))
			if (is_about(row, gpu))
				json_array_append(grouped, row);
	put_integer(report_find_table(report, table), "row_count", json_array_size(grouped));
	put(report_find_table(report, table), "rows", grouped);
}

static void add_tables(json_t *report, const struct experiment *experiment)
{
	for (const struct table *const *table = experiment->tables; *table; table++) {
		report_table(report, *table);
		json_array_append_new(get(report, "gathered"), json_string((*table)->name));
	}
	if (experiment->prepare)
		json_array_append_new(get(report, "gathered"), json_string("xids_watched"));
}

int run_side_by_side(const struct setup *setup)
{
	int result = workers_run(setup->supervision, setup->tasks, setup->progress);

	for (const struct table *const *table = setup->experiment->tables; *table; table++)
		group_rows(setup->supervision->report, (*table)->name);
	return result;
}

static int run(const struct experiment *experiment, admission_fn *admits, conduct_fn *conduct,
	       const struct plan *plan, struct supervision supervision, progress_fn *progress)
{
	scoped(machine_free) struct machine machine = { 0 };
	json_auto_t *tasks = json_array();
	json_t *report = supervision.report;
	const struct setup setup = { .experiment = experiment,
				     .plan = plan,
				     .machine = &machine,
				     .supervision = &supervision,
				     .tasks = tasks,
				     .progress = progress };

	/* Placing no GPUs checks the wish, which is quicker than waiting for the driver. */
	if (machine_load(&machine, NULL, supervision.err) < 0 || assign(&setup, admits) < 0 ||
	    (!plan->host_only && list_gpus(&setup) < 0) ||
	    selection_apply(&plan->gpus, get(report, "gpus"), supervision.err) < 0 ||
	    assign(&setup, admits) < 0)
		return -1;
	put_integer(get(report, "host"), "selected_gpus", json_array_size(get(report, "gpus")));
	if (experiment->measure)
		add_tables(report, experiment);
	if (experiment->lists_ports && add_ports(&setup) < 0)
		return -1;
	if (!experiment->measure)
		return 0;
	supervision.table = experiment->tables[0]->name;
	supervision.confirms_hangs = experiment->confirms_hangs;
	if ((conduct ? conduct : run_side_by_side)(&setup) < 0)
		return -1;
	return read_ports_again(&setup);
}

/* So that a hole in this report is not taken for something that its version never looked for. */
static void list_readings(json_t *report)
{
	put(report, "gathered", json_array());
	for (size_t i = 0; health_key(i); i++)
		json_array_append_new(get(report, "gathered"), json_string(health_key(i)));
}

int run_experiment(const struct experiment *experiment, admission_fn *admits, conduct_fn *conduct,
		   const struct plan *plan, char *const *argv, progress_fn *progress,
		   json_t *report, struct error *err)
{
	struct supervision supervision = {
		.argv = argv,
		.timeout = plan->timeout,
		.deadline = plan->deadline > 0 ? clock_awake() + plan->deadline : INFINITY,
		.report = report,
		.err = err,
	};
	scoped(kernel_log_free) struct kernel_log log = { 0 };

	/* First, so that a wrong file is refused at once, and a silent pipe can be interrupted. */
	if (plan->kernel_log && kernel_log_read(&log, plan->kernel_log, err) < 0)
		return -1;
	list_readings(report);
	child_withhold_descriptors();
	workers_hold_signals();

	int result = run(experiment, admits, conduct, plan, supervision, progress);

	workers_free_signals();
	if (experiment->describes_node && err->status != STATUS_USAGE)
		node_describe(report, plan->kernel_log, &log);
	if (result < 0) {
		put_flag(report, "complete", false);
		row_set_outcome(get(report, "host"), err);
		report_note(report, NULL, NOTE_ERROR, "%s", err->text);
	}
	return result;
}
