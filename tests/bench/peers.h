/* Between the parts of the benchmark against other libraries, which are in three languages. */
#pragma once

#include <stdint.h>

/* Queues a copy on a stream. Returns 0 if that worked. */
typedef int peer_copy(uint64_t dst, uint64_t src, uint64_t bytes, void *stream);

peer_copy peers_thrust_copy;
peer_copy peers_cub_copy;

/* Prints the table, and returns an exit status. `torch_copy` may be NULL. */
int peers_run(peer_copy *torch_copy);
