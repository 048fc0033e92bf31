/* Choosing a kernel and its shape by trying them. The winner differs between cards. */
#pragma once

#include "measure/transfer.h"

/*
 * Fills in whichever of the kernel and the shape a ptx transfer leaves open. The search's samples
 * are thrown away: the luckiest of many would flatter the winner.
 */
int search_complete(struct transfer *transfer, struct error *err);

/*
 * The same, with the paced kernels among the contenders. Their timetable assumes local memory and a
 * GPU to themselves, and they can lose more than a slower memory does. So they are for one figure,
 * and not for rates that are set against one another without a new search.
 */
int search_fastest(struct transfer *transfer, struct error *err);
