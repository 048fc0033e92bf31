/* What libgpusol decides on the host, with the fake driver. */
#include <dlfcn.h>
#include <limits.h>
#include <sys/mman.h>

#include "base/units.h"
#include "gpu/buffer.h"
#include "lib/gpusol.h"
#include "measure/pattern.h"
#include "support/hardware.h"

#define BYTES 4096

static struct gpu *gpu;
static char *memory;

/* The library finds the fake by its name, once that is loaded. */
static void load_fake(const char *settings)
{
	autofree char *path = xasprintf("%s/tests/fake/libcuda.so.1", getenv("BUILD"));

	setenv("FAKE", settings, 1);
	ck_assert_ptr_nonnull(dlopen(path, RTLD_NOW));
}

static gpusol *open_on_fake(const char *settings)
{
	static struct buffer buffer;
	struct error err = { 0 };
	gpusol *g;

	load_fake(settings);
	gpu = hardware_open();
	assert_works(buffer_alloc(&buffer, gpu, BYTES, &err));
	memcpy(&memory, &buffer.address, sizeof(memory));
	ck_assert_int_eq(gpusol_open(&g), GPUSOL_OK);
	return g;
}

START_TEST(it_needs_a_context)
{
	gpusol *g;

	load_fake("");
	ck_assert_int_eq(gpusol_open(&g), GPUSOL_ERROR_NO_CONTEXT);
	ck_assert_ptr_null(g);
	ck_assert_int_eq(gpusol_open(NULL), GPUSOL_ERROR_NULL);
	ck_assert_str_eq(gpusol_strerror(99), "an unknown error");
}
END_TEST

START_TEST(a_bad_argument_is_an_error_and_no_size_is_none)
{
	gpusol *g = open_on_fake("");

	ck_assert_int_eq(gpusol_copy(g, NULL, NULL, 0, NULL), GPUSOL_OK);
	ck_assert_int_eq(gpusol_copy_list(g, NULL, NULL, NULL, 0, NULL), GPUSOL_OK);
	ck_assert_int_eq(gpusol_copy_host_list(g, NULL, NULL, NULL, 0, NULL), GPUSOL_OK);
	ck_assert_int_eq(gpusol_copy_host_list(g, NULL, NULL, NULL, 1, NULL), GPUSOL_ERROR_NULL);
	ck_assert_int_eq(gpusol_copy_host_list(NULL, NULL, NULL, NULL, 0, NULL), GPUSOL_ERROR_NULL);
	ck_assert_int_eq(gpusol_copy(NULL, memory, memory + 8, 0, NULL), GPUSOL_ERROR_NULL);
	ck_assert_int_eq(gpusol_copy(g, memory, NULL, 1, NULL), GPUSOL_ERROR_NULL);
	ck_assert_int_eq(gpusol_copy_list(g, NULL, NULL, NULL, 1, NULL), GPUSOL_ERROR_NULL);
	ck_assert_int_eq(gpusol_copy(g, memory, memory + 8, SIZE_MAX, NULL), GPUSOL_ERROR_SIZE);
	ck_assert_int_eq(gpusol_copy_2d(g, memory, 8, memory + 99, 7, 8, 2, NULL),
			 GPUSOL_ERROR_PITCH);
	ck_assert_int_eq(gpusol_copy_2d(g, memory, SIZE_MAX / 2, memory + 99, 8, 8, 4, NULL),
			 GPUSOL_ERROR_SIZE);
	gpusol_close(g);
}
END_TEST

