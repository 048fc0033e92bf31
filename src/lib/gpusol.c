/* The host's side of kernels/library.m4. It uses nothing but libc. */
#include "lib/gpusol.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "gpu/driver.h"
#include "gpu/embedded.h"

#define DRIVER "libcuda.so.1"
#define RESULT_LIMIT 1000 /* above every CUresult */
#define MOST_PARAMETERS 10
#define WORD_BYTES 16
#define NARROW_ROW_BYTES 64
/* A long row is cut so that the stores of a warp fill whole lines. */
#define LONG_ROW_BYTES 16384
#define LINE_BYTES 512
/* No GPU has this much, and below it no count of words or of blocks can overflow. */
#define MOST_BYTES (UINT64_C(1) << 41)

#define LIST_THREADS 256
#define GROUP_BLOCKS 32
#define CTAS_PER_SM 64
/* This many CTAs for each SM are enough to fill the memory with one block. */
#define FILLING_CTAS_PER_SM 4
#define SLICE_BYTES 32768
#define MOST_LOOKS (UINT64_C(1) << 28)
/* The number of a call shares a word with that of a group. */
#define LAST_CALL ((UINT64_C(1) << 37) - 1)

enum copy_kernel {
	FLAT,
	ROWS,
	ROWS_WHOLE,
	LIST,
	LIST_TAILS,
	KERNEL_COUNT,
};

static const char *const kernel_names[KERNEL_COUNT] = {
	"lib_flat", "lib_rows", "lib_rows_whole", "lib_list", "lib_list_tails",
};

struct geometry {
	enum copy_kernel kernel;
	unsigned threads, unroll;
	unsigned padding; /* shared memory that only keeps other CTAs off the SM */
};

struct tuning {
	int major, bus_bits; /* 0 for any */
	struct geometry flat, whole_rows, narrow_rows, other_rows;
};

/*
 * The first match wins. The slower memory of an H100 gains from large CTAs, which starve others.
 * Narrow rows with gaps leave lines of L2 half written, and do better with less in flight.
 */
static const struct tuning tunings[] = {
	{ 9,
	  5120,
	  { FLAT, 1024, 1, 0 },
	  { ROWS_WHOLE, 512, 1, 0 },
	  { ROWS_WHOLE, 256, 1, 45000 },
	  { ROWS, 256, 2, 0 } },
	{ 0,
	  0,
	  { FLAT, 128, 1, 0 },
	  { ROWS_WHOLE, 128, 1, 0 },
	  { ROWS_WHOLE, 128, 1, 0 },
	  { ROWS, 256, 2, 0 } },
};

struct gpusol {
	void *library;
	struct cuda_driver cu; /* only some of it */
	CUdevice device;
	CUmodule module; /* NULL if the PTX could not be loaded */
	CUfunction kernels[KERNEL_COUNT];
	const struct tuning *tuning;
	uint64_t sms;
	atomic_uint_fast64_t calls;
};

/* clang-format off */
#define ENTRY(name) { #name, offsetof(struct cuda_driver, name) }
/* clang-format on */

static bool open_driver(gpusol *g)
{
	static const struct {
		const char *symbol;
		size_t offset;
	} entries[] = {
		ENTRY(cuCtxGetDevice),        ENTRY(cuDeviceGetAttribute),
		ENTRY(cuModuleLoadDataEx),    ENTRY(cuModuleGetFunction),
		ENTRY(cuModuleUnload),        ENTRY(cuLaunchKernel),
		ENTRY(cuMemcpyAsync),         ENTRY(cuMemcpy2DAsync_v2),
		ENTRY(cuPointerGetAttribute), ENTRY(cuPointerGetAttributes),
		ENTRY(cuStreamIsCapturing),
	};

	g->library = dlopen(DRIVER, RTLD_NOW | RTLD_NODELETE);
	for (size_t i = 0; g->library && i < sizeof(entries) / sizeof(entries[0]); i++) {
		void *address = dlsym(g->library, entries[i].symbol);

		if (!address)
			return false;
		memcpy((char *)&g->cu + entries[i].offset, &address, sizeof(address));
	}
	return g->library;
}

