/* The link that figures are held to. */
#pragma once

#include <stdbool.h>

#include "base/units.h"

struct link_kind {
	const char *name; /* NULL if it is not known */
	double healthy;   /* the share of the link from which a rate is normal */
	double doubtful;  /* above this share a lower rate may still be normal; 0 for none */
	bool has_ports;   /* of which each GPU uses its own */
	bool has_headers; /* which keep the payload under 90% of it */
};

struct given_link {
	double gbps; /* in one direction; NAN if there is no link */
	const struct link_kind *kind;
	struct short_text name; /* "PCIe Gen5 x16"; empty unless it was given by its name */
	unsigned ports;         /* the 8 of "8x400G"; 0 if there was no such count */
};

struct given_link link_none(void);

/* A rate, or a name such as "pcie5x16", "400G", "8x400G", "ndr" or "nvlink4". */
int link_parse(const char *text, struct given_link *link, struct error *err);

bool link_is_nvlink(const struct given_link *link);

/* The name of the NVLink that has this rate, or NULL. */
const char *link_nvlink_name(double gbps);

/* The rate of the fastest PCIe link that any GPU has. */
double link_most_pcie_gbps(void);
