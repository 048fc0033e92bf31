#include "measure/transport.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"

#define DIGITS "0123456789"

static bool has_name(const char *list, const char *name, size_t length)
{
	for (const char *at = list; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
		if (strcspn(at, ",") == length && !strncmp(at, name, length))
			return true;
	return false;
}

static void add_name(char list[TRANSPORT_TEXT_BYTES], const char *name, size_t length)
{
	size_t used = strlen(list);

	if (length && used + 1 + length < TRANSPORT_TEXT_BYTES && !has_name(list, name, length))
		snprintf(list + used, TRANSPORT_TEXT_BYTES - used, "%s%.*s", used ? "," : "",
			 (int)length, name);
}

/* A lane is "TRANSPORT/DEVICE", and may go on with "/path0". Two of them copy within one node. */
static void add_lane(struct transport *transport, const char *lane)
{
	size_t length = strcspn(lane, "/");

	if (!lane[length] || has_name("cuda_copy,gdr_copy", lane, length))
		return;
	add_name(transport->name, lane, length);
	add_name(transport->device, lane + length + 1, strcspn(lane + length + 1, "/,"));
}

/* "put from host memory length 8 zero-copy tcp/lo 0.1 MB/s 61.61 us": the rate is UCX's guess. */
struct transport transport_of_request(const char *text)
{
	struct transport transport = { 0 };
	const char *length = strstr(text, " length ");

	if (!length)
		return transport;
	length += strlen(" length ");
	length += strspn(length, DIGITS);

	autofree char *words = xstrdup(length + strspn(length, " "));
	char *guess = strstr(words, " MB/s");

	if (guess) {
		*guess = '\0';
		guess = strrchr(words, ' ');
		*(guess ? guess : words) = '\0';
	}
	snprintf(transport.protocol, sizeof(transport.protocol), "%s", words);
	for (char *rest = words; rest;)
		add_lane(&transport, strsep(&rest, " "));
	return transport;
}

/* "#   lane[0]:  0:tcp/lo.0 md[0]   -> md[0]/tcp/sysdev[255] am am_bw#0 wireup" */
struct transport transport_of_endpoint(const char *text)
{
	struct transport transport = { 0 };

	for (const char *at = text; (at = strstr(at, " lane["));) {
		at += strcspn(at, ":");
		at += strspn(at, ": " DIGITS);

		autofree char *lane = allocated(strndup(at, strcspn(at, " \n")));
		char *path = strrchr(lane, '.');

		if (path)
			*path = '\0';
		add_lane(&transport, lane);
	}
	if (strchr(transport.name, ','))
		*transport.name = '\0';
	if (strchr(transport.device, ','))
		*transport.device = '\0';
	return transport;
}

enum staging transport_staging(const struct transport *transport)
{
	static const char *const signs[] = { "emulation", "copy-in", "copy-out", "frag host" };

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (strstr(transport->protocol, signs[i]))
			return STAGING_HOST;
	if (has_name(transport->name, "tcp", strlen("tcp")))
		return STAGING_HOST;
	return strstr(transport->protocol, "zero-copy") ? STAGING_NONE : STAGING_UNKNOWN;
}
