/*
 * NCCL, whose ranks really add and exchange their data, through a file that rank 0 keeps in memory.
 * Ranks that have different parents are on different nodes. The log has the real NCCL's lines.
 *
 *   nccl=0          it is not installed
 *   allreduce_gbps  the bus rate at every size; the slowest rank's counts. By default it is the
 *                   published one for the card and the ranks, or that of PCIe or of the network
 *   nccl_net        the network between nodes, as the log names it (IB/0/GDRDMA)
 *   nccl_wrong=1    this GPU's rank gets one wrong element
 *   nccl_hang=1     it never returns from its first collective
 *   nccl_stall=1    it returns, but its data never arrives
 *
 * fail, crash, hang and idle name its calls too.
 */
#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "gpu/nccl.h"
#include "kernel.h"

/* Only what is touched takes memory. */
#define AREA_BYTES (UINT64_C(1) << 34)

#define DECLARE(result, name, parameters) result name parameters;
NCCL_ENTRIES(DECLARE)

static const struct card {
	const char *name;
	double ring_gbps, nvls_gbps;
} cards[] = {
	{ "B200", 682, 846 }, { "B300", 682, 835 }, { "A100", 235, 235 },
	{ "V100", 130, 130 }, { "", 368, 480 },
};

struct area {
	atomic_uint arrivals; /* of all ranks, at all the steps so far */
	double gbps;
	pid_t parent;
	bool spans_nodes;
	float data[];
};

/* What was queued last. Timing repeats it, and doing it again would change nothing. */
struct call {
	const char *name;
	const float *from;
	float *to;
	size_t count; /* of all shares together */
	bool posted;
};

static struct ncclComm {
	struct area *area;
	int fd, gpu;
	unsigned rank, ranks, steps;
	struct call call;
	CUstream stream; /* of a group of sends */
	FILE *log;
	bool connected;
} own;

#define LOG(format, ...) fprintf(own.log, "node:1:1 [0] NCCL INFO " format "\n", __VA_ARGS__)

static const struct card *own_card(void)
{
	const struct card *card = cards;

	while (!strstr(fake_text(own.gpu, "name", "").text, card->name))
		card++;
	return card;
}

static bool has_nvlink(void)
{
	return fake_number(own.gpu, "nvlinks", 18) != 0 &&
	       fake_number(own.gpu, "peer_access", 1) != 0;
}

static bool uses_network(void)
{
	return own.area->spans_nodes || getenv("NCCL_HOSTID") || getenv("NCCL_SHM_DISABLE");
}

static bool offers_nvls(void)
{
	return !uses_network() && own.ranks > 4 && has_nvlink() &&
	       fake_attribute(own.gpu, CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED) > 0;
}

static struct setting network(void)
{
	return fake_text(own.gpu, "nccl_net", getenv("NCCL_NET") ? "Socket/0" : "IB/0/GDRDMA");
}

static double own_gbps(void)
{
	double usual = offers_nvls() ? own_card()->nvls_gbps : own_card()->ring_gbps;

	if (uses_network())
		usual = strstr(network().text, "Socket") ? 2 : own.area->spans_nodes ? 380 : 45;
	else if (!has_nvlink())
		usual = 20;
	return fake_number(own.gpu, "allreduce_gbps", usual);
}

/* Takes the lock, and says whether this rank is the first at the step. */
static bool arrive(void)
{
	flock(own.fd, LOCK_EX);
	return own.area->arrivals == own.steps++ * own.ranks;
}

static void depart(void)
{
	own.area->arrivals++;
	flock(own.fd, LOCK_UN);
}

static bool all_arrived(void)
{
	return own.area->arrivals >= own.steps * own.ranks;
}

static void await_all(void)
{
	depart();
	while (!all_arrived())
		usleep(1000);
}

ncclResult_t ncclGetVersion(int *version)
{
	*version = fake_number(NO_GPU, "nccl", 1) != 0 ? 22809 : 0;
	return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result)
{
	return result == ncclSystemError ? "unhandled system error" : "unknown result code";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id)
{
	int fd = memfd_create("area", MFD_CLOEXEC);

	*id = (ncclUniqueId){ 0 };
	snprintf(id->internal, sizeof(id->internal), "/proc/%d/fd/%d", getpid(), fd);
	return ftruncate(fd, AREA_BYTES) == 0 ? ncclSuccess : ncclSystemError;
}

static ncclResult_t enter(const char *name)
{
	ncclResult_t result = fake_enter(name);

	if (result) {
		fprintf(own.log, "\nnode:1:1 [0] misc/socket.cc:50 NCCL WARN the fake's fault\n");
		fflush(own.log);
	}
	return result;
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int ranks, ncclUniqueId id, int rank)
{
	*comm = &own;
	own = (struct ncclComm){ .fd = open(id.internal, O_RDWR | O_CLOEXEC),
				 .gpu = fake_context()->gpu,
				 .rank = (unsigned)rank,
				 .ranks = (unsigned)ranks,
				 .log = fopen(getenv("NCCL_DEBUG_FILE"), "we") };
	RETURN_IF(enter(__func__));
	own.area = mmap(NULL, AREA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, own.fd, 0);
	if (own.area == MAP_FAILED)
		return ncclSystemError;
	if (arrive())
		own.area->parent = getppid();
	own.area->spans_nodes |= own.area->parent != getppid();
	await_all();
	own.area->gbps = arrive() ? own_gbps() : fmin(own.area->gbps, own_gbps());
	await_all();
	LOG("NVLS multicast support is %savailable on dev %d", has_nvlink() ? "" : "not ", own.gpu);
	LOG("Pattern 4, crossNic 0, nChannels 12, bw 30.000000/30.000000, type %s/PIX, "
	    "sameChannels 1",
	    has_nvlink() ? "NVL" : "PHB");
	fflush(own.log);
	return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *result)
{
	(void)comm;
	*result = enter(__func__);
	return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
	fclose(comm->log);
	return fake_enter(__func__);
}

