// Copies by the toolkit's libraries, in 4-byte elements where the addresses allow it.
#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>

extern "C" {
#include "bench/peers.h"
}

template <typename Copy>
static int in_elements(uint64_t dst, uint64_t src, uint64_t bytes, Copy copy)
{
	if ((dst | src | bytes) % 4)
		return copy((uint8_t *)dst, (const uint8_t *)src, int64_t(bytes));
	return copy((uint32_t *)dst, (const uint32_t *)src, int64_t(bytes / 4));
}

int peers_thrust_copy(uint64_t dst, uint64_t src, uint64_t bytes, void *stream)
{
	return in_elements(dst, src, bytes, [&](auto *to, auto *from, int64_t count) {
		thrust::copy(thrust::cuda::par_nosync.on(cudaStream_t(stream)), from, from + count,
			     to);
		return cudaGetLastError();
	});
}

int peers_cub_copy(uint64_t dst, uint64_t src, uint64_t bytes, void *stream)
{
	return in_elements(dst, src, bytes, [&](auto *to, auto *from, int64_t count) {
		return cub::DeviceTransform::Transform(from, to, count, cuda::std::identity{},
						       cudaStream_t(stream));
	});
}
