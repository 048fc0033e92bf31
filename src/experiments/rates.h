/* The columns that every table of transfers has, and the cases that fill them. */
#pragma once

#include "experiments/job.h"
#include "measure/team.h"
#include "report/columns.h"

/* clang-format off */
#define COLUMN_PCT_OF_PEAK \
	{ .key = "pct_of_peak", .heading = "Of peak", .unit = "%", .role = ROLE_METRIC, \
	  .better = BETTER_HIGHER, .style = STYLE_BAR, .decimals = 1 }

#define COLUMNS_ROWS \
	COLUMN_IN_BYTES("row_bytes", "Row", STYLE_SIZE), \
	COLUMN_IN_BYTES("pitch_bytes", "Pitch", STYLE_SIZE)

#define COLUMNS_SAMPLES \
	{ .key = "spread_pct", .heading = "Spread", .unit = "%", .decimals = 2 }, \
	{ .key = "samples_us", .unit = "us" }

/* vs_driver is left for the judge, which sees the driver's row too. */
#define COLUMNS_MEMORY_RATES \
	COLUMN_GBPS("payload_gbps", "Payload"), COLUMN_GBPS("traffic_gbps", "Traffic"), \
	COLUMN_PCT_OF_PEAK, COLUMN_METRIC("vs_driver", "Vs driver", "x", BETTER_HIGHER, 3), \
	COLUMNS_SAMPLES, { .key = "cached", .heading = "Cached" }
/* clang-format on */

/* Sets the columns of COLUMNS_SAMPLES. */
void rates_put_samples(json_t *row, const struct samples *samples);

/* Sets pct_of_peak, unless the peak is NAN. A rate above the peak is an error, and no result. */
int rates_put_share(json_t *row, double gbps, double peak_gbps, struct error *err);

/* Sets block_threads, blocks_per_sm, occupancy_pct and inflight_bytes. */
void rates_put_launch(json_t *row, const struct launch *launch);

/*
 * Measures a transfer within the GPU's memory, after choosing its kernel if that is open. Sets
 * the row's method, its launch and the columns of COLUMNS_MEMORY_RATES.
 */
int rates_measure(const struct job *job, struct transfer transfer, struct sampling sampling,
		  json_t *row, struct error *err);

/* Sets COLUMN_BYTES and COLUMNS_ROWS. */
void rates_put_size(json_t *row, const struct transfer *transfer);

/* Where threads run that work beside the job's. */
static inline struct team_site job_site(const struct job *job)
{
	return (struct team_site){ job->gpu, job->machine, &job->placement };
}