/* The second round has no JIT compiler, so the driver does the copies. */
START_TEST(an_overlap_is_refused_exactly_when_a_byte_is_shared)
{
	gpusol *g = open_on_fake(_i ? "jit=0" : "");
	uint64_t seed = 1;

	for (int i = 0; i < 20000; i++) {
		size_t width = 1 + random_below(&seed, 6), height = 1 + random_below(&seed, 5);
		size_t to = random_below(&seed, 60), to_pitch = width + random_below(&seed, 12);
		size_t from = random_below(&seed, 60),
		       from_pitch = i % 2 ? to_pitch : width + random_below(&seed, 12);
		bool is_read[256] = { false };
		char expected[256];
		bool shared = false;

		for (size_t at = 0; at < sizeof(expected); at++)
			expected[at] = memory[at] = (char)at;
		for (size_t at = 0; at < width * height; at++)
			is_read[from + at / width * from_pitch + at % width] = true;
		for (size_t at = 0; at < width * height; at++) {
			shared |= is_read[to + at / width * to_pitch + at % width];
			expected[to + at / width * to_pitch + at % width] =
				memory[from + at / width * from_pitch + at % width];
		}

		int result = gpusol_copy_2d(g, memory + to, to_pitch, memory + from, from_pitch,
					    width, height, NULL);

		cu.cuCtxSynchronize();
		if (result != (shared ? GPUSOL_ERROR_OVERLAP : GPUSOL_OK) ||
		    (!shared && memcmp(expected, memory, sizeof(expected)) != 0))
			ck_abort_msg("case %d gave %d", i, result);
	}
	gpusol_close(g);
}
END_TEST

