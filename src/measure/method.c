#include "measure/method.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "gpu/user_ptx.h"

#define KERNEL_PREFIX "ptx:"

static const struct method *const methods[] = {
	&method_driver, &method_graph, &method_batch,    &method_lib,
	&method_ptx,    &method_list,  &method_resident,
};

int flight_open(struct flight *flight, const struct transfer *transfer, struct pattern pattern,
		CUstream stream, struct error *err)
{
	const struct method *method = transfer->means.method;

	*flight = (struct flight){ 0 };
	if (transfer->rows.pitch && !method->copies_rows)
		return fail(err, STATUS_SKIPPED, "only driver and lib copy rows");
	if (gpu_enter(transfer->gpu, err) < 0)
		return -1;
	*flight = (struct flight){ .transfer = transfer, .pattern = pattern, .stream = stream };
	flight->state = method->state_bytes ? xcalloc(1, method->state_bytes) : NULL;
	return method->prepare ? method->prepare(flight, err) : 0;
}

int flight_submit(struct flight *flight, struct error *err)
{
	const struct method *method = flight->transfer->means.method;

	return method->submit ? method->submit(flight, err)
			      : flight_each_block(flight, method->submit_block, err);
}

int flight_repeat(struct flight *flight, unsigned times, struct error *err)
{
	while (times--)
		if (flight_submit(flight, err) < 0)
			return -1;
	return 0;
}

void flight_close(struct flight *flight)
{
	if (flight->transfer && flight->transfer->means.method->release)
		flight->transfer->means.method->release(flight);
	free(flight->state);
	*flight = (struct flight){ 0 };
}

int flight_begin(struct flight *flight, struct error *err)
{
	const struct method *method = flight->transfer->means.method;

	return method->begin ? method->begin(flight, err) : 0;
}

int flight_wait(struct flight *flight, struct error *err)
{
	const struct method *method = flight->transfer->means.method;

	return method->wait ? method->wait(flight, err)
			    : CU(err, cuStreamSynchronize(flight->stream));
}

void flight_end(struct flight *flight)
{
	if (flight->transfer->means.method->end)
		flight->transfer->means.method->end(flight);
}

int flight_each_block(const struct flight *flight, block_work *work, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	const struct block *blocks = transfer_blocks(transfer);

	for (size_t i = 0; i < transfer_batch(transfer); i++)
		if (work(flight, place_after(transfer->dst, blocks[i].dst),
			 place_after(transfer->src, blocks[i].src), err) < 0)
			return -1;
	return 0;
}

int means_parse(const char *name, const struct catalogue *catalogue, struct means *means,
		struct error *err)
{
	*means = (struct means){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		if (!strcasecmp(name, methods[i]->name)) {
			means->method = methods[i];
			return 0;
		}
	}
	if (!strncasecmp(name, KERNEL_PREFIX, strlen(KERNEL_PREFIX))) {
		means->method = &method_ptx;
		means->kernel = catalogue_find(catalogue, name + strlen(KERNEL_PREFIX));
	}
	for (const struct kernel *k = NULL, *exact = means->kernel;
	     means->method && !exact && (k = catalogue_next(catalogue, k));) {
		if (!kernel_answers_to(k, name + strlen(KERNEL_PREFIX)))
			continue;
		if (means->kernel)
			return fail(err, STATUS_USAGE, "'%s' may be %s or %s", name,
				    kernel_label(means->kernel), kernel_label(k));
		means->kernel = k;
	}
	if (!means->kernel || means->kernel->op == OP_HELPER)
		return fail(err, STATUS_USAGE, "there is no method '%s'; --help lists them", name);
	return 0;
}

struct means_name means_name(const struct means *means)
{
	struct means_name name;

	snprintf(name.text, sizeof(name.text), "%s%s", means->kernel ? KERNEL_PREFIX : "",
		 means->kernel ? means->kernel->name : means->method->name);
	return name;
}
