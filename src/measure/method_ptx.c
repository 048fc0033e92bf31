/* A kernel from the catalogue. */
#include "base/alloc.h"
#include "measure/method.h"

struct state {
	struct launch launch;
	struct operands operands;
};

static int prepare(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	const struct kernel *kernel = transfer->means.kernel;
	struct state *state = xcalloc(1, sizeof(*state));

	flight->state = state;
	state->operands = (struct operands){
		.dst = transfer->op == OP_READ ? 0 : place_address(transfer->dst),
		.src = transfer->op == OP_WRITE ? 0 : place_address(transfer->src),
		.bytes = transfer->bytes,
		.pattern = flight->pattern,
	};
	if (state->operands.dst % kernel->align != state->operands.src % kernel->align)
		return fail(err, STATUS_SKIPPED,
			    "%s needs offsets that are alike modulo %u; ptx:shift16 takes any",
			    kernel->name, kernel->align);
	return launch_prepare(&state->launch, transfer->gpu, kernel, transfer->means.shape, err);
}

static int submit(struct flight *flight, struct error *err)
{
	const struct state *state = flight->state;

	return launch_submit(&state->launch, &state->operands, flight->stream, err);
}

static void release(struct flight *flight)
{
	free(flight->state);
}

const struct method method_ptx = {
	.name = "ptx",
	.prepare = prepare,
	.submit = submit,
	.release = release,
};
