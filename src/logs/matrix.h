/* The matrices of nvbandwidth and p2pBandwidthLatencyTest: a rate for each GPU, or each pair. */
#pragma once

#include "logs/source.h"
#include "logs/words.h"

struct matrix_reader {
	struct log_table table; /* that is being read; its tool is NULL outside one */
	char test[96];          /* nvbandwidth names it before the title */
	double staged_gbps[2];  /* the slowest without peer access, one way and both */
	size_t prefix;          /* the words before a row's index */
	size_t width;           /* 0 until the line of indices */
};

/* Takes a clean line. False if that ends the matrix, or there is none: the table is then whole. */
bool matrix_go_on(struct matrix_reader *reader, const char *line, struct words *words);

/* Whether the line is a title, and starts a table. */
bool matrix_begin(struct matrix_reader *reader, const char *line);
