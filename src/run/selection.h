/* Choosing GPUs by index, range, UUID or PCI address. */
#pragma once

#include "base/units.h"
#include "report/value.h"

/* Checks the spelling alone, so that a mistake shows even without a driver. */
int selection_check(const char *name, struct error *err);

/*
 * Removes from an array of objects with "index", "uuid" and "pci" those that no name matches.
 * No names keep all. Fails with STATUS_USAGE if a name matches nothing, or a UUID more than one.
 */
int selection_apply(const struct list *names, json_t *gpus, struct error *err);
