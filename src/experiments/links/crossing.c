#include "experiments/links/crossing.h"

#include <math.h>

#include "base/alloc.h"
#include "base/stats.h"
#include "measure/latency.h"
#include "measure/measure.h"
#include "measure/search.h"

#define LEAST_USUAL_BYTES (256 * KIB)
/* The search has dozens of candidates, so each gets only what fills the link for this long. */
#define SEARCH_SECONDS 3e-4
#define SEARCH_LEAST_MIB 16

/* Two of these grids are resident together on any GPU, and either can fill a link. */
#define SHARING_KERNEL "stride16x4"
#define SHARING_SHAPE ((struct shape){ .threads = 256, .blocks_per_sm = 2 })

static void add_way(struct ways *ways, struct means means)
{
	struct way way = { .asked = means, .tuned = { means, means } };

	for (size_t i = 0; i < ways->count; i++)
		if (means.kernel && ways->items[i].asked.kernel == means.kernel)
			return;
	array_append(ways->items, ways->count, way);
}

struct ways ways_list(const struct crossing_settings *settings, const struct catalogue *catalogue)
{
	struct ways ways = { 0 };

	for (size_t i = 0; i < settings->method_count; i++)
		add_way(&ways, settings->methods[i]);
	if (!settings->method_count) {
		add_way(&ways, (struct means){ .method = &method_driver });
		add_way(&ways, (struct means){ .method = &method_ptx });
	}
	for (const struct kernel *k = NULL; (k = catalogue_next(catalogue, k));)
		if (k->foreign && k->op == OP_COPY)
			add_way(&ways, (struct means){ .method = &method_ptx, .kernel = k });
	return ways;
}

struct crossing_settings crossing_as_planned(struct crossing_settings settings,
					     const struct plan *plan)
{
	settings.methods = plan->methods;
	settings.method_count = plan->method_count;
	settings.sizes = plan->sizes;
	return settings;
}

static struct sizes sizes_of(const struct crossing_settings *settings)
{
	return (struct sizes){ settings->sizes, settings->usual_bytes, LEAST_USUAL_BYTES };
}

uint64_t crossing_size_within(const struct crossing_settings *settings, uint64_t most)
{
	return sizes_within(sizes_of(settings), most);
}

int crossing_check_sizes(const struct crossing_settings *settings, const struct device *device,
			 struct error *err)
{
	if (settings->sizes.count && !crossing_size_within(settings, device->memory_bytes / 2))
		return fail(err, STATUS_USAGE,
			    "--size: two such buffers can never fit GPU %d, which has %s in all",
			    device->index, format_rough_size((double)device->memory_bytes).text);
	return 0;
}

void crossing_remark_size(struct job *job, const struct crossing_settings *settings, uint64_t bytes)
{
	if (!settings->sizes.count && bytes < settings->usual_bytes)
		job_remark(job, "Free memory is short, so the transfers are %s instead of %s.",
			   format_size(bytes).text, format_size(settings->usual_bytes).text);
}

size_t crossing_repeats(const struct crossing_settings *settings)
{
	return (settings->sizes.count ? settings->sizes.count : 1) * (settings->twice ? 2 : 1);
}

int crossing_allocate(struct fitting fit, const struct crossing_settings *settings, uint64_t most,
		      struct error *err)
{
	struct error refusal = { 0 };

	fit.sizes = sizes_of(settings);
	if (buffer_fit(&fit, most, &refusal) == 0)
		return 0;
	if (refusal.status != STATUS_SKIPPED)
		return fail_as(err, &refusal, "%s", refusal.text);
	return fail(err, STATUS_SKIPPED, "no room for buffers of %s: %s",
		    format_size(fit.bytes).text, refusal.text);
}

/* A kernel that fills the GPU would make the other direction wait, and halve both rates. */
static int share_gpu(struct transfer *transfer, struct error *err)
{
	struct means *means = &transfer->means;

	if (!means->kernel)
		means->kernel = catalogue_find(transfer->gpu->catalogue, SHARING_KERNEL);
	if (means->kernel->layout != KERNEL_STRIDE)
		return fail(err, STATUS_SKIPPED,
			    "%s fills the GPU, so two cannot run at once; ptx:" SHARING_KERNEL
			    " can",
			    means->kernel->name);
	means->shape = SHARING_SHAPE;
	if (means->kernel->threads)
		means->shape.threads = means->kernel->threads;
	return 0;
}

static int tune(struct transfer *transfer, struct means *tuned, double ceiling_gbps,
		struct error *err)
{
	uint64_t enough =
		MIB * (uint64_t)fmax(ceiling_gbps * 1e9 * SEARCH_SECONDS / MIB, SEARCH_LEAST_MIB);
	struct transfer sample = *transfer;

