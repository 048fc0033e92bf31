/* The driver's copy call, captured as a memcpy node of a graph. */
#include "measure/method.h"

static int prepare(struct flight *flight, struct error *err)
{
	CUgraphExec executable = NULL;
	CUgraph graph = NULL;

	if (CU(err, cuStreamBeginCapture_v2(flight->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)) <
	    0)
		return -1;

	int result = method_driver.submit(flight, err);

	/* The capture must end whatever happened, or the stream is lost to later transfers. */
	if (CU(err, cuStreamEndCapture(flight->stream, &graph)) < 0)
		return -1;
	if (result == 0)
		result = CU(err, cuGraphInstantiateWithFlags(&executable, graph, 0));
	cu.cuGraphDestroy(graph);
	flight->state = executable;
	return result;
}

static int submit(struct flight *flight, struct error *err)
{
	return CU(err, cuGraphLaunch(flight->state, flight->stream));
}

static void release(struct flight *flight)
{
	if (flight->state)
		cu.cuGraphExecDestroy(flight->state);
}

const struct method method_graph = {
	.name = "graph",
	.prepare = prepare,
	.submit = submit,
	.release = release,
};
