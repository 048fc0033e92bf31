#include "run/ranks.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/hostlist.h"

/* Below those that Linux hands out by itself. */
#define LOWEST_PORT 20000
#define PORT_CHOICES 10000

static int read_number(const char *name, uint64_t *number, struct error *err)
{
	struct error ignored = { 0 };
	const char *text = getenv(name);

	if (!text || parse_size(text, number, &ignored) < 0)
		return fail(err, STATUS_USAGE, "srun's variable %s is missing, or not a number",
			    name);
	return 0;
}

int ranks_read(struct ranks *ranks, unsigned first_port, struct error *err)
{
	const char *nodes = getenv("SLURM_STEP_NODELIST");
	const char *step_tasks = getenv("SLURM_STEP_NUM_TASKS");
	struct error flaw = { 0 };
	uint64_t tasks;
	uint64_t node;
	uint64_t job;
	uint64_t step;

	if (!nodes || !*nodes)
		return 0;
	if (hostlist_expand(nodes, &ranks->hosts, &flaw) < 0)
		return fail(err, STATUS_USAGE, "SLURM_STEP_NODELIST: %s", flaw.text);
	if (ranks->hosts.count == 1 && (!step_tasks || !strcmp(step_tasks, "1"))) {
		list_free(&ranks->hosts);
		return 0;
	}
	if (read_number("SLURM_NTASKS", &tasks, err) < 0 ||
	    read_number("SLURM_NODEID", &node, err) < 0 ||
	    read_number("SLURM_JOB_ID", &job, err) < 0 ||
	    read_number("SLURM_STEP_ID", &step, err) < 0)
		return -1;
	if (tasks != ranks->hosts.count || tasks < 2 || node >= tasks)
		return fail(err, STATUS_USAGE,
			    "give srun --ntasks-per-node=1, as one task tests all the GPUs of its "
			    "node");
	ranks->own = (unsigned)node;
	ranks->first_port =
		first_port ? first_port
			   : LOWEST_PORT + (unsigned)((job * 7 + step) * RANK_PORTS % PORT_CHOICES);
	return 0;
}

int ranks_find(struct ranks *ranks, const char *name, struct error *err)
{
	char machine[HOST_NAME_MAX + 1] = "";
	size_t found = 0;

	gethostname(machine, HOST_NAME_MAX);
	name = name ? name : machine;
	for (unsigned i = 0; i < ranks->hosts.count; i++) {
		const size_t length = strlen(ranks->hosts.items[i]);

		if (!strncmp(name, ranks->hosts.items[i], length) && strchr(".", name[length])) {
			ranks->own = i;
			found++;
		}
	}
	ranks->first_port = ranks->first_port ? ranks->first_port : LOWEST_PORT;
	if (found == 1)
		return 0;
	return fail(err, STATUS_USAGE,
		    "--hosts must name this node, %s, once; --host-name gives it another name",
		    name);
}

struct address ranks_address(const struct ranks *ranks, unsigned rank)
{
	struct address address = { .port = ranks->first_port + rank % RANK_PORTS };

	snprintf(address.host, sizeof(address.host), "%s", ranks->hosts.items[rank]);
	return address;
}

unsigned rounds_possible(unsigned count)
{
	return count % 2 ? count : count - 1;
}

unsigned rounds_needed(unsigned count)
{
	return MIN(2 + count % 2, rounds_possible(count));
}

/* A round robin: two ranks meet in the round that is their sum, on a circle of odd length. */
unsigned round_partner(unsigned count, unsigned round, unsigned rank)
{
	const unsigned circle = rounds_possible(count);

	/* With an even count, the last rank is off the circle, and takes the one that would rest.
	 */
	if (rank == circle)
		return (round % 2 ? round + circle : round) / 2;

	unsigned partner = (round + circle - rank) % circle;

	return partner == rank && count > circle ? circle : partner;
}
