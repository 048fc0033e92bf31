/* The host's side of kernels/library.m4 and library_list.m4. It uses nothing but libc. */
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
#define MOST_PARAMETERS 11
#define WORD_BYTES 16
#define SECTOR_BYTES 32
#define NARROW_ROW_BYTES 64
/* A long row is cut so that the stores of a warp fill whole lines. */
#define LONG_ROW_BYTES 16384
#define LINE_BYTES 512
/* No GPU has this much, and below it no count of words or of blocks can overflow. */
#define MOST_BYTES (UINT64_C(1) << 41)

/* Between these sizes, the driver's aligned copy on the GPU is up to 10% faster than ours. */
#define DRIVER_FROM_BYTES (UINT64_C(1) << 20)
#define DRIVER_TO_BYTES (UINT64_C(64) << 20)
/* A larger copy pins its source in L2, all but this much, with which it unpins what is left. */
#define UNPINNED_BYTES (UINT64_C(16) << 20)
/* A program that has set more of L2 aside than the default wants it for itself. */
#define MOST_SET_ASIDE_BYTES (UINT64_C(12) << 20)

#define LIST_THREADS 128
#define GROUP_BLOCKS 32
/* CTAs that find nothing to do still take time, which a short list may not have. */
#define SHORT_LIST_BLOCKS 1024
#define SHORT_CTAS_PER_SM 32
#define CTAS_PER_SM 64
#define TAIL_CTAS_PER_SM 12
/* This many CTAs for each SM are enough to fill the memory with one block. */
#define FILLING_CTAS_PER_SM 4
#define SLICE_BYTES 32768
#define MOST_LOOKS (UINT64_C(1) << 28)
/* The number of a call shares a word with that of a group. */
#define LAST_CALL ((UINT64_C(1) << 37) - 1)
/* One SM cannot fill a PCIe 5 link. */
#define HOST_CTAS 2
#define HOST_THREADS 1024

enum copy_kernel {
	FLAT,
	ROWS,
	ROWS_WHOLE,
	LIST,
	LIST_TAILS,
	HOST_LIST,
	KERNEL_COUNT,
};

static const char *const kernel_names[KERNEL_COUNT] = {
	"lib_flat", "lib_rows", "lib_rows_whole", "lib_list", "lib_list_tails", "lib_host_list",
};

struct geometry {
	enum copy_kernel kernel;
	unsigned threads;
};

struct tuning {
	int major, bus_bits; /* 0 for any */
	bool pins;           /* its large copies gain from lines pinned in L2 */
	unsigned flat, whole_rows, narrow_rows, other_rows; /* the threads of a CTA */
};

/*
 * The first match wins. The slower memory of an H100 gains from large CTAs, which starve others.
 * Narrow rows with gaps leave lines of L2 half written, and do better with less in flight.
 */
static const struct tuning tunings[] = {
	{ 9, 5120, true, .flat = 1024, .whole_rows = 512, .narrow_rows = 1024, .other_rows = 256 },
	{ 9, 6016, true, .flat = 256, .whole_rows = 128, .narrow_rows = 1024, .other_rows = 256 },
	{ 0, 0, false, .flat = 128, .whole_rows = 128, .narrow_rows = 128, .other_rows = 256 },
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
		ENTRY(cuStreamIsCapturing),   ENTRY(cuCtxGetLimit),
		ENTRY(cuFuncSetAttribute),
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

	while (strcmp(module->name, g->tuning->pins ? "library_sm80.ptx" : "library.ptx") != 0)
		module++;
	if (g->cu.cuModuleLoadDataEx(&g->module, module->text, 0, NULL, NULL) != CUDA_SUCCESS)
		g->module = NULL;
	for (size_t i = 0; g->module && i < KERNEL_COUNT; i++) {
		CUresult result =
			g->cu.cuModuleGetFunction(&g->kernels[i], g->module, kernel_names[i]);

		if (result != CUDA_SUCCESS)
			return -result;
	}
	/* Loads in flight need room in L1, and a matrix product leaves an SM with little. */
	if (g->module)
		g->cu.cuFuncSetAttribute(g->kernels[HOST_LIST],
					 CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 0);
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
				     1, 1, 0, stream, parameters, NULL);
}

enum home {
	HOME_LOCAL,
	HOME_PINNED,
	HOME_OTHER, /* a peer's, or managed */
};

