/*
 * What gpusol net reads from a peer. The first byte chooses how far the peer has got: 0 is a
 * stranger at a listener and 1 one at a caller; 2 has proved itself, and sends raw bytes; 3 also
 * seals them as a message, which then goes to all that takes one apart.
 */
#include "process/wire.h"

#include <endian.h>
#include <openssl/hmac.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "experiments/sweep/lending.h"
#include "measure/transport.h"
#include "process/tcp.h"

/* What a socket takes without a reader. */
#define INPUT_LIMIT 65536
#define POOL_BYTES 1000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* As the first message of a caller whose key is all zeros. */
static void send_sealed(int fd, const uint8_t *body, size_t size)
{
	static const unsigned char key[WIRE_DIGEST_BYTES];
	static unsigned char text[1 + 8 + 4 + INPUT_LIMIT + WIRE_DIGEST_BYTES] = "c";
	const uint32_t header = htobe32((uint32_t)size);
	unsigned char *frame = text + 1 + 8;
	unsigned char *end = mempcpy(mempcpy(frame, &header, sizeof(header)), body, size);

	HMAC(EVP_sha256(), key, sizeof(key), text, (size_t)(end - text), end, NULL);
	send(fd, frame, (size_t)(end - frame) + WIRE_DIGEST_BYTES, 0);
}

static void take_apart(const json_t *message)
{
	static struct gpu none;
	static char memory[GUARD_BYTES + POOL_BYTES + GUARD_BYTES];
	const struct buffer pool = { .gpu = &none,
				     .host = memory + GUARD_BYTES,
				     .bytes = POOL_BYTES };
	const char *text = get_text(message, "text");
	struct error err = row_outcome(message);
	struct address address;
	size_t size;

	free(wire_get_bytes(message, "key", &size));
	json_decref(lender_answer(
		&(struct lender){ .gpu = pool.gpu, .is_open = true, .pool = pool }, message));
	address_parse(text, &address, &err);
	transport_of_request(text);
	transport_of_endpoint(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error err = { 0 };
	struct wire wire;
	int ends[2];

	if (!size || size > INPUT_LIMIT || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
		return 0;

	const unsigned stage = data[0] % 4;

	wire_start(&wire, ends[0], stage != 1, "secret");
	if (stage >= 2)
		wire.stage = WIRE_OPEN;
	if (stage == 3)
		send_sealed(ends[1], data + 1, size - 1);
	else
		send(ends[1], data + 1, size - 1, 0);
	shutdown(ends[1], SHUT_WR);

	json_auto_t *message = wire_receive(&wire, &err);

	/* Nobody gets in without the secret, and no message without the key. */
	if ((stage < 2 && wire.stage == WIRE_OPEN) || (stage < 3 && message) ||
	    (stage == 3 && strstr(err.text, "changed")))
		abort();
	if (message)
		take_apart(message);
	wire_close(&wire);
	close(ends[1]);
	return 0;
}
