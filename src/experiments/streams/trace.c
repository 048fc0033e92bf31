#include "experiments/streams/trace.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "measure/team.h"

#define KEY_PREFIX "timeline "

/* Viewers take thread 0 for the system's idle task. */
static int thread_id(unsigned lane)
{
	return (int)lane + 1;
}

/* Whole nanoseconds, so that a span ends exactly where the next begins. */
static double microseconds(double seconds)
{
	return round(seconds * 1e9) / 1e3;
}

static json_t *name_event(const char *what, unsigned lane, const char *name)
{
	return json_pack("{ss ss si s{ss}}", "ph", "M", "name", what, "tid", thread_id(lane),
			 "args", "name", name);
}

static json_t *lane_event(unsigned lane)
{
	autofree char *name = lane == LANE_LEGACY ? xstrdup("legacy stream")
						  : xasprintf("stream of thread %u", lane - 1);

	return name_event("thread_name", lane, name);
}

static json_t *span_event(const struct span *span, struct stage_times alone)
{
	double start = microseconds(span->ready);
	double delay = fmax(0, span->end - span->ready - alone.seconds[span->stage]);

	return json_pack("{ss ss si sf sf s{si sf}}", "ph", "X", "name", stage_name(span->stage),
			 "tid", thread_id(span->lane), "ts", start, "dur",
			 microseconds(span->end) - start, "args", "job", (int)span->job, "delay_us",
			 microseconds(delay));
}

void trace_send(struct job *job, const json_t *row, const struct timeline *timeline,
		struct stage_times alone)
{
	autofree char *key = xasprintf(KEY_PREFIX "%zu", job->cases);
	autofree char *title =
		xasprintf("%s (GPU %g, size %s, threads %g)", get_text(row, "scenario"),
			  get_number(row, "gpu"), format_size(get_integer(row, "bytes")).text,
			  get_number(row, "threads"));
	json_t *events = json_array();
	bool named[TEAM_LIMIT + 1] = { false };

	json_array_append_new(events, name_event("process_name", timeline->spans[0].lane, title));
	for (size_t i = 0; i < timeline->count; i++) {
		const struct span *span = &timeline->spans[i];

		if (!named[span->lane])
			json_array_append_new(events, lane_event(span->lane));
		named[span->lane] = true;
		json_array_append_new(events, span_event(span, alone));
	}
	job_facts(job, json_pack("{so}", key, events));
}

json_t *trace_take(json_t *report)
{
	json_auto_t *all = json_array();
	uint64_t processes = 0;

	json_each(gpu, get(report, "gpus")) {
		const char *key;
		json_t *events;
		void *next;

		json_object_foreach_safe(gpu, next, key, events)
		{
			if (strncmp(key, KEY_PREFIX, strlen(KEY_PREFIX)) != 0)
				continue;
			processes++;
			json_each(event, events)
				put_integer(event, "pid", processes);
			json_array_extend(all, events);
			json_object_del(gpu, key);
		}
	}
	return processes ? json_pack("{sO}", "traceEvents", all) : NULL;
}
