#include "report/split.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/file.h"
#include "report/value.h"

#define BLOCK_BYTES (64 * KIB)
/* How far the opening of a report can reach. */
#define REACH 256
/* And a label: the names of a pod and of its container may have 253 and 63 bytes. */
#define LABEL_REACH 512
#define POD_OPENING "[pod/"
#define OWN_MESSAGE "gpusol: "
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The lines of one label. */
struct lane {
	char *text; /* of the value that has begun */
	size_t size;
	size_t capacity;
	size_t line;
	size_t depth;
	bool in_string;
	bool escaped;
	bool in_array; /* of values */
	bool from_pod;
	bool begun;    /* a value has */
	char *excuse;  /* for a pod's log, why it has no report so far */
	bool headless; /* that log starts within a value */
};

struct splitter {
	piece_taker *take;
	void *context;
	bool stopped;
	struct lane *lanes; /* the first is for lines without a label */
	size_t lane_count;
	json_t *lane_numbers; /* by label */
	struct lane *lane;    /* of the current line */
	size_t line;
	bool mid_line;
	bool stray_line;
	size_t stray_bytes;
	size_t pending_bytes;
};

static void splitter_free(struct splitter *splitter)
{
	for (size_t i = 0; i < splitter->lane_count; i++) {
		free(splitter->lanes[i].text);
		free(splitter->lanes[i].excuse);
	}
	free(splitter->lanes);
	json_decref(splitter->lane_numbers);
}

static bool is_labelled(const struct splitter *splitter)
{
	return splitter->lane != splitter->lanes;
}

static void emit(struct splitter *splitter, enum piece_kind kind, const char *text, size_t size)
{
	struct piece piece = { .kind = kind,
			       .text = size ? text : "",
			       .size = size,
			       .line = splitter->lane->line,
			       .labelled = is_labelled(splitter) };

	splitter->stopped = splitter->stopped || !splitter->take(&piece, splitter->context);
}

/* Hands on the first `size` bytes of the lane, and keeps the rest. */
static void emit_value(struct splitter *splitter, enum piece_kind kind, size_t size)
{
	struct lane *lane = splitter->lane;

	emit(splitter, kind, lane->text, size);
	lane->size -= size;
	if (lane->size)
		memmove(lane->text, lane->text + size, lane->size);
}

/* The length of `opening` if the lane ends with it, but for white space and digits. Else 0. */
static size_t ending(const struct lane *lane, const char *opening)
{
	size_t left = strlen(opening);

	for (size_t length = 1; length < lane->size && length < REACH; length++) {
		unsigned char c = (unsigned char)lane->text[lane->size - length];

		if (c != (unsigned char)opening[left - 1] && !isspace(c) && !isdigit(c))
			break;
		if (c == (unsigned char)opening[left - 1] && --left == 0)
			return length;
	}
	return 0;
}

/*
 * A node that dies leaves its report open, at any byte. The next one is known by how it opens:
 * as gpusol writes it, or with its keys sorted.
 */
static void notice_new_report(struct splitter *splitter, char last)
{
	struct lane *lane = splitter->lane;
	size_t length = last == ':' ? ending(lane, "{\"format\":,\"version\":")
				    : ending(lane, "{\"command\":[");

	if (!length)
		return;
	emit_value(splitter, PIECE_CUT, lane->size - length);
	lane->line = splitter->line;
	for (size_t i = 0; i < length; i++)
		lane->line -= lane->text[i] == '\n';
	lane->depth = last == ':' ? 1 : 2;
	lane->in_string = false;
}

static void reserve(struct splitter *splitter, size_t more)
{
	struct lane *lane = splitter->lane;

	if (lane->size + more <= lane->capacity)
		return;
	splitter->pending_bytes -= lane->capacity;
	lane->capacity = (lane->size + more) * 5 / 4;
	lane->text = allocated(realloc(lane->text, lane->capacity));
	splitter->pending_bytes += lane->capacity;
}

static void end_value(struct splitter *splitter)
{
	struct lane *lane = splitter->lane;

	emit_value(splitter, PIECE_WHOLE, lane->size);
	splitter->pending_bytes -= lane->capacity;
	free(lane->text);
	lane->text = NULL;
	lane->capacity = 0;
}

static void keep(struct lane *lane, const char *start, const char *end)
{
	memcpy(lane->text + lane->size, start, (size_t)(end - start));
	lane->size += (size_t)(end - start);
}

