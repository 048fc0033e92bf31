#include "judge/rules/cause.h"

/* clang-format off */
static const struct {
	const char *name;
	const char *advice;
} causes[] = {
	[CAUSE_NOT_TESTED] = { "not tested",
	  "Clear what stopped the test, and look for Xid errors in the kernel's log." },
	[CAUSE_LIGHT_LOAD] = { "light load",
	  "Look for locked clocks with nvidia-smi -q -d CLOCK, and burn in again for a minute or "
	  "more." },
	[CAUSE_PARTIAL_LOAD] = { "no cuBLAS",
	  "Install cuBLAS, or add its directory to LD_LIBRARY_PATH, and burn in again without "
	  "--method." },
	[CAUSE_PEER_PCIE] = { "PCIe route",
	  "Look for ACS on the PCIe switches between the two, and for an IOMMU that translates: "
	  "either sends their traffic through the CPU." },
	[CAUSE_FULL_COUNTER] = { "full counter",
	  "Reset the port's counters with perfquery -R, and check again." },
	[CAUSE_BAD_REPORT] = { "bad report",
	  "Check again, and judge the report as gpusol wrote it." },
	[CAUSE_UNLIKE_BASELINE] = { "unlike baseline",
	  "Give --baseline a report of gpusol check from this kind of GPU." },
	[CAUSE_NO_SENSORS] = { "no sensors",
	  "See that nvidia-smi works here, or go without by --limit ITEM=off." },
	[CAUSE_ANOTHER_PROCESS] = { "another process",
	  "Check again when the GPU is idle; nvidia-smi on the host shows who has it." },
	[CAUSE_MISSING_GPU] = { "missing GPU",
	  "Compare lspci -d 10de: with nvidia-smi -L, and look for Xid 79 in the kernel's log." },
	[CAUSE_HIDDEN_GPU] = { "hidden GPU",
	  "Run on the host, outside any job, with CUDA_VISIBLE_DEVICES unset." },
	[CAUSE_EXTRA_GPU] = { "extra GPU",
	  "Correct --expect-gpus, or the node's inventory." },
	[CAUSE_NO_DRIVER] = { "driver not running",
	  "Mend what the error names, and see that nvidia-smi works." },
	[CAUSE_DEAD_GPU] = { "dead GPU",
	  "Take the node out of service, save the kernel's log, and cycle its power; if it "
	  "happens again, return the card." },
	[CAUSE_NEEDS_RESET] = { "needs a reset",
	  "Drain the node, reset the GPU with nvidia-smi -r or reboot, and check again." },
	[CAUSE_XID] = { "Xid",
	  "Save the kernel's log and the output of nvidia-bug-report.sh, reset the GPU, and check "
	  "again." },
	[CAUSE_FABRIC] = { "fabric",
	  "Read Fabric Manager's log. Just after a boot, let the links finish training and check "
	  "again." },
	[CAUSE_POWER_LIMIT] = { "power limit",
	  "Restore it with nvidia-smi -pl, or accept it with --limit power-limit=WATTS." },
	[CAUSE_WORN_MEMORY] = { "worn memory",
	  "Watch nvidia-smi -q -d ECC,ROW_REMAPPER, and run the vendor's diagnostics if the "
	  "counts go on rising." },
	[CAUSE_NETWORK_PORT] = { "network port",
	  "Check the cable, the transceivers and the switch's port, and that the subnet manager "
	  "runs." },
	[CAUSE_FEWER_SMS] = { "fewer SMs",
	  "Compare its part number and VBIOS with the others', or accept it with --limit "
	  "sm-count=N." },
	[CAUSE_ECC_OFF] = { "ECC off",
	  "Turn it on with nvidia-smi -e 1 and a reset, or accept it with --limit ecc-mode=off." },
	[CAUSE_LOW_CLOCK] = { "low clock",
	  "Look for locked or application clocks with nvidia-smi -q -d CLOCK, and reset them." },
	[CAUSE_HEAT] = { "heat",
	  "Check the fans or coolant, the inlet temperature and the heat sink." },
	[CAUSE_POWER_BRAKE] = { "power brake",
	  "Check the power supplies and cables, and the BMC's event log." },
	[CAUSE_POWER_CAP] = { "power cap",
	  "Compare the power limit with its default: nvidia-smi -q -d POWER." },
	[CAUSE_DRIVER] = { "driver",
	  "The GPU is not at fault. Try another driver release, or copy with a kernel." },
	[CAUSE_SLOW_MEMORY] = { "slow memory",
	  "Reset the GPU and check again; if it stays slow, run the vendor's diagnostics." },
	[CAUSE_BAD_MEMORY] = { "bad memory",
	  "Take the GPU out of service, save nvidia-smi -q -d ECC,ROW_REMAPPER, and run the "
	  "vendor's diagnostics." },
	[CAUSE_BAD_SM] = { "bad SM",
	  "Take the GPU out of service, and distrust its recent results. If a reset does not mend "
	  "it, return the card." },
	[CAUSE_PENDING_REMAP] = { "pending remap",
	  "Reset the GPU when it is idle, so that the spare row takes over." },
	[CAUSE_NARROW_LINK] = { "narrow link",
	  "Reseat the card and its riser or cables. If it has fewer lanes by design, give --limit "
	  "pcie-width=N." },
	[CAUSE_SLOW_LINK] = { "slow link",
	  "Check the slot's speed in the firmware, then reseat the card. If it is slower by "
	  "design, give --limit pcie-speed=N." },
	[CAUSE_SLOT] = { "slot",
	  "Move the card to a better slot, or accept this one with --limit pcie-speed=N or "
	  "pcie-width=N." },
	[CAUSE_LINK_ERRORS] = { "link errors",
	  "Look for AER messages in the kernel's log, and reseat the card and its riser or "
	  "cables." },
	[CAUSE_REMOTE_MEMORY] = { "remote memory",
	  "Run with CPUs and memory near the GPU allowed; gpusol topo shows which." },
	[CAUSE_SHARED_UPLINK] = { "shared uplink",
	  "See with gpusol topo which GPUs share a switch, and check the whole node when it is "
	  "idle." },
	[CAUSE_HOST] = { "host",
	  "Check the host's memory channels, the IOMMU's mode and the PCIe payload size; a "
	  "virtual machine also costs. If other GPUs are faster, check this one's riser, switch "
	  "and NUMA node." },
	[CAUSE_PEER_DATA] = { "peer path",
	  "Suspect the IOMMU or ACS on a PCIe route, and Fabric Manager or the links on NVLink." },
	[CAUSE_PEER_LINK] = { "peer link",
	  "Compare nvidia-smi nvlink -s and nvidia-smi topo -m with a good node's." },
	[CAUSE_NETWORK_DATA] = { "network data",
	  "Trust neither node until other partners have cleared it." },
	[CAUSE_NO_RDMA] = { "no RDMA",
	  "Look at UCX_TLS, at whether ucx_info -d lists the port on both nodes, and in a "
	  "container at /dev/infiniband." },
	[CAUSE_NO_GPUDIRECT] = { "no GPUDirect RDMA",
	  "Look for nvidia_peermem or dma-buf on both nodes." },
	[CAUSE_OWN_KERNEL] = { "your kernel",
	  "Look at its bounds and its launch. This says nothing of the GPU." },
	[CAUSE_NO_REPORT] = { "no report",
	  "See whether the host is up, and run gpusol on it." },
	[CAUSE_NOT_COMPARED] = { "not compared",
	  "Run the same command on every host, or gpusol check." },
	[CAUSE_REPLACED] = { "replaced card",
	  "If the card was replaced, remove the older reports." },
	[CAUSE_EARLIER_FAULT] = { "earlier fault",
	  "Save the kernel's log, reboot, and burn in. If it comes back, return that part." },
	[CAUSE_NO_IMEX] = { "no IMEX channel",
	  "See that nvidia-imex runs, and that the job gets a channel in "
	  "/dev/nvidia-caps-imex-channels." },
	[CAUSE_NO_LICENCE] = { "no licence",
	  "See that nvidia-gridd runs and reaches its licence server." },
	[CAUSE_PACKET_LOSS] = { "packet loss",
	  "Check the cable, and the switches' flow and congestion control. A peer that died also "
	  "causes it." },
	[CAUSE_ACS] = { "ACS",
	  "On bare metal, turn ACS off in the firmware. A virtual machine needs it: turn on ATS in "
	  "the adapters." },
	[CAUSE_IOMMU] = { "IOMMU",
	  "Boot with iommu=pt, and check again." },
	[CAUSE_COLLECTIVE] = { "NCCL",
	  "Run gpusol collective with GPUSOL_NCCL_LOGS=DIRECTORY, and read the logs' warnings. In a "
	  "container, see that /dev/shm has room." },
	[CAUSE_NO_NVLS] = { "no NVLS",
	  "Restart Fabric Manager and reset the GPUs, and look at NCCL_NVLS_ENABLE and NCCL_ALGO." },
	[CAUSE_DEMAND] = { "not as demanded",
	  "Take it up with the supplier, or correct what is demanded." },
	[CAUSE_NOT_MEASURED] = { "not measured",
	  "Run a full check with the same --spec or --limit, on a node that has what is demanded." },
};
/* clang-format on */

const char *cause_name(enum cause cause)
{
	return causes[cause].name;
}

const char *cause_advice(enum cause cause)
{
	return causes[cause].advice;
}
