/* Choosing a kernel and its shape by trying them. The winner differs between cards. */
#pragma once

#include "measure/transfer.h"

/*
 * Fills in whichever of the kernel and the shape a ptx transfer leaves open. The search's samples
 * are thrown away: the luckiest of many would flatter the winner.
 */
int search_complete(struct transfer *transfer, struct error *err);
