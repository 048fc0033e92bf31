/* The network ports. */
#include <math.h>

#include "base/alloc.h"
#include "judge/rules/answer.h"

double expected_rails(const struct subject *subject)
{
	const struct criteria *criteria = &subject->run->criteria;
	double count = count_demanded(subject, "nics", criteria->expect_nics);

	return count > 0 || !criteria->baseline ? count : criteria->baseline->rails.count;
}

/* What the nodes of the fleet have that have the same GPUs. */
static struct rails rails_of_fleet(const struct subject *subject)
{
	const struct host *host = subject->host;

	return host->present ? subject->fleet->models[host->model].rails : (struct rails){ 0 };
}

double usual_rails(const struct subject *subject)
{
	return rails_of_fleet(subject).count;
}

const char *unless_no_ports(const struct subject *subject)
{
	const struct run *run = subject->run;
	bool wanted = subject->rule->option && expected_rails(subject) + usual_rails(subject) > 0;

	if (run->kind == RUN_OTHER && (strcmp(run->command, "net") != 0 || !run->port_count))
		return "this run does not test it";
	if (run->port_list.state == FACT_KNOWN ? run->port_count || wanted
					       : !run->failure || wanted)
		return NULL;
	return run->port_list.state == FACT_KNOWN ? "the machine has no InfiniBand or RoCE port"
						  : "the run did not finish";
}

/* Ports for storage or management count only where more are expected than there can be rails. */
void judge_port_count(const struct subject *subject, struct answer *answer)
{
	const struct run *run = subject->run;
	double rails = 0;
	double active = 0;
	double unreadable = 0;
	double others = 0;

	array_each(port, run->ports, run->port_count) {
		rails += port->is_rail;
		active += port->is_rail && port->state == PORT_ACTIVE;
		unreadable += port->is_rail && port->state == PORT_UNREADABLE;
		others += !port->is_rail && !port->manages_switches && port->state == PORT_ACTIVE;
	}
	active += fmin(others, fmax(subject->limit.fail - fmax(rails, run_gpu_total(run)), 0));
	answer->excused = active + unreadable >= subject->limit.fail;
	found(answer, active, "%g network port%s active", active, active == 1 ? " is" : "s are");
	because(answer, CAUSE_NETWORK_PORT,
		"Linux shows %g rail%s and %g other port%s, and the state of %g cannot be read",
		rails, plural(rails), (double)run->port_count - rails,
		plural((double)run->port_count - rails), unreadable);
}

/* The best of the active ports of its kind, itself included. */
static struct port best_of_kind(const struct subject *subject, bool leniently)
{
	struct port best = { 0 };

	array_each(other, subject->run->ports, subject->run->port_count) {
		if (other->state != PORT_ACTIVE ||
		    !ports_are_alike(subject->port, other, leniently))
			continue;
		best.state = PORT_ACTIVE;
		best.gbit = fmax(best.gbit, other->gbit);
		best.pcie_gbps = fmax(best.pcie_gbps, other->pcie_gbps);
	}
	return best;
}

/* If all of a kind are stuck, the subnet manager is away. */
void judge_port_state(const struct subject *subject, struct answer *answer)
{
	const struct port *port = subject->port;
	bool stuck = port->state == PORT_STUCK;
	bool alone = stuck && best_of_kind(subject, true).state == PORT_ACTIVE;

	found_fault(answer,
		    port->is_virtual ? FAULT_NONE
		    : alone          ? FAULT_MAJOR
				     : minor_if(stuck || port->state == PORT_DROPPED),
		    "port %s is %s%s", port->name, port->state_name,
		    !stuck  ? ", and was up before"
		    : alone ? ", where others of its kind are ACTIVE"
			    : ", and none of its kind is ACTIVE");
	because(answer, CAUSE_NETWORK_PORT, "Linux shows that state");
	answer->excused = alone && best_of_kind(subject, false).state != PORT_ACTIVE;
}

static void hold_port_to(const struct port *port, struct port best, struct answer *answer)
{
	/* A lesser slot matters only as far as the port could fill the better one. */
	double pcie_below = 100 * (1 - port->pcie_gbps / fmin(best.pcie_gbps, port->gbit / 8));

	found(answer, port->gbit > 0 ? 100 * (1 - port->gbit / best.gbit) : 0,
	      "port %s runs at %g Gb/s, where others of its kind run at %g", port->name, port->gbit,
	      best.gbit);
	if (port->pcie_gbps > 0 && pcie_below > answer->value)
		found(answer, pcie_below,
		      "port %s has %.1f GB/s of PCIe, where others of its kind have %.1f",
		      port->name, port->pcie_gbps, best.pcie_gbps);
}

/* Where the kind of a port cannot be read, another may only seem to be of it. */
void judge_port_rate(const struct subject *subject, struct answer *answer)
{
	const struct port *port = subject->port;
	const struct run *baseline = subject->run->criteria.baseline;
	double before = baseline ? baseline->rails.gbit : 0;
	double usual = fmax(before, rails_of_fleet(subject).gbit);

	if (port->state != PORT_ACTIVE) {
		found_fault(answer, FAULT_NONE, "it is not active");
		return;
	}
	hold_port_to(port, best_of_kind(subject, false), answer);

	enum verdict surely = limit_judge(subject->limit, answer->value);

	hold_port_to(port, best_of_kind(subject, true), answer);
	because(answer, CAUSE_NETWORK_PORT, "it has trained to less");
	answer->excused = limit_judge(subject->limit, answer->value) > surely;
	if (!port->is_rail || !(port->gbit > 0 && pct_below(port->gbit, usual) > answer->value))
		return;
	found(answer, pct_below(port->gbit, usual), "port %s runs at %g Gb/s, where %s %g",
	      port->name, port->gbit,
	      usual == before ? "the baseline has" : "the fleet's rails run at", usual);
	answer->excused = false;
}

/* A narrow counter fills up on sound ports too, and the wider ones show the same faults. */
void judge_port_errors(const struct subject *subject, struct answer *answer)
{
	const struct port *port = subject->port;

	if (!port->counts_errors)
		answer->inapplicable = "no port has error counters that can be read";
	found(answer, port->new_errors, "the errors of port %s rose by %.0f: %s", port->name,
	      port->new_errors, port->rising);
	because(answer, CAUSE_NETWORK_PORT, "a sound link has none");
	if (!port->full_counter || port->state != PORT_ACTIVE ||
	    limit_judge(subject->limit, port->new_errors) != VERDICT_PASS)
		return;
	found_fault(answer, port->fills_soon ? FAULT_MINOR : FAULT_MAJOR,
		    "%s of port %s is stuck at its maximum", port->full_counter, port->name);
	because(answer, CAUSE_FULL_COUNTER, "it cannot show new errors");
	answer->excused = !port->fills_soon;
}

void judge_port_retries(const struct subject *subject, struct answer *answer)
{
	const struct port *port = subject->port;

	if (isnan(port->new_retries))
		answer->inapplicable = "no port has such counters";
	found(answer, port->new_retries, "port %s lost or repeated %.0f packets: %s", port->name,
	      port->new_retries, port->retrying);
	because(answer, CAUSE_PACKET_LOSS, "a lossless fabric has none");
}
