/* libgpusol: fast copies in the memory of an NVIDIA GPU. See libgpusol(3). */
#ifndef GPUSOL_H
#define GPUSOL_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpusol gpusol;

/* What the calls return. A negative number is a CUresult of the driver, negated. */
enum {
	GPUSOL_OK = 0,
	GPUSOL_ERROR_NULL = 1,
	GPUSOL_ERROR_PITCH = 2,
	GPUSOL_ERROR_SIZE = 3,
	GPUSOL_ERROR_OVERLAP = 4,
	GPUSOL_ERROR_NO_DRIVER = 5,
	GPUSOL_ERROR_NO_CONTEXT = 6,
	GPUSOL_ERROR_NO_KERNELS = 7,
	GPUSOL_ERROR_NO_MEMORY = 8,
	GPUSOL_ERROR_UNREACHABLE = 9
};

/* For the calling thread's current context, which must also be current for every other call. */
int gpusol_open(gpusol **g);

/* Its copies must have finished. Does nothing for NULL. */
void gpusol_close(gpusol *g);

/* These queue work on a CUstream or cudaStream_t. */

int gpusol_copy(gpusol *g, void *dst, const void *src, size_t bytes, void *stream);

/* Copies `height` rows of `width` bytes, and leaves the gaps between them untouched. */
int gpusol_copy_2d(gpusol *g, void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
		   size_t width, size_t height, void *stream);

/* The GPU reads the arrays when the stream comes to the copy, and must reach every block. */
int gpusol_copy_list(gpusol *g, void *const dst[], void *const src[], const size_t bytes[],
		     size_t count, void *stream);

/* The same for blocks with one side in pinned host memory. It leaves all but two SMs free. */
int gpusol_copy_host_list(gpusol *g, void *const dst[], void *const src[], const size_t bytes[],
			  size_t count, void *stream);

/* Never NULL, and valid for good. For an error of the driver, it has the name and the number. */
const char *gpusol_strerror(int error);

#ifdef __cplusplus
}
#endif

#endif
