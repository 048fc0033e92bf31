/* The ways to move bytes. A method only submits work: the clock and the checks are not its own. */
#pragma once

#include "measure/transfer.h"

/* A transfer that is ready to be submitted to a stream, any number of times. */
struct flight {
	const struct transfer *transfer;
	struct pattern pattern; /* what the source holds, or what a write delivers */
	CUstream stream;
	void *state; /* the method's own */
};

/* Each hook runs with the context of the transfer's GPU current. */
struct method {
	const char *name;
	/* Once, untimed. May be absent. STATUS_SKIPPED says that the method cannot do this. */
	int (*prepare)(struct flight *flight, struct error *err);
	/* Queues the transfer once, without waiting for it. */
	int (*submit)(struct flight *flight, struct error *err);
	/* Once, even if prepare failed. May be absent. */
	void (*release)(struct flight *flight);
};

extern const struct method method_driver;
extern const struct method method_graph;
extern const struct method method_ptx;

/* Queues one copy, by the driver's call for those two kinds of memory. */
int method_driver_copy(struct place dst, struct place src, uint64_t bytes, CUstream stream,
		       struct error *err);

/* Close a flight even if opening it failed. */
int flight_open(struct flight *flight, const struct transfer *transfer, struct pattern pattern,
		CUstream stream, struct error *err);
int flight_submit(struct flight *flight, struct error *err);
void flight_close(struct flight *flight);

/* Reads a name as --method takes it. */
int means_parse(const char *name, const struct catalogue *catalogue, struct means *means,
		struct error *err);

struct means_name {
	char text[KERNEL_NAME_LIMIT + 16];
};

struct means_name means_name(const struct means *means);
