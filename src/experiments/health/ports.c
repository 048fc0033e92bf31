#include "experiments/health/ports.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "experiments/health/readings.h"
#include "topo/pcie.h"

#define VPD_LIMIT 65536

const struct table nic_table = {
	.name = "nic",
	.title = "Network ports",
	.columns =
		(const struct column[]){
			{ .key = "name", .heading = "Adapter", .role = ROLE_PARAMETER },
			{ .key = "port", .heading = "Port", .role = ROLE_PARAMETER },
			{ .key = "state", .heading = "State" },
			{ .key = "physical_state", .heading = "Link" },
			{ .key = "state_before" },
			{ .key = "rate_gbit", .heading = "Gb/s", .decimals = 0 },
			{ .key = "link_layer", .heading = "Layer" },
			{ .key = "firmware", .heading = "Firmware" },
			{ .key = "model" },
			{ .key = "board" },
			{ .key = "virtual" },
			{ .key = "management" },
			{ .key = "pci" },
			{ .key = "pcie_link", .heading = "PCIe" },
			{ .key = "pcie_gbps" },
			{ .key = "gpus", .heading = "Near GPUs" },
			{ .key = "counters" },
			{ .key = "new_errors" },
			{ .key = "rising" },
			/* The same two for the counters of lost packets and retries. */
			{ .key = "new_retries" },
			{ .key = "retrying" },
			{ .key = "absent" },
			{ 0 },
		},
};

/* Each group's rise has two columns, for its sum and for the names, or none. */
static const struct counter_group {
	const char *directory;
	const char *sum;
	const char *rising;
	const char *const *names;
} groups[] = {
	/* These tell of a bad cable or port. */
	{ .directory = "counters",
	  .sum = "new_errors",
	  .rising = "rising",
	  .names = KEYS("symbol_error", "link_error_recovery", "link_downed", "port_rcv_errors",
			"port_rcv_remote_physical_errors", "local_link_integrity_errors",
			"excessive_buffer_overrun_errors") },
	/* These tell of lost packets, for which a switch or a peer may as well be to blame. */
	{ .directory = "hw_counters",
	  .sum = "new_retries",
	  .rising = "retrying",
	  .names = KEYS("packet_seq_err", "out_of_sequence", "implied_nak_seq_err",
			"local_ack_timeout_err", "rnr_nak_retry_err", "rx_icrc_encapsulated") },
	/* These tell of congestion control at work. */
	{ .directory = "hw_counters",
	  .names = KEYS("np_cnp_sent", "rp_cnp_handled", "np_ecn_marked_roce_packets",
			"roce_slow_restart") },
};

/* A state reads "4: ACTIVE". */
static void put_attribute(json_t *row, const char *key, const char *directory,
			  const char *attribute)
{
	autofree char *line = sysfs_text(directory, attribute);
	char *text = line && strstr(attribute, "state") && strchr(line, ':') ? strchr(line, ':') + 1
									     : line;

	if (text)
		text_flatten(text);
	if (text && *text && strncmp(text, "N/A", 3) != 0)
		put_text(row, key, text);
	else
		readings_mark_absent(row, key);
}

/* NAN unless it starts with one. */
static double number_at(const char *directory, const char *attribute)
{
	autofree char *text = sysfs_text(directory, attribute);

	return text && isdigit((unsigned char)text[strspn(text, " ")]) ? strtod(text, NULL) : NAN;
}

static void put_reading(json_t *row, const char *key, double number)
{
	put_number(row, key, number);
	if (!get(row, key))
		readings_mark_absent(row, key);
}

/* On Blackwell boards an adapter leads to the NVSwitches. Only root can read its product data. */
static bool manages_switches(const char *device)
{
	static const char mark[] = "SMDL=SW_MNG";
	autofree char *path = xasprintf("%s/vpd", device);
	scoped(contents_free) struct contents vpd = { 0 };

	return file_read(path, VPD_LIMIT, &vpd, &(struct error){ 0 }) == 0 &&
	       memmem(vpd.data, vpd.size, mark, strlen(mark));
}

static json_t *describe_adapter(const char *directory, const char *name)
{
	autofree char *link = xasprintf("%s/device", directory);
	autofree char *parent = xasprintf("%s/physfn", link);
	autofree char *device = realpath(link, NULL);
	struct pci_address address = PCI_NOWHERE;
	json_t *row = json_object();

	put_text(row, "name", name);
	put_attribute(row, "firmware", directory, "fw_ver");
	put_attribute(row, "model", directory, "hca_type");
	put_attribute(row, "board", directory, "board_id");
	put_flag(row, "virtual", access(parent, F_OK) == 0);
	put_flag(row, "management", manages_switches(link));
	if (device && pci_parse(strrchr(device, '/') + 1, &address))
		put_text(row, "pci", pci_format(address).text);

	struct pcie_link pcie = sysfs_pci_link(address, "current");

	put_text(row, "pcie_link", pcie_format(pcie).text);
	put_reading(row, "pcie_gbps", pcie_gbps(pcie));
	return row;
}

