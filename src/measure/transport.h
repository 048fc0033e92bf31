/* Which way UCX sent a transfer, from the texts in which it describes itself. */
#pragma once

#define TRANSPORT_TEXT_BYTES 256

/* A text is empty where UCX does not tell. Several names are parted by commas. */
struct transport {
	char name[TRANSPORT_TEXT_BYTES];     /* "rc_mlx5" */
	char device[TRANSPORT_TEXT_BYTES];   /* "mlx5_0:1" */
	char protocol[TRANSPORT_TEXT_BYTES]; /* "zero-copy rc_mlx5/mlx5_0:1" */
};

/* From the text of ucp_request_query(), which names the protocol from UCX 1.16 on. */
struct transport transport_of_request(const char *text);

/* From that of ucp_ep_print_info(). It lists every lane, so it tells only what they all share. */
struct transport transport_of_endpoint(const char *text);

enum staging {
	STAGING_UNKNOWN,
	STAGING_NONE,
	STAGING_HOST,
};

/* Whether GPU memory that went this way passed through the host's. */
enum staging transport_staging(const struct transport *transport);
