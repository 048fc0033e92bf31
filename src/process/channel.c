#include "process/channel.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"

#define READ_BYTES 4096

json_t *channel_message(const char *type)
{
	json_t *message = json_object();

	put_text(message, "type", type);
	return message;
}

bool socket_send(int fd, const void *bytes, size_t size)
{
	ssize_t sent = 0;

	for (size_t done = 0; done < size && sent >= 0; done += (size_t)sent)
		sent = TEMP_FAILURE_RETRY(
			send(fd, (const char *)bytes + done, size - done, MSG_NOSIGNAL));
	return sent >= 0;
}

bool channel_send(struct channel *channel, json_t *message)
{
	autofree char *line = allocated(json_dumps(message, JSON_COMPACT));
	size_t size = strlen(line) + 1;

	json_decref(message);
	line[size - 1] = '\n';
	return socket_send(channel->fd, line, size);
}

bool channel_fill(struct channel *channel)
{
	channel->pending = allocated(realloc(channel->pending, channel->size + READ_BYTES));

	ssize_t got =
		TEMP_FAILURE_RETRY(read(channel->fd, channel->pending + channel->size, READ_BYTES));

	if (got > 0)
		channel->size += (size_t)got;
	return got > 0;
}

json_t *channel_take(struct channel *channel)
{
	const char *end = channel->size ? memchr(channel->pending, '\n', channel->size) : NULL;

	if (!end)
		return NULL;

	size_t length = (size_t)(end - channel->pending) + 1;
	json_t *message = json_loadb(channel->pending, length, 0, NULL);

	channel->size -= length;
	memmove(channel->pending, end + 1, channel->size);
	return message ? message : channel_message("garbled");
}

json_t *channel_receive(struct channel *channel)
{
	json_t *message;

	while (!(message = channel_take(channel)))
		if (!channel_fill(channel))
			return NULL;
	return message;
}

void channel_close(struct channel *channel)
{
	if (channel->fd >= 0)
		close(channel->fd);
	free(channel->pending);
	*channel = (struct channel){ .fd = -1 };
}
