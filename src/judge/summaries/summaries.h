/*
 * What each measuring command's figures mean, and the columns and tables that follow from them.
 * A summary describes. What is wrong is for the engine's findings, which follow it.
 */
#pragma once

#include "judge/findings/closing.h"

summary_fn copy_summarise, occupancy_summarise, host_summarise, peer_summarise, sweep_summarise,
	net_summarise, collective_summarise, streams_summarise, memory_summarise, compute_summarise;
