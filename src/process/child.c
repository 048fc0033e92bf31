#include "process/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"

#define POLL_MICROSECONDS 1000

void child_withhold_descriptors(void)
{
	DIR *open_now = opendir("/proc/self/fd");

	for (const struct dirent *entry; open_now && (entry = readdir(open_now));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO)
			fcntl(fd, F_SETFD, FD_CLOEXEC);
	}
	if (open_now)
		closedir(open_now);
}

/* SIGINT and SIGTERM stay blocked, as in the parent, which alone decides when a worker ends. */
static _Noreturn void become_child(char *const *argv, int channel, int output, pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
	    close(STDIN_FILENO) == 0 && open("/dev/null", O_RDONLY) == STDIN_FILENO &&
	    dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
	    dup2(channel, WORKER_FD) >= 0 && fcntl(WORKER_FD, F_SETFD, 0) == 0)
		execv("/proc/self/exe", argv);
	_exit(127);
}

int child_start_as(struct child *child, char *const *argv, int output, json_t *task,
		   struct error *err)
{
	pid_t parent = getpid();
	int ends[2];

	*child = (struct child){ .channel.fd = -1, .output = -1 };
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return fail(err, STATUS_ERROR, "cannot start a worker: %s", strerror(errno));

	pid_t pid = fork();

	if (pid == 0)
		become_child(argv, ends[1], output, parent);
	if (pid < 0)
		error_set(err, STATUS_ERROR, "cannot start a worker: %s", strerror(errno));
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return -1;
	}
	child->pid = pid;
	child->channel.fd = ends[0];
	channel_send(&child->channel, json_incref(task));
	return 0;
}

int child_start(struct child *child, char *const *argv, json_t *task, struct error *err)
{
	static char name[] = WORKER_NAME;
	autofree char **arguments = NULL;
	size_t count = 0;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return fail(err, STATUS_ERROR, "cannot start a worker: %s", strerror(errno));
	array_append(arguments, count, name);
	while (*argv++)
		array_append(arguments, count, *argv);

	int result = child_start_as(child, arguments, ends[1], task, err);

	close(ends[1]);
	if (result < 0)
		close(ends[0]);
	else
		child->output = ends[0];
	return result;
}

void child_relay(const struct child *child)
{
	int size;

	if (!child->pid || ioctl(child->output, FIONREAD, &size) < 0 || size <= 0)
		return;

	autofree char *text = xcalloc((size_t)size, 1);

	if (read(child->output, text, (size_t)size) == size)
		fwrite(text, 1, (size_t)size, stderr);
}

static int reap(const struct child *child, double deadline)
{
	for (int status;; usleep(POLL_MICROSECONDS)) {
		bool ended = waitpid(child->pid, &status, WNOHANG) == child->pid;

		child_relay(child);
		if (ended || clock_awake() >= deadline)
			return ended ? status : -1;
	}
}

int child_stop_by(struct child *child, double kill_time, double end_time)
{
	if (!child->pid)
		return 0;

	int status = reap(child, fmin(kill_time, end_time));

	if (status < 0) {
		kill(child->pid, SIGKILL);
		status = reap(child, end_time);
	}
	channel_close(&child->channel);
	if (child->output >= 0)
		close(child->output);
	child->pid = 0;
	return status;
}

int child_stop(struct child *child, double grace)
{
	double kill_time = clock_awake() + grace;

	return child_stop_by(child, kill_time, kill_time + KILL_WAIT_SECONDS);
}
