#include "process/wire.h"

#include <endian.h>
#include <errno.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "process/channel.h"

#define DIGEST ((size_t)WIRE_DIGEST_BYTES)
#define GREETING_BYTES (sizeof(WIRE_GREETING) - 1)
#define SIZE_BYTES sizeof(uint32_t)

enum {
	LISTENER,
	CALLER
};

struct digest {
	unsigned char bytes[WIRE_DIGEST_BYTES];
};

static struct digest hash(const void *key, size_t key_size, char letter, uint64_t count,
			  const void *bytes, size_t size)
{
	const size_t total = 1 + sizeof(count) + size;
	autofree unsigned char *text = xcalloc(1, total);
	struct digest digest;

	count = htobe64(count);
	*text = (unsigned char)letter;
	memcpy(mempcpy(text + 1, &count, sizeof(count)), bytes, size);
	allocated(HMAC(EVP_sha256(), key, (int)key_size, text, total, digest.bytes, NULL));
	return digest;
}

static struct digest prove(const struct wire *wire, char letter)
{
	return hash(wire->secret, strlen(wire->secret), letter, 0, wire->numbers,
		    sizeof(wire->numbers));
}

static struct digest seal(const struct wire *wire, bool by_listener, uint64_t count,
			  const void *frame, size_t size)
{
	return hash(wire->key, DIGEST, by_listener ? 'l' : 'c', count, frame, size);
}

static bool matches(struct digest digest, const void *bytes)
{
	return CRYPTO_memcmp(digest.bytes, bytes, DIGEST) == 0;
}

static void greet(const struct wire *wire)
{
	unsigned char text[GREETING_BYTES + 2 * DIGEST];
	unsigned char *end = mempcpy(text, WIRE_GREETING, GREETING_BYTES);

	end = mempcpy(end, wire->numbers[wire->listens ? LISTENER : CALLER], DIGEST);
	if (!wire->listens)
		end = mempcpy(end, prove(wire, 'c').bytes, DIGEST);
	socket_send(wire->fd, text, (size_t)(end - text));
}

void wire_start(struct wire *wire, int fd, bool listens, const char *secret)
{
	*wire = (struct wire){ .fd = fd, .listens = listens, .secret = secret };
	if (getentropy(wire->numbers, sizeof(wire->numbers)) < 0)
		abort();
	if (listens)
		greet(wire);
}

void wire_close(struct wire *wire)
{
	if (wire->fd >= 0)
		close(wire->fd);
	free(wire->pending);
	*wire = WIRE_CLOSED;
}

static size_t body_size(const struct wire *wire)
{
	uint32_t size;

	memcpy(&size, wire->pending, SIZE_BYTES);
	return be32toh(size);
}

/* How much must be pending before there is something to do. */
static size_t awaited(const struct wire *wire)
{
	if (wire->stage == WIRE_AWAITS_GREETING)
		return GREETING_BYTES + DIGEST;
	if (wire->stage == WIRE_AWAITS_PROOF)
		return DIGEST;
	return wire->size < SIZE_BYTES ? SIZE_BYTES : SIZE_BYTES + body_size(wire) + DIGEST;
}

/* 1 once that much is, and 0 if more has yet to come. */
static int fill(struct wire *wire, struct error *err)
{
	while (wire->size < awaited(wire)) {
		size_t size = awaited(wire);

		wire->pending = allocated(realloc(wire->pending, size));

		ssize_t got =
			recv(wire->fd, wire->pending + wire->size, size - wire->size, MSG_DONTWAIT);

		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return 0;
		if (got < 0 && errno != ECONNRESET)
			return fail(err, STATUS_ERROR, "cannot be heard: %s", strerror(errno));
		if (got <= 0)
			return fail(err, STATUS_ERROR, "closed the connection");
		wire->size += (size_t)got;
		if (wire->stage == WIRE_AWAITS_GREETING &&
		    memcmp(wire->pending, WIRE_GREETING, MIN(wire->size, GREETING_BYTES)) != 0)
			return fail(err, STATUS_ERROR, "is not gpusol net");
		if (wire->stage == WIRE_OPEN && wire->size == SIZE_BYTES &&
		    body_size(wire) > WIRE_MESSAGE_LIMIT)
			return fail(err, STATUS_ERROR,
				    "sent a message beyond the limit of %d bytes",
				    WIRE_MESSAGE_LIMIT);
	}
	return 1;
}

