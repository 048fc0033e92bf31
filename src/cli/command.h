/* The commands, and a command line as parsed for one. */
#pragma once

#include "cli/options.h"
#include "gpu/user_ptx.h"
#include "judge/findings/closing.h"
#include "render/render.h"
#include "run/run.h"

/* A file that the command writes. */
struct output {
	const char *option;
	char *path;                  /* a pattern, until output_prepare() */
	const struct format *format; /* NULL if it is not the report, and the command saves it */
};

struct request {
	const struct command *command;
	char *const *argv;           /* as typed */
	struct list arguments;       /* what is not an option */
	struct list inputs;          /* the arguments, and the files that options name to be read */
	const struct format *format; /* for standard output; NULL prints nothing */
	bool details;                /* whether the format "table" leaves nothing out */
	struct output *outputs;
	size_t output_count;
	struct timespec start;
	char *host_name;          /* NULL for the machine's own */
	struct list method_names; /* until the catalogue is complete, and they become the plan's */
	struct user_ptx user_ptx; /* likewise */
	struct plan plan;
};

struct command {
	const char *name;
	const char *summary;
	const char *arguments;   /* for the usage line; NULL if it takes none */
	struct option_group own; /* counts as the first group */
	const struct option_group *shared[12];
	/* Of plan.settings, which starts as zeros. */
	size_t settings_size;
	/* Frees what the settings hold. May be absent. */
	void (*release)(void *settings);

	/* It passes over the comparisons among its inputs, and may replace no other report. */
	bool compares;
	/* Why --method may not name this, as in "is not a copy"; NULL if it may. May be absent. */
	const char *(*refuses)(const struct means *means);
	/* What its workers do. Absent if it needs no driver. */
	const struct experiment *experiment;
	/* Keeps its workers off some GPUs. May be absent. */
	admission_fn *admits;
	/* Absent if its workers just run side by side. */
	conduct_fn *conduct;
	/* Adds what follows from the measurements, even from an interrupted run. May be absent. */
	void (*conclude)(json_t *report);
	/* The same from the engine's facts and cells. May be absent. */
	summary_fn *summarise;
	/* Does the command. Absent if command_measure() is all it takes. */
	enum exit_status (*run)(const struct request *request);
};

/* All of them, and then NULL. */
extern const struct command *const commands[];

extern const struct command command_copy;
extern const struct command command_occupancy;
extern const struct command command_host;
extern const struct command command_peer;
extern const struct command command_sweep;
extern const struct command command_net;
extern const struct command command_collective;
extern const struct command command_explain;
extern const struct command command_streams;
extern const struct command command_memory;
extern const struct command command_compute;
extern const struct command command_check;
extern const struct command command_compare;
extern const struct command command_info;
extern const struct command command_topo;
extern const struct command command_report;

/* Exits after --help and --version, and with EXIT_USAGE after a mistake. */
void request_parse(struct request *request, int argc, char **argv);
void request_free(struct request *request);

/* Fills the request from the words after the command's name. `words[0]` is for messages. */
void request_read_words(struct request *request, int count, char **words, const char *help);
void request_add_argument(struct request *request, const char *text);

/* Starts the report of this request. */
json_t *request_new_report(const struct request *request);

/* Does nothing if the plan has it already. */
void plan_add_method(struct plan *plan, struct means means);

/* The `refuses` of a command that measures only copies. */
const char *refuse_all_but_copies(const struct means *means);
