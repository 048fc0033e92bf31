#include "topo/machine.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "topo/sysfs.h"

#define VENDOR_NVIDIA 0x10de
#define CLASS_VGA 0x0300
#define CLASS_3D 0x0302

static int load_xml(hwloc_topology_t topology, const char *path, struct error *err)
{
	scoped(contents_free) struct contents xml = { 0 };

	if (file_read_text(path, MACHINE_XML_LIMIT, &xml, err) < 0)
		return -1;
	if (hwloc_topology_set_xmlbuffer(topology, xml.data, (int)xml.size + 1) == 0 &&
	    hwloc_topology_load(topology) == 0)
		return 0;
	return fail(err, STATUS_USAGE,
		    "%s is not a topology that hwloc %s can read: save one with "
		    "'lstopo --of xml' (from hwloc 3, add '--export-xml-flags v2')",
		    path, HWLOC_VERSION);
}

/* A script that passes on a variable which was not set makes it empty. hwloc would obey that. */
static void unset_empty_variables(void)
{
	static const char *const names[] = { "HWLOC_XMLFILE",    "HWLOC_FSROOT",
					     "HWLOC_SYNTHETIC",  "HWLOC_CPUID_PATH",
					     "HWLOC_COMPONENTS", "HWLOC_THISSYSTEM" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = getenv(names[i]);

		if (value && !*value)
			unsetenv(names[i]);
	}
}

static bool is_host_memory(const struct hwloc_obj *node)
{
	return node->attr->numanode.local_memory > 0 &&
	       !(node->subtype && !strcmp(node->subtype, "GPUMemory"));
}