	sample.means = *tuned;
	sample.bytes = sample.bytes < enough ? sample.bytes : enough;
	if (search_complete(&sample, err) < 0)
		return -1;
	transfer->means = *tuned = sample.means;
	return 0;
}

static int complete_lane(struct crossing *crossing, size_t index, struct error *err)
{
	struct transfer *transfer = &crossing->lanes[index].transfer;
	bool shared = crossing->count > 1 && transfer->gpu == crossing->lanes[!index].transfer.gpu;

	transfer->op = OP_COPY;
	transfer->bytes = crossing->bytes;
	transfer->means = crossing->asked;
	if (transfer->bytes > transfer->src.buffer->bytes ||
	    transfer->bytes > transfer->dst.buffer->bytes)
		return fail(err, STATUS_SKIPPED, "no room for buffers of %s",
			    format_size(transfer->bytes).text);
	if (shared && transfer->means.method == &method_ptx)
		return share_gpu(transfer, err);
	return tune(transfer, crossing->tuned[index], crossing->ceiling_gbps, err);
}

static bool meet_others(void *job)
{
	return job_barrier_passed(job);
}

/* A failure of a lane's own is left in the lane. */
static int measure_lanes(struct job *job, struct crossing *crossing, struct error *err)
{
	const struct company others = { .meet = meet_others, .context = job };
	struct sampling sampling = crossing->settings->sampling;
	struct overlap_lane *lanes = crossing->lanes;

	if (crossing->prepare(crossing, err) < 0)
		return -1;
	for (size_t i = 0; i < crossing->count; i++)
		if (complete_lane(crossing, i, err) < 0)
			return -1;
	if (crossing->count == 1 && !crossing->together)
		return transfer_measure(&lanes->transfer, sampling, &lanes->samples, err);
	return overlap_measure(lanes, crossing->count, sampling,
			       crossing->together ? &others : NULL, err);
}

static int put_result(const struct crossing *crossing, size_t index, const struct error *failure,
		      struct error *err)
{
	const struct overlap_lane *lane = &crossing->lanes[index];
	json_t *row = crossing->rows[index];

	if (failure->status == STATUS_OK)
		failure = lane->outcome.status || crossing->rows[1] ? &lane->outcome
								    : &crossing->lanes[1].outcome;
	if (lane->transfer.means.method)
		put_text(row, "method", means_name(&lane->transfer.means).text);
	if (failure->status == STATUS_CORRUPT && crossing->suspect)
		return fail_as(err, failure, "%s; %s", failure->text, crossing->suspect);
	if (failure->status != STATUS_OK)
		return fail_as(err, failure, "%s", failure->text);

	double gbps = samples_gbps(&lane->samples, crossing->bytes);

	if (rates_put_share(row, gbps, crossing->ceiling_gbps, err) < 0)
		return -1;
	put_number(row, "payload_gbps", gbps);
	put_number(row, "traffic_gbps",
		   samples_gbps(&lane->samples, transfer_traffic(&lane->transfer)));
	put_number(row, "ceiling_gbps", crossing->ceiling_gbps);
	rates_put_samples(row, &lane->samples);
	return 0;
}

void crossing_run(struct job *job, struct crossing *crossing, const char *what)
{
	const size_t barriers = job->barriers + (crossing->together ? OVERLAP_MEETINGS : 0);
	struct means_name name = means_name(&crossing->asked);
	struct error failure = { 0 };

	for (size_t i = 0; i < crossing->count && crossing->rows[i]; i++) {
		json_t *row = crossing->rows[i];
		struct error err = { 0 };

		put_integer(row, "bytes", crossing->bytes);
		put_text(row, "requested", name.text);
		put_text(row, "method", name.text);
		put_flag(row, "duplex", crossing->count > 1);
		if (!job_begin(job, crossing->table, row, "measuring %s by %s", what, name.text)) {
			error_set(&failure, STATUS_SKIPPED,
				  "it ran against the other direction, which failed");
			continue;
		}
		if (i == 0)
			measure_lanes(job, crossing, &failure);
		put_result(crossing, i, &failure, &err);
		job_finish(job, row, &err);
	}
	/* However it went here, the others must not wait for this worker. */
	while (job->barriers < barriers)
		job_barrier(job);
	json_decref(crossing->rows[0]);
	json_decref(crossing->rows[1]);
}

int crossing_latency(struct gpu *gpu, const struct buffer *buffer, json_t *row, struct error *err)
{
	struct samples samples;

	if (latency_measure(gpu, buffer, &samples, err) < 0)
		return -1;
	put_number(row, "latency_ns", stats_median(samples.seconds, samples.count) * 1e9);
	rates_put_samples(row, &samples);
	return 0;
}
