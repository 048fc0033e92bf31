#include "cli/command.h"
#include "experiments/links/peer.h"
#include "judge/summaries/summaries.h"

static void start(void *settings)
{
	((struct peer_settings *)settings)->crossing.sampling = SAMPLING_PEER;
}

static const struct option_row options[] = {
	{ OPTION("--direction", "LIST", read_either), SETTING(crossing_settings, directions),
	  .each = true, .either = { "push", "pull" },
	  .help = "push (to the peer) or pull (from it); default: both" },
	{ OPTION("--self", NULL, read_on), SETTING(peer_settings, self),
	  .help = "Also pair each GPU with itself, through two contexts" },
	{ 0 },
};

const struct command command_peer = {
	.name = "peer",
	.summary = "Measure every pair of GPUs against its route",
	.own = { .rows = options, .start = start },
	.shared = { &options_crossing, &options_size, &options_methods, OPTIONS_MEASURING },
	.settings_size = sizeof(struct peer_settings),
	.refuses = refuse_all_but_copies,
	.experiment = &peer_experiment,
	.summarise = peer_summarise,
};