static void log_connection(void)
{
	const unsigned peer = (own.rank + 1) % own.ranks;

	if (uses_network())
		LOG("Channel 00/0 : %u[0] -> %u[1] [send] via NET/%s", own.rank, peer,
		    network().text);
	else if (fake_number(own.gpu, "peer_access", 1) != 0)
		LOG("Channel 00/0 : %u[0] -> %u[1] via P2P/CUMEM", own.rank, peer);
	else
		LOG("Channel 00 : %u[0] -> %u[1] via SHM/direct/direct", own.rank, peer);
	own.connected = true;
}

static ncclResult_t queue(struct call call, CUstream stream)
{
	LOCKED;

	const bool all_reduce = !strcmp(call.name, "ncclAllReduce");
	const bool nvls = offers_nvls() && own.area->gbps > own_card()->ring_gbps;
	const double gbps = all_reduce || !nvls ? own.area->gbps : own_card()->ring_gbps;
	const double bytes = (double)(call.count * sizeof(float));

	RETURN_IF(enter(call.name));
	while (fake_number(own.gpu, "nccl_hang", 0) != 0)
		pause();
	if (!own.connected)
		log_connection();
	if (!own.rank && strcmp(call.name, "ncclGroupEnd") != 0)
		LOG("%s: %.0f Bytes -> Algo %s proto SIMPLE channel{Lo..Hi}={0..15}", call.name + 4,
		    bytes, all_reduce && nvls ? "NVLS" : "RING");
	fflush(own.log);
	own.call = call;
	fake_advance(stream, (1 + all_reduce) * bytes * (1 - 1.0 / own.ranks) / gbps / 1e9);
	return ncclSuccess;
}

static bool is_call(const char *name)
{
	return !strcmp(own.call.name, name);
}

static void post(void)
{
	const struct call *call = &own.call;
	const size_t part = is_call("ncclAllGather") ? call->count / own.ranks : call->count;
	float *data = own.area->data;
	const bool first = arrive();

	if (is_call("ncclAllGather") || is_call("ncclGroupEnd"))
		memcpy(data + own.rank * part, call->from, part * sizeof(float));
	else if (first)
		memcpy(data, call->from, part * sizeof(float));
	else
		for (size_t i = 0; i < part; i++)
			data[i] += call->from[i];
	depart();
}

static void take(void)
{
	const struct call *call = &own.call;
	const size_t share = call->count / own.ranks;
	const float *mine = own.area->data + own.rank * share;

	if (is_call("ncclGroupEnd"))
		for (size_t peer = 0; peer < own.ranks; peer++)
			memcpy(call->to + peer * share, mine + peer * call->count,
			       share * sizeof(float));
	else if (is_call("ncclReduceScatter"))
		memcpy(call->to, mine, share * sizeof(float));
	else
		memcpy(call->to, own.area->data, call->count * sizeof(float));
	if (fake_number(own.gpu, "nccl_wrong", 0) != 0)
		*(unsigned char *)&call->to[share - 1] ^= 1;
}

bool fake_collective_is_done(void)
{
	if (!own.call.name)
		return true;
	if (!own.call.posted && fake_number(own.gpu, "nccl_stall", 0) == 0) {
		post();
		own.call.posted = true;
	}
	if (!own.call.posted || !all_arrived())
		return false;
	if (!fake_matches(own.gpu, "idle", own.call.name))
		take();
	own.call = (struct call){ 0 };
	return true;
}

ncclResult_t ncclAllReduce(const void *from, void *to, size_t count, ncclDataType_t type,
			   ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream)
{
	(void)type, (void)op, (void)comm;
	return queue((struct call){ __func__, from, to, .count = count }, stream);
}

ncclResult_t ncclReduceScatter(const void *from, void *to, size_t count, ncclDataType_t type,
			       ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream)
{
	(void)type, (void)op;
	return queue((struct call){ __func__, from, to, .count = count * comm->ranks }, stream);
}

ncclResult_t ncclAllGather(const void *from, void *to, size_t count, ncclDataType_t type,
			   ncclComm_t comm, cudaStream_t stream)
{
	(void)type;
	return queue((struct call){ __func__, from, to, .count = count * comm->ranks }, stream);
}

/* A group can only be an all-to-all, with the peers in order. */
ncclResult_t ncclGroupStart(void)
{
	own.call = (struct call){ .name = "ncclGroupEnd" };
	return ncclSuccess;
}

ncclResult_t ncclSend(const void *from, size_t count, ncclDataType_t type, int peer,
		      ncclComm_t comm, cudaStream_t stream)
{
	(void)type;
	comm->stream = stream;
	comm->call.from = peer ? comm->call.from : from;
	comm->call.count += count;
	return from == comm->call.from + (size_t)peer * count ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclRecv(void *to, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
		      cudaStream_t stream)
{
	(void)type, (void)stream;
	comm->call.to = peer ? comm->call.to : to;
	return to == comm->call.to + (size_t)peer * count ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclGroupEnd(void)
{
	return queue(own.call, own.stream);
}
