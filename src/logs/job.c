#include "logs/job.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"

#define RANK_LIMIT 1e7

/* clang-format off */
static const char *const starts[] = {
	"Collective test starting:", "# nThread ", "Using devices", "nvbandwidth Version",
	"[P2P (Peer-to-Peer) GPU",
};

/* The tools' own words end a run. A launcher's do only if no row follows. */
static const struct {
	const char *text;
	bool is_final;
} errors[] = {
	{ "Test NCCL failure", true }, { "Test CUDA failure", true }, { "Test failure", true },
	{ "Test timeout", true }, { "Completion with error", true }, { "Result = FAIL", true },
	{ "CUDA error at", true }, { "ASSERT in expression", true }, { "[CUDA_ERROR_", true },
	{ "Cuda failure p2pBandwidth", true }, { "Failed to complete run_iter", true },
	{ "Couldn't connect to", false }, { "Failed to modify QP", false }, { "UCX\tERROR", false },
	{ "UCX ERROR", false }, { "Segmentation fault", false }, { "(core dumped)", false },
	{ "srun: error:", false }, { "slurmstepd: error:", false }, { "*** CANCELLED", false },
	{ " CANCELLED AT ", false }, { "exited on signal", false }, { "Caught signal", false },
	{ "non-zero exit code", false }, { "non-zero status", false }, { "MPI_ABORT was invoked", false },
	{ "An error occurred in MPI", false },
};

/* In lines of NCCL_DEBUG=INFO, in any letter case. The first match wins. */
static const struct {
	const char *text;
	const char *also;
	unsigned signs;
} signs[] = {
	{ "via NET/Socket", "", SIGN_NETWORK | SIGN_SOCKETS },
	{ "via NET/", "GDRDMA", SIGN_NETWORK | SIGN_GPUDIRECT },
	{ "via NET/", "", SIGN_NETWORK | SIGN_NO_GPUDIRECT },
	{ "Using network Socket", "", SIGN_SOCKETS },
	{ "GPU Direct RDMA Disabled", "", SIGN_NO_GPUDIRECT },
	{ "via SHM", "", SIGN_NO_PEER_ACCESS },
	{ "via direct shared memory", "", SIGN_NO_PEER_ACCESS },
	{ "NCCL_P2P_DISABLE set", " to 1", SIGN_NO_PEER_ACCESS },
	{ "NVLS multicast support is not available", "", SIGN_NO_NVLS },
	{ "NCCL_NVLS_ENABLE set", " to 0", SIGN_NVLS_OFF },
	{ "NCCL_ALGO set", "^", 0 },
	{ "NCCL_ALGO set", ",", 0 },
	{ "NCCL_ALGO set", "tree", SIGN_TREE },
	{ "NCCL_ALGO set", "ring", SIGN_NVLS_OFF },
};
/* clang-format on */

bool job_starts_at(const char *line)
{
	array_each(start, starts, ARRAY_SIZE(starts))
		if (strstr(line, *start))
			return true;
	return false;
}

/* The place of the word after `name`, from `at` on. */
static size_t after(const struct words *words, size_t at, const char *name)
{
	while (at < words->count && strcmp(words->items[at].text, name) != 0)
		at++;
	return at + 1;
}

static void read_card(struct log_job *job, const char *line)
{
	const char *name =
		strstr(line, "NVIDIA ") ? strstr(line, "NVIDIA ") : strstr(line, "Tesla ");

	if (!name || *job->card)
		return;

	size_t length = strcspn(name, ",(\t");

	snprintf(job->card, sizeof(job->card), "%.*s", (int)(length - (name[length - 1] == ' ')),
		 name);
}

/* "Rank 3 Group 0 Pid 4120 on n1 device 3". A paste may leave out all but the first and last. */
static void read_rank(struct log_job *job, const char *line, struct words *words)
{
	words_split(words, line, false);

	const size_t at = after(words, 0, "Rank");
	const size_t host = after(words, at, "on");
	const double rank = words_number(words, at);
	const double device = words_number(words, after(words, host, "device"));
	const double process = words_number(words, after(words, at, "Pid"));

	if (!(rank < RANK_LIMIT && device < RANK_LIMIT))
		return;
	if (!job->ranks) {
		snprintf(job->host, sizeof(job->host), "%s", words->items[host].text);
		job->process = process;
	}

	const bool is_here = !strncmp(job->host, words->items[host].text, sizeof(job->host) - 1);
	const bool is_first = is_here && process == job->process;

	job->jobs += rank == 0 && !(job->jobs && is_first);
	job->has_several_hosts |= !is_here;
	job->listed += rank + 1 > job->ranks;
	job->listed_here += is_here && rank + 1 > job->ranks;
	job->ranks = MAX(job->ranks, (unsigned)rank + 1);
	job->devices = MAX(job->devices, (unsigned)device + 1);
	job->has_begun = true;
}

void job_read(struct log_job *job, const char *line, size_t number, struct words *words)
{
	const char *most = strstr(line, " maxBytes ");
	const bool is_rank = strstr(line, "Rank") && strstr(line, "Pid");

	if (is_rank)
		read_rank(job, line, words);
	if (is_rank || strstr(line, "Device"))
		read_card(job, line);
	if (most) {
		job->most_bytes = strtod(most + strlen(" maxBytes "), NULL);
		job->has_begun = true;
	}
	job->has_ended |= strstr(line, "Out of bounds values") || strstr(line, "Avg bus bandwidth");
	for (size_t i = 0; strstr(line, "NCCL INFO") && i < ARRAY_SIZE(signs); i++) {
		const char *text = strcasestr(line, signs[i].text);

		if (text && strcasestr(text, signs[i].also)) {
			job->signs |= signs[i].signs;
			return;
		}
	}
	array_each(error, errors, ARRAY_SIZE(errors)) {
		if (job->error_is_final || (job->error_line && !error->is_final) ||
		    !strstr(line, error->text))
			continue;
		snprintf(job->error, sizeof(job->error), "%s", line);
		job->error_line = number;
		job->error_is_final = error->is_final;
	}
}

void job_go_on(struct log_job *job)
{
	job->error_line = job->error_is_final ? job->error_line : 0;
}

bool job_was_cut_short(const struct log_job *job, uint64_t largest_bytes)
{
	return job->has_begun && !job->has_ended &&
	       !(job->most_bytes > 0 && (double)largest_bytes > 0.99 * job->most_bytes);
}
