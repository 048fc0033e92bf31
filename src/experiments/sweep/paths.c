/* The paths that stay within one process. */
#include "experiments/sweep/sweep.h"

/* The user's choice, or else the next GPU of the run. */
static int choose_peer(const struct job *job)
{
	const struct sweep_settings *settings = job->plan->settings;
	const int own = job->gpu->device.index;

	if (settings->peer_given && (int)settings->peer != own)
		return (int)settings->peer;
	for (size_t i = 0; i < job->gpus.count && job->gpus.count > 1; i++)
		if (job->gpus.values[i] == (uint64_t)own)
			return (int)job->gpus.values[(i + 1) % job->gpus.count];
	return -1;
}

static int reach_peer(struct pools *pools, uint64_t *room, struct error *err)
{
	struct job *job = pools->job;
	struct gpu *peer = &pools->peer;

	if (pools->far_gpu < 0)
		return fail(err, STATUS_SKIPPED,
			    "there is no second GPU in this run; --gpu or --peer can add one");
	job_step(job, "opening GPU %d as a peer", pools->far_gpu);
	if (gpu_open(peer, pools->far_gpu, job->gpu->catalogue, err) < 0 ||
	    gpu_reach(job->gpu, peer, err) < 0)
		return -1;
	return buffer_room(peer, 1, room, err);
}

static void leave_peer(struct pools *pools)
{
	if (pools->peer.context)
		gpu_unreach(pools->job->gpu, &pools->peer);
	gpu_close(&pools->peer);
}

const struct path *const paths[] = {
	&(const struct path){ .name = "local" },
	&(const struct path){ .name = "h2d", .crosses_link = true, .from_host = true },
	&(const struct path){ .name = "d2h", .crosses_link = true, .to_host = true },
	&(const struct path){ .name = "peer",
			      .crosses_link = true,
			      .far_gpu = choose_peer,
			      .reach = reach_peer,

			      .leave = leave_peer },
	&path_ipc,
	NULL,
};
