#include "gpu/cublas.h"

#include <dlfcn.h>

#include "base/alloc.h"

struct cublas_library cublas;

#define CUBLAS_FIND(name, parameters)                                                              \
	found = found && (*(void **)&cublas.name = dlsym(library, #name));

/* The newest may be too new for the driver. */
int cublas_open(struct cublasContext **handle, struct error *err)
{
	static const char *const names[] = { "libcublas.so.13", "libcublas.so.12",
					     "libcublas.so.11" };

	array_each(name, names, ARRAY_SIZE(names)) {
		void *library = dlopen(*name, RTLD_NOW);
		int found = library != NULL;

		CUBLAS_ENTRIES(CUBLAS_FIND)
		if (found && cublas.cublasCreate_v2(handle) == 0)
			return 0;
	}
	*handle = NULL;
	return fail(err, STATUS_SKIPPED,
		    "no cuBLAS works here: put libcublas.so.11, 12 or 13 on LD_LIBRARY_PATH");
}
