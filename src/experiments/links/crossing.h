/* What host and peer share: transfers that cross a link, and the cases that measure them. */
#pragma once

#include "experiments/rates.h"
#include "measure/overlap.h"

#define CROSSING_BYTES (256 * MIB)

/* What to measure of a link. */
struct crossing_settings {
	bool directions[2]; /* h2d and d2h, or push and pull */
	bool duplex;        /* as well as one way; a host link needs both directions for it */
	bool latency;
	bool twice;                  /* measure each rate a second time, in a row of its own */
	const struct means *methods; /* copies only; none for the driver and the best kernel */
	size_t method_count;
	struct numbers sizes; /* none for `usual_bytes`, or as much of that as fits */
	uint64_t usual_bytes;
	struct sampling sampling;
};

/* clang-format off */
#define COLUMNS_CROSSING \
	COLUMN_BYTES, { .key = "requested", .role = ROLE_PARAMETER }, { .key = "method", \
	  .heading = "Method" }, \
	{ .key = "direction", .heading = "Direction", .role = ROLE_PARAMETER }, \
	{ .key = "duplex", .heading = "Duplex", .role = ROLE_PARAMETER }

#define COLUMNS_LINK_RATES \
	COLUMN_GBPS("payload_gbps", "Payload"), { .key = "traffic_gbps", .unit = "GB/s" }, \
	{ .key = "ceiling_gbps", .unit = "GB/s", .decimals = 1 }, COLUMN_PCT_OF_PEAK, \
	COLUMNS_SAMPLES

#define COLUMNS_LATENCY \
	COLUMN_METRIC("latency_ns", "Latency", "ns", BETTER_LOWER, 0), COLUMNS_SAMPLES
/* clang-format on */

/* A method, and what the search has made of it in each direction. */
struct way {
	struct means asked;
	struct means tuned[2];
};

struct ways {
	struct way *items;
	size_t count;
};

/* The methods of the settings, and the copy kernels of the user's files. Free the items. */
struct ways ways_list(const struct crossing_settings *settings, const struct catalogue *catalogue);

/* The settings, with the methods and sizes of the command line. They stay the plan's. */
struct crossing_settings crossing_as_planned(struct crossing_settings settings,
					     const struct plan *plan);

/* Fails with STATUS_USAGE if none of the sizes could ever fit the GPU twice. */
int crossing_check_sizes(const struct crossing_settings *settings, const struct device *device,
			 struct error *err);

/* The largest size that is at most `most`: of the settings', or of the usual one and its halves. */
uint64_t crossing_size_within(const struct crossing_settings *settings, uint64_t most);

/* Remarks on it if the usual size had to shrink to `bytes`. */
void crossing_remark_size(struct job *job, const struct crossing_settings *settings,
			  uint64_t bytes);

/* How often each transfer is measured: at each size, and perhaps twice. */
size_t crossing_repeats(const struct crossing_settings *settings);

/* As buffer_fit(), with the sizes of the settings. */
int crossing_allocate(struct fitting fit, const struct crossing_settings *settings, uint64_t most,
		      struct error *err);

/* One transfer, or two that run against each other. */
struct crossing {
	const struct table *table;
	const struct crossing_settings *settings;
	uint64_t bytes;
	struct means asked;
	bool together; /* with the same crossing in every other worker */
	size_t count;
	/* With their parameters. If there is no second row, the first answers for both lanes. */
	json_t *rows[2];

	/* Runs within the case. By its end what follows is set: of a lane, the GPU and the places.
	 */
	int (*prepare)(struct crossing *crossing, struct error *err);
	void *context;
	struct overlap_lane lanes[2];
	struct means *tuned[2];
	double ceiling_gbps; /* of each direction; NAN if unknown */
	const char *suspect; /* for wrong data; may be NULL */
};

/* Runs a case for each row, and frees the rows. `what` follows "measuring". */
void crossing_run(struct job *job, struct crossing *crossing, const char *what);

/* Sets the columns of COLUMNS_LATENCY from reads of the buffer by `gpu`. */
int crossing_latency(struct gpu *gpu, const struct buffer *buffer, json_t *row, struct error *err);
