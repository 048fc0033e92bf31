/* The readings of health.c that tell of NVLink, and of the fabric that it may join. */
#pragma once

#include "gpu/nvml.h"

enum {
	FABRIC_STATE,
	FABRIC_STATUS,
	FABRIC_HEALTH,
	FABRIC_SUMMARY,
	FABRIC_CLIQUE,
};

double fabric_reading(struct monitor *monitor, unsigned which);
void fabric_cluster_uuid(struct monitor *monitor, char *text);
double nvlink_count(struct monitor *monitor);
void nvlink_states(struct monitor *monitor, char *text);
double nvlink_errors(struct monitor *monitor);
double nvlink_peers(struct monitor *monitor);
