#include "experiments/links/peer_pair.h"

#include <math.h>

#include "measure/contents.h"

#define OPENING "opening GPU %d"

static int open_side(struct side *side, const struct peer_pair *pair, struct error *err)
{
	const struct catalogue *catalogue = &pair->job->plan->catalogue;
	const struct fitting fit = { .gpu = &side->gpu, .buffers = { &side->out, &side->in } };

	if ((side->twin ? gpu_open_twin : gpu_open)(&side->gpu, side->index, catalogue, err) < 0 ||
	    crossing_allocate(fit, pair->settings, side->most_bytes, err) < 0)
		return -1;

	struct monitor monitor = monitor_open(&side->gpu.device);

	side->ports = ports_read(&monitor);
	/* A GPU that can do no work at all should show that now, and not once in each pair. */
	return contents_fill((struct place){ .buffer = &side->in }, 1, pattern_new(), err);
}

static int require_side(struct side *side, const struct peer_pair *pair, struct error *err)
{
	autofree char *step = xasprintf(OPENING, side->index);

	json_each(lost, get(pair->job->relay, "lost"))
		if (has_text(lost, "step", step))
			error_set(&side->refusal, STATUS_SKIPPED, "%s", get_text(lost, "reason"));
	if (!side->open && side->refusal.status == STATUS_OK) {
		job_step(pair->job, "%s", step);
		side->open = open_side(side, pair, &side->refusal) == 0;
	}
	if (!side->open)
		return fail_as(err, &side->refusal, "GPU %d takes no part: %s", side->index,
			       side->refusal.text);
	return 0;
}

void side_close(struct side *side)
{
	buffer_free(&side->out);
	buffer_free(&side->in);
	gpu_close(&side->gpu);
	free(side->ways.items);
	side->ways = (struct ways){ 0 };
}

static bool is_self(const struct peer_pair *pair)
{
	return pair->sides[0]->index == pair->sides[1]->index;
}

/* With access one way only, there would be no telling whether the driver stages a copy. */
static int enable_access(const struct peer_pair *pair, struct error *err)
{
	const struct gpu *a = &pair->sides[0]->gpu;
	const struct gpu *b = &pair->sides[1]->gpu;

	if (!pair->advertised)
		return fail(err, STATUS_SKIPPED, "the driver does not offer it");
	if (gpu_reach(a, b, err) < 0)
		return -1;
	if (gpu_reach(b, a, err) == 0)
		return 0;
	gpu_unreach(a, b);
	return -1;
}

static void find_route(struct peer_pair *pair)
{
	const struct side *a = pair->sides[0];
	const struct side *b = pair->sides[1];

	pair->advertised = gpu_can_reach(&a->gpu, &b->gpu) && gpu_can_reach(&b->gpu, &a->gpu);

	bool enabled = enable_access(pair, &pair->unreachable) == 0;

	if (is_self(pair) || !enabled)
		pair->route = (struct route){ .name = is_self(pair) ? "self" : "staged",
					      .ceiling_gbps = NAN };
	else
		pair->route = route_between(&a->ports, &b->ports);
	pair->joined = true;
}

/* Whether work between this GPU and two different others has cost a worker. */
static bool is_lost_with_all(const json_t *losses, int gpu)
{
	double partner = NAN;

	json_each(lost, losses) {
		double other = get_number(lost, "gpu") == gpu    ? get_number(lost, "peer")
			       : get_number(lost, "peer") == gpu ? get_number(lost, "gpu")
								 : NAN;

		if (other < partner || other > partner)
			return true;
		partner = fmax(partner, other);
	}
	return false;
}

/* Each hang costs the whole timeout. A pair that is measured twice may hang twice, as proof. */
static int refuse_lost(const struct peer_pair *pair, size_t worker, struct error *err)
{
	const json_t *losses = get(pair->job->relay, "lost");
	int gpu = pair->sides[worker]->index;
	int peer = pair->sides[!worker]->index;
	unsigned count = 0;

	json_each(lost, losses)
		if (get_number(lost, "gpu") == gpu && get_number(lost, "peer") == peer &&
		    ++count > pair->settings->twice)
			return fail(err, STATUS_SKIPPED,
				    "not tried, because work by GPU %d on GPU %d has already %s",
				    gpu, peer,
				    has_text(lost, "status", "timeout") ? "hung" : "crashed");
	for (size_t i = 0; i < 2; i++)
		if (is_lost_with_all(losses, pair->sides[i]->index))
			return fail(err, STATUS_SKIPPED,
				    "not tried, because GPU %d has already hung or crashed with "
				    "two others",
				    pair->sides[i]->index);
	return 0;
}

int pair_join(struct peer_pair *pair, size_t worker, struct error *err)
{
	struct job *job = pair->job;

	if (require_side(pair->sides[0], pair, err) < 0 ||
	    require_side(pair->sides[1], pair, err) < 0 || refuse_lost(pair, worker, err) < 0)
		return -1;
	if (pair->joined)
		return 0;
	job->guests[0] = &pair->sides[0]->gpu;
	job->guests[1] = &pair->sides[1]->gpu;
	job_step(job, "enabling access between GPU %d and GPU %d", pair->sides[0]->index,
		 pair->sides[1]->index);
	find_route(pair);
	return 0;
}

void pair_part(struct peer_pair *pair)
{
	pair->job->guests[0] = pair->job->guests[1] = NULL;
	if (!pair->joined || pair->unreachable.status != STATUS_OK)
		return;
	gpu_unreach(&pair->sides[0]->gpu, &pair->sides[1]->gpu);
	gpu_unreach(&pair->sides[1]->gpu, &pair->sides[0]->gpu);
}

int pair_kernel_reach(const struct peer_pair *pair, size_t worker, struct side **far,
		      struct error *err)
{
	*far = pair->sides[is_self(pair) ? worker : !worker];
	if (!is_self(pair) && pair->unreachable.status != STATUS_OK)
		return fail(err, STATUS_SKIPPED, "a kernel needs peer access, but %s",
			    pair->unreachable.text);
	return 0;
}

json_t *pair_row(const struct peer_pair *pair, size_t worker)
{
	json_t *row = json_object();

	put_number(row, "gpu", pair->sides[worker]->index);
	put_number(row, "peer", pair->sides[!worker]->index);
	return row;
}

void pair_put_route(const struct peer_pair *pair, json_t *row)
{
	put_text(row, "route", pair->route.name);
	put_count(row, "nvlinks", pair->route.nvlinks);
	put_flag(row, "advertised", pair->advertised);
	put_flag(row, "enabled", pair->unreachable.status == STATUS_OK);
	if (pair->route.nvlinks || is_self(pair))
		return;

	struct junction junction = machine_junction(
		pair->job->machine, pair->sides[0]->ports.address, pair->sides[1]->ports.address);

	put_text(row, "junction", junction.name);
	put_number(row, "junction_depth", junction.name ? (double)junction.depth : NAN);
}

const char *pair_suspect(const struct peer_pair *pair)
{
	if (is_self(pair))
		return NULL;
	if (pair->route.nvlinks)
		return "suspect NVLink (see nvidia-smi nvlink -e), then the IOMMU or ACS";
	return "suspect the IOMMU, or ACS on a PCIe bridge between the two";
}
