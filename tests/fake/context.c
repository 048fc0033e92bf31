/*
 * Contexts and the faults of calls. fail, crash and hang name calls or kernels by a pattern. A
 * failing call returns `error` (999); from 700 to 799 and at 214, that also ruins the context.
 * hang first writes the process's number to the file `hung`. trace appends the names that it
 * matches to the file `calls`.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fake.h"

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct CUctx_st primaries[FAKE_GPU_LIMIT];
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

	if (error / 100 == 7 || error == CUDA_ERROR_ECC_UNCORRECTABLE)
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

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
	RETURN_IF(fake_fault(device, __func__));
	primaries[device].gpu = device;
	*context = &primaries[device];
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
