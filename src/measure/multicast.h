/* A multicast group of NVSwitch, which NCCL's NVLS needs and no copy uses. */
#pragma once

#include "base/units.h"
#include "gpu/driver.h"

bool multicast_is_offered(int index);

/* Makes the smallest group of those GPUs, and binds memory of each. It lasts until the exit. */
int multicast_bind(const struct numbers *gpus, size_t *bytes, struct error *err);
