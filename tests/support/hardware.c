#include "support/hardware.h"

#include <sys/wait.h>
#include <unistd.h>

#include "gpu/catalogue.h"

struct gpu *hardware_open(void)
{
	static struct catalogue catalogue;
	static struct gpu gpu;
	struct error err = { 0 };

	assert_works(catalogue_init(&catalogue, &err));
	assert_works(driver_open(&err));
	assert_works(gpu_open(&gpu, 0, &catalogue, &err));
	return &gpu;
}

/* Asks in a child: Check forks for each test, and CUDA does not survive a fork. */
const char *hardware_missing(void)
{
	struct error err = { 0 };
	pid_t pid = fork();
	int status = -1;

	if (pid == 0)
		_exit(driver_open(&err) < 0);
	waitpid(pid, &status, 0);
	return status == 0 ? NULL : "there is no working NVIDIA driver";
}
