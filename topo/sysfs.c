#include "topo/sysfs.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

char *sysfs_pci_path(const struct pci_address *address)
{
	const char *root = getenv("HWLOC_FSROOT");

	return xasprintf("%s/sys/bus/pci/devices/%s", root ? root : "",
			 address ? pci_format(*address).text : "");
}

char *sysfs_pci_text(struct pci_address address, const char *attribute)
{
	autofree char *directory = sysfs_pci_path(&address);
	autofree char *path = xasprintf("%s/%s", directory, attribute);
	FILE *file = fopen(path, "re");
	char line[4096];

	if (!file)
		return NULL;

	bool found = fgets(line, sizeof(line), file) != NULL;

	fclose(file);
	return found ? allocated(strndup(line, strcspn(line, "\n"))) : NULL;
}

long sysfs_pci_number(struct pci_address address, const char *attribute)
{
	autofree char *text = sysfs_pci_text(address, attribute);

	return text ? strtol(text, NULL, 0) : -1;
}

struct pcie_link sysfs_pci_link(struct pci_address address, const char *which)
{
	static const double gigatransfers[] = { 2.5, 5, 8, 16, 32, 64, 128 };
	autofree char *speed_name = xasprintf("%s_link_speed", which);
	autofree char *width_name = xasprintf("%s_link_width", which);
	autofree char *speed = sysfs_pci_text(address, speed_name);
	long width = sysfs_pci_number(address, width_name);
	/* A device without a link of its own reads as 0, 63 or 255 lanes. */
	struct pcie_link link = { .width = width > 0 && width <= 32 ? (unsigned)width : 0 };

	for (unsigned i = 0; speed && i < ARRAY_SIZE(gigatransfers); i++)
		if (strtod(speed, NULL) >= gigatransfers[i])
			link.generation = i + 1;
	return link;
}

struct pci_address *sysfs_pci_devices(size_t *count)
{
	autofree char *path = sysfs_pci_path(NULL);
	DIR *directory = opendir(path);
	struct pci_address *devices = NULL;
	struct pci_address address;

	*count = 0;
	if (!directory)
		return NULL;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (pci_parse(entry->d_name, &address))
			array_append(devices, *count, address);
	closedir(directory);
	return devices;
}