/* Follows a value to its end or to `end`, and returns where it stopped. */
static const char *scan_value(struct splitter *splitter, const char *at, const char *end)
{
	static const bool matters[UCHAR_MAX + 1] = {
		['"'] = true, ['\\'] = true, [':'] = true, ['{'] = true,
		['}'] = true, ['['] = true,  [']'] = true,
	};
	struct lane *lane = splitter->lane;
	const char *kept = at;

	reserve(splitter, (size_t)(end - at));
	for (at += lane->escaped, lane->escaped = false; at < end;) {
		char c = *at++;

		if (!matters[(unsigned char)c])
			continue;
		if (c == '"') {
			lane->in_string = !lane->in_string;
		} else if (lane->in_string) {
			lane->escaped = c == '\\' && at == end;
			at += c == '\\' && at < end;
		} else if (c == '{' || c == '[') {
			lane->depth++;
		} else if ((c == '}' || c == ']') && --lane->depth == 0) {
			break;
		}
		/* Most colons can be seen not to follow "version". */
		if (c == '[' || (c == ':' && (at - kept < 3 || at[-3] == 'n'))) {
			keep(lane, kept, at);
			kept = at;
			notice_new_report(splitter, c);
		}
	}
	keep(lane, kept, at);
	if (!lane->depth)
		end_value(splitter);
	return at;
}

/* Takes one step where no value is open. */
static const char *scan_between(struct splitter *splitter, const char *at, const char *end)
{
	struct lane *lane = splitter->lane;

	lane->line = splitter->line;
	if (*at == '{' || (*at == '[' && lane->in_array))
		return scan_value(splitter, at, end);
	if (*at == (lane->in_array ? ']' : '[')) {
		lane->in_array = !lane->in_array;
	} else if (!isspace((unsigned char)*at) && !(*at == ',' && lane->in_array) &&
		   !(*at && strchr(BYTE_ORDER_MARK, *at))) {
		splitter->stray_line = true;
		lane->in_array = false;
	}
	splitter->stray_bytes++;
	return at + 1;
}

static bool starts_with(const char *at, const char *end, const char *text)
{
	return (size_t)(end - at) >= strlen(text) && !memcmp(at, text, strlen(text));
}

/* The end of the letters, digits and `marks` from `at` on. */
static const char *word_end(const char *at, const char *end, const char *marks)
{
	while (at < end && (isalnum((unsigned char)*at) || (*at && strchr(marks, *at))))
		at++;
	return at;
}

/* Passes over the likes of "2026-01-31T12:00:00.123456789Z ". */
static const char *after_timestamp(const char *at, const char *end)
{
	if (end - at < 20 || !isdigit((unsigned char)*at) || at[4] != '-' || at[10] != 'T')
		return at;

	const char *space = word_end(at, end, "-:.+");

	return starts_with(space, end, " ") ? space + 1 : at;
}

/* Chooses the lane for a line that starts at `at`, and returns where its own text starts. */
static const char *choose_lane(struct splitter *splitter, const char *at, const char *end)
{
	const char *start = at;

	splitter->lane = splitter->lanes;
	end = end - at > LABEL_REACH ? at + LABEL_REACH : end;
	if (starts_with(at, end, BYTE_ORDER_MARK))
		start += strlen(BYTE_ORDER_MARK);
	while (start < end && *start == ' ')
		start++;
	/* Nearly every line starts so. */
	if (start < end && *start == '"')
		return splitter->lane->depth && !splitter->lane->in_string ? start : at;

	bool from_pod = starts_with(start, end, POD_OPENING);
	const char *close = word_end(start + from_pod, end, from_pod ? "._-/" : "._-");

	if (close == start || !starts_with(close, end, from_pod ? "] " : ": ")) {
		const char *text = after_timestamp(start, end);

		return text > start ? text : at;
	}

	char label[LABEL_REACH] = "";

	memcpy(label, start, (size_t)(close - start));

	size_t number = number_for(splitter->lane_numbers, label, splitter->lane_count);

	if (number == splitter->lane_count)
		array_append(splitter->lanes, splitter->lane_count,
			     (struct lane){ .from_pod = from_pod });
	splitter->lane = &splitter->lanes[number];
	return from_pod ? after_timestamp(close + 2, end) : close + 2;
}

/*
 * Whether a line of a pod's log, whose own text starts at `at`, is to be passed over. The log has
 * standard error mixed in, at any line, and a report repeats what gpusol said there. kubectl may
 * also give only the last lines, which get one complaint between them.
 */
static bool sift_log(struct splitter *splitter, const char *start, const char *at, const char *end)
{
	struct lane *lane = splitter->lane;

	if (lane->begun || at == end || *at == '\n' || *at == '\r')
		return starts_with(at, end, OWN_MESSAGE);
	lane->begun = *at == '{' || *at == '[';
	if (!lane->begun && !lane->headless && (!lane->excuse || *at == ' ')) {
		lane->headless = *at == ' ';
		lane->line = splitter->line;
		free(lane->excuse);
		lane->excuse = xasprintf("%s: %.*s",
					 lane->headless ? "the start of this report is missing, so "
							  "give kubectl logs --tail=-1"
							: "a pod gave no report",
					 (int)MIN(end - start, LABEL_REACH), start);
	}
	if (lane->begun && lane->headless)
		emit(splitter, PIECE_LOG, lane->excuse, strlen(lane->excuse));
	return !lane->begun;
}

