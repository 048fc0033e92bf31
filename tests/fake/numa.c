/*
 * With the fake in LD_PRELOAD, these take the place of libnuma's calls, and any node exists. Pages
 * go to the node that they are bound to, or to node 0 if that is full_node.
 */
#include <numaif.h>

#include "links.h"

#define RANGE_LIMIT 64
#define WORD_BITS (8 * sizeof(unsigned long))

static struct range {
	CUdeviceptr start;
	uint64_t bytes;
	int node;
} ranges[RANGE_LIMIT];
static size_t bound;

/* The latest range wins, because addresses are used again. */
int fake_node_of(CUdeviceptr address)
{
	for (size_t i = bound; i-- > 0 && bound - i <= RANGE_LIMIT;)
		if (address - ranges[i % RANGE_LIMIT].start < ranges[i % RANGE_LIMIT].bytes)
			return ranges[i % RANGE_LIMIT].node;
	return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

long set_mempolicy(int mode, const unsigned long *mask, unsigned long bits)
{
	(void)mode, (void)mask, (void)bits;
	return 0;
}

long mbind(void *start, unsigned long bytes, int mode, const unsigned long *mask,
	   unsigned long bits, unsigned flags)
{
	unsigned node = 0;

	(void)mode, (void)flags;
	while (node + 2 < bits && !(mask[node / WORD_BITS] >> node % WORD_BITS & 1))
		node++;
	ranges[bound++ % RANGE_LIMIT] = (struct range){
		.start = (uintptr_t)start,
		.bytes = bytes,
		.node = node == fake_number(NO_GPU, "full_node", -1) ? 0 : (int)node,
	};
	return 0;
}

long move_pages(int pid, unsigned long count, void **pages, const int *targets, int *nodes,
		int flags)
{
	(void)pid, (void)targets, (void)flags;
	for (unsigned long i = 0; i < count; i++)
		nodes[i] = fake_node_of((uintptr_t)pages[i]);
	return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
