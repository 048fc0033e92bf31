#include "cli/command.h"

const struct command *const commands[] = {
	&command_copy,      &command_check, &command_memory, &command_compute,    &command_host,
	&command_peer,      &command_sweep, &command_net,    &command_collective, &command_streams,
	&command_occupancy, &command_info,  &command_topo,   &command_explain,    &command_compare,
	&command_report,    NULL,
};