/* Asking for a function loads it, so no later call has to. */
static int load_kernels(gpusol *g)
{
	const struct embedded_module *module = embedded_modules;

	while (strcmp(module->name, "library.ptx") != 0)
		module++;
	if (g->cu.cuModuleLoadDataEx(&g->module, module->text, 0, NULL, NULL) != CUDA_SUCCESS)
		g->module = NULL;
	for (size_t i = 0; g->module && i < KERNEL_COUNT; i++) {
		CUresult result =
			g->cu.cuModuleGetFunction(&g->kernels[i], g->module, kernel_names[i]);

		if (result != CUDA_SUCCESS)
			return -result;
	}
	return GPUSOL_OK;
}

static int attribute(const gpusol *g, CUdevice_attribute which)
{
	int value = 0;

	g->cu.cuDeviceGetAttribute(&value, which, g->device);
	return value;
}

static int prepare(gpusol *g)
{
	if (!open_driver(g))
		return GPUSOL_ERROR_NO_DRIVER;
	if (g->cu.cuCtxGetDevice(&g->device) != CUDA_SUCCESS)
		return GPUSOL_ERROR_NO_CONTEXT;

	int sms = attribute(g, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
	int major = attribute(g, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
	int bus_bits = attribute(g, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);

	g->sms = (uint64_t)MAX(sms, 1);
	g->tuning = tunings;
	while (g->tuning->major && (g->tuning->major != major || g->tuning->bus_bits != bus_bits))
		g->tuning++;
	return load_kernels(g);
}

int gpusol_open(gpusol **g)
{
	if (!g)
		return GPUSOL_ERROR_NULL;
	*g = calloc(1, sizeof(**g));

	int error = *g ? prepare(*g) : GPUSOL_ERROR_NO_MEMORY;

	if (error) {
		gpusol_close(*g);
		*g = NULL;
	}
	return error;
}

void gpusol_close(gpusol *g)
{
	if (g && g->module)
		g->cu.cuModuleUnload(g->module);
	if (g && g->library)
		dlclose(g->library);
	free(g);
}

static int launch(const gpusol *g, struct geometry shape, uint64_t ctas,
		  uint64_t values[MOST_PARAMETERS], void *stream)
{
	void *parameters[MOST_PARAMETERS];

	if (ctas > INT_MAX)
		return GPUSOL_ERROR_SIZE;
	for (size_t i = 0; i < MOST_PARAMETERS; i++)
		parameters[i] = &values[i];
	return -g->cu.cuLaunchKernel(g->kernels[shape.kernel], (unsigned)ctas, 1, 1, shape.threads,
				     1, 1, shape.padding, stream, parameters, NULL);
}

/* One side of a copy. */
struct extent {
	uint64_t start, pitch, end;
};

static bool find_end(struct extent *rows, uint64_t width, uint64_t height)
{
	uint64_t bytes;

	return !__builtin_mul_overflow(rows->pitch, height - 1, &bytes) &&
	       !__builtin_add_overflow(bytes, width, &bytes) && bytes <= MOST_BYTES &&
	       !__builtin_add_overflow(rows->start, bytes, &rows->end);
}

/* The rows of one may lie in the gaps of the other. With one pitch, the first row shows it. */
static bool overlap(struct extent a, struct extent b, uint64_t width)
{
	struct extent lower = a.start < b.start ? a : b;
	struct extent upper = a.start < b.start ? b : a;

	for (uint64_t row = upper.start; row < lower.end && row < upper.end; row += upper.pitch) {
		uint64_t within = (row - lower.start) % lower.pitch;

		if (within < width || within + width > lower.pitch)
			return true;
		if (lower.pitch == upper.pitch)
			break;
	}
	return false;
}

/*
 * What a graph allocates is not mapped until the graph runs, so during the capture the driver
 * knows no more of it than of pageable memory. Unlike that, the host cannot read it.
 */
static bool belongs_to_graph(const gpusol *g, uint64_t address, void *stream)
{
	CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
	char byte;
	const struct iovec to = { &byte, 1 };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was the caller's pointer */
	const struct iovec from = { (void *)(uintptr_t)address, 1 };

	g->cu.cuStreamIsCapturing(stream, &status);
	return status != CU_STREAM_CAPTURE_STATUS_NONE &&
	       process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
}

/* Whether a kernel can use the address as it is. If so, `end` is that of its allocation, or 0. */
static int check_address(const gpusol *g, uint64_t address, uint64_t *end, void *stream)
{
	CUpointer_attribute asked[] = { CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
					CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
					CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
					CU_POINTER_ATTRIBUTE_RANGE_SIZE };
	CUdeviceptr seen = 0, start = 0;
	size_t size = 0;
	int owner = g->device;
	void *answers[] = { &seen, &owner, &start, &size };
	CUresult result = g->cu.cuPointerGetAttributes(4, asked, answers, address);

	if (result != CUDA_SUCCESS)
		return -result;
	*end = start + size;
	/* Only the query for one attribute is documented to fail without peer access. */
	if (size && owner != g->device)
		return g->cu.cuPointerGetAttribute(&seen, asked[0], address) == CUDA_SUCCESS &&
				       seen == address
			       ? GPUSOL_OK
			       : GPUSOL_ERROR_UNREACHABLE;
	return seen == address || belongs_to_graph(g, address, stream) ? GPUSOL_OK
								       : GPUSOL_ERROR_UNREACHABLE;
}

/* The same for all the rows. They may lie in several allocations, and their gaps in none. */
static int check_rows(const gpusol *g, struct extent rows, uint64_t width, void *stream)
{
	for (uint64_t at = rows.start, end = 0; at < rows.end;) {
		int error = check_address(g, at, &end, stream);

		if (error || end >= rows.end)
			return error;
		/* Where the driver tells of no end, the last byte answers for the rest. */
		at = end > at ? end : MAX(at + 1, rows.end - 1);
		if ((at - rows.start) % rows.pitch >= width)
			at = rows.start + roundup(at - rows.start, rows.pitch);
	}
	return GPUSOL_OK;
}

static int by_driver(const gpusol *g, struct extent dst, struct extent src, size_t width,
		     size_t height, void *stream)
{
	const CUDA_MEMCPY2D copy = { .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
				     .srcDevice = src.start,
				     .srcPitch = src.pitch,
				     .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
				     .dstDevice = dst.start,
				     .dstPitch = dst.pitch,
				     .WidthInBytes = width,
				     .Height = height };

	return height == 1 ? -g->cu.cuMemcpyAsync(dst.start, src.start, width, stream)
			   : -g->cu.cuMemcpy2DAsync_v2(&copy, stream);
}

static int by_kernel(const gpusol *g, struct extent dst, struct extent src, size_t width,
		     size_t height, void *stream)
{
	bool whole = (dst.start | src.start | dst.pitch | src.pitch | width) % WORD_BYTES == 0;
	bool narrow = width <= NARROW_ROW_BYTES && dst.pitch > width;
	struct geometry shape = height == 1 ? g->tuning->flat
				: !whole    ? g->tuning->other_rows
				: narrow    ? g->tuning->narrow_rows
					    : g->tuning->whole_rows;
	uint64_t unit = width >= LONG_ROW_BYTES ? LINE_BYTES : WORD_BYTES;
	/* The most by which a row starts after a unit does. */
	uint64_t lead = height == 1 || dst.pitch % unit == 0 ? dst.start % unit : unit - 1;
	uint64_t row_words = howmany(lead + width, WORD_BYTES);
	uint64_t words = row_words * height;
	uint64_t values[] = { dst.start, src.start, src.end,   width,
			      -unit,     words,     row_words, UINT64_MAX / row_words,
			      dst.pitch, src.pitch };

	return launch(g, shape, howmany(words, (uint64_t)shape.threads * shape.unroll), values,
		      stream);
}

int gpusol_copy_2d(gpusol *g, void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
		   size_t width, size_t height, void *stream)
{
	struct extent to = { .start = (uintptr_t)dst, .pitch = dst_pitch };
	struct extent from = { .start = (uintptr_t)src, .pitch = src_pitch };

	if (g && (!width || !height))
		return GPUSOL_OK;
	if (!g || !dst || !src)
		return GPUSOL_ERROR_NULL;
	if (width > dst_pitch || width > src_pitch)
		return GPUSOL_ERROR_PITCH;
	if (!find_end(&to, width, height) || !find_end(&from, width, height))
		return GPUSOL_ERROR_SIZE;
	if (height == 1 || (width == dst_pitch && width == src_pitch)) {
		width = to.pitch = from.pitch = width * height;
		height = 1;
	}
	if (overlap(to, from, width))
		return GPUSOL_ERROR_OVERLAP;
	if (!g->module || check_rows(g, to, width, stream) || check_rows(g, from, width, stream))
		return by_driver(g, to, from, width, height, stream);
	return by_kernel(g, to, from, width, height, stream);
}

int gpusol_copy(gpusol *g, void *dst, const void *src, size_t bytes, void *stream)
{
	return gpusol_copy_2d(g, dst, bytes, src, bytes, bytes, 1, stream);
}

int gpusol_copy_list(gpusol *g, void *const dst[], void *const src[], const size_t bytes[],
		     size_t count, void *stream)
{
	if (g && !count)
		return GPUSOL_OK;
	if (!g || !dst || !src || !bytes)
		return GPUSOL_ERROR_NULL;
	if (count > UINT32_MAX)
		return GPUSOL_ERROR_SIZE;
	if (!g->module)
		return GPUSOL_ERROR_NO_KERNELS;

	const uint64_t arrays[] = { (uintptr_t)dst, (uintptr_t)src, (uintptr_t)bytes };
	const uint64_t length = count * sizeof(uint64_t);
	int error = GPUSOL_OK;

	for (size_t i = 0; i < 3 && !error; i++)
		error = check_rows(g, (struct extent){ arrays[i], length, arrays[i] + length },
				   length, stream);
	if (error)
		return error;

	uint64_t call = ++g->calls;
	uint64_t groups = howmany(count, GROUP_BLOCKS);
	uint64_t filling = FILLING_CTAS_PER_SM * g->sms;
	uint64_t slices = MIN(howmany(CTAS_PER_SM * g->sms, groups), 2 * filling);
	uint64_t values[MOST_PARAMETERS] = { arrays[0],
					     arrays[1],
					     arrays[2],
					     count,
					     slices,
					     slices >= filling ? UINT64_MAX : slices * SLICE_BYTES,
					     MIN(call, LAST_CALL) };

	error = launch(g, (struct geometry){ .kernel = LIST, .threads = LIST_THREADS },
		       groups * slices, values, stream);
	if (error || slices >= filling)
		return error;
	/* More CTAs copy faster, but each may have to look at every size. */
	slices = values[4] = MAX(MIN(MOST_LOOKS / count, CTAS_PER_SM * g->sms), filling);
	return launch(g, (struct geometry){ .kernel = LIST_TAILS, .threads = LIST_THREADS }, slices,
		      values, stream);
}

/* Each text is made once and kept, since a caller may hold on to it. */
static const char *describe_result(CUresult result)
{
	static char *_Atomic texts[RESULT_LIMIT];
	struct cuda_driver driver;
	const char *name = NULL;
	char *text, *none = NULL;

	if (texts[result])
		return texts[result];

	void *library = dlopen(DRIVER, RTLD_NOW | RTLD_NODELETE);
	void *address = library ? dlsym(library, "cuGetErrorName") : NULL;

	memcpy(&driver.cuGetErrorName, &address, sizeof(address));
	if (address)
		driver.cuGetErrorName(result, &name);
	if (library)
		dlclose(library);
	if (asprintf(&text, "the CUDA driver gave %s (%d)", name ? name : "an error", result) < 0)
		return "the CUDA driver gave an error";
	if (!atomic_compare_exchange_strong(&texts[result], &none, text))
		free(text);
	return texts[result];
}

const char *gpusol_strerror(int error)
{
	static const char *const texts[] = {
		[GPUSOL_OK] = "success",
		[GPUSOL_ERROR_NULL] = "an argument is null",
		[GPUSOL_ERROR_PITCH] = "the width is greater than a pitch",
		[GPUSOL_ERROR_SIZE] = "the size is too large",
		[GPUSOL_ERROR_OVERLAP] = "the source and the destination overlap",
		[GPUSOL_ERROR_NO_DRIVER] = "the NVIDIA driver (libcuda.so.1) is missing or too old",
		[GPUSOL_ERROR_NO_CONTEXT] = "the thread has no current CUDA context",
		[GPUSOL_ERROR_NO_KERNELS] =
			"a list needs the kernels, which the driver could not compile",
		[GPUSOL_ERROR_NO_MEMORY] = "the host is out of memory",
		[GPUSOL_ERROR_UNREACHABLE] = "the GPU cannot read the arrays of the list",
	};

	if (error < 0 && error > -RESULT_LIMIT)
		return describe_result(-error);
	return (size_t)error < sizeof(texts) / sizeof(texts[0]) ? texts[error] : "an unknown error";
}
