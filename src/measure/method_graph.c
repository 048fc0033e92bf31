/* The driver's copy calls, captured as the memcpy nodes of a graph. */
#include "measure/method.h"

/* cuMemcpyPeerAsync cannot be captured. The plain call finds the other GPU by the address. */
static int add_node(const struct flight *flight, struct place dst, struct place src,
		    struct error *err)
{
	uint64_t bytes = flight->transfer->bytes;

	if (dst.buffer->host || src.buffer->host)
		return method_driver_copy(dst, src, bytes, flight->stream, err);
	return CU(err, cuMemcpyDtoDAsync_v2(place_address(dst), place_address(src), bytes,
					    flight->stream));
}

static void release(struct flight *flight)
{
	if (flight->state)
		cu.cuGraphExecDestroy(flight->state);
	flight->state = NULL;
}

/* Updating an executable graph is much cheaper than making one, where the driver agrees to it. */
static int adopt(struct flight *flight, CUgraph graph, struct error *err)
{
	CUgraphExecUpdateResultInfo refusal;
	CUgraphExec executable = NULL;

	if (flight->state && cu.cuGraphExecUpdate_v2 &&
	    cu.cuGraphExecUpdate_v2(flight->state, graph, &refusal) == CUDA_SUCCESS)
		return 0;
	release(flight);

	int result = CU(err, cuGraphInstantiateWithFlags(&executable, graph, 0));

	flight->state = executable;
	return result;
}

static int capture(struct flight *flight, struct error *err)
{
	CUgraph graph = NULL;

	if (CU(err, cuStreamBeginCapture_v2(flight->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)) <
	    0)
		return -1;

	int result = flight_each_block(flight, add_node, err);

	/* The capture must end whatever happened, or the stream is lost to later transfers. */
	if (CU(err, cuStreamEndCapture(flight->stream, &graph)) < 0)
		return -1;
	if (result == 0)
		result = adopt(flight, graph, err);
	cu.cuGraphDestroy(graph);
	return result;
}

static int submit(struct flight *flight, struct error *err)
{
	/* A graph holds addresses, and a list has new ones each time. */
	if (flight->transfer->blocks && capture(flight, err) < 0)
		return -1;
	return CU(err, cuGraphLaunch(flight->state, flight->stream));
}

const struct method method_graph = {
	.name = "graph",
	.prepare = capture,
	.submit = submit,
	.release = release,
};
