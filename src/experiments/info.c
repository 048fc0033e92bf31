#include "experiments/info.h"

static const struct column columns[] = {
	COLUMN_GPU,
	{ .key = "name", .heading = "Name" },
	{ .key = "uuid", .heading = "UUID" },
	{ .key = "pci", .heading = "PCI address" },
	{ .key = "driver", .heading = "Driver" },
	{ .key = "cuda", .heading = "CUDA" },
	{ .key = "vbios", .heading = "VBIOS" },
	{ .key = "serial", .heading = "Serial" },
	{ .key = "part_number", .heading = "Part number" },
	{ .key = "inforom", .heading = "InfoROM" },
	{ .key = "module", .heading = "Module" },
	{ .key = "slot" },
	{ .key = "power_limit_w", .heading = "Power limit", .unit = "W" },
	{ .key = "default_power_limit_w", .heading = "Its default", .unit = "W" },
	{ .key = "nvlinks", .heading = "NVLinks up" },
	{ .key = "compute_capability", .heading = "Compute capability" },
	{ .key = "sm_count", .heading = "SMs" },
	{ .key = "l2_bytes", .heading = "L2 cache", .unit = "B", .style = STYLE_ROUGH_SIZE },
	{ .key = "memory_bytes", .heading = "Memory", .unit = "B", .style = STYLE_ROUGH_SIZE },
	{ .key = "ecc", .heading = "ECC" },
	{ .key = "memory_clock_mhz", .heading = "Memory clock", .unit = "MHz" },
	{ .key = "bus_width_bits", .heading = "Bus width", .unit = "bit" },
	{ .key = "peak_gbps", .heading = "Peak", .unit = "GB/s", .decimals = 1 },
	{ .key = "profile", .heading = "Profile" },
	{ .key = "profile_figures", .heading = "Its figures" },
	{ .key = "profile_source", .heading = "Healthy cards" },
	{ .key = "pcie_link", .heading = "PCIe link now" },
	{ .key = "pcie_max_link", .heading = "PCIe link at most" },
	{ .key = "cpus", .heading = "Local CPUs" },
	{ .key = "numa_nodes", .heading = "Local NUMA nodes" },
	COLUMNS_OUTCOME,
	{ 0 },
};

const struct table info_table = {
	.name = "info",
	.title = "Devices",
	.layout = LAYOUT_RECORDS,
	.columns = columns,
};

static void put_link(json_t *row, const char *key, const json_t *gpu, const char *generation,
		     const char *width)
{
	if (get(gpu, generation) && get(gpu, width))
		put_textf(row, key, "Gen%g x%g", get_number(gpu, generation),
			  get_number(gpu, width));
}

void info_tabulate(json_t *report)
{
	const json_t *host = get(report, "host");

	json_each(gpu, get(report, "gpus")) {
		json_t *row = table_append(report_table(report, &info_table), gpu);

		put_number(row, "gpu", get_number(gpu, "index"));
		put_text(row, "driver", get_text(host, "driver"));
		put_text(row, "cuda", get_text(host, "cuda"));
		put_link(row, "pcie_link", gpu, "pcie_generation", "pcie_width");
		put_link(row, "pcie_max_link", gpu, "pcie_max_generation", "pcie_max_width");
		if (get(gpu, "name"))
			row_set_outcome(row, &(struct error){ 0 });
		if (get(gpu, "name") && get(gpu, "reason"))
			report_note(report, gpu, NOTE_REMARK, "Some of it is unknown: %s.",
				    get_text(gpu, "reason"));
		if (!get(gpu, "cpus"))
			report_note(report, gpu, NOTE_REMARK,
				    "Locality unknown: the machine does not say which CPUs are "
				    "near it.");
	}
}
