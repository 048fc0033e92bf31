/* A libFuzzer target: whatever a kernel's log holds, its events are whole and bounded. */
#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "logs/kernel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped(kernel_log_free) struct kernel_log log = { 0 };
	int file = memfd_create("log", 0);
	autofree char *path = xasprintf("/proc/self/fd/%d", file);
	const char *key;
	json_t *row;

	if (write(file, data, size) != (ssize_t)size)
		abort();
	kernel_log_read(&log, path, &(struct error){ 0 });
	close(file);
	json_object_foreach(log.events, key, row)
		assert(get(row, "pci") && get_integer(row, "count") &&
		       strlen(get_text(row, "message")) <= 200);
	return 0;
}
