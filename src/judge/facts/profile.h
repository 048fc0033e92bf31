/* What a healthy card of each model delivers. */
#pragma once

#include <stdbool.h>

/* Under these, a value warns and fails. 0 for none. */
struct floors {
	double warn;
	double fail;
};

enum figures {
	FIGURES_NONE, /* the loose row for its kind of memory */
	FIGURES_PUBLISHED,
	FIGURES_OURS,
};

/* A number that is 0 is not known, or differs between machines. */
struct profile {
	const char *name;
	const char *pattern; /* for fnmatch(), without the brand */
	double major;
	double sms;

	const char *source;
	struct floors copy; /* percentages of the rated peak */
	struct floors read;
	struct floors write;
	struct floors driver_copy; /* the driver's copy over the best kernel's */
	struct floors link;        /* percentages of the host link; 0 for the usual ones */
	struct floors peer;        /* and of the NVLinks between two GPUs */

	double sm_mhz; /* at most */
	double memory_mhz;
	double watts;
	double pcie_generation;
	double c2c_gbps; /* each way */
	double nvlinks;
	double nvlink_gbps;
	double ring_gbps; /* the bus rate of an all-reduce over its NVLinks, without NVLS and with
			     it */
	double nvls_gbps;
	double board; /* the GPUs that NVLink joins in a whole machine, if not eight */

	enum figures figures;
	bool integrated;
	bool gddr;    /* its clock is a little lower under CUDA, and ECC costs bandwidth */
	bool bridged; /* its NVLinks need a bridge, which need not be there */
};

struct card_model {
	const char *name;
	double major;
	double minor;
	bool integrated;
};

/* A name less any "NVIDIA " or "Tesla ". */
const char *without_brand(const char *name);

/* Never NULL. A card with too few SMs keeps the profile of its name, and so gets a finding. */
const struct profile *profile_find(struct card_model model);

/* The same by a name alone, as another tool's log has it. */
const struct profile *profile_named(const char *name);

/* All of them from 0 up, and then NULL. */
const struct profile *profile_at(unsigned index);

/* "ours", "published" or "none". */
const char *figures_name(enum figures figures);