int machine_load(struct machine *machine, const char *xml, struct error *err)
{
	autobitmap hwloc_bitmap_t affinity = bitmap_new();
	hwloc_topology_t topology;

	*machine = (struct machine){
		.live = !xml,
		.allowed_cpus = bitmap_new(),
		.host_nodes = bitmap_new(),
	};
	unset_empty_variables();
	/* These plug-ins would load GPU drivers into this process, or query every PCI device. */
	setenv("HWLOC_PLUGINS_BLACKLIST",
	       "hwloc_cuda,hwloc_nvml,hwloc_opencl,hwloc_gl,hwloc_rsmi,hwloc_levelzero,hwloc_pci",
	       0);
	if (hwloc_topology_init(&topology) < 0)
		return fail(err, STATUS_ERROR, "hwloc cannot start: %s", strerror(errno));
	machine->topology = topology;

	/* OS devices stay off: they would run hwloc's CUDA and NVML probes in this process. */
	hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_type_filter(topology, HWLOC_OBJ_BRIDGE, HWLOC_TYPE_FILTER_KEEP_ALL);
	hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
	if (xml && load_xml(topology, xml, err) < 0)
		return -1;
	if (!xml && hwloc_topology_load(topology) < 0)
		return fail(err, STATUS_ERROR, "hwloc cannot read this machine: %s",
			    strerror(errno));

	hwloc_bitmap_copy(machine->allowed_cpus, hwloc_topology_get_allowed_cpuset(topology));
	if (hwloc_topology_is_thissystem(topology) &&
	    hwloc_get_cpubind(topology, affinity, HWLOC_CPUBIND_THREAD) == 0)
		bitmap_prefer(machine->allowed_cpus, affinity);

	for (hwloc_obj_t node = NULL;
	     (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
		if (is_host_memory(node))
			hwloc_bitmap_set(machine->host_nodes, node->os_index);
	return 0;
}

void machine_free(struct machine *machine)
{
	if (machine->topology)
		hwloc_topology_destroy(machine->topology);
	hwloc_bitmap_free(machine->allowed_cpus);
	hwloc_bitmap_free(machine->host_nodes);
	*machine = (struct machine){ 0 };
}

static struct pci_address address_of(const struct hwloc_pcidev_attr_s *device)
{
	return (struct pci_address){
		.domain = device->domain,
		.bus = device->bus,
		.device = device->dev,
		.function = device->func,
	};
}

static hwloc_obj_t find_device(const struct machine *machine, struct pci_address address)
{
	return hwloc_get_pcidev_by_busid(machine->topology, address.domain, address.bus,
					 address.device, address.function);
}

static bool is_gpu(long vendor, long class)
{
	return vendor == VENDOR_NVIDIA && (class == CLASS_VGA || class == CLASS_3D);
}

struct pci_address *machine_gpus(const struct machine *machine, size_t *count)
{
	size_t listed = 0;
	autofree struct pci_address *all = machine->live ? sysfs_pci_devices(&listed) : NULL;
	struct pci_address *gpus = NULL;

	*count = 0;
	for (hwloc_obj_t dev = NULL; (dev = hwloc_get_next_pcidev(machine->topology, dev));)
		if (is_gpu(dev->attr->pcidev.vendor_id, dev->attr->pcidev.class_id))
			array_append(gpus, *count, address_of(&dev->attr->pcidev));

	/* hwloc drops domains above 0xffff, and has no PCI tree at all in some builds. */
	for (size_t i = 0; i < listed; i++)
		if (!find_device(machine, all[i]) &&
		    is_gpu(sysfs_pci_number(all[i], "vendor"),
			   sysfs_pci_number(all[i], "class") / 256))
			array_append(gpus, *count, all[i]);
	if (gpus)
		qsort(gpus, *count, sizeof(*gpus), pci_compare);
	return gpus;
}

bool machine_has_device(const struct machine *machine, struct pci_address address)
{
	return find_device(machine, address) ||
	       (machine->live && sysfs_pci_number(address, "vendor") >= 0);
}

/* Returns false if Linux has no word on the device. Node -1 is its word for "unknown". */
static bool locate_in_sysfs(const struct machine *machine, struct pci_address address,
			    struct locality *locality)
{
	autofree char *text = machine->live ? sysfs_pci_text(address, "numa_node") : NULL;

	if (!text)
		return false;

	long number = strtol(text, NULL, 10);
	hwloc_obj_t node = hwloc_get_numanode_obj_by_os_index(machine->topology, (unsigned)number);

	if (number < 0 || !node)
		return true;
	hwloc_bitmap_copy(locality->cpus, node->cpuset);
	if (is_host_memory(node))
		hwloc_bitmap_set(locality->nodes, node->os_index);
	return true;
}

static void locate_in_tree(const struct machine *machine, struct pci_address address,
			   struct locality *locality)
{
	hwloc_obj_t device = find_device(machine, address);

	if (!device)
		return;

	hwloc_obj_t ancestor = hwloc_get_non_io_ancestor_obj(machine->topology, device);

	/* hwloc hangs a device that it cannot place on the whole machine. */
	if (!ancestor->parent && hwloc_bitmap_weight(machine->host_nodes) > 1)
		return;
	hwloc_bitmap_copy(locality->cpus, ancestor->cpuset);
	hwloc_bitmap_and(locality->nodes, ancestor->nodeset, machine->host_nodes);
}

struct locality machine_locate(const struct machine *machine, struct pci_address address)
{
	struct locality locality = { .cpus = bitmap_new(), .nodes = bitmap_new() };

	if (!locate_in_sysfs(machine, address, &locality))
		locate_in_tree(machine, address, &locality);
	return locality;
}

void locality_free(struct locality *locality)
{
	hwloc_bitmap_free(locality->cpus);
	hwloc_bitmap_free(locality->nodes);
}

static char *bridge_name(const struct hwloc_bridge_attr_s *bridge)
{
	if (bridge->upstream_type == HWLOC_OBJ_BRIDGE_PCI)
		return xasprintf("bridge %s", pci_format(address_of(&bridge->upstream.pci)).text);
	return xasprintf("host bridge %04x:%02x", bridge->downstream.pci.domain,
			 bridge->downstream.pci.secondary_bus);
}

struct list machine_bridges(const struct machine *machine, struct pci_address address)
{
	hwloc_obj_t device = find_device(machine, address);
	struct list names = { 0 };

	for (hwloc_obj_t up = device ? device->parent : NULL; up && up->type == HWLOC_OBJ_BRIDGE;
	     up = up->parent) {
		names.items = array_grow(names.items, names.count, sizeof(char *));
		memmove(names.items + 1, names.items, names.count++ * sizeof(char *));
		names.items[0] = bridge_name(&up->attr->bridge);
	}
	return names;
}

static hwloc_obj_t common_ancestor(hwloc_obj_t first, hwloc_obj_t second)
{
	for (hwloc_obj_t up = first; up; up = up->parent)
		for (hwloc_obj_t other = second; other; other = other->parent)
			if (other == up)
				return up;
	return NULL;
}

struct junction machine_junction(const struct machine *machine, struct pci_address a,
				 struct pci_address b)
{
	hwloc_obj_t common = common_ancestor(find_device(machine, a), find_device(machine, b));
	scoped(locality_free) struct locality near_a = machine_locate(machine, a);
	scoped(locality_free) struct locality near_b = machine_locate(machine, b);
	struct junction junction = { 0 };

	for (hwloc_obj_t up = common; up && up->parent; up = up->parent)
		junction.depth++;
	if (common && common->parent && !common->cpuset)
		junction.name = common->parent->cpuset ? "host bridge" : "switch";
	else if (!hwloc_bitmap_iszero(near_a.cpus) && !hwloc_bitmap_iszero(near_b.cpus))
		junction.name = hwloc_bitmap_isequal(near_a.cpus, near_b.cpus) ? "node" : "system";
	return junction;
}

const char *machine_device_name(const struct machine *machine, struct pci_address address)
{
	hwloc_obj_t device = find_device(machine, address);

	return device ? hwloc_obj_get_info_by_name(device, "PCIDevice") : NULL;
}
