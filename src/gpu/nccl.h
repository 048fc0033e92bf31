/* NCCL, which is loaded at run time, and what its log says. Only workers may use it. */
#pragma once

#include "base/units.h"
#include "gpu/cuda_types.h"
#include "gpu/nccl_lists.h"

enum {
	NCCL_CONSTANTS(CUDA_ENUMERATOR)
};

typedef int ncclResult_t;
typedef int ncclDataType_t;
typedef int ncclRedOp_t;
typedef CUstream cudaStream_t;
typedef struct ncclComm *ncclComm_t;

typedef struct {
	char internal[NCCL_UNIQUE_ID_BYTES];
} ncclUniqueId;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression */
#define NCCL_POINTER(result, name, parameters) result(*name) parameters;
struct nccl_library {
	NCCL_ENTRIES(NCCL_POINTER)
	struct short_text version;
};

extern struct nccl_library nccl;

/* Fails with STATUS_SKIPPED if there is no NCCL. */
int nccl_open(struct error *err);

/* Turns a result into 0, or into -1 and an error that has the call and NCCL's first warning. */
int nccl_check(ncclResult_t result, const char *call, struct error *err);

#define NCCL(err, call) nccl_check(nccl.call, #call, err)

/* From the fastest to the slowest. */
enum nccl_path {
	NCCL_PATH_UNKNOWN,
	NCCL_PATH_NVLINK,
	NCCL_PATH_PCIE,
	NCCL_PATH_SHM,
	NCCL_PATH_GPUDIRECT,
	NCCL_PATH_RDMA,
	NCCL_PATH_SOCKETS,
	NCCL_PATH_COUNT,
};

struct nccl_log {
	enum nccl_path ring;    /* what direct access between this node's GPUs goes by */
	enum nccl_path slowest; /* of this rank's connections */
	bool nvls;              /* the latest collective used it; only rank 0 is told */
	char warning[256];      /* the first */
};

void nccl_log_take(struct nccl_log *log, const char *line);

/* All that this process has logged so far. */
const struct nccl_log *nccl_log_read(void);