static char *map(int protection)
{
	char *pages = mmap(NULL, BYTES, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ck_assert_ptr_ne(pages, MAP_FAILED);
	return pages;
}

/* Host memory in which each quarter that has its bit is registered by itself. */
static char *registered(unsigned quarters)
{
	char *pages = map(PROT_READ | PROT_WRITE);

	for (size_t i = 0; i < 4; i++)
		if (quarters >> i & 1)
			ck_assert_int_eq(
				cu.cuMemHostRegister_v2(pages + i * BYTES / 4, BYTES / 4, 0), 0);
	return pages;
}

static char *on_peer(bool with_access)
{
	static struct gpu peer;
	struct error err = { 0 };
	struct buffer buffer;
	char *pointer;

	assert_works(gpu_open(&peer, 1, gpu->catalogue, &err));
	assert_works(buffer_alloc(&buffer, &peer, BYTES, &err));
	assert_works(with_access ? gpu_reach(gpu, &peer, &err) : gpu_enter(gpu, &err));
	memcpy(&pointer, &buffer.address, sizeof(pointer));
	return pointer;
}

/* The traced calls and kernels since the last time. */
static const char *calls(void)
{
	return shell(NULL, "cat calls; rm -f calls").out;
}

static const struct {
	const char *settings;
	unsigned quarters;
	bool peer;
	bool flat, rows; /* whether a kernel reaches all of it, and the first and third quarters */
} kinds[] = {
	{ "", .quarters = 0x0 },
	{ "", .quarters = 0x3 },
	{ "", .quarters = 0xe },
	{ "", .quarters = 0xb },
	{ "", .quarters = 0x5, .rows = true },
	{ "", .quarters = 0xf, .flat = true, .rows = true },
	{ "host_alias=1", .quarters = 0xf },
	{ "gpus=2", .peer = true },
	{ "gpus=2", .peer = true, .flat = true, .rows = true },
};

static gpusol *open_with_kind(int kind, char **other)
{
	autofree char *settings = xasprintf("trace=lib_*;%s", kinds[kind].settings);
	gpusol *g = open_on_fake(settings);

	*other = kinds[kind].peer ? on_peer(kinds[kind].flat) : registered(kinds[kind].quarters);
	return g;
}

START_TEST(the_driver_copies_what_a_kernel_cannot_reach)
{
	char *other;
	gpusol *g = open_with_kind(_i, &other);

	for (int way = 0; way < 4; way++) {
		char *to = way & 1 ? memory : other, *from = way & 1 ? other : memory;
		bool rows = way & 2;
		char expected[BYTES];

		pattern_fill(pattern_new(), from, BYTES);
		for (size_t at = 0; at < BYTES; at++)
			expected[at] = (rows && at % (BYTES / 2) >= BYTES / 4 ? to : from)[at];
		ck_assert_int_eq(
			rows ? gpusol_copy_2d(g, to, BYTES / 2, from, BYTES / 2, BYTES / 4, 2, NULL)
			     : gpusol_copy(g, to, from, BYTES, NULL),
			GPUSOL_OK);
		ck_assert(gpu_usable(gpu));
		ck_assert_mem_eq(to, expected, BYTES);
		ck_assert_int_eq(strstr(calls(), "lib_") != NULL,
				 rows ? kinds[_i].rows : kinds[_i].flat);
	}
	gpusol_close(g);
}
END_TEST

START_TEST(a_list_is_refused_if_the_gpu_cannot_read_an_array)
{
	char *other;
	gpusol *g = open_with_kind(_i, &other);

	for (int array = 0; array < 3; array++) {
		void *arrays[] = { memory, memory, memory };

		arrays[array] = other;
		ck_assert_int_eq(
			gpusol_copy_list(g, arrays[0], arrays[1], arrays[2], BYTES / 8, NULL),
			kinds[_i].flat ? GPUSOL_OK : GPUSOL_ERROR_UNREACHABLE);
		ck_assert(gpu_usable(gpu));
	}
	gpusol_close(g);
}
END_TEST

START_TEST(a_copy_on_the_gpu_costs_one_query_for_each_side)
{
	gpusol *g = open_on_fake("trace=cu[PS]*");

	calls();
	ck_assert_int_eq(gpusol_copy_2d(g, memory, 64, memory + 32, 64, 32, 64, NULL), GPUSOL_OK);
	ck_assert_str_eq(calls(), "0 cuPointerGetAttributes\n0 cuPointerGetAttributes\n");
	gpusol_close(g);
}
END_TEST

#define PINS "0 lib_flat\n0 lib_pins\n"
#define H100 "bus_bits=5120;clock_khz=2619000;"

static const struct {
	const char *settings, *expected;
	bool to_host, from_host, captured;
	size_t width, height, offset;
} routes[] = {
	{ "", "0 cuMemcpyAsync\n", .from_host = true, .width = 7, .height = 1 },
	{ "", "0 cuMemcpyAsync\n", .to_host = true, .width = MIB, .height = 1, .captured = true },
	{ "", "0 cuMemcpy2DAsync_v2\n", .from_host = true, .width = 32, .height = 9 },
	{ "", "0 cuMemcpy2DAsync_v2\n", .to_host = true, .width = 4, .height = 9 },
	{ "", "0 lib_rows\n", .from_host = true, .width = 31, .height = 9 },
	{ "", "0 lib_flat\n", .to_host = true, .from_host = true, .width = MIB, .height = 1 },
	{ "", "0 lib_flat\n", .width = MIB - 16, .height = 1 },
	{ "", "0 cuMemcpyAsync\n", .width = MIB, .height = 1 },
	{ "", "0 lib_flat\n", .width = MIB, .height = 1, .offset = 1 },
	{ "", "0 lib_flat\n", .width = MIB, .height = 1, .captured = true },
	{ "", "0 lib_rows_whole\n", .width = 64, .height = 9 },
	{ "", "0 lib_rows\n", .width = 48, .height = 9 },
	{ "", PINS, .width = 128 * MIB, .height = 1 },
	{ "set_aside=3e7", "0 lib_flat\n", .width = 128 * MIB, .height = 1 },
	{ H100, "0 lib_paced\n0 lib_pins\n", .width = 256 * MIB + 16, .height = 1 },
	{ H100, PINS, .width = 256 * MIB, .height = 1, .offset = 128 },
	{ H100 "set_aside=3e7", "0 lib_flat\n", .width = 256 * MIB, .height = 1 },
	/* This driver is too old for the newer module. */
	{ H100 "cuda=11080", PINS, .width = 256 * MIB, .height = 1 },
	{ "bus_bits=5120;clock_khz=1593000", PINS, .width = 256 * MIB, .height = 1 },
};

static char *allocate(bool on_host, size_t bytes)
{
	struct error err = { 0 };
	struct buffer buffer;

	assert_works((on_host ? buffer_alloc_pinned : buffer_alloc)(&buffer, gpu, bytes, &err));
	return address_pointer(buffer.address);
}

START_TEST(a_copy_goes_the_way_that_suits_its_memory_and_shape)
{
	autofree char *settings =
		xasprintf("memory=2e9;trace=@(lib_*|cuMemcpy*);%s", routes[_i].settings);
	gpusol *g = open_on_fake(settings);
	size_t width = routes[_i].width, height = routes[_i].height;
	char *to = allocate(routes[_i].to_host, 2 * width * height);
	char *from = allocate(routes[_i].from_host, 2 * width * height) + routes[_i].offset;

	if (routes[_i].captured)
		cu.cuStreamBeginCapture_v2(gpu->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
	ck_assert_int_eq(
		gpusol_copy_2d(g, to, 2 * width, from, 2 * width, width, height, gpu->stream),
		GPUSOL_OK);
	ck_assert_str_eq(calls(), routes[_i].expected);
	gpusol_close(g);
}
END_TEST

START_TEST(a_captured_copy_of_pageable_memory_arrives_when_the_graph_runs)
{
	gpusol *g = open_on_fake("");
	void *pageable = memset(registered(0), 7, BYTES);
	CUgraphExec executable;
	CUgraph graph;

	cu.cuStreamBeginCapture_v2(gpu->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
	ck_assert_int_eq(gpusol_copy(g, memory, pageable, BYTES, gpu->stream), GPUSOL_OK);
	ck_assert_int_eq(gpusol_copy_list(g, pageable, pageable, pageable, 1, gpu->stream),
			 GPUSOL_ERROR_UNREACHABLE);
	cu.cuStreamEndCapture(gpu->stream, &graph);
	ck_assert_int_eq(memory[0], 0);
	cu.cuGraphInstantiateWithFlags(&executable, graph, 0);
	cu.cuGraphLaunch(executable, gpu->stream);
	ck_assert(gpu_usable(gpu));
	ck_assert_mem_eq(memory, pageable, BYTES);
	cu.cuGraphExecDestroy(executable);
	cu.cuGraphDestroy(graph);
	gpusol_close(g);
}
END_TEST

/* The fake cannot allocate in a graph, so the launch is made to fail as a sign that it was tried.
 */
START_TEST(memory_that_a_graph_has_yet_to_map_goes_to_the_kernels)
{
	gpusol *g = open_on_fake("fail=lib_*;error=801");
	void *unmapped = map(PROT_NONE);

	ck_assert_int_eq(gpusol_copy_list(g, unmapped, unmapped, unmapped, 1, gpu->stream),
			 GPUSOL_ERROR_UNREACHABLE);
	cu.cuStreamBeginCapture_v2(gpu->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
	ck_assert_int_eq(gpusol_copy(g, unmapped, memory, BYTES, gpu->stream), -801);
	ck_assert_int_eq(gpusol_copy_list(g, unmapped, unmapped, unmapped, 1, gpu->stream), -801);
	gpusol_close(g);
}
END_TEST

START_TEST(an_error_of_the_driver_has_its_name_and_number)
{
	gpusol *g = open_on_fake("fail=cuPointerGetAttributes;error=702");
	void *list = memory;
	const char *text = gpusol_strerror(gpusol_copy_list(g, list, list, list, 1, NULL));

	ck_assert_str_eq(gpusol_strerror(-998), "the CUDA driver gave an error (998)");
	ck_assert_str_eq(text, "the CUDA driver gave CUDA_ERROR_LAUNCH_TIMEOUT (702)");
	ck_assert_str_eq(gpusol_strerror(INT_MIN), "an unknown error");
	gpusol_close(g);
}
END_TEST

const struct test tests[] = {
	TEST(it_needs_a_context),
	TEST(a_bad_argument_is_an_error_and_no_size_is_none),
	TEST_ROUNDS(an_overlap_is_refused_exactly_when_a_byte_is_shared, 2),
	TEST_EACH(the_driver_copies_what_a_kernel_cannot_reach, kinds),
	TEST_EACH(a_list_is_refused_if_the_gpu_cannot_read_an_array, kinds),
	TEST(a_copy_on_the_gpu_costs_one_query_for_each_side),
	TEST_EACH(a_copy_goes_the_way_that_suits_its_memory_and_shape, routes),
	TEST(a_captured_copy_of_pageable_memory_arrives_when_the_graph_runs),
	TEST(memory_that_a_graph_has_yet_to_map_goes_to_the_kernels),
	TEST(an_error_of_the_driver_has_its_name_and_number),
	{ 0 },
};
