/* The options that choose methods, and bring users' kernels. */
#include "base/text.h"
#include "cli/command.h"

const char *refuse_all_but_copies(const struct means *means)
{
	if (!means->kernel || means->kernel->op == OP_COPY)
		return NULL;
	return means->kernel->op == OP_READ ? "is a read kernel, not a copy"
					    : "is a write kernel, not a copy";
}

static const char *refusal(const struct request *request, struct means means)
{
	return request->command->refuses ? request->command->refuses(&means) : NULL;
}

void plan_add_method(struct plan *plan, struct means means)
{
	array_each(had, plan->methods, plan->method_count)
		if (had->method == means.method && had->kernel == means.kernel)
			return;
	array_append(plan->methods, plan->method_count, means);
}

static void finish(struct request *request)
{
	struct plan *plan = &request->plan;
	struct error err = { 0 };
	struct means means;

	if (user_ptx_add(&plan->catalogue, &request->user_ptx, &err) < 0)
		usage_error("--ptx: %s", err.text);
	list_free(&request->user_ptx.files);
	list_free(&request->user_ptx.kernels);
	array_each(name, request->method_names.items, request->method_names.count) {
		if (means_parse(*name, &plan->catalogue, &means, &err) < 0)
			usage_error("--method: %s", err.text);
		if (refusal(request, means))
			usage_error("--method: %s %s", means_name(&means).text,
				    refusal(request, means));
		plan_add_method(plan, means);
	}
}

/* Puts the methods and the kernels that the command takes around the help. */
static char *list_methods(const struct request *request, const char *text)
{
	static const struct method *const plain[] = { &method_driver, &method_graph,
						      &method_batch,  &method_lib,
						      &method_list,   &method_resident };
	char *help = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		if (!refusal(request, (struct means){ .method = plain[i] }))
			text_add(&help, ", ", "%s", plain[i]->name);
	text_add(&help, ", ", "%s", text);
	for (const struct kernel *k = NULL; (k = catalogue_next(&request->plan.catalogue, k));)
		if (k->op != OP_HELPER &&
		    !refusal(request, (struct means){ .method = &method_ptx, .kernel = k }))
			text_add(&help, " ", "%s", k->name);
	return help;
}

static int read_file_name(const struct given *given)
{
	list_add(given->to, given->text);
	return 0;
}

static const struct option_row rows[] = {
	{ OPTION("--method", "LIST", read_list), REQUEST(method_names), .letter = 'm',
	  .help = "ptx (the best kernel) or ptx:NAME, with a NAME of:",
	  .complete_help = list_methods },
	{ OPTION("--ptx", "FILE", read_file_name), REQUEST(user_ptx.files), .input = true,
	  .help = "Measure the kernels in this file too" },
	{ OPTION("--kernel", "NAMES", read_list), REQUEST(user_ptx.kernels),
	  .help = "Take only these of that file's kernels" },
	{ OPTION("--launch", "SETTINGS", read_text), REQUEST(user_ptx.settings),
	  .help = "How to call them, such as 'args=src,dst,count element=4'" },
	{ 0 },
};

const struct option_group options_methods = { .rows = rows, .finish = finish };
