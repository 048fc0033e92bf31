#include "measure/verify.h"

#include <inttypes.h>

#include "base/text.h"
#include "measure/contents.h"

int verify_load_source(const struct transfer *transfer, struct pattern pattern, struct error *err)
{
	const struct gpu *gpu = transfer->gpu;

	if (transfer->op == OP_WRITE)
		return 0;
	if (contents_fill(transfer->src, transfer->bytes, pattern, err) < 0 ||
	    gpu_enter(gpu, err) < 0)
		return -1;
	return transfer->op == OP_READ ? contents_set_tally(gpu, TALLY_CLEAN, err) : 0;
}

/* The guards get a stretch of their own: a copy that overruns must not bring the same bytes. */
static struct pattern guard_pattern(const struct flight *flight)
{
	return pattern_after(flight->pattern, -(int64_t)SIZE_LIMIT);
}

int verify_poison(const struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;

	if (transfer->op == OP_READ)
		return 0;

	struct place before = place_after(transfer->dst, -GUARD_BYTES);
	struct place after = place_after(transfer->dst, (int64_t)transfer->bytes);

	if (contents_fill(before, GUARD_BYTES, guard_pattern(flight), err) < 0 ||
	    contents_fill(after, GUARD_BYTES, guard_pattern(flight), err) < 0)
		return -1;
	return contents_fill(transfer->dst, transfer->bytes, pattern_complement(flight->pattern),
			     err);
}

int verify_tally(const struct tally *tally, CUdeviceptr start, const char *what, struct error *err)
{
	if (!tally->wrong_bytes)
		return 0;
	return fail_as(err, ERROR_FROM(STATUS_CORRUPT, SOURCE_DATA, tally->wrong_bytes),
		       "%" PRIu64 " wrong byte%s %s, the first at offset %" PRId64
		       " (flipped bits 0x%016" PRIx64 ")",
		       tally->wrong_bytes, plural((double)tally->wrong_bytes), what,
		       (int64_t)(tally->first_address - start), tally->flipped_bits);
}

/*
 * The poison differs from the source in every byte. So once the rows are known to be right, the
 * gaps are untouched if no other byte differs from the poison. For the check of the rows, which
 * follows, the driver fills the gaps from the source.
 */
static int verify_gaps(const struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	struct pitch gaps = { transfer->rows.pitch - transfer->rows.width, transfer->rows.pitch };
	int64_t start = (int64_t)transfer->rows.width;
	uint64_t payload = transfer_payload(transfer);
	struct tally changed = TALLY_CLEAN;

	if (contents_check(transfer->dst, transfer->bytes, pattern_complement(flight->pattern),
			   &changed, err) < 0)
		return -1;
	if (changed.wrong_bytes > payload)
		return fail_as(
			err, ERROR_FROM(STATUS_CORRUPT, SOURCE_DATA, changed.wrong_bytes - payload),
			"%" PRIu64 " bytes were written between the rows",
			changed.wrong_bytes - payload);
	return method_driver_rows(place_after(transfer->dst, start),
				  place_after(transfer->src, start), transfer->bytes, gaps,
				  transfer->gpu->stream, err);
}

static int verify_destination(const struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	struct place before = place_after(transfer->dst, -GUARD_BYTES);
	struct place after = place_after(transfer->dst, (int64_t)transfer->bytes);
	CUdeviceptr start = place_address(transfer->dst);
	struct tally tally = TALLY_CLEAN;

	if (contents_check(transfer->dst, transfer->bytes, flight->pattern, &tally, err) < 0 ||
	    verify_tally(&tally, start, "in the destination", err) < 0 ||
	    contents_check(before, GUARD_BYTES, guard_pattern(flight), &tally, err) < 0 ||
	    contents_check(after, GUARD_BYTES, guard_pattern(flight), &tally, err) < 0)
		return -1;
	return verify_tally(&tally, start, "written outside the destination", err);
}

/*
 * A read kernel compares what it reads, and says nothing if all is well. So would one that read
 * nothing: it must also find wrong bytes that are planted in each part of the range.
 */
static int verify_read(struct flight *flight, struct error *err)
{
	const struct transfer *transfer = flight->transfer;
	const uint64_t planted = transfer->bytes < 8 ? transfer->bytes : 8;
	const struct gpu *gpu = transfer->gpu;
	struct tally tally;

	if (contents_get_tally(gpu, &tally, err) < 0 ||
	    verify_tally(&tally, place_address(transfer->src), "over all the reads", err) < 0)
		return -1;
	for (uint64_t i = 1; i <= planted; i++) {
		int64_t offset = (int64_t)(transfer->bytes * i / planted - 1);
		struct pattern wrong = pattern_complement(pattern_after(flight->pattern, offset));

		if (contents_fill(place_after(transfer->src, offset), 1, wrong, err) < 0)
			return -1;
	}
	if (gpu_enter(gpu, err) < 0 || flight_submit(flight, err) < 0 ||
	    CU(err, cuStreamSynchronize(flight->stream)) < 0 ||
	    contents_get_tally(gpu, &tally, err) < 0)
		return -1;
	if (tally.wrong_bytes != planted)
		return fail(err, STATUS_CORRUPT,
			    "the read found %" PRIu64 " wrong bytes where %" PRIu64 " were planted",
			    tally.wrong_bytes, planted);
	return 0;
}

int verify_result(struct flight *flight, struct error *err)
{
	if (flight->transfer->op == OP_READ)
		return verify_read(flight, err);
	if (transfer_payload(flight->transfer) < flight->transfer->bytes &&
	    verify_gaps(flight, err) < 0)
		return -1;
	return verify_destination(flight, err);
}
