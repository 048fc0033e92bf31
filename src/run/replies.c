#include "run/replies.h"

#include <math.h>

/* One failure brings on others, in the ranks that wait for it. The later here, the nearer to it. */
enum sign {
	SIGN_NONE,
	SIGN_WAITED,
	SIGN_SILENT,
	SIGN_CONNECTION, /* either end of it may be the cause */
	SIGN_OWN,
};

static double fold(const json_t *replies, const char *key, double (*pick)(double, double))
{
	double picked = NAN;

	json_each(reply, replies)
		picked = pick(picked, get_number(reply, key));
	return picked;
}

double replies_least(const json_t *replies, const char *key)
{
	return fold(replies, key, fmin);
}

double replies_most(const json_t *replies, const char *key)
{
	return fold(replies, key, fmax);
}

static enum sign sign_of(const json_t *reply)
{
	const bool timed_out = has_text(reply, "status", status_name(STATUS_TIMEOUT));

	if (!reply || row_is_ok(reply))
		return SIGN_NONE;
	if (get_flag(reply, "witness"))
		return timed_out ? SIGN_WAITED : SIGN_CONNECTION;
	return timed_out && !get_flag(reply, "lost") ? SIGN_SILENT : SIGN_OWN;
}

/* Wrong data must show, whatever else has happened. */
static int weight_of(const json_t *reply)
{
	return (int)sign_of(reply) + has_text(reply, "status", status_name(STATUS_CORRUPT));
}

void replies_put_outcome(const json_t *replies, size_t ranks, json_t *row)
{
	const json_t *best = NULL;
	struct error outcome = { 0 };

	json_each(reply, replies)
		best = weight_of(reply) > weight_of(best) ? reply : best;
	if (best)
		outcome = row_outcome(best);
	else if (json_array_size(replies) != ranks)
		error_set(&outcome, STATUS_ERROR, "not every rank replied");

	bool one_host = best && !get_flag(best, "witness");
	bool one_gpu = one_host;
	size_t alike = 0;

	json_each(reply, replies) {
		if (weight_of(reply) != weight_of(best))
			continue;
		alike++;
		one_host &= same_value(get(reply, "host"), get(best, "host"));
		one_gpu &= one_host && same_value(get(reply, "gpu"), get(best, "gpu"));
	}
	one_gpu &= alike < ranks;
	/* Ranks that wait for one another inside NCCL are all silent, and none of them has hung. */
	if (!one_gpu && outcome.status == STATUS_TIMEOUT && outcome.source == SOURCE_CUDA)
		outcome.source = SOURCE_NONE;
	row_set_outcome(row, &outcome);
	put_text(row, "host", one_host ? get_text(best, "host") : NULL);
	put_number(row, "gpu", one_gpu ? get_number(best, "gpu") : NAN);
}

bool replies_are_in_step(const json_t *replies, size_t ranks)
{
	json_each(reply, replies)
		if (!row_is_ok(reply) && row_outcome(reply).status != STATUS_CORRUPT)
			return false;
	return json_array_size(replies) == ranks;
}
