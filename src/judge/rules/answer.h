/* For the functions of rules: how to answer, what they share, and which file has each. */
#pragma once

#include "base/text.h"
#include "judge/rules/limits.h"
#include "judge/rules/reference.h"

/* Gives the value, and what was found in words. */
void found(struct answer *answer, double value, const char *format, ...) PRINTF(3, 4);

/* The same for a fault that has no figure. */
void found_fault(struct answer *answer, enum gravity gravity, const char *format, ...) PRINTF(3, 4);

static inline enum gravity minor_if(bool fault)
{
	return fault ? FAULT_MINOR : FAULT_NONE;
}

static inline enum gravity major_if(bool fault)
{
	return fault ? FAULT_MAJOR : FAULT_NONE;
}

/* Gives the cause, and the evidence for it. */
void because(struct answer *answer, enum cause cause, const char *format, ...) PRINTF(3, 4);

/* Says that there is no telling, and why. */
void found_nothing(struct answer *answer, const char *text, enum cause cause, const char *evidence);

/* The card's own or its model's, so that a card which rates itself low does not lower its bar. */
double rated_memory_clock(const struct gpu_facts *gpu);

/* The contract's number for that item, or else that of its option. */
double count_demanded(const struct subject *subject, const char *item, double by_option);

/* The causes of what is slow. */
void diagnose_device(const struct gpu_facts *gpu, struct answer *answer);
void diagnose_clock(const struct gpu_facts *gpu, struct answer *answer);
void diagnose_arithmetic(struct answer *answer);
rule_fn diagnose_link, diagnose_pair, diagnose_session;

/* Names the host's setting instead, if one of them slows the traffic between PCIe devices. */
void diagnose_settings(const struct subject *subject, struct answer *answer, bool over_network);

/* A measuring command is judged only by what it has measured. */
exemption_fn unless_not_measured;

/* Says what the failure of a pair is. */
void found_broken_pair(struct answer *answer, const struct pair *pair);

/* Whether the GPU was idle and came through its own tests, as one must to be in a pair. */
bool is_paired(const struct gpu_facts *gpu);

/* Whether that is true of every GPU of the machine. */
bool all_are_paired(const struct run *run);

/* rules_run.c */
rule_fn judge_driver, judge_count, judge_tested, judge_responding, judge_busy, judge_sensors;
figure_fn expected_gpus, gpus_on_bus;
/* rules_driver.c */
rule_fn judge_xid, judge_recovery, judge_repair, judge_licence;
exemption_fn unless_no_vgpu;
/* rules_log.c */
rule_fn judge_kernel_log;
exemption_fn unless_log_is_unread;
/* rules_fabric.c */
rule_fn judge_fabric, judge_fabric_health, judge_clique, judge_imex;
exemption_fn unless_no_fabric, unless_no_rack;
/* rules_ports.c */
rule_fn judge_port_count, judge_port_state, judge_port_rate, judge_port_errors, judge_port_retries;
exemption_fn unless_no_ports;
figure_fn expected_rails, usual_rails;
/* rules_memory.c */
rule_fn judge_data, judge_ecc, judge_ecc_mode, judge_remap, judge_corrected, judge_remapped;
exemption_fn unless_sound_pair;
rule_fn judge_lifetime_ecc, judge_own_kernel, judge_rate, judge_driver_copy, judge_region;
condition_fn has_spent_bank;
/* rules_clocks.c */
rule_fn judge_sm_count, judge_memory_clock, judge_slowdown, judge_heat, judge_power_limit,
	judge_power, judge_sm_clock;
condition_fn has_gddr, is_capped, is_capped_at_full_load, draws_full_power;
figure_fn expected_sms, hottest_gpu, hottest_memory, usual_power_limit;
/* Answers with an SM clock, as a share of the card's highest. */
void found_sm_clock(const struct subject *subject, struct answer *answer, const char *when);
double highest_sm_clock(const struct gpu_facts *gpu); /* 0 if unknown */
/* rules_compute.c */
rule_fn judge_arithmetic, judge_screen, judge_slow_sm, judge_compute_rate, judge_compute_clock;
condition_fn is_calibrated;
/* rules_burn_in.c */
rule_fn judge_burn_in, judge_burn_in_power, judge_burn_in_load, judge_burn_in_memory,
	judge_burn_in_link;
exemption_fn unless_no_burn_in;
condition_fn had_burn_in, lost_work, was_capped_in_burn_in, burns_at_its_limit;
/* rules_host.c */
rule_fn judge_pcie_speed, judge_pcie_width, judge_replays, judge_transfer;
exemption_fn unless_confidential, unless_not_the_link;
condition_fn may_have_half_a_slot, has_c2c, is_host_at_fault, may_be_encrypted;
figure_fn lost_speed, card_speed, lost_width, card_width;
/* rules_peer.c */
rule_fn judge_nvlinks, judge_nvlink_errors, judge_pair, judge_pair_rate;
condition_fn has_nvlink_turned_off, has_doubtful_route, crosses_sockets, is_off_nvlink;
figure_fn expected_nvlinks;
exemption_fn unless_not_checked;
/* rules_rates.c */
rule_fn judge_against, judge_against_past, judge_uplink;
exemption_fn unless_no_baseline;
condition_fn is_slice, may_be_the_driver, may_be_the_compiler, may_be_the_host, is_of_heavy_load;
/* rules_net.c */
rule_fn judge_session, judge_session_rate, judge_session_path;
exemption_fn unless_off_the_network;
/* rules_collective.c */
rule_fn judge_collective, judge_all_reduce, judge_group_rate, judge_multicast;
exemption_fn unless_no_collective, unless_no_multicast;
figure_fn expected_bus_rate, slowest_pair;
/* rules_demands.c */
rule_fn judge_text, judge_burn_in_time, judge_least, judge_least_pair, judge_least_port;
text_fn model_of, driver_of, vbios_of;
exemption_fn unless_burn_in_is_short;
/* rules_fleet.c */
rule_fn judge_reports, count_in_fleet, judge_compared, judge_replaced;
exemption_fn unless_judged_already;
