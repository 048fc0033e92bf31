/* A libFuzzer target: a contract is refused with a reason, or its lines read back as they are
 * saved. */
#include "judge/rules/contract.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped(list_free) struct list lines = { 0 };
	struct limits limits = { 0 };
	struct error err = { 0 };
	int file = memfd_create("contract", 0);
	autofree char *path = xasprintf("/proc/self/fd/%d", file);

	if (write(file, data, size) != (ssize_t)size)
		abort();
	if (contract_read(path, &lines, &err) < 0)
		assert(err.status == STATUS_USAGE && *err.text);
	close(file);
	array_each(line, lines.items, lines.count)
		if (!contract_apply(&limits, *line, &err))
			abort();
	return 0;
}
