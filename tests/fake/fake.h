/*
 * A libcuda and an NVML for machines without a GPU. It really moves bytes, keeps a virtual clock
 * and insists on a current context. It does what a kernel's "// gpusol:" line promises, over the
 * bytes that the launch covers, and runs the PTX only of a simple kernel that has no such line.
 *
 * The variable FAKE sets it up: "KEY=VALUE" items between semicolons. "N:KEY=VALUE" applies to
 * GPU N alone, and a later item wins. Each file lists the keys that it reads.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gpu/cuda_types.h"

#define FAKE_GPU_LIMIT 16
#define NO_GPU (-1)
#define PINNED (-2) /* the owner of pinned host memory */

#define CUDA_ERROR_NOT_INITIALIZED 3
#define CUDA_ERROR_INVALID_DEVICE 101
#define CUDA_ERROR_INVALID_CONTEXT 201
#define CUDA_ERROR_INVALID_PTX 218
#define CUDA_ERROR_FILE_NOT_FOUND 301
#define CUDA_ERROR_NOT_FOUND 500
#define CUDA_ERROR_ILLEGAL_ADDRESS 700
#define CUDA_ERROR_MISALIGNED_ADDRESS 716

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression */
#define FAKE_PROTOTYPE(name, suffix, version, need, parameters) CUresult name##suffix parameters;
CUDA_ENTRIES(FAKE_PROTOTYPE)

/* settings.c */

struct setting {
	char text[256];
};

/* Adds settings, spelled as in FAKE. Not while other threads are in the driver. */
void fake_configure(const char *settings);

struct setting fake_text(int gpu, const char *key, const char *otherwise);
double fake_number(int gpu, const char *key, double otherwise);

/* Whether the key's value, a shell pattern, matches `name`. */
bool fake_matches(int gpu, const char *key, const char *name);

/* context.c */

struct CUctx_st {
	int gpu;
	CUresult ruin;    /* a sticky error */
	bool keeps_lines; /* in L2, that a kernel loaded as "evict last" */
};

/* The calling thread's context, or NULL. */
CUcontext fake_context(void);

/* Meets the faults that are set for the call or kernel of that name. */
CUresult fake_fault(int gpu, const char *name);

/* The same, for a call that needs a current context that is not ruined. */
CUresult fake_enter(const char *name);

/* Ruins the current context. As on a GPU, the error shows at the next call. */
CUresult fake_ruin(CUresult error);

/* One lock guards all of the fake's state. A thread may take it more than once. */
int fake_lock(void);
void fake_unlock(const int *held);

#define LOCKED __attribute__((cleanup(fake_unlock), unused)) const int held = fake_lock()

#define RETURN_IF(call)                                                                            \
	do {                                                                                       \
		CUresult failure_ = (call);                                                        \
		if (failure_ != CUDA_SUCCESS)                                                      \
			return failure_;                                                           \
	} while (0)

/* The first line of an entry point that needs a context. */
#define ENTER()                                                                                    \
	RETURN_IF(fake_enter(__func__));                                                           \
	LOCKED

/* device.c */

int fake_gpu_count(void);
struct setting fake_pci(int gpu);
int fake_attribute(int gpu, CUdevice_attribute attribute);

/* In bytes a second, at the clock that the memory really has. */
double fake_peak(int gpu);

/* memory.c */

static inline void *fake_pointer(CUdeviceptr address)
{
	return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* The GPU whose memory holds the whole range, or PINNED, or NO_GPU. */
int fake_owner(CUdeviceptr address, uint64_t bytes);

/* Whether a kernel of the current context can use these addresses. */
bool fake_kernel_reaches(CUdeviceptr address, uint64_t bytes);

/* Make mapped memory known to the driver, and unknown again. The latter gives its size, or 0. */
CUresult fake_register(CUdeviceptr address, uint64_t bytes, int owner);
uint64_t fake_unregister(CUdeviceptr address);

/* work.c */

/* One copy or kernel. */
struct work {
	const char *name; /* of the call or the kernel, which faults are matched against */
	enum {
		WORK_COPY,
		WORK_READ,
		WORK_WRITE
	} kind;
	CUdeviceptr dst;
	CUdeviceptr src;
	uint64_t bytes;
	uint64_t position;
	uint64_t invert;
	CUdeviceptr tally;
	double efficiency; /* as a share of the memory's peak */
	bool moved;        /* a program has done that already */
};

/* Whether doing it would change nothing. */
bool fake_is_repeat(const struct work *work);

/* Does the work at once, and returns the virtual seconds that it takes. */
double fake_perform(const struct work *work);

/* Says that memory may have changed without fake_perform(). */
void fake_forget(void);

/* links.c */

/* The payload's rate in bytes a second if the work crosses a link, and otherwise 0. */
double fake_link_rate(const struct work *work);

/* cells.c */

/* Applies the defects of particular places in memory to finished work. Returns a factor for its
 * rate. */
double fake_cells(const struct work *work);

/* nccl.c */

/* Takes this rank's part in the collective that is queued, if any, as far as the others allow. */
bool fake_collective_is_done(void);

/* stream.c */

/* Performs the work on a stream, or records it there if the stream is capturing. */
CUresult fake_submit(CUstream stream, const struct work *work);

/* Moves a stream's clock on. */
void fake_advance(CUstream stream, double seconds);

/* Whether work was submitted in this process and has not been waited for. */
bool fake_busy(void);
