/* The judges of the groups of items. Each adds its rows for the GPU in hand. */
#pragma once

#include "judge/check/finding.h"

/* For the node: gpus, and tested where the run as a whole failed. */
void judge_node(struct hearing *hearing);

/* tested, busy and sensors. False if the GPU's rates say nothing of it. */
bool judge_conditions(struct hearing *hearing);

/*
 * data and ecc. `wrong_pair` is a corrupt row of the table "peer" that data must answer for, or
 * NULL. With `faults_only` they add no row unless they fail.
 */
void judge_integrity(struct hearing *hearing, const json_t *wrong_pair, bool faults_only);

/* row-remap, if one has failed. That shows even on a GPU that could not be tested. */
void judge_failed_remap(struct hearing *hearing);

/* memory-clock, slowdown, and row-remap unless one has failed. */
void judge_sensors(struct hearing *hearing);

/* copy, read, write, driver-copy and region. */
void judge_device(struct hearing *hearing);

/* pcie-speed, pcie-width, pcie-replays, upload and download. */
void judge_host_link(struct hearing *hearing);

/* The options that narrow gpusol host to the kind of transfer that is judged. */
#define HOST_CASE "--memory pinned --method driver --no-duplex --no-latency"

/* The words of the command that measures a rate again. The caller frees them. */
char *rate_command(const struct evidence *evidence, enum rate_kind kind);
