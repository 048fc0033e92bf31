#include "topo/sysfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"

char *sysfs_root_path(const char *path)
{
	const char *root = getenv("HWLOC_FSROOT");

	return xasprintf("%s/%s", root ? root : "", path);
}

char *sysfs_path(const char *path)
{
	autofree char *sys = sysfs_root_path("sys");

	return xasprintf("%s/%s", sys, path);
}

char *sysfs_text(const char *directory, const char *attribute)
{
	autofree char *path = xasprintf("%s/%s", directory, attribute);
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char line[4096] = "";

	if (file < 0)
		return NULL;

	bool found = read(file, line, sizeof(line) - 1) > 0;

	close(file);
	return found ? allocated(strndup(line, strcspn(line, "\r\n"))) : NULL;
}

static int is_entry(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

struct list sysfs_entries(const char *directory)
{
	autofree struct dirent **entries = NULL;
	int count = scandir(directory, &entries, is_entry, versionsort);
	struct list names = { 0 };

	for (int i = 0; i < count; i++) {
		array_append(names.items, names.count, xstrdup(entries[i]->d_name));
		free(entries[i]);
	}
	return names;
}

char *sysfs_pci_path(const struct pci_address *address)
{
	autofree char *devices = sysfs_path("bus/pci/devices");

	return xasprintf("%s/%s", devices, address ? pci_format(*address).text : "");
}

char *sysfs_pci_text(struct pci_address address, const char *attribute)
{
	autofree char *directory = sysfs_pci_path(&address);

	return sysfs_text(directory, attribute);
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
	scoped(list_free) struct list names = sysfs_entries(path);
	struct pci_address *devices = NULL;
	struct pci_address address;

	*count = 0;
	for (size_t i = 0; i < names.count; i++)
		if (pci_parse(names.items[i], &address))
			array_append(devices, *count, address);
	return devices;
}
