#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/message.h"
#include "cli/collect.h"
#include "cli/command.h"
#include "cli/output.h"
#include "experiments/sweep/target.h"
#include "process/child.h"
#include "run/worker.h"

/* For what argp prints. Reports check their own writing. */
static void check_stdout(void)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return;
	message("cannot write to standard output: %s", strerror(errno));
	_exit(EXIT_USAGE);
}

static void prepare_process(void)
{
	/* A closed standard stream must stay unusable, and not become the next file opened. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_RDONLY) != fd)
			exit(EXIT_USAGE);

	/* A closed pipe and a file size limit are errors to report, like a full disk. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	atexit(check_stdout);

	/* Text is UTF-8 and numbers have a point, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");
}

int main(int argc, char **argv)
{
	struct request request;

	prepare_process();
	if (argc > 0 && !strcmp(argv[0], TARGET_NAME))
		return (int)target_main();
	request_parse(&request, argc, argv);

	const struct command *command = request.command;

	if (command->experiment && !strcmp(argv[0], WORKER_NAME))
		worker_main(command->experiment, &request.plan);
	output_prepare(&request);

	enum exit_status status = command->run ? command->run(&request) : command_measure(&request);

	request_free(&request);
	return (int)status;
}
