/* Jobs that run on several threads at once, and are finished in the order in which they came. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#define QUEUE_LIMIT 16

struct queue {
	void (*work)(void *job);   /* on any thread */
	void (*finish)(void *job); /* on the caller's */
	bool parallel;             /* or else each is done at once */

	struct queue_slot {
		const struct queue *queue;
		void *job;
		pthread_t thread;
		bool running;
	} slots[QUEUE_LIMIT];
	size_t added;
	size_t finished;
};

/* May first finish an earlier job, to make room. */
void queue_add(struct queue *queue, void *job);

/* Finishes all that are left. */
void queue_drain(struct queue *queue);
