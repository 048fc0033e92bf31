/*
 * Streams, events and graphs, on a virtual clock. graph_efficiency is that of a memcpy node.
 *
 * Each thread has a clock of its own, which moves when it waits, so what threads do side by side
 * overlaps however the system schedules them. Only the legacy stream orders it. Further keys:
 *
 *   engines=1      a thread's streams queue for an upload engine, a download engine and the SMs,
 *                  where high priority goes first; a wait really sleeps for the time in the queue
 *   wake_us        every thread but the first wakes this late from waiting for an event
 *   priorities=0   there is only one priority
 *   synchronous=1  work is finished when its call returns
 *   most_threads   work fails if more threads than this have some that they have not waited for
 *   fail_work=N    the Nth copy on a per-thread stream fails
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fake.h"

#define CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE 910
#define CUDA_ERROR_UNKNOWN 999
#define HIGHEST_PRIORITY (-5)
#define QUERY_SECONDS 1e-6

struct CUgraph_st {
	struct work *nodes;
	size_t count;
};

struct CUstream_st {
	CUcontext context;
	bool blocking; /* takes turns with the legacy stream */
	int priority;
	double now;
	double queued; /* for engines, since it was last waited for */
	CUgraph capture;
};

struct CUevent_st {
	CUcontext context;
	double time;
	bool recorded;
};

enum engine {
	ENGINE_UPLOAD,
	ENGINE_DOWNLOAD,
	ENGINE_SMS,
	ENGINE_COUNT,
};

static struct {
	struct CUstream_st legacy;
	double horizon; /* the latest that any blocking stream or any thread has reached */
	double work_ends;
} gpus[FAKE_GPU_LIMIT];

static _Thread_local struct {
	struct CUstream_st stream;
	double now;
	double engines[ENGINE_COUNT]; /* when each is free */
} own[FAKE_GPU_LIMIT];

static bool busy;
static _Thread_local bool working;
static int working_threads;
static int per_thread_copies;

bool fake_busy(void)
{
	LOCKED;

	return busy;
}

static CUstream resolve(CUstream stream)
{
	int gpu = fake_context()->gpu;

	if (stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD)
		return stream;
	stream = stream == CU_STREAM_PER_THREAD ? &own[gpu].stream : &gpus[gpu].legacy;
	stream->context = fake_context();
	stream->blocking = true;
	return stream;
}

/* Moves the stream's clock to when its next work can start. */
static void catch_up(CUstream stream)
{
	int gpu = stream->context->gpu;

	stream->now = fmax(stream->now, own[gpu].now);
	if (stream == &gpus[gpu].legacy)
		stream->now = fmax(stream->now, gpus[gpu].horizon);
	else if (stream->blocking)
		stream->now = fmax(stream->now, gpus[gpu].legacy.now);
}

static CUresult wait_until(int gpu, double time)
{
	own[gpu].now = fmax(own[gpu].now, time);
	gpus[gpu].horizon = fmax(gpus[gpu].horizon, time);
	working_threads -= working;
	working = false;
	busy = own[gpu].now < gpus[gpu].work_ends;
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
	stream = resolve(stream);

	int gpu = stream->context->gpu;

	catch_up(stream);
	stream->now += seconds;
	gpus[gpu].work_ends = fmax(gpus[gpu].work_ends, stream->now);
	if (stream->blocking)
		gpus[gpu].horizon = fmax(gpus[gpu].horizon, stream->now);
	working_threads += !working;
	working = true;
	busy = true;
	if (fake_number(gpu, "synchronous", 0) != 0)
		wait_until(gpu, stream->now);
}

static void queue_for_engine(CUstream stream, const struct work *work, double seconds)
{
	enum engine engine = strstr(work->name, "HtoD")   ? ENGINE_UPLOAD
			     : strstr(work->name, "DtoH") ? ENGINE_DOWNLOAD
							  : ENGINE_SMS;
	double *free_at = &own[stream->context->gpu].engines[engine];

	if (engine == ENGINE_SMS && stream->priority < 0)
		return;
	catch_up(stream);
	stream->queued += fmax(*free_at - stream->now, 0);
	stream->now = fmax(stream->now, *free_at);
	*free_at = stream->now + seconds;
}