/* Takes a line, or the next part of a long one. */
static void scan_line(struct splitter *splitter, const char *start, const char *end)
{
	const char *at = start;
	bool ends_line = end[-1] == '\n';

	if (!splitter->mid_line) {
		at = choose_lane(splitter, start, end);
		splitter->line++;
		splitter->stray_line =
			splitter->lane->from_pod && sift_log(splitter, start, at, end);
		/* Indentation is a fifth of a report, and slow to parse. */
		while (at < end && *at == ' ' && splitter->lane->depth &&
		       !splitter->lane->in_string)
			at++;
	}
	splitter->mid_line = !ends_line;
	/* srun breaks a long line anywhere to label it again, so such lines are joined. */
	while (ends_line && is_labelled(splitter) && end > at &&
	       (end[-1] == '\n' || end[-1] == '\r'))
		end--;

	bool was_stray = splitter->stray_line;

	while (at < end && !splitter->stray_line && !splitter->stopped)
		at = splitter->lane->depth ? scan_value(splitter, at, end)
					   : scan_between(splitter, at, end);
	splitter->stray_bytes += (size_t)(end - at) + (ends_line && !splitter->lane->depth);
	if (!splitter->stray_line || was_stray)
		return;

	/* The scan has stopped just after the first byte that is out of place. */
	bool is_json =
		(at[-1] && strchr("\"}],", at[-1])) || memmem(at, (size_t)(end - at), "\":", 2);

	emit(splitter, is_json ? PIECE_REMAINS : PIECE_STRAY, start, (size_t)(end - start));
}

static bool opens_as_report(const struct lane *lane)
{
	return lane->size > REACH && (memmem(lane->text, REACH, "\"format\"", 8) ||
				      memmem(lane->text, REACH, "\"command\"", 9));
}

static int check_limits(const struct splitter *splitter, const char *name, struct error *err)
{
	const struct lane *lane = splitter->lane;
	uint64_t limit = lane->size > SPLIT_SIZE_LIMIT && opens_as_report(lane) ? SPLIT_REPORT_LIMIT
										: SPLIT_SIZE_LIMIT;

	if (lane->size > limit || splitter->stray_bytes > SPLIT_SIZE_LIMIT)
		return fail(err, STATUS_USAGE, "%s:%zu: larger than the limit of %s for a report",
			    name, lane->line, format_size(limit).text);
	if (splitter->pending_bytes - lane->capacity > SPLIT_PENDING_LIMIT ||
	    splitter->lane_count > SPLIT_LABEL_LIMIT + 1)
		return fail(
			err, STATUS_USAGE,
			"%s:%zu: more than the limit of %d labels, or of %s in unfinished reports",
			name, splitter->line, SPLIT_LABEL_LIMIT,
			format_size(SPLIT_PENDING_LIMIT).text);
	return 0;
}

static void end_lanes(struct splitter *splitter)
{
	for (size_t i = 0; i < splitter->lane_count; i++) {
		struct lane *lane = splitter->lane = &splitter->lanes[i];

		if (lane->depth || lane->in_array)
			emit_value(splitter, PIECE_CUT, lane->size);
		/* A pod that only complained must not go unnoticed. */
		if (lane->excuse && !lane->begun)
			emit(splitter, PIECE_LOG, lane->excuse, strlen(lane->excuse));
	}
}

int split_stream(FILE *in, const char *name, piece_taker *take, void *context, struct error *err)
{
	scoped(splitter_free) struct splitter splitter = {
		.take = take,
		.context = context,
		.lane_numbers = json_object(),
	};
	autofree char *block = xcalloc(1, BLOCK_BYTES);
	const char *at = block;
	size_t left = 0;

	array_append(splitter.lanes, splitter.lane_count, (struct lane){ 0 });
	while (!splitter.stopped) {
		const char *newline = memchr(at, '\n', left);

		if (!newline && left < BLOCK_BYTES && !feof(in)) {
			at = memmove(block, at, left);
			left += fread(block + left, 1, BLOCK_BYTES - left, in);
			if (ferror(in))
				return fail(err, STATUS_USAGE, "cannot read %s: %s", name,
					    strerror(errno));
			if (!splitter.line && file_check_plain(name, block, left, err) < 0)
				return -1;
			continue;
		}
		if (!left)
			break;

		const char *end = newline ? newline + 1 : at + left;

		scan_line(&splitter, at, end);
		left -= (size_t)(end - at);
		at = end;
		if (check_limits(&splitter, name, err) < 0)
			return -1;
	}
	end_lanes(&splitter);
	return 0;
}
