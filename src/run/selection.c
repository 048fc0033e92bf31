#include "run/selection.h"

#include <string.h>

#include "base/alloc.h"
#include "topo/pci.h"

#define PREFIX_LENGTH 4

static bool is_uuid(const char *name)
{
	return (!strncasecmp(name, "GPU-", PREFIX_LENGTH) ||
		!strncasecmp(name, "MIG-", PREFIX_LENGTH)) &&
	       name[PREFIX_LENGTH];
}

int selection_check(const char *name, struct error *err)
{
	struct pci_address address;
	struct error ignored = { 0 };
	unsigned first;
	unsigned last;

	if (is_uuid(name) || pci_parse(name, &address) ||
	    parse_index_range(name, &first, &last, &ignored) == 0)
		return 0;
	return fail(err, STATUS_USAGE,
		    "'%s' is not an index, a rising range, a UUID (GPU-...) or a PCI address",
		    name);
}

static bool has_address(const json_t *gpu, struct pci_address address)
{
	struct pci_address own;

	return pci_parse(get_text(gpu, "pci"), &own) && pci_equal(own, address);
}

/* Marks what one name matches, and fails unless that is as many GPUs as it stands for. */
static int mark(const char *name, const json_t *gpus, bool *chosen, struct error *err)
{
	struct pci_address address;
	bool by_uuid = is_uuid(name);
	bool by_address = !by_uuid && pci_parse(name, &address);
	unsigned first = 0;
	unsigned last = 0;
	size_t matches = 0;

	if (!by_uuid && !by_address && parse_index_range(name, &first, &last, err) < 0)
		return -1;
	json_each(gpu, gpus) {
		double index = get_number(gpu, "index");
		bool match = by_uuid      ? !strncasecmp(get_text(gpu, "uuid"), name, strlen(name))
			     : by_address ? has_address(gpu, address)
					  : index >= first && index <= last;

		chosen[gpu_index] |= match;
		matches += match;
	}
	if (by_uuid && matches > 1)
		return fail(err, STATUS_USAGE, "--gpu %s: more than one UUID starts like that",
			    name);
	if (matches <= last - first)
		return fail(err, STATUS_USAGE, "--gpu %s: no such GPU among the %zu visible", name,
			    json_array_size(gpus));
	return 0;
}

int selection_apply(const struct list *names, json_t *gpus, struct error *err)
{
	autofree bool *chosen = xcalloc(json_array_size(gpus), sizeof(*chosen));

	for (size_t i = 0; i < names->count; i++)
		if (mark(names->items[i], gpus, chosen, err) < 0)
			return -1;
	for (size_t i = json_array_size(gpus); names->count && i-- > 0;)
		if (!chosen[i])
			json_array_remove(gpus, i);
	return 0;
}
