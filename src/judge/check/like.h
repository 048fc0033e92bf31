/* Setting a GPU beside its like, in its own node or in a baseline. */
#pragma once

#include "judge/check/finding.h"

/*
 * An array with the profile of each GPU whose evidence is sound and has a rate: what
 * kind it is, and for each rate its "gbps" and "bytes".
 */
json_t *like_profiles(const struct dossier *dossier, const struct limits *limits);

/* like-memory, like-link and uplink by the node's profiles, then the two baseline items. */
void judge_like(struct hearing *hearing, const json_t *profiles);
