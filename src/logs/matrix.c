#include "logs/matrix.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void begin_nvbandwidth(struct matrix_reader *reader, const char *line)
{
	struct log_table *table = &reader->table;
	const bool has_host = strstr(line, "CPU(");

	table->tool = "nvbandwidth";
	table->links = strstr(line, "Total") ? 2 : 1;
	table->matrix.is_of_pairs = strstr(line, "GPU(row)") && strstr(line, "GPU(column)");
	/* Sound hosts give one direction half as much while the other runs. */
	table->matrix.is_aside =
		strstr(reader->test, "all_") || strstr(reader->test, "_all") ||
		(has_host ? strstr(line, "<->") != NULL : !table->matrix.is_of_pairs);
	snprintf(table->detail, sizeof(table->detail), "%s", reader->test);
}

static void begin_p2p(struct matrix_reader *reader, const char *line)
{
	struct log_table *table = &reader->table;
	const bool both_ways = strstr(line, "Bidirectional");

	table->tool = "p2pBandwidthLatencyTest";
	table->links = 1 + both_ways;
	table->matrix.is_of_pairs = true;
	table->matrix.is_aside = table->matrix.is_staged = strstr(line, "P2P=Disabled");
	table->matrix.staged_gbps = table->matrix.is_staged ? 0 : reader->staged_gbps[both_ways];
	snprintf(table->detail, sizeof(table->detail), "%s peer access%s",
		 table->matrix.is_staged ? "without" : "with",
		 both_ways ? ", both directions" : "");
}

bool matrix_begin(struct matrix_reader *reader, const char *line)
{
	const char *test = strstr(line, "Running ");
	const bool is_p2p = strstr(line, "P2P=") && strstr(line, "Matrix (GB/s)");

	if (test && strchr(test, '_'))
		sscanf(test, "Running %95[a-z0-9_]", reader->test);
	if (!is_p2p && !(strstr(line, "memcpy ") && strstr(line, "bandwidth (GB/s)")))
		return false;
	reader->table = (struct log_table){ .unit = "GB/s of 10^9 bytes", .traffic = 1 };
	reader->width = 0;
	(is_p2p ? begin_p2p : begin_nvbandwidth)(reader, line);
	return true;
}

/* The line ends with 0, 1, 2 and so on. Before that may come a timestamp or a rank, and "D\D". */
static bool read_indices(struct matrix_reader *reader, const struct words *words)
{
	const double last = words_number(words, words->count - 1);

	if (!(last < (double)words->count))
		return false;
	reader->width = (size_t)last + 1;
	reader->prefix = words->count - reader->width;
	if (words_number(words, reader->prefix) != 0)
		return false;
	reader->prefix -= reader->prefix && words_spell(words, reader->prefix - 1, "D\\D");
	return true;
}

bool matrix_go_on(struct matrix_reader *reader, const char *line, struct words *words)
{
	struct log_matrix *matrix = &reader->table.matrix;

	if (!reader->table.tool)
		return false;
	words_split(words, line, false);
	if (!reader->width)
		return read_indices(reader, words);

	const double row = words_number(words, reader->prefix);

	if (words->count != reader->prefix + 1 + reader->width || !(row <= INDEX_LIMIT))
		return false;
	for (size_t column = 0; column < reader->width; column++) {
		const double gbps = words_number(words, reader->prefix + 1 + column);

		if (!(gbps > 0 && gbps <= MOST_GBPS) ||
		    (matrix->is_of_pairs && row == (double)column))
			continue;
		if (!matrix->cells++ || gbps < matrix->least_gbps) {
			matrix->least_gbps = gbps;
			matrix->row = (unsigned)row;
			matrix->column = (unsigned)column;
		}
		matrix->most_gbps = fmax(matrix->most_gbps, gbps);
	}
	if (matrix->is_staged)
		reader->staged_gbps[reader->table.links - 1] = matrix->least_gbps;
	return true;
}
