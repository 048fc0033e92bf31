/*
 * Remote memory access through UCX. Each of two processes registers one pool. The target gives its
 * card to the initiator, which can then put to that pool and get from it.
 */
#pragma once

#include "gpu/ucx.h"
#include "measure/method.h"
#include "measure/transport.h"

/* One thread's way to the target. */
struct rma_lane {
	struct ucp_worker *worker;
	struct ucp_ep *endpoint;
	struct ucp_rkey *key;
	ucs_status_t failure; /* of the endpoint */
};

struct rma {
	bool on_gpu;
	int socket; /* to the other process; a wait ends when there is something to read from it */
	struct ucp_context *context;
	struct ucp_mem *pool;
	struct rma_lane *lanes;
	unsigned lane_count;
};

/* UCX's own descriptions of a worker and of a pool. */
struct rma_card {
	void *worker;
	void *key;
	size_t worker_size;
	size_t key_size;
};

void rma_card_free(struct rma_card *card);

/*
 * Start with the first two members set, and the GPU's context current. Without lanes, this only
 * shows that UCX is there and knows that kind of memory: it opens no port.
 */
int rma_open(struct rma *rma, unsigned lanes, struct error *err);

/* Once. The pool must outlast rma_close(). */
int rma_register(struct rma *rma, const struct buffer *pool, struct error *err);

/* Not after a failed transfer, when UCX may wait for a process that has gone: just exit. */
void rma_close(struct rma *rma);

/* The target's side. It must be serving whenever the initiator uses UCX. */
int rma_write_card(const struct rma *rma, struct rma_card *card, struct error *err);
void rma_serve(const struct rma *rma);

/* The initiator's side. A transfer by these methods needs its `rma`. */
int rma_connect(struct rma *rma, const struct rma_card *card, struct error *err);

/* UCX connects when it first has to. A get on every lane makes it do so, in both directions. */
int rma_touch(const struct rma *rma, CUdeviceptr own, CUdeviceptr lent, struct error *err);

extern const struct method method_put;
extern const struct method method_get;

/* Moves the first block once more, and asks UCX how it did that. */
int rma_find_transport(const struct transfer *transfer, struct transport *transport,
		       struct error *err);
