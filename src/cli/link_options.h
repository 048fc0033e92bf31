/* The options that host and peer share. */
#pragma once

#include "cli/options.h"
#include "experiments/links/crossing.h"

/* --no-duplex and --no-latency. The command's settings must start with a crossing_settings. */
extern const struct argp options_crossing;

/* Reads a list of one or both of two words, and adds them to `chosen`. */
void option_either(const char *option, const char *text, const char *first, const char *second,
		   bool chosen[2]);
