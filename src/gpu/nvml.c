#include "gpu/nvml.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/alloc.h"

struct nvml_library nvml;
void (*nvml_watcher)(const char *call);

static int start_result = NVML_ERROR_LIBRARY_NOT_FOUND;

#define NVML_SYMBOL(name, parameters) { .symbol = #name, .pointer = &nvml.name },

static const struct {
	const char *symbol;
	void *pointer;
} entries[] = { NVML_ENTRIES(NVML_SYMBOL) };

static void watch(const char *call)
{
	if (nvml_watcher)
		nvml_watcher(call);
}

static void open_library(void)
{
	void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);

	for (size_t i = 0; library && i < ARRAY_SIZE(entries); i++) {
		void *address = dlsym(library, entries[i].symbol);

		memcpy(entries[i].pointer, &address, sizeof(address));
	}
	watch("nvmlInit_v2");
	if (nvml.nvmlInit_v2)
		start_result = nvml.nvmlInit_v2();
	watch(NULL);
	if (start_result != NVML_SUCCESS)
		nvml = (struct nvml_library){ 0 };
}

static void start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, open_library);
}

bool monitor_begin(struct monitor *monitor, const char *call, bool exists)
{
	monitor->call = call;
	monitor->result = NVML_ERROR_FUNCTION_NOT_FOUND;
	if (exists)
		watch(call);
	return exists;
}

/* An older driver calls a newer sensor or link number an invalid argument. */
static bool is_lack(int result)
{
	static const int lacks[] = {
		NVML_ERROR_INVALID_ARGUMENT,
		NVML_ERROR_NOT_SUPPORTED,
		NVML_ERROR_NO_PERMISSION,
		NVML_ERROR_NOT_FOUND,
		NVML_ERROR_FUNCTION_NOT_FOUND,
		NVML_ERROR_VGPU_ECC_NOT_SUPPORTED,
		NVML_ERROR_ARGUMENT_VERSION_MISMATCH,
		NVML_ERROR_DEPRECATED,
	};

	for (size_t i = 0; i < ARRAY_SIZE(lacks); i++)
		if (result == lacks[i])
			return true;
	return false;
}

static bool take_result(struct monitor *monitor, int result)
{
	const char *meaning = result == NVML_ERROR_GPU_IS_LOST      ? ": the GPU is lost"
			      : result == NVML_ERROR_RESET_REQUIRED ? ": the GPU needs a reset"
								    : "";

	monitor->result = result;
	if (result == NVML_SUCCESS || is_lack(result))
		return result == NVML_SUCCESS;
	monitor->errors++;
	if (*meaning)
		monitor->failure.status = STATUS_OK;
	error_pass(&monitor->failure, ERROR_FROM(STATUS_ERROR, SOURCE_NVML, result),
		   "%s gave NVML error %d%s", monitor->call, result, meaning);
	return false;
}

bool monitor_end(struct monitor *monitor, int result)
{
	watch(NULL);
	return take_result(monitor, result);
}

static bool is_slice(const struct device *device)
{
	return !strncmp(device->uuid, "MIG-", 4);
}

bool monitor_was_refused(const struct monitor *monitor)
{
	return monitor->result == NVML_ERROR_NO_PERMISSION && !is_slice(monitor->device);
}

/* NVML numbers GPUs in its own way, so the address or the UUID is what identifies one. */
static struct monitor find(const struct device *device, bool by_uuid)
{
	struct monitor monitor = { .device = device };
	nvmlDevice_t handle = NULL;

	start();

	int (*look_up)(const char *, nvmlDevice_t *) =
		by_uuid ? nvml.nvmlDeviceGetHandleByUUID : nvml.nvmlDeviceGetHandleByPciBusId_v2;

