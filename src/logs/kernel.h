/* The faults of GPUs, NVSwitches and PCIe links in the last boot of a kernel's log. */
#pragma once

#include "report/value.h"

/* Distinct events of each kind, so that a storm of one kind cannot crowd out another. */
#define KERNEL_EVENT_LIMIT 1000

struct kernel_log {
	json_t *events; /* an object; its values are rows of "kernel_log", without their "gpus" */
	bool wrapped;   /* the start of the boot is not in it */
	size_t dropped; /* lines of events beyond the limit */
};

void kernel_log_free(struct kernel_log *log);

/*
 * Reads /dev/kmsg, a copy of it, or what dmesg, journalctl or syslog wrote. "-" is standard input.
 * Fails with STATUS_USAGE, and then leaves the log all zeros.
 */
int kernel_log_read(struct kernel_log *log, const char *path, struct error *err);
