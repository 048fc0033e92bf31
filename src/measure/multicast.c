#include "measure/multicast.h"

#include "base/alloc.h"

bool multicast_is_offered(int index)
{
	CUdevice device;
	int offered = 0;

	if (cu.cuMulticastCreate && cu.cuDeviceGet(&device, index) == CUDA_SUCCESS)
		cu.cuDeviceGetAttribute(&offered, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED, device);
	return offered > 0;
}

/* Binding blocks until every GPU has been added. The handles are of the kind that NCCL asks for. */
int multicast_bind(const struct numbers *gpus, size_t *bytes, struct error *err)
{
	CUmulticastObjectProp wish = { .numDevices = (unsigned)gpus->count,
				       .size = 2 * MIB,
				       .handleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR };
	autofree CUcontext *contexts = xcalloc(gpus->count, sizeof(CUcontext));
	CUmemGenericAllocationHandle group;

	if (CU(err, cuMulticastGetGranularity(bytes, &wish, CU_MULTICAST_GRANULARITY_MINIMUM)) < 0)
		return -1;
	wish.size = *bytes;
	if (CU(err, cuMulticastCreate(&group, &wish)) < 0)
		return -1;
	for (size_t i = 0; i < gpus->count; i++) {
		CUdevice device;

		if (CU(err, cuDeviceGet(&device, (int)gpus->values[i])) < 0 ||
		    CU(err, cuDevicePrimaryCtxRetain(&contexts[i], device)) < 0 ||
		    CU(err, cuMulticastAddDevice(group, device)) < 0)
			return -1;
	}
	for (size_t i = 0; i < gpus->count; i++) {
		const CUmemAllocationProp kind = {
			.type = CU_MEM_ALLOCATION_TYPE_PINNED,
			.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
			.location = { CU_MEM_LOCATION_TYPE_DEVICE, (int)gpus->values[i] },
		};
		CUmemGenericAllocationHandle memory;

		if (CU(err, cuCtxSetCurrent(contexts[i])) < 0 ||
		    CU(err, cuMemCreate(&memory, *bytes, &kind, 0)) < 0 ||
		    CU(err, cuMulticastBindMem(group, 0, memory, 0, *bytes, 0)) < 0)
			return -1;
	}
	return 0;
}
