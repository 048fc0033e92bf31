/* One multicast group, by the rules of cuda.h. Where the driver would block, this fails. */
#include "fake.h"

#define GRANULARITY (2U << 20)
#define GROUP 1000

static CUmulticastObjectProp group;
static unsigned members; /* a bit for each GPU */

CUresult cuMulticastGetGranularity(size_t *bytes, const CUmulticastObjectProp *wish,
				   CUmulticastGranularity_flags kind)
{
	ENTER();
	(void)wish, (void)kind;
	*bytes = GRANULARITY;
	return CUDA_SUCCESS;
}

CUresult cuMulticastCreate(CUmemGenericAllocationHandle *handle, const CUmulticastObjectProp *wish)
{
	ENTER();
	group = *wish;
	*handle = GROUP;
	return wish->numDevices < 2 || wish->size % GRANULARITY ? CUDA_ERROR_INVALID_VALUE
								: CUDA_SUCCESS;
}

CUresult cuMulticastAddDevice(CUmemGenericAllocationHandle handle, CUdevice device)
{
	RETURN_IF(fake_fault(device, __func__));
	members |= 1U << device;
	return handle == GROUP &&
			       fake_attribute(device, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED) > 0
		       ? CUDA_SUCCESS
		       : CUDA_ERROR_INVALID_VALUE;
}

/* The handle is the GPU's number. */
CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
		     const CUmemAllocationProp *kind, unsigned long long flags)
{
	ENTER();
	*handle = (unsigned)kind->location[1];
	return flags || bytes % GRANULARITY ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMulticastBindMem(CUmemGenericAllocationHandle handle, size_t offset,
			    CUmemGenericAllocationHandle memory, size_t memory_offset, size_t bytes,
			    unsigned long long flags)
{
	ENTER();
	if (handle != GROUP || (unsigned)__builtin_popcount(members) != group.numDevices ||
	    !(members >> memory & 1) || offset + bytes > group.size || memory_offset || flags)
		return CUDA_ERROR_INVALID_VALUE;
	return CUDA_SUCCESS;
}
