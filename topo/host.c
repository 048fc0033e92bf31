#include "topo/host.h"

#include <endian.h>
#include <fcntl.h>
#include <linux/pci_regs.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "topo/sysfs.h"

static char *device_path(const char *pci, const char *attribute)
{
	autofree char *devices = sysfs_pci_path(NULL);

	return xasprintf("%s%s/%s", devices, pci, attribute);
}

struct list host_lineage(const char *pci)
{
	autofree char *link = device_path(pci, "..");
	autofree char *parents = realpath(link, NULL);
	struct list lineage = { 0 };
	struct pci_address address;

	for (char *rest = parents, *name; (name = strsep(&rest, "/"));)
		if (strchr(name, '.') && pci_parse(name, &address))
			list_add(&lineage, name);
	list_add(&lineage, pci);
	return lineage;
}

int host_bridge_redirects(const char *pci)
{
	autofree char *path = device_path(pci, "config");
	uint32_t words[PCI_CFG_SPACE_EXP_SIZE / 4 + 1] = { 0 };
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t size = file < 0 ? -1 : read(file, words, PCI_CFG_SPACE_EXP_SIZE);
	size_t at = PCI_CFG_SPACE_SIZE;

	if (file >= 0)
		close(file);
	/* Others get the first 64 bytes. A bridge with 256 has no extended capabilities. */
	if (size < PCI_CFG_SPACE_SIZE)
		return -1;
	/* The count ends a list that leads in a circle. */
	for (size_t count = 0; at >= PCI_CFG_SPACE_SIZE && count < ARRAY_SIZE(words); count++) {
		uint32_t header = le32toh(words[at / 4]);

		if (PCI_EXT_CAP_ID(header) == PCI_EXT_CAP_ID_ACS)
			return (le32toh(words[at / 4 + 1]) >> 16 & (PCI_ACS_RR | PCI_ACS_CR)) != 0;
		at = PCI_EXT_CAP_NEXT(header);
	}
	return 0;
}

const char *host_iommu(const char *pci)
{
	autofree char *device = device_path(pci, "");
	autofree char *group = device_path(pci, "iommu_group");
	autofree char *type = sysfs_text(group, "type");

	if (!type)
		return access(device, F_OK) == 0 && access(group, F_OK) < 0 ? "off" : NULL;
	if (!strcmp(type, "identity"))
		return "passthrough";
	return strncmp(type, "DMA", 3) ? NULL : "translated";
}

int host_is_virtual(void)
{
	autofree char *path = sysfs_root_path("proc/cpuinfo");
	autofree char *line = NULL;
	FILE *file = fopen(path, "re");
	size_t room = 0;
	int answer = -1;

	while (file && answer < 0 && getline(&line, &room, file) > 0)
		if (!strncmp(line, "flags", 5))
			answer = strstr(line, " hypervisor") != NULL;
	if (file)
		fclose(file);
	return answer;
}

bool host_has_peermem(void)
{
	static const char *const modules[] = { "module/nvidia_peermem/version",
					       "kernel/mm/memory_peers/nv_mem/version",
					       "kernel/mm/memory_peers/nv_mem_nc/version" };

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		autofree char *path = sysfs_path(modules[i]);

		if (access(path, F_OK) == 0)
			return true;
	}
	return false;
}

unsigned host_imex_channels(void)
{
	autofree char *directory = sysfs_root_path("dev/nvidia-caps-imex-channels");
	scoped(list_free) struct list names = sysfs_entries(directory);
	unsigned count = 0;

	array_each(name, names.items, names.count) {
		autofree char *path = xasprintf("%s/%s", directory, *name);

		count += !strncmp(*name, "channel", 7) && access(path, R_OK) == 0;
	}
	return count;
}