/* One side of a copy. */
struct extent {
	uint64_t start, pitch, end;
	/* check_rows() finds these. */
	enum home home;
	bool split; /* among allocations, which the driver's copies may refuse */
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

static bool is_capturing(const gpusol *g, void *stream)
{
	CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;

	g->cu.cuStreamIsCapturing(stream, &status);
	return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/*
 * What a graph allocates is not mapped until the graph runs, so during the capture the driver
 * knows no more of it than of pageable memory. Unlike that, the host cannot read it.
 */
static bool belongs_to_graph(const gpusol *g, uint64_t address, void *stream)
{
	char byte;
	const struct iovec to = { &byte, 1 };
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was the caller's pointer */
	const struct iovec from = { (void *)(uintptr_t)address, 1 };

	return is_capturing(g, stream) && process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 &&
	       errno == EFAULT;
}

/* Whether a kernel can use the address as it is. If so, `end` is that of its allocation, or 0. */
static int check_address(const gpusol *g, uint64_t address, uint64_t *end, enum home *home,
			 void *stream)
{
	CUpointer_attribute asked[] = {
		CU_POINTER_ATTRIBUTE_DEVICE_POINTER,   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
		CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
		CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED
	};
	CUdeviceptr seen = 0, start = 0;
	size_t size = 0;
	int owner = g->device;
	unsigned type = 0, managed = 0;
	void *answers[] = { &seen, &owner, &start, &size, &type, &managed };
	CUresult result = g->cu.cuPointerGetAttributes(6, asked, answers, address);

	if (result != CUDA_SUCCESS)
		return -result;
	*end = start + size;
	if (!managed && type == CU_MEMORYTYPE_HOST)
		*home = HOME_PINNED;
	else if (managed || (size && owner != g->device))
		*home = HOME_OTHER;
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
static int check_rows(const gpusol *g, struct extent *rows, uint64_t width, void *stream)
{
	for (uint64_t at = rows->start, end = 0; at < rows->end;) {
		int error = check_address(g, at, &end, &rows->home, stream);

		if (error || end >= rows->end)
			return error;
		rows->split |= end > at;
		/* Where the driver tells of no end, the last byte answers for the rest. */
		at = end > at ? end : MAX(at + 1, rows->end - 1);
		if ((at - rows->start) % rows->pitch >= width)
			at = rows->start + roundup(at - rows->start, rows->pitch);
	}
	return GPUSOL_OK;
}

static bool is_local(struct extent dst, struct extent src)
{
	return dst.home == HOME_LOCAL && src.home == HOME_LOCAL;
}

/*
 * The copy engines cross the link as fast as a kernel, and take no SM, but are slow to fetch rows
 * narrower than a sector. Between two places on the host, the driver would block.
 */
static bool suits_driver(const gpusol *g, struct extent dst, struct extent src, size_t width,
			 size_t height, void *stream)
{
	if (dst.split || src.split || (height > 1 && MAX(dst.pitch, src.pitch) > INT_MAX))
		return false;
	if (dst.home == HOME_PINNED)
		return src.home == HOME_LOCAL;
	if (src.home == HOME_PINNED)
		return dst.home == HOME_LOCAL && (height == 1 || width >= SECTOR_BYTES);
	/* As a node of a graph, the driver's copy on the GPU is slow. */
	return is_local(dst, src) && height == 1 && width >= DRIVER_FROM_BYTES &&
	       width <= DRIVER_TO_BYTES && (dst.start | src.start | width) % WORD_BYTES == 0 &&
	       !is_capturing(g, stream);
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

static struct geometry choose_kernel(const struct tuning *tuning, struct extent dst,
				     struct extent src, size_t width, size_t height)
{
	bool gaps = dst.pitch > width;

	if (height == 1)
		return (struct geometry){ FLAT, tuning->flat };
	if ((src.start | src.pitch) % WORD_BYTES ||
	    (dst.start | dst.pitch | width) % (gaps ? SECTOR_BYTES : WORD_BYTES))
		return (struct geometry){ ROWS, tuning->other_rows };
	return (struct geometry){ ROWS_WHOLE, gaps && width <= NARROW_ROW_BYTES
						      ? tuning->narrow_rows
						      : tuning->whole_rows };
}

/* The CTAs that load with a cache policy: none, or more than half. */
static uint64_t count_pinning(const gpusol *g, struct geometry shape, uint64_t ctas)
{
	uint64_t unpinning = UNPINNED_BYTES / WORD_BYTES / shape.threads;
	size_t set_aside = 0;

	if (!g->tuning->pins || ctas < 8 * unpinning ||
	    g->cu.cuCtxGetLimit(&set_aside, CU_LIMIT_PERSISTING_L2_CACHE_SIZE) != CUDA_SUCCESS)
		return 0;
	return set_aside <= MOST_SET_ASIDE_BYTES ? ctas - unpinning : 0;
}

static int by_kernel(const gpusol *g, struct extent dst, struct extent src, size_t width,
		     size_t height, void *stream)
{
	struct geometry shape = choose_kernel(g->tuning, dst, src, width, height);
	uint64_t unit = width >= LONG_ROW_BYTES ? LINE_BYTES : WORD_BYTES;
	/* The most by which a row starts after a unit does. */
	uint64_t lead = height == 1 || dst.pitch % unit == 0 ? dst.start % unit : unit - 1;
	uint64_t row_words = howmany(lead + width, WORD_BYTES);
	uint64_t words = row_words * height;
	uint64_t ctas = howmany(words, shape.threads);
	uint64_t pinning = is_local(dst, src) ? count_pinning(g, shape, ctas) : 0;
	uint64_t values[] = { dst.start, src.start, src.end,   width,
			      -unit,     words,     row_words, UINT64_MAX / row_words,
			      dst.pitch, src.pitch, pinning };

	return launch(g, shape, ctas, values, stream);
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
	if (!g->module || check_rows(g, &to, width, stream) ||
	    check_rows(g, &from, width, stream) || suits_driver(g, to, from, width, height, stream))
		return by_driver(g, to, from, width, height, stream);
	return by_kernel(g, to, from, width, height, stream);
}

int gpusol_copy(gpusol *g, void *dst, const void *src, size_t bytes, void *stream)
{
	return gpusol_copy_2d(g, dst, bytes, src, bytes, bytes, 1, stream);
}

/* A list's parameters start with its three arrays and their count. */
static int check_list(const gpusol *g, const uint64_t values[], void *stream)
{
	const uint64_t count = values[3], length = count * sizeof(uint64_t);
	int error = GPUSOL_OK;

	if (g && !count)
		return GPUSOL_OK;
	if (!g || !values[0] || !values[1] || !values[2])
		return GPUSOL_ERROR_NULL;
	if (count > UINT32_MAX)
		return GPUSOL_ERROR_SIZE;
	if (!g->module)
		return GPUSOL_ERROR_NO_KERNELS;
	for (size_t i = 0; i < 3 && !error; i++) {
		struct extent array = { .start = values[i],
					.pitch = length,
					.end = values[i] + length };

		error = check_rows(g, &array, length, stream);
	}
	return error;
}

int gpusol_copy_list(gpusol *g, void *const dst[], void *const src[], const size_t bytes[],
		     size_t count, void *stream)
{
	uint64_t values[MOST_PARAMETERS] = { (uintptr_t)dst, (uintptr_t)src, (uintptr_t)bytes,
					     count };
	int error = check_list(g, values, stream);

	if (error || !count)
		return error;

	uint64_t call = ++g->calls;
	uint64_t groups = howmany(count, GROUP_BLOCKS);
	uint64_t filling = FILLING_CTAS_PER_SM * g->sms;
	uint64_t ctas = (count <= SHORT_LIST_BLOCKS ? SHORT_CTAS_PER_SM : CTAS_PER_SM) * g->sms;
	uint64_t slices = MIN(howmany(ctas, groups), 2 * filling);

	values[4] = slices;
	values[5] = slices >= filling ? UINT64_MAX : slices * SLICE_BYTES;
	values[6] = MIN(call, LAST_CALL);
	error = launch(g, (struct geometry){ LIST, LIST_THREADS }, groups * slices, values, stream);
	if (error || slices >= filling)
		return error;
	/* More CTAs copy faster, but each may have to look at every size. */
	slices = values[4] = MAX(MIN(MOST_LOOKS / count, TAIL_CTAS_PER_SM * g->sms), filling);
	return launch(g, (struct geometry){ LIST_TAILS, LIST_THREADS }, slices, values, stream);
}

int gpusol_copy_host_list(gpusol *g, void *const dst[], void *const src[], const size_t bytes[],
			  size_t count, void *stream)
{
	uint64_t values[MOST_PARAMETERS] = { (uintptr_t)dst, (uintptr_t)src, (uintptr_t)bytes,
					     count, HOST_CTAS };
	int error = check_list(g, values, stream);

	if (error || !count)
		return error;
	return launch(g, (struct geometry){ HOST_LIST, HOST_THREADS }, HOST_CTAS, values, stream);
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
