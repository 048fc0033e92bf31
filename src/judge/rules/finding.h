/* For the functions of rules: how to answer, what they share, and which file has each. */
#pragma once

#include "judge/rules/rule.h"

/* Gives the value, and what was found in words. */
void found(struct finding *finding, double value, const char *format, ...) PRINTF(3, 4);

/* The same for a yes or a no, which is a value of 1 or 0. */
void found_fault(struct finding *finding, bool fault, const char *format, ...) PRINTF(3, 4);

/* Gives the cause, and the evidence for it. */
void because(struct finding *finding, enum cause cause, const char *format, ...) PRINTF(3, 4);

/* Says that there is no telling, and why. */
void found_nothing(struct finding *finding, const char *text, enum cause cause,
		   const char *evidence);

/* Sets the command that measures that rate of the GPU again. */
void repeat_rate(struct finding *finding, const struct gpu_facts *gpu, enum fact_id rate);

/* The card's own or its model's, so that a card which rates itself low does not lower its bar. */
double rated_memory_clock(const struct gpu_facts *gpu);

/* The causes of a slow device, and of a slow transfer to or from the host. */
void diagnose_device(const struct gpu_facts *gpu, struct finding *finding);
void diagnose_link(const struct subject *subject, struct finding *finding);

/* Says what the failure of a pair is. */
void found_broken_pair(struct finding *finding, const struct pair_facts *pair);

/* One bad GPU spoils its pairs with all the good ones. `bad` counts those for each end. */
const struct gpu_facts *pair_culprit(const struct pair_facts *pair, unsigned gpu_bad,
				     unsigned peer_bad);

/* Whether the GPU was idle and came through its own tests, as one must to be in a pair. */
bool is_paired(const struct gpu_facts *gpu);

/* Whether that is true of every GPU of the machine. */
bool all_are_paired(const struct subject *subject);

/* rules_run.c */
rule_fn judge_count, judge_tested, judge_responding, judge_busy, judge_sensors;
/* rules_driver.c */
rule_fn judge_xid, judge_recovery, judge_repair, judge_fabric;
/* rules_ports.c */
rule_fn judge_port_count, judge_port_states, judge_port_rates, judge_port_errors;
exemption_fn unless_no_ports;
/* rules_memory.c */
rule_fn judge_corrected, judge_remapped;
rule_fn judge_data, judge_ecc, judge_ecc_mode, judge_remap, judge_rate, judge_driver_copy,
	judge_region;
/* rules_clocks.c */
rule_fn judge_power_limit, judge_memory_temperature;
rule_fn judge_sm_count, judge_memory_clock, judge_slowdown, judge_temperature, judge_power,
	judge_sm_clock;
double highest_sm_clock(const struct gpu_facts *gpu); /* 0 if unknown */
/* rules_compute.c */
rule_fn judge_arithmetic, judge_slow_sm, judge_compute_rate, judge_like_compute,
	judge_compute_clock;
rule_fn judge_burn_in;
exemption_fn unless_no_burn_in;
/* rules_host.c */
exemption_fn unless_confidential;
rule_fn judge_pcie_speed, judge_pcie_width, judge_burn_in_link, judge_replays;
rule_fn judge_transfer, judge_uplink;
/* rules_peer.c */
rule_fn judge_nvlinks, judge_nvlink_errors, judge_pair;
/* rules_cohort.c */
rule_fn judge_against_node, judge_against_baseline;
exemption_fn unless_alone, unless_no_baseline;