CUresult fake_submit(CUstream stream, const struct work *work)
{
	int gpu = fake_context()->gpu;

	if (stream == CU_STREAM_PER_THREAD &&
	    ++per_thread_copies == fake_number(gpu, "fail_work", 0))
		return CUDA_ERROR_UNKNOWN;
	if (working_threads + !working > fake_number(gpu, "most_threads", INFINITY))
		return CUDA_ERROR_UNKNOWN;
	stream = resolve(stream);
	if (stream->context != fake_context())
		return CUDA_ERROR_INVALID_CONTEXT;
	if (stream->capture)
		return add_node(stream->capture, work);

	double seconds = fake_perform(work);

	if (fake_number(gpu, "engines", 0) != 0)
		queue_for_engine(stream, work, seconds);
	fake_advance(stream, seconds);
	return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
	ENTER();
	*least = 0;
	*greatest = fake_number(fake_context()->gpu, "priorities", 1) != 0 ? HIGHEST_PRIORITY : 0;
	return CUDA_SUCCESS;
}

static CUresult create_stream(CUstream *stream, unsigned flags, int priority)
{
	*stream = calloc(1, sizeof(**stream));
	(*stream)->context = fake_context();
	(*stream)->blocking = !(flags & CU_STREAM_NON_BLOCKING);
	(*stream)->priority = priority;
	return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
	ENTER();
	return create_stream(stream, flags, 0);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
	ENTER();
	return create_stream(stream, flags, priority);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
	free(stream);
	return fake_enter(__func__);
}

CUresult cuStreamSynchronize(CUstream stream)
{
	ENTER();
	stream = resolve(stream);
	if (stream->capture)
		return CUDA_ERROR_INVALID_VALUE;
	if (stream->queued > 0)
		usleep((useconds_t)(stream->queued * 1e6));
	stream->queued = 0;
	return wait_until(stream->context->gpu, stream->now);
}

CUresult cuStreamQuery(CUstream stream)
{
	return fake_collective_is_done() ? cuStreamSynchronize(stream) : CUDA_ERROR_NOT_READY;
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
	stream = resolve(stream);
	if (event->context != stream->context)
		return CUDA_ERROR_INVALID_CONTEXT;
	catch_up(stream);
	event->time = stream->now;
	event->recorded = true;
	return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
	ENTER();

	int gpu = event->context->gpu;
	double late = gettid() == getpid() ? 0 : fake_number(gpu, "wake_us", 0) * 1e-6;

	return wait_until(gpu, event->time + late);
}

/* Asking takes time, so a loop that polls comes to an end. */
CUresult cuEventQuery(CUevent event)
{
	ENTER();

	double *now = &own[event->context->gpu].now;

	if (event->time <= *now)
		return CUDA_SUCCESS;
	*now += QUERY_SECONDS;
	return CUDA_ERROR_NOT_READY;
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

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
	ENTER();
	*status = resolve(stream)->capture != NULL;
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
static CUresult copy_nodes(CUgraph copy, CUgraph graph)
{
	copy->count = 0;
	for (size_t i = 0; i < graph->count; i++) {
		struct work node = graph->nodes[i];

		node.name = "cuGraphLaunch";
		node.efficiency = fake_number(fake_context()->gpu, "graph_efficiency", 0.57);
		RETURN_IF(add_node(copy, &node));
	}
	return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
				     unsigned long long flags)
{
	ENTER();
	(void)flags;

	CUgraph copy = calloc(1, sizeof(*copy));

	*executable = (CUgraphExec)copy;
	return copy_nodes(copy, graph);
}

/* As in the driver, an update cannot change the shape of the graph. */
CUresult cuGraphExecUpdate_v2(CUgraphExec executable, CUgraph graph,
			      CUgraphExecUpdateResultInfo *refusal)
{
	ENTER();
	(void)refusal;
	if (((CUgraph)executable)->count != graph->count)
		return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
	return copy_nodes((CUgraph)executable, graph);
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
