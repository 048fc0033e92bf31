#include "experiments/sweep/lending.h"

#include <sys/param.h>

#include "base/alloc.h"

/* Lent memory that is not a whole number of these takes copies a quarter slower on Hopper. */
#define LARGE_PAGE_BYTES (2 * MIB)

static const struct {
	const char *type;
	const char *deed;
} steps[] = {
	[VERIFY_LOAD] = { .type = "load", .deed = "write the data" },
	[VERIFY_POISON] = { .type = "poison", .deed = "get ready" },
	[VERIFY_CHECK] = { .type = "check", .deed = "check the data" },
};

json_t *loan_ask(const struct loan *loan, json_t *request, const char *deed, struct error *err)
{
	job_step(loan->job, "waiting for %s to %s", loan->lender, deed);

	json_auto_t *answer = loan->exchange(request, deed, err);
	struct error outcome = row_outcome(answer);

	if (!answer || outcome.status == STATUS_OK)
		return json_incref(answer);
	/* The lender's GPU is not this row's. */
	if (outcome.source == SOURCE_CUDA)
		outcome.source = SOURCE_NONE;
	error_pass(err, &outcome, "%s %s: %s", loan->preposition, loan->lender, outcome.text);
	return NULL;
}

json_t *loan_borrow(const struct loan *loan, uint64_t bytes, struct error *err)
{
	return loan_ask(loan, json_pack("{sssI}", "type", "lend", "bytes", (json_int_t)bytes),
			"allocate memory", err);
}

/* The answer to the poison is the start barrier. The lender then leaves its GPU alone. */
static int verify(void *context, enum verify_step step, const struct flight *whole,
		  struct error *err)
{
	const struct loan *loan = context;
	json_t *request = json_pack("{sssIsI}", "type", steps[step].type, "bytes",
				    (json_int_t)whole->transfer->bytes, "position",
				    (json_int_t)whole->pattern.position);
	json_auto_t *answer = loan_ask(loan, request, steps[step].deed, err);

	if (!answer)
		return -1;
	job_step(loan->job, "moving data between here and %s", loan->lender);
	return 0;
}

struct owner loan_owner(struct loan *loan)
{
	return (struct owner){ .verify = verify, .context = loan };
}

int lending_allocate(struct buffer *pool, struct gpu *gpu, uint64_t bytes, struct error *err)
{
	const uint64_t guards = 2 * (uint64_t)GUARD_BYTES;

	buffer_free(pool);
	bytes = roundup(bytes + guards, LARGE_PAGE_BYTES) - guards;
	return (gpu->context ? buffer_alloc : buffer_alloc_pageable)(pool, gpu, bytes, err);
}

static int take_step(const struct buffer *pool, const json_t *request, struct error *err)
{
	const struct transfer stretch = {
		.gpu = pool->gpu,
		.src.buffer = pool,
		.dst.buffer = pool,
		.bytes = get_integer(request, "bytes"),
	};
	struct flight whole = {
		.transfer = &stretch,
		.pattern.position = (uint64_t)json_integer_value(get(request, "position")),
	};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (has_text(request, "type", steps[i].type) && stretch.bytes &&
		    stretch.bytes <= pool->bytes)
			return burst_verify((enum verify_step)i, &whole, err);
	return fail(err, STATUS_ERROR, "the request is unknown, or reaches beyond the test buffer");
}

static int serve(struct lender *lender, const json_t *request, json_t *answer, struct error *err)
{
	const uint64_t bytes = get_integer(request, "bytes");

	if (has_text(request, "type", "open") && !lender->is_open) {
		lender->is_open = true;
		if (lender->open(request, answer, err) < 0 ||
		    buffer_room(lender->gpu, 1, &lender->room, err) < 0)
			return -1;
		put_integer(answer, "room", lender->room);
		return 0;
	}
	if (has_text(request, "type", "lend") && lender->room &&
	    !(lender->lends_once && lender->pool.bytes)) {
		if (bytes > lender->room)
			return fail(err, STATUS_SKIPPED, "it does not fit in memory");
		if (lending_allocate(&lender->pool, lender->gpu, bytes, err) < 0)
			return -1;
		return lender->share(&lender->pool, answer, err);
	}
	if (has_text(request, "type", "seal") && lender->seal)
		return lender->seal(request, answer, err);
	return has_text(request, "type", "bye") ? 0 : take_step(&lender->pool, request, err);
}

json_t *lender_answer(struct lender *lender, const json_t *request)
{
	json_t *answer = channel_message("answer");
	struct error outcome = { 0 };

	serve(lender, request, answer, &outcome);
	row_set_outcome(answer, &outcome);
	return answer;
}
