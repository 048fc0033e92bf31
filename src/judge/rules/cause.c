#include "judge/rules/cause.h"

static const struct {
	const char *name;
	const char *advice;
} causes[] = {
	[CAUSE_NOT_TESTED] = { .name = "not tested",
			       .advice = "Clear what stopped the test, and look for Xid errors in "
					 "the kernel's log." },
	[CAUSE_LIGHT_LOAD] = { .name = "light load",
			       .advice = "Look for locked clocks with nvidia-smi -q -d CLOCK, and "
					 "burn in again for a minute or more." },
	[CAUSE_PEER_PCIE] = { .name = "PCIe route",
			      .advice = "Look for ACS on the PCIe switches between the two, and "
					"for an IOMMU that translates: either sends their traffic "
					"through the CPU." },
	[CAUSE_FULL_COUNTER] = { .name = "full counter",
				 .advice = "Reset the port's counters with perfquery -R, and check "
					   "again." },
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
	[CAUSE_NO_DRIVER] = { .name = "driver not running",
			      .advice =
				      "Mend what the error names, and see that nvidia-smi works." },
	[CAUSE_DEAD_GPU] = { .name = "dead GPU",
			     .advice = "Take the node out of service, save the kernel's log, and "
				       "cycle its power; if it happens again, return the card." },
	[CAUSE_NEEDS_RESET] = { .name = "needs a reset",
				.advice = "Drain the node, reset the GPU with nvidia-smi -r or "
					  "reboot, and check again." },
	[CAUSE_XID] = { .name = "Xid",
			.advice = "Save the kernel's log and the output of nvidia-bug-report.sh, "
				  "reset the GPU, and check again." },
	[CAUSE_FABRIC] = { .name = "fabric",
			   .advice = "Read Fabric Manager's log. Just after a boot, let the links "
				     "finish training and check again." },
	[CAUSE_POWER_LIMIT] = { .name = "power limit",
				.advice = "Restore it with nvidia-smi -pl, or accept it with "
					  "--limit power-limit=WATTS." },
	[CAUSE_WORN_MEMORY] = { .name = "worn memory",
				.advice = "Watch nvidia-smi -q -d ECC,ROW_REMAPPER, and run the "
					  "vendor's diagnostics if the counts go on rising." },
	[CAUSE_NETWORK_PORT] = { .name = "network port",
				 .advice = "Check the cable, the transceivers and the switch's "
					   "port, and that the subnet manager runs." },
	[CAUSE_FEWER_SMS] = { .name = "fewer SMs",
			      .advice = "Compare its part number and VBIOS with the others', or "
					"accept it with --limit sm-count=N." },
	[CAUSE_ECC_OFF] = { .name = "ECC off",
			    .advice = "Turn it on with nvidia-smi -e 1 and a reset, or accept it "
				      "with --limit ecc-mode=off." },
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
	[CAUSE_BAD_SM] = { .name = "bad SM",
			   .advice = "Take the GPU out of service, and distrust its recent "
				     "results. If a reset does not mend it, return the card." },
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
				   "PCIe payload size; a virtual machine also costs. If other GPUs "
				   "are faster, check this one's riser, switch and NUMA node." },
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