static void take_greeting(struct wire *wire)
{
	memcpy(wire->numbers[wire->listens ? CALLER : LISTENER], wire->pending + GREETING_BYTES,
	       DIGEST);
	if (!wire->listens)
		greet(wire);
	wire->stage = WIRE_AWAITS_PROOF;
}

static int take_proof(struct wire *wire, struct error *err)
{
	bool proved = matches(prove(wire, wire->listens ? 'c' : 'l'), wire->pending);

	if (wire->listens)
		socket_send(wire->fd, (proved ? prove(wire, 'l') : (struct digest){ 0 }).bytes,
			    DIGEST);
	if (!proved)
		return fail(err, STATUS_ERROR,
			    "has another secret: GPUSOL_SECRET is wrong on one side");
	memcpy(wire->key, prove(wire, 'k').bytes, DIGEST);
	wire->stage = WIRE_OPEN;
	return 0;
}

static int take_message(struct wire *wire, json_t **message, struct error *err)
{
	const size_t size = SIZE_BYTES + body_size(wire);

	if (!matches(seal(wire, !wire->listens, wire->received++, wire->pending, size),
		     wire->pending + size))
		return fail(err, STATUS_ERROR, "sent a message that was changed on its way");
	*message = json_loadb((const char *)wire->pending + SIZE_BYTES, body_size(wire), 0, NULL);
	return *message ? 0 : fail(err, STATUS_ERROR, "sent a message that is not JSON");
}

int wire_read(struct wire *wire, json_t **message, struct error *err)
{
	int result;

	*message = NULL;
	while ((result = fill(wire, err)) > 0) {
		wire->size = 0;
		if (wire->stage == WIRE_OPEN)
			return take_message(wire, message, err);
		if (wire->stage == WIRE_AWAITS_PROOF)
			return take_proof(wire, err);
		take_greeting(wire);
	}
	return result;
}

json_t *wire_receive(struct wire *wire, struct error *err)
{
	struct pollfd news = { .fd = wire->fd, .events = POLLIN };
	json_t *message;

	while (wire_read(wire, &message, err) == 0 && !message)
		poll(&news, 1, -1);
	return message;
}

void wire_send(struct wire *wire, json_t *message)
{
	autofree char *body = allocated(json_dumps(message, JSON_COMPACT));
	const size_t size = SIZE_BYTES + strlen(body);
	const uint32_t header = htobe32((uint32_t)strlen(body));
	autofree unsigned char *frame = xcalloc(1, size + DIGEST);

	json_decref(message);
	memcpy(mempcpy(frame, &header, SIZE_BYTES), body, size - SIZE_BYTES);
	memcpy(frame + size, seal(wire, wire->listens, wire->sent++, frame, size).bytes, DIGEST);
	socket_send(wire->fd, frame, size + DIGEST);
}

json_t *wire_export(const struct wire *wire)
{
	json_t *exported = json_object();

	put_number(exported, "fd", wire->fd);
	put_flag(exported, "listens", wire->listens);
	put_integer(exported, "sent", wire->sent);
	put_integer(exported, "received", wire->received);
	wire_put_bytes(exported, "key", wire->key, DIGEST);
	return exported;
}

struct wire wire_import(const json_t *exported)
{
	struct wire wire = { .fd = (int)get_integer(exported, "fd"),
			     .listens = get_flag(exported, "listens"),
			     .stage = WIRE_OPEN,
			     .sent = get_integer(exported, "sent"),
			     .received = get_integer(exported, "received") };
	size_t size;
	autofree void *key = wire_get_bytes(exported, "key", &size);

	if (key)
		memcpy(wire.key, key, MIN(size, DIGEST));
	return wire;
}

void wire_put_bytes(json_t *message, const char *key, const void *bytes, size_t size)
{
	autofree char *text = xcalloc(1, size / 3 * 4 + 5);

	EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
	put_text(message, key, text);
}

/* The size is rounded up to a multiple of three, with zeros. */
void *wire_get_bytes(const json_t *message, const char *key, size_t *size)
{
	const char *text = get_text(message, key);
	void *bytes = xcalloc(1, strlen(text) + 1);
	int got = EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)strlen(text));

	*size = (size_t)MAX(got, 0);
	if (got > 0)
		return bytes;
	free(bytes);
	return NULL;
}
