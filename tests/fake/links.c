/* Host and peer links: pinned_gbps, pageable_gbps, peer_gbps, and peer_access=0. */
#include "fake.h"

double fake_link_rate(const struct work *work)
{
	int gpu = fake_context()->gpu;
	int from = work->kind == WORK_WRITE ? gpu : fake_owner(work->src, work->bytes);
	int to = work->kind == WORK_READ ? gpu : fake_owner(work->dst, work->bytes);

	if (from == NO_GPU || to == NO_GPU)
		return 1e9 * fake_number(gpu, "pageable_gbps", 10);
	if (from == PINNED || to == PINNED)
		return 1e9 * fake_number(gpu, "pinned_gbps", 54);
	return from == to ? 0 : 1e9 * fake_number(gpu, "peer_gbps", 370);
}

CUresult cuDeviceCanAccessPeer(int *offered, CUdevice device, CUdevice peer)
{
	*offered = device != peer && fake_number(device, "peer_access", 1) != 0;
	return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
	ENTER();
	return peer == fake_context() || flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
