#include "measure/events.h"

#include "base/alloc.h"

int events_create(struct events *events, size_t count, struct error *err)
{
	*events = (struct events){ .items = xcalloc(count, sizeof(CUevent)) };
	for (; events->count < count; events->count++)
		if (CU(err, cuEventCreate(&events->items[events->count], 0)) < 0)
			return -1;
	return 0;
}

void events_free(struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		cu.cuEventDestroy_v2(events->items[i]);
	free(events->items);
	*events = (struct events){ 0 };
}

int events_seconds(const struct events *events, size_t from, size_t to, double *seconds,
		   struct error *err)
{
	float milliseconds;

	if (CU(err, cuEventSynchronize(events->items[to])) < 0 ||
	    CU(err, cuEventElapsedTime(&milliseconds, events->items[from], events->items[to])) < 0)
		return -1;
	*seconds = (double)milliseconds / 1e3;
	return 0;
}
