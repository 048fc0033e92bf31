/*
 * libgpusol on a real GPU: seeded random shapes against memcpy(), over the whole destination. The
 * source is an allocation that ends with its last byte, so compute-sanitizer sees any read beyond.
 */
#include <pthread.h>
#include <sys/mman.h>

#include "base/units.h"
#include "lib/gpusol.h"
#include "measure/pattern.h"
#include "support/hardware.h"

#define THREADS 4
#define SHAPES 1000
#define GUARD 600
#define BYTES MIB
#define PITCH 1024
#define WIDTH 1001

static struct gpu *gpu;
static gpusol *g;

const char *skip_reason(void)
{
	return hardware_missing();
}

#define MUST(call)                                                                                 \
	do {                                                                                       \
		if ((call) != 0)                                                                   \
			ck_abort_msg("%s", #call);                                                 \
	} while (0)

struct span {
	size_t to, from, bytes;
};

struct outline {
	struct span *spans;
	size_t count, to_bytes, from_bytes;
	size_t to_pitch, from_pitch; /* 0 for a list */
	bool for_host;               /* the list goes to gpusol_copy_host_list() */
};

static void open_library(void)
{
	gpu = hardware_open();
	ck_assert_int_eq(gpusol_open(&g), GPUSOL_OK);
}

static void *pointer(CUdeviceptr address)
{
	return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Small numbers are as likely as large ones. */
static size_t any_size(uint64_t *seed, unsigned bits, size_t unit)
{
	return random_below(seed, UINT64_C(2) << random_below(seed, bits)) / unit * unit;
}

static struct outline make_shape(uint64_t *seed)
{
	uint64_t kind = random_below(seed, 3);
	size_t unit = (size_t[]){ 1, 4, 16 }[random_below(seed, 3)];
	struct outline shape = { .count = kind ? 1 + any_size(seed, 14, 1) : 1,
				 .to_bytes = GUARD + 8 + any_size(seed, 9, unit),
				 .from_bytes = any_size(seed, 9, unit) };
	unsigned bits = 21 - (unsigned)log2((double)shape.count);
	size_t width = unit + any_size(seed, bits, unit);

	shape.for_host = random_below(seed, 2);
	if (kind < 2) {
		shape.to_pitch = width + any_size(seed, 7, unit);
		shape.from_pitch = width + any_size(seed, 7, unit);
	}
	shape.spans = xcalloc(shape.count, sizeof(*shape.spans));
	for (size_t i = 0; i < shape.count; i++) {
		/* A few blocks of a list are long enough to be left to its second kernel. */
		size_t bytes = kind < 2 ? width
			       : random_below(seed, shape.count)
				       ? any_size(seed, bits, unit)
				       : random_below(seed, 3 * MIB) / unit * unit;

		shape.spans[i] = (struct span){ shape.to_bytes, shape.from_bytes, bytes };
		shape.to_bytes += kind < 2 ? shape.to_pitch : bytes + any_size(seed, 5, unit);
		shape.from_bytes += i == shape.count - 1 || kind == 2 ? bytes : shape.from_pitch;
	}
	shape.to_bytes += GUARD;
	shape.from_bytes += !shape.from_bytes;
	return shape;
}

static int submit(const struct outline *shape, CUdeviceptr dst, CUdeviceptr src, CUdeviceptr list,
		  CUstream stream)
{
	const struct span *first = shape->spans;
	size_t count = shape->count;

	if (!shape->to_pitch)
		return (shape->for_host ? gpusol_copy_host_list : gpusol_copy_list)(
			g, pointer(list), pointer(list + 8 * count), pointer(list + 16 * count),
			count, stream);
	if (count == 1)
		return gpusol_copy(g, pointer(dst + first->to), pointer(src + first->from),
				   first->bytes, stream);
	return gpusol_copy_2d(g, pointer(dst + first->to), shape->to_pitch,
			      pointer(src + first->from), shape->from_pitch, first->bytes, count,
			      stream);
}

static CUdeviceptr upload(const void *data, size_t bytes, CUstream stream)
{
	CUdeviceptr address;

	MUST(cu.cuMemAlloc_v2(&address, bytes));
	MUST(cu.cuMemcpyHtoDAsync_v2(address, data, bytes, stream));
	return address;
}

static void begin_graph(CUstream stream)
{
	MUST(cu.cuStreamBeginCapture_v2(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
}

static void run_graph(CUstream stream)
{
	CUgraphExec executable;
	CUgraph graph;

	MUST(cu.cuStreamEndCapture(stream, &graph));
	MUST(cu.cuGraphInstantiateWithFlags(&executable, graph, 0));
	MUST(cu.cuGraphLaunch(executable, stream));
	MUST(cu.cuStreamSynchronize(stream));
	cu.cuGraphExecDestroy(executable);
	cu.cuGraphDestroy(graph);
}

static void run(const struct outline *shape, CUdeviceptr dst, CUdeviceptr src, CUdeviceptr list,
		CUstream stream, bool in_graph)
{
	if (in_graph)
		begin_graph(stream);
	MUST(submit(shape, dst, src, list, stream));
	if (in_graph)
		run_graph(stream);
}

static void try_shape(uint64_t number, CUstream stream)
{
	uint64_t seed = number;
	struct outline shape = make_shape(&seed);
	size_t count = shape.count;
	autofree char *source = xcalloc(shape.from_bytes, 1);
	autofree char *expected = xcalloc(shape.to_bytes, 1);
	autofree char *found = xcalloc(shape.to_bytes, 1);
	autofree uint64_t *arrays = xcalloc(3 * count, sizeof(*arrays));

	pattern_fill((struct pattern){ .position = number << 32 }, source, shape.from_bytes);
	pattern_fill((struct pattern){ .position = ~number << 32 }, expected, shape.to_bytes);

	CUdeviceptr src = upload(source, shape.from_bytes, stream);
	CUdeviceptr dst = upload(expected, shape.to_bytes, stream);

	MUST(cu.cuStreamSynchronize(stream));
	for (size_t i = 0; i < count; i++) {
		const struct span *span = &shape.spans[i];

		arrays[i] = dst + span->to;
		arrays[count + i] = src + span->from;
		arrays[2 * count + i] = span->bytes;
		memcpy(expected + span->to, source + span->from, span->bytes);
	}

	CUdeviceptr list = upload(arrays, 3 * count * sizeof(*arrays), stream);

	run(&shape, dst, src, list, stream, number % 5 == 0);
	MUST(cu.cuMemcpyDtoHAsync_v2(found, dst, shape.to_bytes, stream));
	MUST(cu.cuStreamSynchronize(stream));
	if (memcmp(found, expected, shape.to_bytes) != 0)
		ck_abort_msg("shape %d is wrong", (int)number);
	MUST(cu.cuMemFree_v2(src) || cu.cuMemFree_v2(dst) || cu.cuMemFree_v2(list));
	free(shape.spans);
}

static void *try_shapes(void *first)
{
	CUstream stream;

	MUST(cu.cuCtxSetCurrent(gpu->context));
	MUST(cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
	for (uint64_t i = 0; i < (getenv("GPUSOL_TEST_SMALL") ? SHAPES / 10 : SHAPES); i++)
		try_shape(*(uint64_t *)first + i, stream);
	return NULL;
}

/* GPUSOL_TEST_SMALL=1 shrinks it, for a sanitizer. */
START_TEST(random_shapes_arrive_exactly_from_several_threads_and_in_graphs)
{
	pthread_t threads[THREADS];
	uint64_t firsts[THREADS];

	open_library();
	for (size_t i = 0; i < THREADS; i++) {
		firsts[i] = i * SHAPES;
		MUST(pthread_create(&threads[i], NULL, try_shapes, &firsts[i]));
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	gpusol_close(g);
}
END_TEST

/* The part of it that is registered. */
static const struct {
	size_t start, bytes;
} host_kinds[] = { { 0, 0 }, { 0, BYTES }, { 0, BYTES / 2 }, { BYTES / 2, BYTES / 2 } };

static char *host_memory(int kind)
{
	char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(pages == MAP_FAILED);
	if (host_kinds[kind].bytes)
		MUST(cu.cuMemHostRegister_v2(pages + host_kinds[kind].start, host_kinds[kind].bytes,
					     CU_MEMHOSTREGISTER_DEVICEMAP));
	return pages;
}

/* Only a range that is partly registered may be refused. */
static void try_host(char *host, bool partly, bool to_host, bool rows, bool in_graph)
{
	autofree char *on_gpu = xcalloc(BYTES, 1);
	autofree char *expected = xcalloc(BYTES, 1);
	struct error err = { 0 };

	pattern_fill(pattern_new(), host, BYTES);
	pattern_fill(pattern_new(), on_gpu, BYTES);
	for (size_t at = 0; at < BYTES; at++)
		expected[at] = (to_host == (rows && at % PITCH >= WIDTH) ? host : on_gpu)[at];

	CUdeviceptr device = upload(on_gpu, BYTES, gpu->stream);

	MUST(cu.cuStreamSynchronize(gpu->stream));
	if (in_graph)
		begin_graph(gpu->stream);

	int result = gpusol_copy_2d(g, to_host ? host : pointer(device), PITCH,
				    to_host ? pointer(device) : host, PITCH, rows ? WIDTH : PITCH,
				    BYTES / PITCH, gpu->stream);

	ck_assert_msg(result == GPUSOL_OK || (partly && result == -CUDA_ERROR_INVALID_VALUE),
		      "to host %d, rows %d, in a graph %d: %s", to_host, rows, in_graph,
		      gpusol_strerror(result));
	if (in_graph)
		run_graph(gpu->stream);
	ck_assert(gpu_usable(gpu));
	assert_works(gpu_download(gpu, on_gpu, device, BYTES, &err));
	MUST(result == GPUSOL_OK && memcmp(to_host ? host : on_gpu, expected, BYTES) != 0);
	MUST(cu.cuMemFree_v2(device));
}

START_TEST(host_memory_of_any_kind_arrives_and_leaves_the_context_alive)
{
	const bool partly = host_kinds[_i].bytes % BYTES;

	open_library();

	char *host = host_memory(_i);

	for (int way = 0; way < (partly ? 4 : 8); way++)
		try_host(host, partly, way & 1, way & 2, way & 4);
	gpusol_close(g);
}
END_TEST

/* Blocks change places with their mirror images, on the way up and again on the way down. */
START_TEST(a_list_crosses_the_link_both_ways)
{
	const size_t bytes = _i ? 333 : 4096, count = BYTES / bytes;

	open_library();

	char *sent = host_memory(1), *arrived = host_memory(1);
	void **arrays = (void *)host_memory(1);
	void **on_gpu = arrays + count, **back = arrays + 2 * count;
	size_t *sizes = (size_t *)arrays + 3 * count;
	CUdeviceptr device = upload(arrived, BYTES, gpu->stream);

	pattern_fill(pattern_new(), sent, count * bytes);
	for (size_t i = 0; i < count; i++) {
		arrays[i] = sent + i * bytes;
		on_gpu[i] = pointer(device + (count - 1 - i) * bytes);
		back[i] = arrived + i * bytes;
		sizes[i] = bytes;
	}
	begin_graph(gpu->stream);
	MUST(gpusol_copy_host_list(g, on_gpu, arrays, sizes, count, gpu->stream));
	MUST(gpusol_copy_host_list(g, back, on_gpu, sizes, count, gpu->stream));
	run_graph(gpu->stream);
	MUST(memcmp(arrived, sent, BYTES));
	gpusol_close(g);
}
END_TEST

/* One for each kernel that pins lines, and large enough to do so. */
static const struct {
	size_t width, pitch, skew;
} pinning[] = { { 160 * MIB + 5, 160 * MIB + 5, 3 },
		{ 1001, 1027, 3 },
		{ 64, 128, 0 },
		{ 300 * MIB + 48, 300 * MIB + 48, 256 } };

START_TEST(a_copy_that_pins_lines_arrives_from_a_graph)
{
	const size_t width = pinning[_i].width, pitch = pinning[_i].pitch, skew = pinning[_i].skew;
	const size_t height = 1 + 160 * MIB / (width + 1), bytes = (height - 1) * pitch + width;
	autofree char *source = xcalloc(skew + bytes, 1);
	autofree char *expected = xcalloc(bytes + GUARD, 1);
	autofree char *found = xcalloc(bytes + GUARD, 1);
	struct error err = { 0 };

	open_library();
	pattern_fill(pattern_new(), source, skew + bytes);

	CUdeviceptr src = upload(source, skew + bytes, gpu->stream);
	CUdeviceptr dst = upload(expected, bytes + GUARD, gpu->stream);

	begin_graph(gpu->stream);
	MUST(gpusol_copy_2d(g, pointer(dst), pitch, pointer(src + skew), pitch, width, height,
			    gpu->stream));
	run_graph(gpu->stream);
	for (size_t row = 0; row < height; row++)
		memcpy(expected + row * pitch, source + skew + row * pitch, width);
	assert_works(gpu_download(gpu, found, dst, bytes + GUARD, &err));
	MUST(memcmp(found, expected, bytes + GUARD));
	gpusol_close(g);
}
END_TEST

START_TEST(a_list_in_pageable_memory_leaves_the_context_alive)
{
	open_library();

	void *zeros = host_memory(0);
	int result = gpusol_copy_list(g, zeros, zeros, zeros, 8, gpu->stream);

	/* Some machines let the GPU read any of the host's memory. */
	ck_assert_msg(result == GPUSOL_ERROR_UNREACHABLE || result == GPUSOL_OK, "%s",
		      gpusol_strerror(result));
	ck_assert(gpu_usable(gpu));
	ck_assert_str_eq(gpusol_strerror(-700),
			 "the CUDA driver gave CUDA_ERROR_ILLEGAL_ADDRESS (700)");
	gpusol_close(g);
}
END_TEST

START_TEST(a_list_and_its_block_may_be_allocated_by_the_graph)
{
	open_library();

	char *sent = host_memory(1), *arrived = host_memory(1);
	uint64_t *arrays = (void *)host_memory(1);
	CUdeviceptr block, list, target;

	pattern_fill(pattern_new(), sent, BYTES);
	begin_graph(gpu->stream);
	MUST(cu.cuMemAllocAsync(&block, BYTES, gpu->stream));
	MUST(cu.cuMemAllocAsync(&list, 3 * sizeof(*arrays), gpu->stream));
	MUST(cu.cuMemHostGetDevicePointer_v2(&target, arrived, 0));
	arrays[0] = target;
	arrays[1] = block;
	arrays[2] = BYTES;
	MUST(gpusol_copy(g, pointer(block), sent, BYTES, gpu->stream));
	MUST(gpusol_copy(g, pointer(list), arrays, 3 * sizeof(*arrays), gpu->stream));
	MUST(gpusol_copy_list(g, pointer(list), pointer(list + 8), pointer(list + 16), 1,
			      gpu->stream));
	MUST(cu.cuMemFreeAsync(block, gpu->stream) || cu.cuMemFreeAsync(list, gpu->stream));
	run_graph(gpu->stream);
	MUST(memcmp(arrived, sent, BYTES));
	gpusol_close(g);
}
END_TEST

static const char *const large[] = {
	"copy -s 5368709123 --src-offset 3 --dst-offset 9",
	"copy -s 5G",
	"copy -s 5G --row 1001 --pitch 1027",
	"copy -s 5G --row 64",
	"sweep -s 4294967301 --batch 2",
};

START_TEST(a_copy_above_4_gib_arrives)
{
	struct result result = shell(NULL, "gpusol %s -g 0 -m lib --json", large[_i]);

	ck_assert_msg(result.status == 0 || strstr(result.err, "memory"), "%s", result.err);
}
END_TEST

const struct test tests[] = {
	TEST(random_shapes_arrive_exactly_from_several_threads_and_in_graphs),
	TEST_EACH(host_memory_of_any_kind_arrives_and_leaves_the_context_alive, host_kinds),
	TEST_ROUNDS(a_list_crosses_the_link_both_ways, 2),
	TEST_EACH(a_copy_that_pins_lines_arrives_from_a_graph, pinning),
	TEST(a_list_in_pageable_memory_leaves_the_context_alive),
	TEST(a_list_and_its_block_may_be_allocated_by_the_graph),
	TEST_EACH(a_copy_above_4_gib_arrives, large),
	{ 0 },
};