static json_t *describe_port(const json_t *adapter, const char *ports, const char *number)
{
	autofree char *directory = xasprintf("%s/%s", ports, number);
	json_t *row = json_deep_copy(adapter);

	put_number(row, "port", strtod(number, NULL));
	put_attribute(row, "state", directory, "state");
	put_attribute(row, "physical_state", directory, "phys_state");
	put_attribute(row, "link_layer", directory, "link_layer");
	put_reading(row, "rate_gbit", number_at(directory, "rate"));
	put(row, "counters", json_object());
	array_each(group, groups, ARRAY_SIZE(groups)) {
		autofree char *counters = xasprintf("%s/%s", directory, group->directory);

		for (const char *const *name = group->names; *name; name++)
			put_number(get(row, "counters"), *name, number_at(counters, *name));
	}
	return row;
}

json_t *ports_list(void)
{
	autofree char *class = sysfs_path("class/infiniband");
	scoped(list_free) struct list names = sysfs_entries(class);
	json_t *rows = json_array();

	for (size_t i = 0; i < names.count; i++) {
		autofree char *directory = xasprintf("%s/%s", class, names.items[i]);
		autofree char *ports = xasprintf("%s/ports", directory);
		scoped(list_free) struct list numbers = sysfs_entries(ports);
		json_auto_t *adapter = describe_adapter(directory, names.items[i]);

		for (size_t j = 0; j < numbers.count; j++)
			json_array_append_new(rows,
					      describe_port(adapter, ports, numbers.items[j]));
	}
	return rows;
}

void ports_send(struct job *job)
{
	json_t *message = channel_message("ports");

	job_step(job, "reading the network ports");
	put(message, "rows", ports_list());
	job_send(job, message);
}

/* Nearest are those whose paths meet its own furthest down. At the very top, none is near. */
void ports_find_gpus(json_t *rows, const json_t *gpus, const struct machine *machine)
{
	json_each(row, rows) {
		struct pci_address port;
		struct pci_address address;
		unsigned deepest = 0;

		json_each(gpu, gpus) {
			if (!pci_parse(get_text(row, "pci"), &port) ||
			    !pci_parse(get_text(gpu, "pci"), &address))
				continue;

			struct junction junction = machine_junction(machine, port, address);

			if (!junction.name || !strcmp(junction.name, "system") ||
			    junction.depth < deepest)
				continue;
			if (junction.depth > deepest || !get(row, "gpus"))
				put(row, "gpus", json_array());
			deepest = junction.depth;
			json_array_append(get(row, "gpus"), get(gpu, "index"));
		}
	}
}

/* A counter that is stuck at its top, or could not be read both times, does not rise. */
static void put_rise(json_t *row, const json_t *later, const struct counter_group *group)
{
	autofree char *rising = NULL;
	double sum = NAN;

	for (const char *const *name = group->names; *name; name++) {
		double rise = get_number(get(later, "counters"), *name) -
			      get_number(get(row, "counters"), *name);

		if (!isnan(rise))
			sum = fmax(sum, 0) + fmax(rise, 0);
		if (rise > 0)
			text_add(&rising, " ", "%s", *name);
	}
	put_text(row, group->rising, rising);
	put_reading(row, group->sum, sum);
}

static void update_port(json_t *row, const json_t *later)
{
	static const char *const changing[] = { "state", "physical_state", "rate_gbit",
						"counters" };

	put_text(row, "state_before", get_text(row, "state"));
	put(row, "absent",
	    get(later, "absent") ? json_deep_copy(get(later, "absent")) : json_null());
	array_each(group, groups, ARRAY_SIZE(groups))
		if (group->sum)
			put_rise(row, later, group);
	for (size_t i = 0; i < ARRAY_SIZE(changing); i++)
		put(row, changing[i],
		    get(later, changing[i]) ? json_incref(get(later, changing[i])) : json_null());
}

/* One that has vanished keeps no count of new errors, and so cannot pass. */
void ports_update(json_t *rows, const json_t *later)
{
	json_each(row, rows)
		json_each(again, later)
			if (has_text(row, "name", get_text(again, "name")) &&
			    same_value(get(row, "port"), get(again, "port")))
				update_port(row, again);
}
