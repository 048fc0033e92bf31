#include "gpu/nccl.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"

#define LIBRARY "libnccl.so.2"
#define LEAST_VERSION 21200

struct nccl_library nccl;
static FILE *log_file;

#define NCCL_SYMBOL(result, name, parameters) { .symbol = #name, .pointer = &nccl.name },

static const struct {
	const char *symbol;
	void *pointer;
} entries[] = { NCCL_ENTRIES(NCCL_SYMBOL) };

/* No call of NCCL says which way the data went. */
static int start_log(struct error *err)
{
	const char *directory = getenv("GPUSOL_NCCL_LOGS");
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, HOST_NAME_MAX);

	autofree char *kept = directory && *directory
				      ? xasprintf("%s/%s.%d.log", directory, host, getpid())
				      : NULL;
	int fd = kept ? open(kept, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666)
		      : memfd_create("nccl", MFD_CLOEXEC);

	if (fd < 0)
		return fail(err, STATUS_SKIPPED, "cannot keep NCCL's log in %s: %s",
			    kept ? kept : "memory", strerror(errno));
	log_file = allocated(fdopen(fd, "r"));
	setenv("NCCL_DEBUG", "INFO", 1);
	setenv("NCCL_DEBUG_SUBSYS", "INIT,ENV,GRAPH,NET,TUNING", 1);
	setenv("NCCL_DEBUG_FILE", short_text("/proc/self/fd/%d", fd).text, 1);
	return 0;
}

static int not_installed(const char *why, struct error *err)
{
	return fail(err, STATUS_SKIPPED,
		    "NCCL is not installed (%s): install libnccl2, or set GPUSOL_NCCL to a " LIBRARY
		    ", such as PyTorch's in site-packages/nvidia/nccl/lib",
		    why);
}

int nccl_open(struct error *err)
{
	const char *path = getenv("GPUSOL_NCCL");
	autofree char *inside = xasprintf("%s/" LIBRARY, path ? path : "");
	void *library = dlopen(!path || !*path             ? LIBRARY
			       : access(inside, F_OK) == 0 ? inside
							   : path,
			       RTLD_NOW);
	int version = 0;

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
		void *address = library ? dlsym(library, entries[i].symbol) : NULL;

		if (!address)
			return not_installed(dlerror(), err);
		memcpy(entries[i].pointer, &address, sizeof(address));
	}
	if (start_log(err) < 0)
		return -1;
	nccl.ncclGetVersion(&version);
	if (version < LEAST_VERSION)
		return not_installed("in version 2.12 or newer", err);
	nccl.version = short_text("%d.%d.%d", version / 10000, version / 100 % 100, version % 100);
	setenv("NCCL_COMM_BLOCKING", "1", 1);
	return 0;
}

int nccl_check(ncclResult_t result, const char *call, struct error *err)
{
	if (result == ncclSuccess)
		return 0;

	const char *warning = nccl_log_read()->warning;

	return fail_as(err, ERROR_FROM(STATUS_ERROR, SOURCE_NONE, result),
		       "%.*s gave NCCL's error %d (%s)%s%s", (int)strcspn(call, "("), call, result,
		       nccl.ncclGetErrorString(result), *warning ? ": " : "", warning);
}

/* "Channel 00/0 : 1[1] -> 8[0] [send] via NET/IB/1/GDRDMA" */
static enum nccl_path path_of(const struct nccl_log *log, const char *line)
{
	if (strstr(line, " via NET/") || strstr(line, " via COLLNET/"))
		return strstr(strstr(line, " via "), "Socket") ? NCCL_PATH_SOCKETS
		       : strstr(line, "/GDRDMA")               ? NCCL_PATH_GPUDIRECT
							       : NCCL_PATH_RDMA;
	if (strstr(line, " via SHM") || strstr(line, " via direct shared memory"))
		return NCCL_PATH_SHM;
	if (log->nvls || strstr(line, " via P2P/MNNVL"))
		return NCCL_PATH_NVLINK;
	return strstr(line, " via P2P/") ? log->ring : NCCL_PATH_UNKNOWN;
}

void nccl_log_take(struct nccl_log *log, const char *line)
{
	const char *algorithm = strstr(line, " Bytes -> Algo ");
	const char *warning = strstr(line, "NCCL WARN ");

	/* "Pattern 4, crossNic 0, nChannels 12, bw 30.0/30.0, type NVL/PIX": 4 is the ring. */
	if (strstr(line, " Pattern 4,") && !strstr(line, " type LOC"))
		log->ring = strstr(line, " type NV") ? NCCL_PATH_NVLINK : NCCL_PATH_PCIE;
	/* Older releases give the algorithm's number. */
	if (algorithm)
		log->nvls = strstr(algorithm, "Algo NVLS") || strstr(algorithm, "Algo 4 ") ||
			    strstr(algorithm, "Algo 5 ");
	log->slowest = MAX(log->slowest, path_of(log, line));
	if (warning && !*log->warning) {
		snprintf(log->warning, sizeof(log->warning), "%s", warning + strlen("NCCL WARN "));
		text_flatten(log->warning);
	}
}

const struct nccl_log *nccl_log_read(void)
{
	static struct nccl_log log;
	autofree char *line = NULL;
	size_t size = 0;

	if (log_file)
		for (clearerr(log_file); getline(&line, &size, log_file) > 0;)
			nccl_log_take(&log, line);
	return &log;
}
