/*
 * Contexts and the faults of calls. fail, crash and hang name calls or kernels by a pattern. A
 * failing call returns `error` (999); at 214, 220, 226 and 700 to 799, that also ruins the
 * context. hang first writes the process's number to the file `hung`. trace appends the names that
 * it matches to the file `calls`. With exclusive=1, only one process at a time can have a context.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fake.h"

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct CUctx_st primaries[FAKE_GPU_LIMIT];
static unsigned retained[FAKE_GPU_LIMIT];
static _Thread_local CUcontext current;

int fake_lock(void)
{
	return pthread_mutex_lock(&mutex);
}

void fake_unlock(const int *held)
{
	(void)held;
	pthread_mutex_unlock(&mutex);
}

CUcontext fake_context(void)
{
	return current;
}

static void append(const char *path, const char *name, int number)
{
	FILE *file = fopen(path, "ae");

	if (file) {
		fprintf(file, "%d %s\n", number, name);
		fclose(file);
	}
}

CUresult fake_ruin(CUresult error)
{
	LOCKED;

	if (current)
		current->ruin = error;
	return CUDA_SUCCESS;
}

CUresult fake_fault(int gpu, const char *name)
{
	if (fake_matches(gpu, "trace", name))
		append("calls", name, gpu);
	if (fake_matches(gpu, "crash", name))
		raise(SIGKILL);
	if (fake_matches(gpu, "hang", name)) {
		append("hung", name, getpid());
		for (;;)
			pause();
	}
	if (!fake_matches(gpu, "fail", name))
		return CUDA_SUCCESS;

	CUresult error = (CUresult)fake_number(gpu, "error", 999);

	if (error / 100 == 7 || error == CUDA_ERROR_ECC_UNCORRECTABLE ||
	    error == CUDA_ERROR_NVLINK_UNCORRECTABLE || error == 226)
		fake_ruin(error);
	return error;
}

CUresult fake_enter(const char *name)
{
	if (!current)
		return CUDA_ERROR_INVALID_CONTEXT;
	RETURN_IF(fake_fault(current->gpu, name));

	LOCKED;

	return current->ruin;
}

/* A process holds a GPU by a lock on its byte of a file. */
static bool set_claim(int gpu, short type)
{
	static int claims = -1;
	struct flock lock = { .l_type = type, .l_start = gpu, .l_len = 1 };

	if (fake_number(gpu, "exclusive", 0) == 0)
		return true;
	if (claims < 0)
		claims = open("claims", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	return fcntl(claims, F_SETLK, &lock) == 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
	RETURN_IF(fake_fault(device, __func__));
	if (!set_claim(device, F_WRLCK))
		return CUDA_ERROR_DEVICE_UNAVAILABLE;
	retained[device]++;
	primaries[device].gpu = device;
	*context = &primaries[device];
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
	if (!retained[device])
		return CUDA_ERROR_INVALID_CONTEXT;
	if (--retained[device] == 0)
		set_claim(device, F_UNLCK);
	return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
	(void)flags;
	RETURN_IF(fake_fault(device, __func__));
	current = *context = calloc(1, sizeof(**context));
	current->gpu = device;
	return CUDA_SUCCESS;
}

CUresult cuCtxDestroy_v2(CUcontext context)
{
	current = current == context ? NULL : current;
	free(context);
	return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
	current = context;
	return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
	return fake_enter(__func__);
}

CUresult cuCtxResetPersistingL2Cache(void)
{
	ENTER();
	fake_context()->keeps_lines = false;
	return CUDA_SUCCESS;
}

#define NAMED(constant, value) { #constant, (value) },

CUresult cuGetErrorName(CUresult error, const char **name)
{
	static const struct {
		const char *name;
		int value;
	} constants[] = { CUDA_CONSTANTS(NAMED) };

	for (size_t i = 0; i < sizeof(constants) / sizeof(constants[0]); i++) {
		if (constants[i].value == error && !strncmp(constants[i].name, "CUDA_", 5)) {
			*name = constants[i].name;
			return CUDA_SUCCESS;
		}
	}
	return CUDA_ERROR_INVALID_VALUE;
}
