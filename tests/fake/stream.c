/* Streams, events and graphs, on a virtual clock. graph_efficiency is that of a memcpy node. */
#include <stdlib.h>

#include "fake.h"

struct CUgraph_st {
	struct work *nodes;
	size_t count;
};

struct CUstream_st {
	CUcontext context;
	double now;
	CUgraph capture;
};

struct CUevent_st {
	CUcontext context;
	double time;
	bool recorded;
};

static bool busy;

bool fake_busy(void)
{
	LOCKED;

	return busy;
}

static CUresult wait_for_work(void)
{
	busy = false;
	fake_forget();
	return CUDA_SUCCESS;
}

static CUresult add_node(CUgraph graph, const struct work *work)
{
	struct work *nodes = reallocarray(graph->nodes, graph->count + 1, sizeof(*nodes));

	if (!nodes)
		return CUDA_ERROR_OUT_OF_MEMORY;
	graph->nodes = nodes;
	graph->nodes[graph->count++] = *work;
	return CUDA_SUCCESS;
}

void fake_advance(CUstream stream, double seconds)
{
	stream->now += seconds;
	busy = true;
}

CUresult fake_submit(CUstream stream, const struct work *work)
{
	if (stream->context != fake_context())
		return CUDA_ERROR_INVALID_CONTEXT;
	if (stream->capture)
		return add_node(stream->capture, work);
	fake_advance(stream, fake_perform(work));
	return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
	ENTER();
	(void)flags;
	*stream = calloc(1, sizeof(**stream));
	(*stream)->context = fake_context();
	return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
	free(stream);
	return fake_enter(__func__);
}

CUresult cuStreamSynchronize(CUstream stream)
{
	ENTER();
	return stream->capture ? CUDA_ERROR_INVALID_VALUE : wait_for_work();
}

CUresult cuStreamQuery(CUstream stream)
{
	return cuStreamSynchronize(stream);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
	ENTER();
	(void)flags;
	*event = calloc(1, sizeof(**event));
	(*event)->context = fake_context();
	return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event)
{
	free(event);
	return fake_enter(__func__);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	ENTER();
	if (event->context != stream->context)
		return CUDA_ERROR_INVALID_CONTEXT;
	event->time = stream->now;
	event->recorded = true;
	return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
	ENTER();
	(void)event;
	return wait_for_work();
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
	ENTER();
	if (!start->recorded || !end->recorded || start->context != end->context)
		return CUDA_ERROR_INVALID_VALUE;
	*milliseconds = (float)((end->time - start->time) * 1e3);
	return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
	ENTER();
	(void)mode;
	stream->capture = calloc(1, sizeof(*stream->capture));
	return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
	ENTER();
	*graph = stream->capture;
	stream->capture = NULL;
	return CUDA_SUCCESS;
}

/* An executable graph is a copy of the graph. */
CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
				     unsigned long long flags)
{
	ENTER();
	(void)flags;

	CUgraph copy = calloc(1, sizeof(*copy));

	*executable = (CUgraphExec)copy;
	for (size_t i = 0; i < graph->count; i++) {
		struct work node = graph->nodes[i];

		node.name = "cuGraphLaunch";
		node.efficiency = fake_number(fake_context()->gpu, "graph_efficiency", 0.57);
		RETURN_IF(add_node(copy, &node));
	}
	return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
	ENTER();

	CUgraph graph = (CUgraph)executable;

	for (size_t i = 0; i < graph->count; i++)
		RETURN_IF(fake_submit(stream, &graph->nodes[i]));
	return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
	free(graph->nodes);
	free(graph);
	return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
	return cuGraphDestroy((CUgraph)executable);
}
