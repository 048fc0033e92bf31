/* Why an item did not pass, and what to do about it. */
#pragma once

#include "judge/check/evidence.h"

enum cause {
	CAUSE_NOT_TESTED,
	CAUSE_BAD_REPORT,
	CAUSE_UNLIKE_BASELINE,
	CAUSE_NO_SENSORS,
	CAUSE_ANOTHER_PROCESS,
	CAUSE_MISSING_GPU,
	CAUSE_HIDDEN_GPU,
	CAUSE_EXTRA_GPU,
	CAUSE_LOW_CLOCK,
	CAUSE_HEAT,
	CAUSE_POWER_BRAKE,
	CAUSE_POWER_CAP,
	CAUSE_DRIVER,
	CAUSE_SLOW_MEMORY,
	CAUSE_BAD_MEMORY,
	CAUSE_PENDING_REMAP,
	CAUSE_NARROW_LINK,
	CAUSE_SLOW_LINK,
	CAUSE_SLOT,
	CAUSE_LINK_ERRORS,
	CAUSE_REMOTE_MEMORY,
	CAUSE_SHARED_UPLINK,
	CAUSE_HOST,
	CAUSE_PEER_DATA,
	CAUSE_PEER_LINK,
};

const char *cause_name(enum cause cause);
const char *cause_advice(enum cause cause);

struct diagnosis {
	enum cause cause;
	bool excuses; /* the fault may well lie outside the GPU and its link, so it must not fail */
	char evidence[256];
};

struct diagnosis diagnosis(enum cause cause, const char *format, ...) PRINTF(2, 3);

/* Why the clocks or the device memory of a GPU would be slow. */
struct diagnosis diagnose_device(const struct evidence *evidence);

/* Why a transfer to or from the host would be. `crowded`: GPUs outside the run may be at work. */
struct diagnosis diagnose_link(const struct evidence *evidence, const struct rate *rate,
			       const struct limits *limits, bool crowded);

/* Why a push to a peer would be. */
struct diagnosis diagnose_peer(const struct rate *push);

/* The link's ceiling that rates are held to: the capable one, unless the user accepts less. */
double link_standard_gbps(const struct evidence *evidence, const struct limits *limits);

/*
 * The row of "host_link" or "host_path" for a link that holds the GPU back because its `key`,
 * "generation" or "width", is below what both of its ends can do. NULL if there is none.
 */
const json_t *link_degraded(const struct evidence *evidence, const char *key);

/* Describes such a row. */
struct diagnosis diagnose_training(enum cause cause, const json_t *link);
