#include "base/queue.h"

#include <sched.h>

/* Enough to keep busy the CPUs that this process may use. */
static size_t width(void)
{
	cpu_set_t cpus;
	int count = sched_getaffinity(0, sizeof(cpus), &cpus) ? QUEUE_LIMIT : CPU_COUNT(&cpus) + 2;

	return count < QUEUE_LIMIT ? (size_t)count : QUEUE_LIMIT;
}

static void *run_slot(void *context)
{
	struct queue_slot *slot = context;

	slot->queue->work(slot->job);
	return NULL;
}

static void finish_oldest(struct queue *queue)
{
	struct queue_slot *slot = &queue->slots[queue->finished++ % QUEUE_LIMIT];

	if (slot->running)
		pthread_join(slot->thread, NULL);
	else
		queue->work(slot->job);
	queue->finish(slot->job);
}

void queue_add(struct queue *queue, void *job)
{
	if (queue->added - queue->finished >= width())
		finish_oldest(queue);

	struct queue_slot *slot = &queue->slots[queue->added++ % QUEUE_LIMIT];

	*slot = (struct queue_slot){ .queue = queue, .job = job };
	slot->running = queue->parallel && pthread_create(&slot->thread, NULL, run_slot, slot) == 0;
	if (!queue->parallel)
		finish_oldest(queue);
}

void queue_drain(struct queue *queue)
{
	while (queue->finished < queue->added)
		finish_oldest(queue);
}
