#include "judge/check/cause.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

static const struct {
	const char *name;
	const char *advice;
} causes[] = {
	[CAUSE_NOT_TESTED] = { .name = "not tested",
			       .advice = "Clear what stopped the test, and look for Xid errors in "
					 "the kernel's log." },
	[CAUSE_BAD_REPORT] = { .name = "bad report",
			       .advice = "Check again, and judge the report as gpusol wrote it." },
	[CAUSE_UNLIKE_BASELINE] = { .name = "unlike baseline",
				    .advice = "Give --baseline a report of gpusol check from this "
					      "kind of GPU." },
	[CAUSE_NO_SENSORS] = { .name = "no sensors",
			       .advice = "See that nvidia-smi works here, or go without by --limit "
					 "ITEM=off." },
	[CAUSE_ANOTHER_PROCESS] = { .name = "another process",
				    .advice = "Check again when the GPU is idle; nvidia-smi on the "
					      "host shows who has it." },
	[CAUSE_MISSING_GPU] = { .name = "missing GPU",
				.advice = "Compare lspci -d 10de: with nvidia-smi -L, and look for "
					  "Xid 79 in the kernel's log." },
	[CAUSE_HIDDEN_GPU] = { .name = "hidden GPU",
			       .advice = "Run on the host, outside any job, with "
					 "CUDA_VISIBLE_DEVICES unset." },
	[CAUSE_EXTRA_GPU] = { .name = "extra GPU",
			      .advice = "Correct --expect-gpus, or the node's inventory." },
	[CAUSE_LOW_CLOCK] = { .name = "low clock",
			      .advice = "Look for locked or application clocks with nvidia-smi -q "
					"-d CLOCK, and reset them." },
	[CAUSE_HEAT] = { .name = "heat",
			 .advice = "Check the fans or coolant, the inlet temperature and the heat "
				   "sink." },
	[CAUSE_POWER_BRAKE] = { .name = "power brake",
				.advice = "Check the power supplies and cables, and the BMC's "
					  "event log." },
	[CAUSE_POWER_CAP] = { .name = "power cap",
			      .advice = "Compare the power limit with its default: nvidia-smi -q "
					"-d POWER." },
	[CAUSE_DRIVER] = { .name = "driver",
			   .advice = "The GPU is not at fault. Try another driver release, or copy "
				     "with a kernel." },
	[CAUSE_SLOW_MEMORY] = { .name = "slow memory",
				.advice = "Reset the GPU and check again; if it stays slow, run "
					  "the vendor's diagnostics." },
	[CAUSE_BAD_MEMORY] = { .name = "bad memory",
			       .advice = "Take the GPU out of service, save nvidia-smi -q -d "
					 "ECC,ROW_REMAPPER, and run the vendor's diagnostics." },
	[CAUSE_PENDING_REMAP] = { .name = "pending remap",
				  .advice = "Reset the GPU when it is idle, so that the spare row "
					    "takes over." },
	[CAUSE_NARROW_LINK] = { .name = "narrow link",
				.advice = "Reseat the card and its riser or cables. If it has "
					  "fewer lanes by design, give --limit pcie-width=N." },
	[CAUSE_SLOW_LINK] = { .name = "slow link",
			      .advice = "Check the slot's speed in the firmware, then reseat the "
					"card. If it is slower by design, give --limit "
					"pcie-speed=N." },
	[CAUSE_SLOT] = { .name = "slot",
			 .advice = "Move the card to a better slot, or accept this one with "
				   "--limit pcie-speed=N or pcie-width=N." },
	[CAUSE_LINK_ERRORS] = { .name = "link errors",
				.advice = "Look for AER messages in the kernel's log, and reseat "
					  "the card and its riser or cables." },
	[CAUSE_REMOTE_MEMORY] = { .name = "remote memory",
				  .advice = "Run with CPUs and memory near the GPU allowed; gpusol "
					    "topo shows which." },
	[CAUSE_SHARED_UPLINK] = { .name = "shared uplink",
				  .advice = "See with gpusol topo which GPUs share a switch, and "
					    "check the whole node when it is idle." },
	[CAUSE_HOST] = { .name = "host",
			 .advice = "Check the host's memory channels, the IOMMU's mode and the "
				   "PCIe payload size; a virtual machine also costs." },
	[CAUSE_PEER_DATA] = { .name = "peer path",
			      .advice = "Suspect the IOMMU or ACS on a PCIe route, and Fabric "
					"Manager or the links on NVLink." },
	[CAUSE_PEER_LINK] = { .name = "peer link",
			      .advice = "Compare nvidia-smi nvlink -s and nvidia-smi topo -m with "
					"a good node's." },
};

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

const char *cause_advice(enum cause cause)
{
	return causes[cause].advice;
}

struct diagnosis diagnosis(enum cause cause, const char *format, ...)
{
	struct diagnosis result = { .cause = cause };
	va_list args;

