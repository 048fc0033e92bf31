/* The sessions of gpusol net. The engine says which of the two ends is at fault. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

/* With less in flight, a sound port is far from its rate. */
#define FULL_RATE_BYTES (4 * MIB)

void diagnose_session(const struct subject *subject, struct answer *answer)
{
	const struct session *session = subject->link->session;

	because(answer, CAUSE_NETWORK_PORT, "it gets %.3g GB/s%s%s", session->rate.value,
		*session->transport ? " by " : "", session->transport);
	if (!isnan(session->gpu))
		diagnose_settings(subject, answer, true);
}

void judge_session(const struct subject *subject, struct answer *answer)
{
	const struct session *session = subject->link->session;
	enum status status = session->failure.status;

	found_fault(answer, major_if(status != STATUS_OK), "%s",
		    status == STATUS_CORRUPT ? "wrong data arrived" : "it could not be measured");
	because(answer, status == STATUS_CORRUPT ? CAUSE_NETWORK_DATA : CAUSE_NETWORK_PORT, "%s",
		session->failure.reason);
	answer->excused = !session->connected || status == STATUS_SKIPPED;
}

/* UCX may find a way within the machine, or by NVLink. */
const char *unless_off_the_network(const struct subject *subject)
{
	const struct session *session = subject->link->session;

	if (session->failure.status != STATUS_OK)
		return "it was not measured";
	for (const char *const *device = KEYS("memory", "cuda", "lo"); *device; device++)
		if (!strcmp(session->device, *device))
			return "the data crossed no network port";
	return NULL;
}

static bool is_by_tcp(const struct session *session)
{
	return strstr(session->transport, "tcp");
}

void judge_session_rate(const struct subject *subject, struct answer *answer)
{
	const struct session *session = subject->link->session;
	double pct = 100 * session->rate.value / session->ceiling_gbps;

	if (session->ceiling_gbps == 0 || session->in_flight_bytes < FULL_RATE_BYTES ||
	    is_by_tcp(session))
		answer->inapplicable = "it has no floor";
	found(answer, pct, "it gets %.0f%% of the port's rate", pct);
	diagnose_session(subject, answer);
}

/* Without an RDMA port there is no better way, and consumer cards have no GPUDirect RDMA. */
void judge_session_path(const struct subject *subject, struct answer *answer)
{
	const struct session *session = subject->link->session;
	const struct gpu_facts *gpu = run_gpu(session->run, session->gpu);
	bool tcp = is_by_tcp(session);
	bool could = *session->nic && (tcp || (gpu && gpu->profile->figures != FIGURES_NONE));

	found_fault(answer,
		    !tcp && !session->staged ? FAULT_NONE
		    : could                  ? FAULT_MAJOR
					     : FAULT_MINOR,
		    "the data %s", tcp ? "went by TCP" : "was staged through the host");
	diagnose_session(subject, answer);
	answer->cause = tcp ? CAUSE_NO_RDMA : CAUSE_NO_GPUDIRECT;
}
