#include "gpu/catalogue.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "gpu/embedded.h"

static int add_module(struct catalogue *catalogue, const char *name, const char *text, bool foreign,
		      struct error *err)
{
	struct module module = { .name = xstrdup(name), .text = xstrdup(text), .foreign = foreign };
	size_t first = catalogue->kernel_count;

	array_append(catalogue->modules, catalogue->module_count, module);
	if (ptx_scan(name, text, &catalogue->kernels, &catalogue->kernel_count, err) < 0)
		return -1;
	for (size_t i = first; i < catalogue->kernel_count; i++) {
		catalogue->kernels[i].module = catalogue->module_count - 1;
		catalogue->kernels[i].foreign = foreign;
	}
	return 0;
}

int catalogue_init(struct catalogue *catalogue, struct error *err)
{
	*catalogue = (struct catalogue){ 0 };
	for (const struct embedded_module *module = embedded_modules; module->name; module++)
		if (add_module(catalogue, module->name, module->text, false, err) < 0)
			return -1;
	return 0;
}

void catalogue_free(struct catalogue *catalogue)
{
	for (size_t i = 0; i < catalogue->module_count; i++) {
		free(catalogue->modules[i].name);
		free(catalogue->modules[i].text);
	}
	free(catalogue->modules);
	free(catalogue->kernels);
	*catalogue = (struct catalogue){ 0 };
}

int catalogue_add_file(struct catalogue *catalogue, const char *path, struct error *err)
{
	scoped(contents_free) struct contents file = { 0 };
	size_t first = catalogue->kernel_count;
	struct stat status;

	/* Each worker reads it again, and so does the driver. */
	if (!strcmp(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		return fail(err, STATUS_USAGE, "%s is not a regular file", path);
	if (file_read(path, PTX_FILE_LIMIT, &file, err) < 0)
		return -1;
	if (strlen(file.data) != file.size)
		return fail(err, STATUS_USAGE, "%s is not PTX text: it has NUL bytes", path);
	if (add_module(catalogue, path, file.data, true, err) < 0)
		return -1;
	if (catalogue->kernel_count == first)
		return fail(err, STATUS_USAGE,
			    "%s has no .entry that takes (dst, src, bytes) as three .u64", path);
	if (catalogue->kernel_count - first > PTX_KERNEL_LIMIT)
		return fail(err, STATUS_USAGE, "%s has more than %d kernels", path,
			    PTX_KERNEL_LIMIT);
	for (size_t i = first; i < catalogue->kernel_count; i++) {
		const struct kernel *kernel = &catalogue->kernels[i];
		const struct kernel *owner = catalogue_find(catalogue, kernel->name);

		if (owner != kernel)
			return fail(err, STATUS_USAGE,
				    "%s: the name %s is taken by %s; rename the entry", path,
				    kernel->name, catalogue->modules[owner->module].name);
	}
	return 0;
}

const struct kernel *catalogue_find(const struct catalogue *catalogue, const char *name)
{
	for (size_t i = 0; i < catalogue->kernel_count; i++)
		if (!strcmp(catalogue->kernels[i].name, name))
			return &catalogue->kernels[i];
	return NULL;
}

const struct kernel *catalogue_next(const struct catalogue *catalogue, const struct kernel *after)
{
	for (size_t i = after ? (size_t)(after - catalogue->kernels) + 1 : 0;
	     i < catalogue->kernel_count; i++)
		if (catalogue_find(catalogue, catalogue->kernels[i].name) == &catalogue->kernels[i])
			return &catalogue->kernels[i];
	return NULL;
}
