#include "process/seal.h"

#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <poll.h>
#include <unistd.h>

#include "base/alloc.h"
#include "process/tcp.h"

static int option_of(int fd, int name)
{
	int value = 0;

	getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){ sizeof(value) });
	return value;
}

static struct numbers tcp_sockets(void)
{
	DIR *open_now = allocated(opendir("/proc/self/fd"));
	struct numbers fds = { 0 };

	for (const struct dirent *entry; (entry = readdir(open_now));) {
		const uint64_t fd = strtoul(entry->d_name, NULL, 10);

		if (option_of((int)fd, SO_PROTOCOL) == IPPROTO_TCP)
			array_append(fds.values, fds.count, fd);
	}
	closedir(open_now);
	return fds;
}

/* The library still polls the socket, so that stays open, behind a filter that drops everything. */
static int seal(int fd, struct error *err)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	const struct sock_fprog filter = { .len = 1, .filter = &drop };

	if (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) < 0)
		return fail(err, STATUS_ERROR,
			    "cannot shut UCX's TCP port: %s; UCX_TLS=^tcp opens none",
			    strerror(errno));
	/* A thread of the library takes the connections that have come. */
	while (poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0)
		usleep(1000);
	return 0;
}

json_t *seal_ports(struct error *err)
{
	scoped(numbers_free) struct numbers fds = tcp_sockets();
	json_auto_t *addresses = json_object();

	array_each(fd, fds.values, fds.count) {
		const struct address own = tcp_address((int)*fd, true);

		if (option_of((int)*fd, SO_ACCEPTCONN) && seal((int)*fd, err) < 0)
			return NULL;
		put_flag(addresses, address_format(&own).text, true);
	}
	return json_incref(addresses);
}

int seal_check(const json_t *peers_addresses, struct error *err)
{
	scoped(numbers_free) struct numbers fds = tcp_sockets();

	array_each(listener, fds.values, fds.count) {
		if (!option_of((int)*listener, SO_ACCEPTCONN))
			continue;
		array_each(fd, fds.values, fds.count) {
			const struct address far = tcp_address((int)*fd, false);

			if (far.port && !get(peers_addresses, address_format(&far).text) &&
			    tcp_address((int)*fd, true).port ==
				    tcp_address((int)*listener, true).port)
				return fail(
					err, STATUS_ERROR,
					"%s has connected to UCX's TCP port, and is not the peer",
					address_format(&far).text);
		}
	}
	return 0;
}
