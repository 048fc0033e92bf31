#include "topo/pcie.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

/* No hardware was ever built this wide. It is what emulated ports claim. */
#define EMULATED_WIDTH 32

static struct pcie_link read_link(struct pci_address address, const char *which)
{
	struct pcie_link link = sysfs_pci_link(address, which);

	return link.width == EMULATED_WIDTH ? (struct pcie_link){ 0 } : link;
}

/* Takes the last name off a path. PCI_NOWHERE if that is no device. */
static struct pci_address pop_device(char *path)
{
	char *slash = path ? strrchr(path, '/') : NULL;
	struct pci_address address;

	if (!slash || !pci_parse(slash + 1, &address))
		return PCI_NOWHERE;
	*slash = '\0';
	return address;
}

/* A device's directory lies in its port's. A switch is two levels, with no link between them. */
struct pcie_path pcie_path_read(struct pci_address address)
{
	autofree char *name = sysfs_pci_path(&address);
	autofree char *directory = realpath(name, NULL);
	struct pcie_path path = { 0 };

	pop_device(directory);
	do {
		struct pci_address port = pop_device(directory);

		path.hops[path.count++] = (struct pcie_hop){
			.device = address,
			.port = port,
			.current = read_link(address, "current"),
			.device_max = read_link(address, "max"),
			.port_max = read_link(port, "max"),
		};
		address = pop_device(directory);
	} while (!pci_equal(address, PCI_NOWHERE) && path.count < PCIE_HOP_LIMIT);
	return path;
}

double pcie_gbps(struct pcie_link link)
{
	static const double lane_gbits[] = {
		2.5 * 8 / 10,     5.0 * 8 / 10,     8.0 * 128 / 130,   16.0 * 128 / 130,
		32.0 * 128 / 130, 64.0 * 242 / 256, 128.0 * 242 / 256,
	};

	if (!link.generation || link.generation > ARRAY_SIZE(lane_gbits) || !link.width)
		return NAN;
	return lane_gbits[link.generation - 1] * link.width / 8;
}

struct short_text pcie_format(struct pcie_link link)
{
	struct short_text name = { "" };
	int length = link.generation ? sprintf(name.text, "Gen%u", link.generation) : 0;

	if (link.width)
		sprintf(name.text + length, "%sx%u", length ? " " : "", link.width);
	return name;
}

static unsigned lesser(unsigned a, unsigned b)
{
	return a && (a < b || !b) ? a : b;
}

struct pcie_link pcie_lesser(struct pcie_link a, struct pcie_link b)
{
	return (struct pcie_link){ .generation = lesser(a.generation, b.generation),
				   .width = lesser(a.width, b.width) };
}

struct pcie_link pcie_or(struct pcie_link link, struct pcie_link other)
{
	return (struct pcie_link){
		.generation = link.generation ? link.generation : other.generation,
		.width = link.width ? link.width : other.width,
	};
}
