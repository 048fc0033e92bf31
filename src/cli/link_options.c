#include "cli/link_options.h"

#include <strings.h>

enum {
	KEY_NO_DUPLEX = KEY_LONG,
	KEY_NO_LATENCY,
};

void option_either(const char *option, const char *text, const char *first, const char *second,
		   bool chosen[2])
{
	scoped(list_free) struct list words = { 0 };

	option_list(option, text, &words);
	for (size_t i = 0; i < words.count; i++) {
		if (!strcasecmp(words.items[i], first))
			chosen[0] = true;
		else if (!strcasecmp(words.items[i], second))
			chosen[1] = true;
		else
			usage_error("%s: '%s' is neither %s nor %s", option, words.items[i], first,
				    second);
	}
}

static void finish(struct crossing_settings *settings)
{
	if (!settings->directions[0] && !settings->directions[1])
		settings->directions[0] = settings->directions[1] = true;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct crossing_settings *settings = ((struct request *)state->input)->plan.settings;

	(void)arg;
	switch (key) {
	case ARGP_KEY_INIT:
		settings->duplex = settings->latency = true;
		settings->usual_bytes = CROSSING_BYTES;
		return 0;
	case KEY_NO_DUPLEX:
		settings->duplex = false;
		return 0;
	case KEY_NO_LATENCY:
		settings->latency = false;
		return 0;
	case ARGP_KEY_SUCCESS:
		finish(settings);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp options_crossing = {
	.parser = parse,
	.options =
		(const struct argp_option[]){
			{ .name = "no-duplex",
			  .key = KEY_NO_DUPLEX,
			  .doc = "Leave out both directions at once" },
			{ .name = "no-latency",
			  .key = KEY_NO_LATENCY,
			  .doc = "Leave out the latency" },
			{ 0 },
		},
};
