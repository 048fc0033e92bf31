/* Opens the driver, loads and launches the kernels, and names errors. */
#include "lib/handle.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "gpu/embedded.h"

#define DRIVER "libcuda.so.1"
#define RESULT_LIMIT 1000 /* above every CUresult */

static const char *const kernel_names[KERNEL_COUNT] = {
	"lib_flat",       "lib_rows",      "lib_rows_whole", "lib_list",
	"lib_list_tails", "lib_host_list", "lib_paced",
};

/*
 * The first match wins. The slower memory of an H100 gains from large CTAs, which starve others.
 * Narrow rows with gaps leave lines of L2 half written, and do better with less in flight.
 */
static const struct tuning tunings[] = {
	{ 9, 5120, true, 2619000, .flat = 1024, .whole_rows = 1024, .narrow_rows = 1024,
	  .other_rows = 512 },
	{ 9, 6016, true, 0, .flat = 256, .whole_rows = 128, .narrow_rows = 1024,
	  .other_rows = 128 },
	{ 0, 0, false, 0, .flat = 128, .whole_rows = 128, .narrow_rows = 128, .other_rows = 128 },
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
	/* The newer module comes first, and the driver refuses what is too new. */
	for (const struct embedded_module *m = embedded_modules; m->name && !g->module; m++)
		if (strncmp(m->name, "library", strlen("library")) == 0 &&
		    g->cu.cuModuleLoadDataEx(&g->module, m->text, 0, NULL, NULL) != CUDA_SUCCESS)
			g->module = NULL;
	for (size_t i = 0; g->module && i < KERNEL_COUNT; i++) {
		CUresult result =
			g->cu.cuModuleGetFunction(&g->kernels[i], g->module, kernel_names[i]);

		if (result != CUDA_SUCCESS && i == PACED)
			g->paced_peak = 0;
		else if (result != CUDA_SUCCESS)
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
	int khz = attribute(g, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);

	g->sms = (uint64_t)MAX(sms, 1);
	g->tuning = tunings;
	while (g->tuning->major && (g->tuning->major != major || g->tuning->bus_bits != bus_bits))
		g->tuning++;
	if (khz == g->tuning->paced_khz)
		g->paced_peak = 2e-6 * khz * bus_bits / CHAR_BIT;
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

int lib_launch(const gpusol *g, struct geometry shape, uint64_t ctas,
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

bool lib_is_capturing(const gpusol *g, void *stream)
{
	CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;

	g->cu.cuStreamIsCapturing(stream, &status);
	return status != CU_STREAM_CAPTURE_STATUS_NONE;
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
