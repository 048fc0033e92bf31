/* A kernel from the catalogue. */
#include "measure/method.h"

static struct operands operands_at(const struct flight *flight, struct place dst, struct place src)
{
	const struct transfer *transfer = flight->transfer;

	return (struct operands){
		.dst = transfer->op == OP_READ ? 0 : place_address(dst),
		.src = transfer->op == OP_WRITE ? 0 : place_address(src),
		.bytes = transfer->bytes,
		.pattern = flight->pattern,
	};
}

static int prepare(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	const struct kernel *kernel = transfer->means.kernel;
	struct operands operands = operands_at(flight, transfer->dst, transfer->src);

	if (operands.dst % kernel->align != operands.src % kernel->align)
		return fail(err, STATUS_SKIPPED,
			    "%s needs offsets that are alike modulo %u; ptx:shift16 takes any",
			    kernel->name, kernel->align);
	return launch_prepare(flight->state, transfer->gpu, kernel, transfer->means.shape, err);
}

static int launch_block(const struct flight *flight, struct place dst, struct place src,
			struct error *err)
{
	struct operands operands = operands_at(flight, dst, src);

	return launch_submit(flight->state, &operands, flight->stream, err);
}

const struct method method_ptx = {
	.name = "ptx",
	.state_bytes = sizeof(struct launch),
	.prepare = prepare,
	.submit_block = launch_block,
};
