#include "judge/explain/link.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "topo/pcie.h"

#define NEWEST_GENERATION 6
#define PORT_LIMIT 1024

static const struct link_kind unknown = { .healthy = 0.8 };
static const struct link_kind network = { .name = "a network", .healthy = 0.85, .has_ports = true };
/* Half the lanes, or the generation before, carry at most half. */
static const struct link_kind pcie = {
	.name = "PCIe", .healthy = 0.7, .doubtful = 0.5, .has_headers = true
};
static const struct link_kind nvlink = { .name = "NVLink", .healthy = 0.7, .has_headers = true };

/* InfiniBand with four lanes, one EFA device, and all the NVLinks of a V100, an A100, an H100 and a
 * B200. */
static const struct given_link named[] = {
	{ .gbps = 6.818, .kind = &network, .name = { "FDR" } },
	{ .gbps = 12.5, .kind = &network, .name = { "EDR" } },
	{ .gbps = 12.5, .kind = &network, .name = { "HDR100" } },
	{ .gbps = 25, .kind = &network, .name = { "HDR" } },
	{ .gbps = 25, .kind = &network, .name = { "NDR200" } },
	{ .gbps = 50, .kind = &network, .name = { "NDR" } },
	{ .gbps = 100, .kind = &network, .name = { "XDR" } },
	{ .gbps = 12.5, .kind = &network, .name = { "EFA" } },
	{ .gbps = 150, .kind = &nvlink, .name = { "NVLink2" } },
	{ .gbps = 300, .kind = &nvlink, .name = { "NVLink3" } },
	{ .gbps = 450, .kind = &nvlink, .name = { "NVLink4" } },
	{ .gbps = 900, .kind = &nvlink, .name = { "NVLink5" } },
};

struct given_link link_none(void)
{
	return (struct given_link){ .gbps = NAN, .kind = &unknown };
}

double link_most_pcie_gbps(void)
{
	return pcie_gbps((struct pcie_link){ .generation = NEWEST_GENERATION, .width = 16 });
}

bool link_is_nvlink(const struct given_link *link)
{
	return link->kind == &nvlink;
}

const char *link_nvlink_name(double gbps)
{
	for (size_t i = 0; i < ARRAY_SIZE(named); i++)
		if (named[i].kind == &nvlink && named[i].gbps == gbps)
			return named[i].name.text;
	return NULL;
}

/* A rate that is that of a known link is taken for it. 16, 32 and 64 pass for PCIe's. */
static const struct link_kind *kind_of(double gbps)
{
	for (unsigned generation = 3; generation <= NEWEST_GENERATION; generation++)
		for (unsigned width = 4; width <= 16; width *= 2)
			if (fabs(gbps / pcie_gbps((struct pcie_link){ generation, width }) - 1) <
			    0.02)
				return &pcie;
	return link_nvlink_name(gbps) ? &nvlink : &unknown;
}

static bool skip(const char **text, const char *word)
{
	const bool found = !strncasecmp(*text, word, strlen(word));

	*text += found ? strlen(word) : 0;
	return found;
}

/* 0 if there is none, or if it is beyond any link's. */
static unsigned read_count(const char **text)
{
	const size_t length = strspn(*text, "0123456789");
	const unsigned count = length <= 4 ? (unsigned)strtoul(*text, NULL, 10) : 0;

	*text += length;
	return count;
}

/* "pcie5x16", "pciegen5x16", "gen5x16" or "pcie5.0". */
static bool read_pcie(const char *text, struct given_link *link)
{
	const bool has_bus = skip(&text, "pcie");

	if (!skip(&text, "gen") && !has_bus)
		return false;

	struct pcie_link lanes = { .generation = read_count(&text), .width = 16 };

	skip(&text, ".0");
	if (skip(&text, "x"))
		lanes.width = read_count(&text);
	*link = (struct given_link){ .gbps = pcie_gbps(lanes), .kind = &pcie };
	link->name = short_text("PCIe %.16s", pcie_format(lanes).text);
	return !*text && lanes.width <= 16 && !(lanes.width & (lanes.width - 1)) &&
	       !isnan(link->gbps);
}

/* "400G" or "400GbE". */
static bool read_ethernet(const char *text, struct given_link *link)
{
	const unsigned gbits = read_count(&text);

	*link = (struct given_link){ .gbps = gbits / 8.0, .kind = &network };
	link->name = short_text("%uG", gbits);
	return gbits && (!strcasecmp(text, "g") || !strcmp(text, "Gb") || !strcasecmp(text, "gbe"));
}

static bool read_name(const char *text, struct given_link *link)
{
	for (size_t i = 0; i < ARRAY_SIZE(named); i++) {
		*link = named[i];
		if (!strcasecmp(text, named[i].name.text))
			return true;
	}
	return read_pcie(text, link) || read_ethernet(text, link);
}

/* One name, or "8x" and a name. */
static bool read_names(const char *text, struct given_link *link)
{
	const char *rest = text;
	const unsigned ports = read_count(&rest);
	struct given_link port;

	if (!ports || ports > PORT_LIMIT || !skip(&rest, "x") || !read_name(rest, &port))
		return read_name(text, link);
	*link = (struct given_link){ .gbps = ports * port.gbps, .kind = port.kind, .ports = ports };
	link->name = short_text("%u x %.16s", ports, port.name.text);
	return true;
}

int link_parse(const char *text, struct given_link *link, struct error *err)
{
	autofree char *name = xcalloc(strlen(text) + 1, 1);
	struct error why = { 0 };
	struct stated_rate rate;

	for (size_t in = 0, out = 0; text[in]; in++)
		if (!isspace((unsigned char)text[in]) && (!in || !strchr("-_", text[in])))
			name[out++] = text[in];
	if (read_names(name, link))
		return 0;
	if (parse_rate(text, &rate, &why) < 0)
		return fail(err, STATUS_USAGE,
			    "%s; or name the link, as in pcie5x16, 400G, 8x400G, ndr or nvlink4",
			    why.text);
	*link = (struct given_link){ .gbps = rate.gbps,
				     .kind = rate.in_bits ? &network : kind_of(rate.gbps) };
	return 0;
}
