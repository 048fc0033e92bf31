/* What the host and the kernel "resident" share, in pinned memory. kernels/lists.ptx.m4 agrees. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Turns count from 1 to MAILBOX_TURNS, and then from 1 again. */
#define MAILBOX_TURNS 254
#define MAILBOX_STOP 255
#define MAILBOX_TAG_BITS 8

/* The device memory through which the kernel's CTAs talk. It must start as zeros. */
#define RELAY_BYTES 256

enum resident_state {
	RESIDENT_QUEUED,
	RESIDENT_SERVING,
	RESIDENT_GONE,
};

/* Each side writes to a cache line of its own. */
struct mailbox {
	/*
	 * An order is the first entry of the list, so a single block costs one read over the link.
	 * Both words have the turn below the address: half an order is never taken for a whole one.
	 */
	_Atomic uint64_t dst;
	_Atomic uint64_t src;
	char rest_of_line[112];
	_Atomic uint64_t answered; /* the latest turn that is done */
	_Atomic uint64_t state;
};

_Static_assert(offsetof(struct mailbox, answered) == 128, "the kernel has this offset");
