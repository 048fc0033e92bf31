/* The ways to move bytes. A method only submits work: the clock and the checks are not its own. */
#pragma once

#include "measure/transfer.h"

/* A transfer that is ready to be submitted to a stream, any number of times. */
struct flight {
	const struct transfer *transfer;
	struct pattern pattern; /* what the source holds, or what a write delivers */
	CUstream stream;
	void *state; /* the method's own; the flight frees it */
};

typedef int block_work(const struct flight *flight, struct place dst, struct place src,
		       struct error *err);

/* Each hook runs with the context of the transfer's GPU current. */
struct method {
	const char *name;
	bool copies_rows;
	size_t state_bytes; /* the flight starts with so many zeros as its state */
	/* Once, untimed. May be absent. STATUS_SKIPPED says that the method cannot do this. */
	int (*prepare)(struct flight *flight, struct error *err);
	/* Untimed, before a series of submissions that are each waited for. May be absent. */
	int (*begin)(struct flight *flight, struct error *err);
	/* Queues the transfer once, without waiting for it. */
	int (*submit)(struct flight *flight, struct error *err);
	/* In place of that, for a method that takes one block at a time. */
	block_work *submit_block;
	/* Waits for the latest submission. Absent if waiting for the stream does that. */
	int (*wait)(struct flight *flight, struct error *err);
	/* After the series, even if begin failed. May be absent. */
	void (*end)(struct flight *flight);
	/* Once, even if prepare failed. May be absent. */
	void (*release)(struct flight *flight);
};

extern const struct method method_driver;
extern const struct method method_graph;
extern const struct method method_batch;
extern const struct method method_lib;
extern const struct method method_ptx;
extern const struct method method_list;
extern const struct method method_resident;

/* Queues one copy, by the driver's call for those two kinds of memory. */
int method_driver_copy(struct place dst, struct place src, uint64_t bytes, CUstream stream,
		       struct error *err);

/* The same for rows in device memory, `bytes` of them with their gaps. */
int method_driver_rows(struct place dst, struct place src, uint64_t bytes, struct pitch rows,
		       CUstream stream, struct error *err);

/* Close a flight even if opening it failed. The transfer must outlive it: declare that first. */
int flight_open(struct flight *flight, const struct transfer *transfer, struct pattern pattern,
		CUstream stream, struct error *err);
int flight_submit(struct flight *flight, struct error *err);
int flight_repeat(struct flight *flight, unsigned times, struct error *err);
void flight_close(struct flight *flight);

/*
 * For timing by the host's clock. From begin to end a kernel may be waiting for the host, so no
 * thread may allocate, free, load a module or do anything else that waits for the whole GPU.
 */
int flight_begin(struct flight *flight, struct error *err);
int flight_wait(struct flight *flight, struct error *err);
void flight_end(struct flight *flight);

/* Stops at the first failure. */
int flight_each_block(const struct flight *flight, block_work *work, struct error *err);

/* Reads a name as --method takes it. */
int means_parse(const char *name, const struct catalogue *catalogue, struct means *means,
		struct error *err);

struct means_name {
	char text[KERNEL_NAME_LIMIT + 16];
};

struct means_name means_name(const struct means *means);