	va_start(args, format);
	vsnprintf(result.evidence, sizeof(result.evidence), format, args);
	va_end(args);
	return result;
}

static struct diagnosis diagnose_slowdown(const struct load *load)
{
	/* A hardware slowdown that names no reason is the board's signal, like the brake. */
	enum cause cause = strstr(load->throttle, "thermal") ? CAUSE_HEAT : CAUSE_POWER_BRAKE;

	if (isnan(load->temperature_c))
		return diagnosis(cause, "under load it is throttled by %s", load->throttle);
	return diagnosis(cause, "under load it is at %g C and throttled by %s", load->temperature_c,
			 load->throttle);
}

struct diagnosis diagnose_device(const struct evidence *evidence)
{
	const struct load *load = &evidence->load;
	double rated = get_number(evidence->gpu, "rated_clock_mhz");

	if (load->slowdown_pct > 0)
		return diagnose_slowdown(load);
	/* Even a little: it is enough to set a GPU apart from its like. */
	if (load->memory_mhz < 0.99 * rated)
		return diagnosis(CAUSE_LOW_CLOCK,
				 "the memory runs at %g MHz under load, where %g MHz is rated",
				 load->memory_mhz, rated);
	if (strstr(load->throttle, "application-clocks"))
		return diagnosis(CAUSE_LOW_CLOCK, "its clocks are held down by a setting");
	if (load->power_capped)
		return diagnosis(CAUSE_POWER_CAP,
				 "under load its power limit holds the SM clock down");
	if (isnan(load->memory_mhz))
		return diagnosis(CAUSE_SLOW_MEMORY, "its clock could not be read");
	return diagnosis(CAUSE_SLOW_MEMORY, "the memory runs at %g MHz and nothing throttles it",
			 load->memory_mhz);
}

double link_standard_gbps(const struct evidence *evidence, const struct limits *limits)
{
	bool accepted =
		limits->items[ITEM_PCIE_SPEED].given || limits->items[ITEM_PCIE_WIDTH].given;

	return get_number(evidence->link, accepted ? "ceiling_gbps" : "capable_gbps");
}

const json_t *link_degraded(const struct evidence *evidence, const char *key)
{
	autofree char *capable = xasprintf("capable_%s", key);
	const json_t *link = evidence->link;
	const json_t *own = get_number(link, key) < get_number(link, capable) ? link : NULL;

	if (!(get_number(link, "ceiling_gbps") < get_number(link, "capable_gbps")))
		return own;
	json_each(bridge, evidence->bridges)
		if (!get_flag(bridge, "emulated") &&
		    has_text(bridge, "port", get_text(link, "slowest_port")) &&
		    get_number(bridge, key) <
			    fmin(get_number(bridge, capable), get_number(own, key)))
			return bridge;
	return own;
}

struct diagnosis diagnose_training(enum cause cause, const json_t *link)
{
	return diagnosis(
		cause, "under load the link%s%s runs at Gen%g x%g, where its ends can do Gen%g x%g",
		get(link, "bridge") ? " above bridge " : "", get_text(link, "bridge"),
		get_number(link, "generation"), get_number(link, "width"),
		get_number(link, "capable_generation"), get_number(link, "capable_width"));
}

struct diagnosis diagnose_peer(const struct rate *push)
{
	return diagnosis(CAUSE_PEER_LINK, "it gets %.1f GB/s, and its route is %s", push->gbps,
			 get_text(push->row, "route"));
}

static struct diagnosis excusing(struct diagnosis excuse)
{
	excuse.excuses = true;
	return excuse;
}

struct diagnosis diagnose_link(const struct evidence *evidence, const struct rate *rate,
			       const struct limits *limits, bool crowded)
{
	const json_t *narrow = link_degraded(evidence, "width");
	const json_t *slow = link_degraded(evidence, "generation");

	if (narrow && !limits->items[ITEM_PCIE_WIDTH].given)
		return diagnose_training(CAUSE_NARROW_LINK, narrow);
	if (slow && !limits->items[ITEM_PCIE_SPEED].given)
		return diagnose_training(CAUSE_SLOW_LINK, slow);
	if (json_is_false(get(rate->row, "local")))
		return excusing(
			diagnosis(CAUSE_REMOTE_MEMORY,
				  "the host's pages were on node %g, which is not near the GPU",
				  get_number(rate->row, "observed_node")));
	if (evidence_rise(evidence, "pcie_replays") > 0)
		return diagnosis(CAUSE_LINK_ERRORS, "the link had to send packets again");
	if (evidence->load.slowdown_pct > 0)
		return diagnose_slowdown(&evidence->load);
	if (crowded)
		return excusing(diagnosis(CAUSE_SHARED_UPLINK,
					  "the link is as it should be, but GPUs that were busy or "
					  "outside this run may share its way to the host"));
	return diagnosis(CAUSE_HOST, "the link is as it should be, and the pages were %s",
			 get(rate->row, "local") ? "near the GPU" : "at an unknown distance");
}
