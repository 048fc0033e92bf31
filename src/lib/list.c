/* Lists of blocks: the host's side of kernels/library_list.m4 and library_host.m4. */
#include <sys/param.h>

#include "lib/extent.h"

#define LIST_THREADS 128
#define GROUP_BLOCKS 32
/* CTAs that find nothing to do still take time, which a short list may not have. */
#define SHORT_LIST_BLOCKS 1024
#define SHORT_CTAS_PER_SM 32
#define CTAS_PER_SM 64
/* This many CTAs for each SM fill the memory with one block. More drift apart, and lose. */
#define FILLING_CTAS_PER_SM 4
#define SLICE_BYTES 32768
/* The number of a call shares a word with that of a group. */
#define LAST_CALL ((UINT64_C(1) << 37) - 1)
/* One SM cannot fill a PCIe 5 link. */
#define HOST_CTAS 2
#define HOST_THREADS 1024

/* A list's parameters start with its three arrays and their count. */
static int check_list(const gpusol *g, const uint64_t values[], void *stream)
{
	const uint64_t count = values[3], length = count * sizeof(uint64_t);
	int error = GPUSOL_OK;

	if (g && !count)
		return GPUSOL_OK;
	if (!g || !values[0] || !values[1] || !values[2])
		return GPUSOL_ERROR_NULL;
	if (count > UINT32_MAX)
		return GPUSOL_ERROR_SIZE;
	if (!g->module)
		return GPUSOL_ERROR_NO_KERNELS;
	for (size_t i = 0; i < 3 && !error; i++) {
		struct extent array = { .start = values[i],
					.pitch = length,
					.end = values[i] + length };

		error = extent_check(g, &array, length, stream);
	}
	return error;
}

int gpusol_copy_list(gpusol *g, void *const dst[], void *const src[], const size_t bytes[],
		     size_t count, void *stream)
{
	uint64_t values[MOST_PARAMETERS] = { (uintptr_t)dst, (uintptr_t)src, (uintptr_t)bytes,
					     count };
	int error = check_list(g, values, stream);

	if (error || !count)
		return error;

	uint64_t call = ++g->calls;
	uint64_t groups = howmany(count, GROUP_BLOCKS);
	uint64_t filling = FILLING_CTAS_PER_SM * g->sms;
	uint64_t ctas = (count <= SHORT_LIST_BLOCKS ? SHORT_CTAS_PER_SM : CTAS_PER_SM) * g->sms;
	uint64_t slices = MIN(howmany(ctas, groups), 2 * filling);

	values[4] = slices;
	values[5] = slices >= filling ? UINT64_MAX : slices * SLICE_BYTES;
	values[6] = MIN(call, LAST_CALL);
	error = lib_launch(g, (struct geometry){ LIST, LIST_THREADS }, groups * slices, values,
			   stream);
	if (error || slices >= filling)
		return error;
	values[4] = filling;
	return lib_launch(g, (struct geometry){ LIST_TAILS, LIST_THREADS }, filling, values,
			  stream);
}

int gpusol_copy_host_list(gpusol *g, void *const dst[], void *const src[], const size_t bytes[],
			  size_t count, void *stream)
{
	uint64_t values[MOST_PARAMETERS] = { (uintptr_t)dst, (uintptr_t)src, (uintptr_t)bytes,
					     count, HOST_CTAS };
	int error = check_list(g, values, stream);

	if (error || !count)
		return error;
	return lib_launch(g, (struct geometry){ HOST_LIST, HOST_THREADS }, HOST_CTAS, values,
			  stream);
}
