#include "topo/pci.h"

#include <stdlib.h>
#include <string.h>

static bool read_hex(const char **text, size_t most_digits, unsigned *value)
{
	size_t length = strspn(*text, "0123456789abcdefABCDEF");

	*value = (unsigned)strtoul(*text, NULL, 16);
	*text += length;
	return length > 0 && length <= most_digits;
}

static bool read_mark(const char **text, char mark)
{
	if (**text != mark)
		return false;
	++*text;
	return true;
}

bool pci_parse(const char *text, struct pci_address *address)
{
	*address = (struct pci_address){ 0 };
	if (strchr(text, ':') != strrchr(text, ':') &&
	    !(read_hex(&text, 8, &address->domain) && read_mark(&text, ':')))
		return false;
	if (!read_hex(&text, 2, &address->bus) || !read_mark(&text, ':') ||
	    !read_hex(&text, 2, &address->device))
		return false;
	if (read_mark(&text, '.') && !read_hex(&text, 1, &address->function))
		return false;
	return !*text;
}

struct short_text pci_format(struct pci_address address)
{
	return short_text("%04x:%02x:%02x.%x", address.domain, address.bus, address.device,
			  address.function);
}

static uint64_t rank(const struct pci_address *address)
{
	return (uint64_t)address->domain << 32 | address->bus << 16 | address->device << 8 |
	       address->function;
}

bool pci_equal(struct pci_address a, struct pci_address b)
{
	return rank(&a) == rank(&b);
}

int pci_compare(const void *left, const void *right)
{
	return (rank(left) > rank(right)) - (rank(left) < rank(right));
}
