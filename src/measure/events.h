/* A row of timing events in the current context. */
#pragma once

#include "gpu/driver.h"

struct events {
	CUevent *items;
	size_t count;
};

/* Free them even after a failure. */
int events_create(struct events *events, size_t count, struct error *err);
void events_free(struct events *events);

/* Waits for the event `to`, and gives the time from the event `from`. */
int events_seconds(const struct events *events, size_t from, size_t to, double *seconds,
		   struct error *err);
