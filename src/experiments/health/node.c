#include "experiments/health/node.h"

#include "base/alloc.h"
#include "experiments/health/ports.h"
#include "report/report.h"
#include "topo/host.h"
#include "topo/sysfs.h"

static const struct column node_columns[] = {
	/* The path that was read, or else why none was. */
	{ .key = "kernel_log", .heading = "Kernel log" },
	{ .key = "kernel_log_error", .heading = "Kernel log not read" },
	/* The start of the boot is not in the log, so earlier faults may be lost. */
	{ .key = "kernel_log_wrapped", .heading = "Start of log lost" },
	/* Lines of faults that have no row, because their kind already had 1000. */
	{ .key = "kernel_log_dropped" },
	/* The strictest mode among the GPUs: off, passthrough or translated. */
	{ .key = "iommu", .heading = "IOMMU" },
	{ .key = "virtual_machine", .heading = "Virtual machine" },
	/* Those that send traffic between a GPU and a GPU or near port of its switch to the root.
	 */
	{ .key = "acs_bridges", .heading = "Redirected by ACS" },
	/* How an adapter can reach the memory of the GPUs: peermem, dma-buf or none. */
	{ .key = "gpudirect_rdma", .heading = "GPUDirect RDMA" },
	/* Those that this user may open. NVLink between nodes needs one. */
	{ .key = "imex_channels", .heading = "IMEX channels" },
	{ 0 },
};

static const struct column log_columns[] = {
	/* xid, sxid (of an NVSwitch), off-bus or aer (a PCIe error). */
	{ .key = "event", .heading = "Event", .role = ROLE_PARAMETER },
	{ .key = "pci", .heading = "PCI", .role = ROLE_PARAMETER },
	/* Those of this run that are at the address or, for aer, behind it. */
	{ .key = "gpus", .heading = "GPUs" },
	{ .key = "code", .heading = "Code", .role = ROLE_PARAMETER },
	/* fatal, non-fatal or corrected, where the log says. */
	{ .key = "severity", .heading = "Severity", .role = ROLE_PARAMETER },
	{ .key = "count", .heading = "Times" },
	/* In UTC where that can be known, and else as the log has it. */
	{ .key = "first", .heading = "First at" },
	{ .key = "last", .heading = "Last at" },
	/* The text of the first line, cut to 200 bytes. */
	{ .key = "message" },
	{ 0 },
};

const struct table node_table = {
	.name = "node", .title = "Host", .layout = LAYOUT_RECORDS, .columns = node_columns
};
const struct table log_table = { .name = "kernel_log",
				 .title = "Faults in the kernel's log",
				 .columns = log_columns };

static json_t *add_table(json_t *report, const struct table *table)
{
	add_word(report, "gathered", table->name);
	put_flag(report_table(report, table), "folded", true);
	return report_table(report, table);
}

/* Those of the GPUs or ports that are at the address or, if it may be a bridge, behind it. */
static json_t *devices_at(const json_t *devices, const char *pci, bool or_behind)
{
	json_t *found = json_array();

	json_each(device, devices) {
		scoped(list_free) struct list lineage = host_lineage(get_text(device, "pci"));

		for (size_t i = or_behind ? 0 : lineage.count - 1; i < lineage.count; i++)
			if (!strcmp(lineage.items[i], pci))
				json_array_append(found, device);
	}
	return found;
}

static void add_events(json_t *report, json_t *events)
{
	json_t *table = add_table(report, &log_table);
	const char *key;
	json_t *row;

	json_object_foreach(events, key, row) {
		const char *pci = get_text(row, "pci");
		bool is_aer = has_text(row, "event", "aer");
		json_auto_t *gpus = devices_at(get(report, "gpus"), pci, is_aer);
		json_auto_t *ports = devices_at(report_rows(report, nic_table.name), pci, is_aer);
		json_auto_t *indices = json_array();

		json_each(gpu, gpus)
			json_array_append(indices, get(gpu, "index"));
		if (json_array_size(indices))
			put(row, "gpus", json_incref(indices));
		if (!is_aer || json_array_size(gpus) || json_array_size(ports))
			table_append(table, row);
	}
	put_integer(table, "row_count", json_array_size(get(table, "rows")));
}

