/*
 * A worker's job, as an experiment sees it: a GPU, the plan, and the way back to the parent.
 *
 * The work is a series of cases, each ending in one row. If the worker crashes, hangs or ruins its
 * context in a case, the parent starts a new one, which runs the experiment again from the top and
 * passes over the cases already begun. So the series must be the same each time, and whatever the
 * cases need must be set up outside them. Only the thread that started the job may use it.
 */
#pragma once

#include "experiments/plan.h"
#include "gpu/xid.h"
#include "process/channel.h"
#include "report/table.h"

struct job {
	const struct plan *plan;
	const json_t *task;  /* from the parent */
	struct gpu *gpu;     /* all zeros if the plan is for the host only */
	struct numbers gpus; /* the indices of all the GPUs of the run, this one included */
	const struct machine *machine;
	struct placement placement;
	double peak_gbps; /* of the GPU's memory; NAN if it has none */

	struct xid_watch xids;
	struct channel channel;
	int about;                   /* the GPU that answers for a hang; -1 for none */
	const struct table *table;   /* of the current case */
	size_t cases;                /* begun or passed over */
	size_t resume;               /* the cases that earlier workers began */
	const struct gpu *guests[2]; /* other open GPUs that the current case may ruin */
	size_t barriers;             /* passed */
	bool at_barrier;
	json_t *relay;  /* during one: the "lost" rows of all workers, and the report's "gpus" */
	size_t relayed; /* the cases of relays that were begun or passed over */
};

/* Says what starts now, as in "... while allocating memory". Each step has the whole timeout. */
void job_step(struct job *job, const char *format, ...) PRINTF(2, 3);

/* Adds to the cases that the progress bar waits for. */
void job_expect(struct job *job, size_t cases);

/* A new row, with the job's GPU in it. */
json_t *job_row(const struct job *job);

/* Begins a case, and a step, for a row that has its parameters. False: pass it over. */
bool job_begin(struct job *job, const struct table *table, json_t *row, const char *format, ...)
	PRINTF(4, 5);

/* Ends the case. Does not return if the outcome is STATUS_USAGE or has ruined the context. */
void job_finish(struct job *job, json_t *row, const struct error *outcome);

/* Ends the process between two cases, and leaves the rest to a new worker. */
_Noreturn void job_hand_over(struct job *job);

/* Adds a note about the GPU to the report. */
void job_remark(struct job *job, const char *format, ...) PRINTF(2, 3);

/* Sets members of the GPU's entry in the report. Takes over the caller's reference. */
void job_facts(struct job *job, json_t *facts);

/* Sends any message, from any thread. Ends the process if the parent has gone. */
void job_send(struct job *job, json_t *message);

/* Ends the job and the process. An outcome other than STATUS_OK becomes a row. */
_Noreturn void job_end(struct job *job, const struct error *outcome);

/*
 * For work that other workers would disturb. One worker has the turn at a time. A barrier holds
 * each worker until all that are still alive have reached it. No deadline runs during either wait.
 */
void job_take_turn(struct job *job);
void job_yield_turn(struct job *job);
void job_barrier(struct job *job);

/*
 * A barrier for a worker that must keep working while it waits. Call it until it is true, or end
 * the wait with job_barrier(). It waits for a millisecond at most.
 */
bool job_barrier_passed(struct job *job);

/*
 * A relay is a series of cases that is the same in every worker, and is done once for all. Joining
 * takes the turn, and job_begin() then passes over what any worker has begun. So the first does
 * everything, and if it is lost the next goes on.
 */
void job_join_relay(struct job *job);
void job_leave_relay(struct job *job);
