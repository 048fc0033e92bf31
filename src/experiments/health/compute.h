/* Each kind of arithmetic at its limit, on every SM. */
#pragma once

#include "experiments/experiment.h"
#include "measure/arithmetic.h"

struct compute_settings {
	unsigned kinds; /* a bit for each; 0 for those that the card has */
	double seconds; /* for each kind; 0 for the usual */
	bool without_wgmma;
};

extern const struct table compute_table, screen_table;
extern const struct experiment compute_experiment;

/* clang-format off */
#define COLUMNS_ARITHMETIC \
	{ .key = "instruction", .heading = "By" }, \
	{ .key = "tflops", .heading = "Rate", .unit = "TFLOP/s", .role = ROLE_METRIC, \
	  .better = BETTER_HIGHER, .decimals = 1 }, \
	{ .key = "watts", .heading = "Mean power", .unit = "W" }, \
	{ .key = "sms", .heading = "SMs" }, { .key = "missed_sms" }, { .key = "wrong_sms" }, \
	{ .key = "runs" }
/* clang-format on */

/* Sets sms, missed_sms and wrong_sms. */
void compute_put_sms(json_t *row, const struct score *score, const struct gpu *gpu);

/* Verifies the score, and sets sm_clock_mhz and all of those but the watts. */
int compute_put_score(json_t *row, const struct arithmetic *work, struct error *err);

/* A row for each kind. It has KIND_COUNT cases. */
void compute_measure(struct job *job, const struct compute_settings *settings);

/* screen.c. It has one case. */
void screen_measure(struct job *job);