/* Of the bridges above `one`, from where its path leaves that of `other`. False if unreadable. */
static bool add_redirecting(json_t *row, const json_t *one, const json_t *other)
{
	scoped(list_free) struct list ours = host_lineage(get_text(one, "pci"));
	scoped(list_free) struct list theirs = host_lineage(get_text(other, "pci"));
	size_t shared = 0;

	while (shared < ours.count && shared < theirs.count &&
	       !strcmp(ours.items[shared], theirs.items[shared]))
		shared++;
	/* Between two root ports, traffic passes the root whatever ACS says. */
	for (size_t i = shared; shared && i + 1 < ours.count; i++) {
		int redirects = host_bridge_redirects(ours.items[i]);

		if (redirects < 0)
			return false;
		if (redirects)
			add_word(row, "acs_bridges", ours.items[i]);
	}
	return true;
}

static void put_acs(json_t *row, const json_t *gpus, const json_t *ports)
{
	bool known = true;

	put(row, "acs_bridges", json_array());
	json_each(gpu, gpus) {
		json_each(other, gpus)
			known &= add_redirecting(row, gpu, other);
		json_each(port, ports)
			json_each(near, get(port, "gpus"))
				if (same_value(near, get(gpu, "index")))
					known &= add_redirecting(row, gpu, port) &&
						 add_redirecting(row, port, gpu);
	}
	if (!known)
		json_object_del(row, "acs_bridges");
}

/* The first of the modes that any GPU has. NULL stands for one that is unknown. */
static const char *strictest_iommu(const json_t *gpus)
{
	static const char *const modes[] = { "translated", NULL, "passthrough", "off" };

	array_each(mode, modes, ARRAY_SIZE(modes))
		json_each(gpu, gpus) {
			const char *found = host_iommu(get_text(gpu, "pci"));

			if (found && *mode ? !strcmp(found, *mode) : found == *mode)
				return found;
		}
	return NULL;
}

static const char *gpudirect_rdma(const json_t *gpus)
{
	if (host_has_peermem())
		return "peermem";
	json_each(gpu, gpus)
		if (!get_flag(gpu, "dma_buf"))
			return get(gpu, "dma_buf") ? "none" : NULL;
	return "dma-buf";
}

static void put_settings(json_t *row, const json_t *report)
{
	const json_t *gpus = get(report, "gpus");
	int is_virtual = host_is_virtual();

	put_text(row, "iommu", strictest_iommu(gpus));
	if (is_virtual >= 0)
		put_flag(row, "virtual_machine", is_virtual);
	put_acs(row, gpus, report_rows(report, nic_table.name));
	put_text(row, "gpudirect_rdma", gpudirect_rdma(gpus));
	put_integer(row, "imex_channels", host_imex_channels());
}

/* In a sandbox or under WSL another kernel does, and a clean log of this one would prove nothing.
 */
static bool kernel_drives(const json_t *gpus)
{
	struct pci_address address;

	json_each(gpu, gpus)
		if (pci_parse(get_text(gpu, "pci"), &address) &&
		    sysfs_pci_number(address, "vendor") >= 0)
			return true;
	return false;
}

void node_describe(json_t *report, const char *path, struct kernel_log *log)
{
	autofree char *usual = sysfs_root_path("dev/kmsg");
	const bool is_ours = kernel_drives(get(report, "gpus"));
	json_t *table = add_table(report, &node_table);
	json_auto_t *row = json_object();
	struct error err = { 0 };

	if (is_ours)
		put_settings(row, report);
	if (!path && is_ours)
		kernel_log_read(log, usual, &err);
	if (log->events) {
		put_text(row, "kernel_log", path ? path : usual);
		put_flag(row, "kernel_log_wrapped", log->wrapped);
		put_integer(row, "kernel_log_dropped", log->dropped);
	} else {
		put_text(row, "kernel_log_error",
			 is_ours ? err.text : "this kernel has none of the GPUs on its PCI bus");
	}
	table_append(table, row);
	put_integer(table, "row_count", 1);
	add_events(report, log->events);
}
