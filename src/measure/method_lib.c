/* The functions of libgpusol. A batch is one list, whose upload is part of the submission. */
#include "lib/gpusol.h"
#include "measure/method.h"

struct lib_state {
	gpusol *library;
	struct buffer on_host; /* the three arrays of a list, one after another */
	struct buffer on_device;
};

static int check(int result, struct error *err)
{
	if (result <= 0)
		return driver_check(-result, "libgpusol", err);
	return fail(err, result == GPUSOL_ERROR_NO_KERNELS ? STATUS_SKIPPED : STATUS_ERROR,
		    "libgpusol: %s", gpusol_strerror(result));
}

static bool is_list(const struct transfer *transfer)
{
	return transfer_batch(transfer) > 1 && !transfer->rows.pitch;
}

static int prepare(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	uint64_t list_bytes = 3 * sizeof(uint64_t) * transfer_batch(transfer);
	struct lib_state *state = flight->state;

	if (is_list(transfer) &&
	    (buffer_alloc_pinned(&state->on_host, transfer->gpu, list_bytes, err) < 0 ||
	     buffer_alloc(&state->on_device, transfer->gpu, list_bytes, err) < 0))
		return -1;
	return check(gpusol_open(&state->library), err);
}

static int copy_block(const struct flight *flight, struct place dst, struct place src,
		      struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	gpusol *library = ((const struct lib_state *)flight->state)->library;
	struct pitch rows = transfer->rows;
	void *to = address_pointer(place_address(dst));
	const void *from = address_pointer(place_address(src));

	return check(rows.pitch
			     ? gpusol_copy_2d(library, to, rows.pitch, from, rows.pitch, rows.width,
					      transfer->bytes / rows.pitch, flight->stream)
			     : gpusol_copy(library, to, from, transfer->bytes, flight->stream),
		     err);
}

static int submit(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	const struct lib_state *state = flight->state;
	size_t count = transfer_batch(transfer);
	uint64_t *list = (void *)state->on_host.host;
	bool on_host = transfer->dst.buffer->host || transfer->src.buffer->host;
	CUdeviceptr at = state->on_device.address;

	if (!is_list(transfer))
		return flight_each_block(flight, copy_block, err);
	transfer_write_arrays(transfer, list);
	if (CU(err, cuMemcpyHtoDAsync_v2(at, list, 3 * count * sizeof(*list), flight->stream)) < 0)
		return -1;
	return check((on_host ? gpusol_copy_host_list
			      : gpusol_copy_list)(state->library, address_pointer(at),
						  address_pointer(at + count * sizeof(*list)),
						  address_pointer(at + 2 * count * sizeof(*list)),
						  count, flight->stream),
		     err);
}

static void release(struct flight *flight)
{
	struct lib_state *state = flight->state;

	gpusol_close(state->library);
	buffer_free(&state->on_host);
	buffer_free(&state->on_device);
}

const struct method method_lib = {
	.name = "lib",
	.copies_rows = true,
	.state_bytes = sizeof(struct lib_state),
	.prepare = prepare,
	.submit = submit,
	.release = release,
};
