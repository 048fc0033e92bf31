#include "experiments/links/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

/* A mapping may share a few pages with its neighbours in the kernel's count. */
#define PLACED_SHARE 0.99

static int map_on_node(struct host_memory *memory, struct buffer *buffer, uint64_t bytes,
		       struct error *err)
{
	struct error refusal = { 0 };

	if (buffer_alloc_pageable(buffer, memory->job->gpu, bytes, err) < 0)
		return -1;

	char *start = buffer->host - GUARD_BYTES;
	size_t length = GUARD_BYTES + bytes + GUARD_BYTES;

	/* This keeps the mapping apart from the heap's, so that the kernel counts it apart. */
	madvise(start, length, MADV_DONTFORK);
	/* Small pages are slower to pin, and cost a link more translations than the driver's. */
	if (memory->kind == MEMORY_PINNED)
		madvise(start, length, MADV_HUGEPAGE);
	for (size_t offset = 0; offset < length; offset += (size_t)getpagesize())
		start[offset] = 1;
	if (memory->node >= 0 && pages_bind(start, length, memory->node, &refusal) < 0)
		job_remark(memory->job, "Pages are placed by first touch: %s.", refusal.text);
	return 0;
}

static int allocate_one(struct host_memory *memory, struct buffer *buffer, uint64_t bytes,
			struct error *err)
{
	struct error refusal = { 0 };

	if (map_on_node(memory, buffer, bytes, err) < 0)
		return -1;
	if (memory->kind == MEMORY_PAGEABLE || buffer_pin(buffer, &refusal) == 0)
		return 0;
	/* Confidential computing allows only the driver's own pages. */
	buffer_free(buffer);
	if (buffer_alloc_pinned(buffer, memory->job->gpu, bytes, err) < 0)
		return -1;
	if (refusal.code == CUDA_ERROR_NOT_SUPPORTED)
		job_facts(memory->job, json_pack("{sb}", "pinning_refused", true));
	job_remark(memory->job, "Pinned memory comes from cuMemHostAlloc, because %s.",
		   refusal.text);
	return 0;
}

static int allocate(const struct fitting *fit, struct error *err)
{
	struct host_memory *memory = fit->context;

	if (fit->bytes * memory->count > buffer_host_room())
		return fail(err, STATUS_SKIPPED, "that is over half of the host's memory");
	array_each(buffer, memory->buffers, memory->count)
		if (allocate_one(memory, buffer, fit->bytes, err) < 0)
			return -1;
	return 0;
}

static double share_on(const struct census *census, hwloc_const_bitmap_t nodes)
{
	uint64_t pages = 0;

	hwloc_bitmap_each(node, nodes)
		pages += node < CENSUS_NODE_LIMIT ? census->pages[node] : 0;
	return (double)pages / (double)census->total;
}

static double share_as_asked(const struct host_memory *memory)
{
	const struct census *census = &memory->census;

	return memory->node < CENSUS_NODE_LIMIT
		       ? (double)census->pages[memory->node] / (double)census->total
		       : 0;
}

static void remark(const struct host_memory *memory, uint64_t most_bytes)
{
	if (memory->buffers[0].bytes < most_bytes)
		job_remark(memory->job, "%s host memory is short, so its buffers are %s, not %s.",
			   memory->kind == MEMORY_PINNED ? "Pinned" : "Pageable",
			   format_size(memory->buffers[0].bytes).text,
			   format_size(most_bytes).text);
	if (!memory->census.total)
		job_remark(memory->job, "The placement of host memory is unverified: the kernel "
					"will not say where its pages are.");
	else if (memory->node >= 0 && share_as_asked(memory) < PLACED_SHARE)
		job_remark(memory->job,
			   "Only %.0f%% of the pages for NUMA node %d are there; node %d has the "
			   "most. Those rows do not show what they were meant to.",
			   100 * share_as_asked(memory), memory->node, memory->census.node);
}

void host_memory_open(struct host_memory *memory, const struct crossing_settings *settings,
		      uint64_t most_bytes)
{
	scoped(pages_leave) __attribute__((unused)) struct visit visit =
		pages_visit(memory->job->machine, memory->node);
	const struct fitting fit = { .buffers = { memory->buffers, memory->buffers + 1 },
				     .allocate = allocate,
				     .context = memory };

	job_step(memory->job, "allocating host memory");
	if (crossing_allocate(fit, settings, most_bytes, &memory->refusal) < 0)
		return;
	for (size_t i = 0; i < memory->count; i++)
		pages_count(&memory->census, memory->buffers[i].host, memory->buffers[i].bytes);
	remark(memory, most_bytes);
}

void host_memory_free(struct host_memory *memory)
{
	for (size_t i = 0; i < memory->count; i++)
		buffer_free(&memory->buffers[i]);
}

json_t *host_memory_row(const struct host_memory *memory)
{
	hwloc_const_bitmap_t near = memory->job->placement.locality.nodes;
	json_t *row = job_row(memory->job);

	if (memory->node >= 0)
		put_number(row, "numa_node", memory->node);
	if (!memory->census.total) {
		put_text(row, "placement", "unverified");
		return row;
	}
	put_number(row, "observed_node", memory->census.node);
	if (memory->node >= 0)
		put_text(row, "placement",
			 share_as_asked(memory) < PLACED_SHARE ? "misplaced" : "verified");
	if (!hwloc_bitmap_iszero(near))
		put_flag(row, "local", share_on(&memory->census, near) >= PLACED_SHARE);
	return row;
}

hwloc_bitmap_t host_memory_nodes(const struct job *job)
{
	hwloc_bitmap_t nodes = bitmap_new();

	hwloc_bitmap_and(nodes, job->machine->host_nodes,
			 hwloc_topology_get_allowed_nodeset(job->machine->topology));
	return nodes;
}

int host_memory_home(const struct job *job)
{
	autobitmap hwloc_bitmap_t nodes = host_memory_nodes(job);
	hwloc_const_bitmap_t near = job->placement.locality.nodes;

	if (job->placement.node >= 0)
		return job->placement.node;
	if (hwloc_bitmap_weight(nodes) > 1)
		hwloc_bitmap_and(nodes, nodes, near);
	return hwloc_bitmap_first(nodes);
}
