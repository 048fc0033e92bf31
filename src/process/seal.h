/*
 * Shutting the TCP ports that a library has opened in this process, once the peer has connected.
 * Each side seals its own, gives the other the list, and checks against the list that it gets.
 */
#pragma once

#include "report/value.h"

/* No port takes another connection. Returns the addresses of all our TCP sockets, or NULL. */
json_t *seal_ports(struct error *err);

/* Fails if one of those ports has a connection from any address but the peer's. */
int seal_check(const json_t *peers_addresses, struct error *err);
