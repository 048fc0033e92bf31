/* What the fake's links offer to its other files. */
#pragma once

#include "fake.h"

/* links.c */

/* Whether the GPU's pattern "KEY.PEER" matches work on the memory of that peer. */
bool fake_pair_matches(const char *key, const struct work *work);

/* Whether the current context has access to the memory of that GPU, or to PINNED memory. */
bool fake_has_access(int owner);

/* The links have fallen idle. */
void fake_links_rest(void);

/* numa.c */

/* The node of a host address, or -1 if the fake is not playing libnuma. */
int fake_node_of(CUdeviceptr address);
