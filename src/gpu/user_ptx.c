#include "gpu/user_ptx.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "gpu/ptx_flow.h"

#define NAMED_LIMIT 400 /* characters of entries that were passed over */

/* Of the C++ ABI, from libstdc++. Its header is not C. */
char *demangle(const char *name, char *buffer, size_t *length,
	       int *status) __asm__("__cxa_demangle");

/* "void ns::copy<int>(int*, int const*)" becomes "ns::copy<int>". */
static char *source_name(const char *mangled, bool with_parameters)
{
	autofree char *whole =
		strncmp(mangled, "_Z", 2) ? NULL : demangle(mangled, NULL, NULL, NULL);

	if (!whole)
		return NULL;

	char *name = whole + (strncmp(whole, "void ", 5) ? 0 : 5);
	char *end = strrchr(name, ')');

	for (int depth = 0; !with_parameters && end && end > name; end--) {
		depth += (*end == ')') - (*end == '(');
		if (!depth) {
			*end = '\0';
			break;
		}
	}
	return xasprintf("%.*s", KERNEL_NAME_LIMIT, name);
}

bool kernel_answers_to(const struct kernel *kernel, const char *name)
{
	const char *label = kernel_label(kernel);
	size_t length = strlen(name);

	for (const char *at = label; at; at = strstr(at, "::"), at = at ? at + 2 : NULL)
		if (!strncmp(at, name, length) && strchr("<(", at[length]))
			return true;
	return !strcmp(kernel->name, name);
}

static bool is_wanted(const struct kernel *kernel, const struct list *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (kernel_answers_to(kernel, names->items[i]))
			return true;
	return !names->count;
}

static void pass_over(struct module *module, const struct kernel *kernel, const char *why)
{
	if (!module->passed_over || strlen(module->passed_over) <= NAMED_LIMIT)
		text_add(&module->passed_over, "; ", "%s %s", kernel_label(kernel), why);
	else if (!strstr(module->passed_over, "; and more"))
		text_add(&module->passed_over, "; ", "and more");
}

/* Keeps the entries from `first` on that are wanted and can be run. */
static int sift(struct catalogue *catalogue, size_t first, const struct user_ptx *wish,
		struct error *err)
{
	struct module *module = &catalogue->modules[catalogue->module_count - 1];
	size_t entries = catalogue->kernel_count;

	catalogue->kernel_count = first;
	for (size_t i = first; i < entries; i++) {
		struct kernel kernel = catalogue->kernels[i];
		autofree char *label = kernel.label = source_name(kernel.name, false);
		struct error flaw = { 0 };

		if (!is_wanted(&kernel, &wish->kernels))
			continue;
		if (wish->settings && kernel.convention.state == CONVENTION_OPEN &&
		    ptx_describe(&kernel, wish->settings, &flaw) < 0)
			return fail(err, STATUS_USAGE, "--launch does not suit %s: %s",
				    kernel_label(&kernel), flaw.text);

		const char *refusal = ptx_follow(&kernel, module->text);

		if (refusal) {
			pass_over(module, &kernel, refusal);
			continue;
		}
		catalogue->kernels[catalogue->kernel_count++] = kernel;
		label = NULL;
	}
	return 0;
}

static int add_file(struct catalogue *catalogue, const char *path, const struct user_ptx *wish,
		    struct error *err)
{
	scoped(contents_free) struct contents file = { 0 };
	size_t first = catalogue->kernel_count;
	struct stat status;

	/* Each worker reads it again, and so does the driver. */
	if (!strcmp(path, "-") || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		return fail(err, STATUS_USAGE, "%s is not a regular file", path);
	if (file_read_text(path, PTX_FILE_LIMIT, &file, err) < 0)
		return -1;
	if (catalogue_add(catalogue, path, file.data, true, err) < 0)
		return -1;
	if (catalogue->kernel_count == first)
		return fail(err, STATUS_USAGE, "%s has no .entry; nvcc -ptx makes PTX of CUDA C++",
			    path);
	if (sift(catalogue, first, wish, err) < 0)
		return -1;

	const char *others = catalogue->modules[catalogue->module_count - 1].passed_over;

	if (catalogue->kernel_count == first && others)
		return fail(err, STATUS_USAGE, "%s has no .entry that is a copy: %s. See --launch",
			    path, others);
	if (catalogue->kernel_count - first > PTX_KERNEL_LIMIT)
		return fail(err, STATUS_USAGE, "%s has more than %d kernels; choose with --kernel",
			    path, PTX_KERNEL_LIMIT);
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

/* Overloads are told apart by their parameters. */
static void label_overloads(struct kernel *kernels, size_t count)
{
	autofree bool *alike = xcalloc(count + 1, sizeof(*alike));

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < count; j++)
			alike[i] |= i != j &&
				    !strcmp(kernel_label(&kernels[i]), kernel_label(&kernels[j]));
	for (size_t i = 0; i < count; i++) {
		if (alike[i]) {
			free(kernels[i].label);
			kernels[i].label = source_name(kernels[i].name, true);
		}
	}
}

int user_ptx_add(struct catalogue *catalogue, const struct user_ptx *wish, struct error *err)
{
	size_t first = catalogue->kernel_count;

	if (!wish->files.count)
		return wish->settings || wish->kernels.count
			       ? fail(err, STATUS_USAGE, "--kernel and --launch need a file")
			       : 0;
	for (size_t i = 0; i < wish->files.count; i++)
		if (add_file(catalogue, wish->files.items[i], wish, err) < 0)
			return -1;
	for (size_t i = 0; i < wish->kernels.count; i++) {
		size_t k = first;

		while (k < catalogue->kernel_count &&
		       !kernel_answers_to(&catalogue->kernels[k], wish->kernels.items[i]))
			k++;
		if (k == catalogue->kernel_count)
			return fail(err, STATUS_USAGE, "no copy kernel is named '%s'",
				    wish->kernels.items[i]);
	}
	label_overloads(catalogue->kernels, catalogue->kernel_count);
	return 0;
}