	if (look_up && monitor_begin(&monitor, "nvmlDeviceGetHandle", true) &&
	    monitor_end(&monitor,
			look_up(by_uuid ? device->uuid : pci_format(device->pci).text, &handle)))
		monitor.handle = handle;
	else
		error_pass(&monitor.failure, ERROR_FROM(STATUS_SKIPPED, SOURCE_NVML, start_result),
			   "NVML (libnvidia-ml.so.1) is missing or does not know this GPU");
	return monitor;
}

struct monitor monitor_open(const struct device *device)
{
	return find(device, false);
}

struct monitor monitor_open_slice(const struct device *device)
{
	return find(device, is_slice(device));
}

static double field_number(const nvmlFieldValue_t *field)
{
	switch (field->valueType) {
	case NVML_VALUE_TYPE_DOUBLE:
		return field->value.dVal;
	case NVML_VALUE_TYPE_UNSIGNED_INT:
		return field->value.uiVal;
	case NVML_VALUE_TYPE_SIGNED_INT:
		return field->value.siVal;
	case NVML_VALUE_TYPE_UNSIGNED_SHORT:
		return field->value.usVal;
	default:
		return (double)field->value.ullVal;
	}
}

double nvml_sum_fields(struct monitor *monitor, const unsigned *ids, size_t count, unsigned scopes)
{
	autofree nvmlFieldValue_t *fields = xcalloc(count * scopes, sizeof(*fields));
	double sum = NAN;

	for (size_t i = 0; i < count * scopes; i++)
		fields[i] = (nvmlFieldValue_t){ .fieldId = ids[i % count],
						.scopeId = (unsigned)(i / count) };
	if (!scopes || !NVML(monitor, nvmlDeviceGetFieldValues, (int)(count * scopes), fields))
		return NAN;
	/* Each field has a result of its own. */
	for (size_t i = 0; i < count * scopes; i++)
		if (take_result(monitor, fields[i].nvmlReturn))
			sum = fmax(sum, 0) + field_number(&fields[i]);
	return sum;
}

double nvml_link_field(struct monitor *monitor, unsigned id, unsigned link)
{
	nvmlFieldValue_t field = { .fieldId = id, .scopeId = link };

	return NVML(monitor, nvmlDeviceGetFieldValues, 1, &field) &&
			       take_result(monitor, field.nvmlReturn)
		       ? field_number(&field)
		       : NAN;
}

struct short_text nvml_driver_version(void)
{
	struct short_text version = { "" };

	start();
	if (!nvml.nvmlSystemGetDriverVersion ||
	    nvml.nvmlSystemGetDriverVersion(version.text, sizeof(version.text)) != NVML_SUCCESS)
		version.text[0] = '\0';
	return version;
}

/* A query that fails leaves its zero, which is "unknown". */
struct pcie_link nvml_current_link(struct monitor *monitor)
{
	struct pcie_link link = { 0 };

	(void)NVML(monitor, nvmlDeviceGetCurrPcieLinkGeneration, &link.generation);
	(void)NVML(monitor, nvmlDeviceGetCurrPcieLinkWidth, &link.width);
	return link;
}

struct pcie_link nvml_max_link(struct monitor *monitor)
{
	struct pcie_link link = { 0 };

	(void)NVML(monitor, nvmlDeviceGetMaxPcieLinkGeneration, &link.generation);
	(void)NVML(monitor, nvmlDeviceGetMaxPcieLinkWidth, &link.width);
	return link;
}

struct pcie_link nvml_card_link(struct monitor *monitor)
{
	struct pcie_link link = { 0 };

	(void)NVML(monitor, nvmlDeviceGetGpuMaxPcieLinkGeneration, &link.generation);
	return link;
}

bool nvml_has_c2c(struct monitor *monitor)
{
	nvmlC2cModeInfo_v1_t mode = { 0 };
	int coherent = 0;

	/* No GPU on PCIe shares the host's page tables. */
	cu.cuDeviceGetAttribute(&coherent,
				CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES,
				monitor->device->handle);
	return coherent > 0 ||
	       (NVML(monitor, nvmlDeviceGetC2cModeInfoV, &mode) && mode.isC2cEnabled);
}
