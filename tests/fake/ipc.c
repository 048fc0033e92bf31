/*
 * Memory shared between processes. With ipc_private=1 what the importer writes never reaches the
 * owner. ipc_kill=1 kills the first owner once its memory has been opened.
 */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "fake.h"

struct loan {
	pid_t pid;
	int fd;
	int gpu;
	uint64_t bytes;
};

/* Puts a file in memory under the allocation, for the importer to find through /proc. */
CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address)
{
	ENTER();

	struct loan loan = { .pid = getpid(), .gpu = fake_owner(address, 1) };

	loan.bytes = fake_unregister(address);
	if (!loan.bytes)
		return CUDA_ERROR_INVALID_VALUE;
	RETURN_IF(fake_register(address, loan.bytes, loan.gpu));
	loan.fd = memfd_create("fake-ipc", MFD_CLOEXEC);
	if (loan.fd < 0 ||
	    write(loan.fd, fake_pointer(address), loan.bytes) != (ssize_t)loan.bytes ||
	    mmap(fake_pointer(address), loan.bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		 loan.fd, 0) == MAP_FAILED)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*handle = (CUipcMemHandle){ 0 };
	memcpy(handle, &loan, sizeof(loan));
	return CUDA_SUCCESS;
}

CUresult cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
	ENTER();

	static bool killed;
	struct loan loan;

	memcpy(&loan, &handle, sizeof(loan));
	if (loan.pid == getpid() || flags != CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS)
		return CUDA_ERROR_INVALID_VALUE;

	CUcontext owner;

	RETURN_IF(cuDevicePrimaryCtxRetain(&owner, loan.gpu));
	if (owner != fake_context())
		RETURN_IF(cuCtxEnablePeerAccess(owner, 0));

	autofree char *path = xasprintf("/proc/%d/fd/%d", loan.pid, loan.fd);
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return CUDA_ERROR_INVALID_VALUE;

	void *memory = mmap(NULL, loan.bytes, PROT_READ | PROT_WRITE,
			    fake_number(loan.gpu, "ipc_private", 0) != 0 ? MAP_PRIVATE : MAP_SHARED,
			    fd, 0);

	close(fd);
	if (fake_number(loan.gpu, "ipc_kill", 0) != 0 && !killed)
		killed = kill(loan.pid, SIGKILL) == 0;
	*address = (uintptr_t)memory;
	return memory == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY
				    : fake_register(*address, loan.bytes, loan.gpu);
}

/* A mapping is undone in the same way, whoever made it. */
CUresult cuIpcCloseMemHandle(CUdeviceptr address)
{
	ENTER();
	return cuMemFree_v2(address);
}
