#include "gpu/gpu.h"

#include "base/alloc.h"
#include "gpu/module.h"

int gpu_open(struct gpu *gpu, int index, const struct catalogue *catalogue, struct error *err)
{
	*gpu = (struct gpu){ .catalogue = catalogue };
	if (device_query(&gpu->device, index, err) < 0 ||
	    CU(err, cuDevicePrimaryCtxRetain(&gpu->context, gpu->device.handle)) < 0 ||
	    gpu_enter(gpu, err) < 0 ||
	    CU(err, cuStreamCreate(&gpu->stream, CU_STREAM_NON_BLOCKING)) < 0 ||
	    CU(err, cuMemAlloc_v2(&gpu->scratch, GPU_SCRATCH_BYTES)) < 0)
		return -1;
	gpu->modules = xcalloc(catalogue->module_count, sizeof(*gpu->modules));
	return 0;
}

int gpu_enter(const struct gpu *gpu, struct error *err)
{
	return CU(err, cuCtxSetCurrent(gpu->context));
}

int gpu_reach(const struct gpu *gpu, const struct gpu *peer, struct error *err)
{
	int offered;

	if (gpu_enter(gpu, err) < 0 ||
	    CU(err, cuDeviceCanAccessPeer(&offered, gpu->device.handle, peer->device.handle)) < 0)
		return -1;
	if (!offered)
		return fail(err, STATUS_SKIPPED, "GPU %d has no peer access to GPU %d",
			    gpu->device.index, peer->device.index);

	CUresult result = cu.cuCtxEnablePeerAccess(peer->context, 0);

	return result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
		       ? 0
		       : driver_check(result, "cuCtxEnablePeerAccess", err);
}

bool gpu_usable(const struct gpu *gpu)
{
	return cu.cuCtxSetCurrent(gpu->context) == CUDA_SUCCESS &&
	       cu.cuCtxSynchronize() == CUDA_SUCCESS;
}

int gpu_upload(const struct gpu *gpu, CUdeviceptr to, const void *from, size_t bytes,
	       struct error *err)
{
	if (CU(err, cuMemcpyHtoDAsync_v2(to, from, bytes, gpu->stream)) < 0)
		return -1;
	return CU(err, cuStreamSynchronize(gpu->stream));
}

int gpu_download(const struct gpu *gpu, void *to, CUdeviceptr from, size_t bytes, struct error *err)
{
	if (CU(err, cuMemcpyDtoHAsync_v2(to, from, bytes, gpu->stream)) < 0)
		return -1;
	return CU(err, cuStreamSynchronize(gpu->stream));
}
