/*
 * Host and peer links.
 *
 *   pinned_gbps     54 at Gen5 x16, and in proportion at another pcie_generation or pcie_width
 *   remote_gbps     the same for memory that is not on the GPU's `node`; see numa.c
 *   pageable_gbps   10
 *   uplink          GPUs with the same name here share uplink_gbps (54), in whichever process
 *   duplex_share    of its rate, that an upload or a peer transfer keeps against traffic (0.8)
 *   peer_gbps       370; staged_gbps (20) where peer access is not enabled
 *   peer_access=0   it is not offered; most_peers limits how many can be enabled at once
 *
 * "2:peer_gbps.5" and "2:peer_access.5" are for the work of GPU 2 on the memory of GPU 5. In that
 * form, peer_corrupt, peer_idle, peer_hang and peer_ruin name calls or kernels by a pattern.
 */
#include "links.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CUDA_ERROR_PEER_ACCESS_NOT_ENABLED 705
#define CUDA_ERROR_TOO_MANY_PEERS 711
#define HOST FAKE_GPU_LIMIT

static unsigned enabled[FAKE_GPU_LIMIT]; /* a bit for each peer */
/* Since the last wait: for each GPU and the host, a bit for each that it has sent to. */
static unsigned flowing[FAKE_GPU_LIMIT + 1];
/* A process locks the byte of its GPU in this file for as long as it uses its uplink. */
static int uplinks = -1;

static struct setting pair_key(const char *key, int peer)
{
	struct setting name;

	snprintf(name.text, sizeof(name.text), "%s.%d", key, peer);
	return name;
}

static double pair_number(int gpu, int peer, const char *key, double otherwise)
{
	return fake_number(gpu, pair_key(key, peer).text, fake_number(gpu, key, otherwise));
}

static int source_of(const struct work *work)
{
	return work->kind == WORK_WRITE ? fake_context()->gpu : fake_owner(work->src, work->bytes);
}

static int destination_of(const struct work *work)
{
	return work->kind == WORK_READ ? fake_context()->gpu : fake_owner(work->dst, work->bytes);
}

bool fake_pair_matches(const char *key, const struct work *work)
{
	int gpu = fake_context()->gpu;
	int peer = source_of(work) == gpu ? destination_of(work) : source_of(work);

	return peer >= 0 && peer != gpu && fake_matches(gpu, pair_key(key, peer).text, work->name);
}

bool fake_has_access(int owner)
{
	int gpu = fake_context()->gpu;

	return owner == PINNED || owner == gpu || enabled[gpu] >> owner & 1;
}

void fake_links_rest(void)
{
	memset(flowing, 0, sizeof(flowing));
	if (uplinks >= 0)
		close(uplinks);
	uplinks = -1;
}

static double duplex_share(int gpu, int from, int to)
{
	flowing[from] |= 1U << to;
	return to != HOST && flowing[to] >> from & 1 ? fake_number(gpu, "duplex_share", 0.8) : 1;
}

static double uplink_gbps(int gpu)
{
	struct setting name = fake_text(gpu, "uplink", "");
	struct flock own = { .l_type = F_WRLCK, .l_start = gpu, .l_len = 1 };
	int users = 1;

	if (!*name.text)
		return INFINITY;
	if (uplinks < 0) {
		uplinks = open("uplinks", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		fcntl(uplinks, F_SETLK, &own);
	}
	for (int other = 0; other < fake_gpu_count(); other++) {
		struct flock lock = { .l_type = F_WRLCK, .l_start = other, .l_len = 1 };

		users += !strcmp(fake_text(other, "uplink", "").text, name.text) &&
			 fcntl(uplinks, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
	}
	return fake_number(gpu, "uplink_gbps", 54) / users;
}

static double pinned_gbps(int gpu, CUdeviceptr host)
{
	double generation = fake_number(gpu, "pcie_generation", 5);
	double width = fake_number(gpu, "pcie_width", 16);
	double link = generation > 0 && width > 0 ? exp2(generation - 5) * width / 16 : 1;
	double gbps = fake_number(gpu, "pinned_gbps", 54 * link);
	int node = fake_node_of(host);

	if (node >= 0 && node != fake_number(gpu, "node", node))
		gbps = fake_number(gpu, "remote_gbps", gbps);
	return fmin(gbps, uplink_gbps(gpu));
}

static double peer_gbps(int gpu, int peer, const struct work *work)
{
	bool direct = enabled[gpu] >> peer & 1;

	while (fake_pair_matches("peer_hang", work))
		pause();
	if (fake_pair_matches("peer_ruin", work) || (!direct && strncmp(work->name, "cu", 2) != 0))
		fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	return direct ? pair_number(gpu, peer, "peer_gbps", 370)
		      : fake_number(gpu, "staged_gbps", 20);
}

double fake_link_rate(const struct work *work)
{
	int gpu = fake_context()->gpu;
	int from = source_of(work);
	int to = destination_of(work);

	if (from == NO_GPU || to == NO_GPU)
		return 1e9 * fake_number(gpu, "pageable_gbps", 10);
	if (from == PINNED)
		return 1e9 * pinned_gbps(gpu, work->src) * duplex_share(gpu, HOST, gpu);
	if (to == PINNED)
		return 1e9 * pinned_gbps(gpu, work->dst) * duplex_share(gpu, gpu, HOST);
	if (from == to)
		return 0;
	return 1e9 * peer_gbps(gpu, from == gpu ? to : from, work) * duplex_share(gpu, from, to);
}

CUresult cuDeviceCanAccessPeer(int *offered, CUdevice device, CUdevice peer)
{
	*offered = device != peer && pair_number(device, peer, "peer_access", 1) != 0;
	return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
{
	ENTER();

	int gpu = fake_context()->gpu;

	if (peer == fake_context() || flags)
		return CUDA_ERROR_INVALID_VALUE;
	if (pair_number(gpu, peer->gpu, "peer_access", 1) == 0)
		return CUDA_ERROR_INVALID_DEVICE;
	if (__builtin_popcount(enabled[gpu]) >= fake_number(gpu, "most_peers", INFINITY))
		return CUDA_ERROR_TOO_MANY_PEERS;
	enabled[gpu] |= 1U << peer->gpu;
	return CUDA_SUCCESS;
}

CUresult cuCtxDisablePeerAccess(CUcontext peer)
{
	ENTER();

	unsigned *peers = &enabled[fake_context()->gpu];

	if (!(*peers >> peer->gpu & 1))
		return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
	*peers &= ~(1U << peer->gpu);
	return CUDA_SUCCESS;
}
