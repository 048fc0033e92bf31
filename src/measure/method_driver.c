/* The driver's own copy call. It picks a copy engine or a kernel of its own, and does not say. */
#include "measure/method.h"

static int submit(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;

	return CU(err,
		  cuMemcpyDtoDAsync_v2(place_address(transfer->dst), place_address(transfer->src),
				       transfer->bytes, flight->stream));
}

const struct method method_driver = {
	.name = "driver",
	.submit = submit,
};
