#include "cli/link_options.h"
#include "experiments/links/peer.h"
#include "judge/peer.h"

enum {
	KEY_DIRECTION = KEY_LONG,
	KEY_SELF,
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct peer_settings *settings = ((struct request *)state->input)->plan.settings;

	switch (key) {
	case ARGP_KEY_INIT:
		settings->crossing.sampling = SAMPLING_PEER;
		return 0;
	case KEY_DIRECTION:
		option_either("--direction", arg, "push", "pull", settings->crossing.directions);
		return 0;
	case KEY_SELF:
		settings->self = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option choices[] = {
	{ .name = "direction",
	  .key = KEY_DIRECTION,
	  .arg = "LIST",
	  .doc = "push (to the peer) or pull (from it); default: both" },
	{ .name = "self",
	  .key = KEY_SELF,
	  .doc = "Also pair each GPU with itself, through two contexts" },
	{ 0 },
};

static const struct argp own_options = { .options = choices, .parser = parse };

static const struct argp *const options[] = {
	&own_options, &options_crossing, &options_size, &options_methods, OPTIONS_MEASURING, NULL,
};

const struct command command_peer = {
	.name = "peer",
	.summary = "Measure every pair of GPUs against its route",
	.options = options,
	.settings_size = sizeof(struct peer_settings),
	.refuses = refuse_all_but_copies,
	.experiment = &peer_experiment,
	.conclude = peer_conclude,
};
