#include "gpu/ptx.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"

#define MARK "// gpusol:"
#define BLANKS " \t\r"
#define ATTRIBUTE_LIMIT 65536

struct scanner {
	const char *name;
	const char *start;
	const char *at;
	const char *description; /* the rest of the latest "// gpusol:" line not yet used */
};

struct token {
	const char *text;
	size_t length; /* 0 at the end */
};

const char *op_name(enum op op)
{
	static const char *const names[] = {
		[OP_COPY] = "copy",
		[OP_READ] = "read",
		[OP_WRITE] = "write",
		[OP_HELPER] = "helper",
	};

	return names[op];
}

static bool token_is(struct token token, const char *text)
{
	return token.length == strlen(text) && !memcmp(token.text, text, token.length);
}

static void skip_blanks_and_comments(struct scanner *in)
{
	for (;;) {
		in->at += strspn(in->at, BLANKS "\n");
		if (!strncmp(in->at, MARK, strlen(MARK)))
			in->description = in->at + strlen(MARK);
		if (!strncmp(in->at, "//", 2)) {
			in->at = strchrnul(in->at, '\n');
		} else if (!strncmp(in->at, "/*", 2)) {
			const char *end = strstr(in->at + 2, "*/");

			in->at = end ? end + 2 : strchr(in->at, '\0');
		} else {
			return;
		}
	}
}

static bool in_word(char character)
{
	return isalnum((unsigned char)character) || (character && strchr("_$%", character));
}

/* A word, a directive with its dot, a quoted string or one other character. */
static struct token next_token(struct scanner *in)
{
	skip_blanks_and_comments(in);

	const char *text = in->at;

	if (*text == '"') {
		in->at += 1 + strcspn(text + 1, "\"\n");
		in->at += *in->at == '"';
	} else if (*text == '.' || in_word(*text)) {
		do
			in->at++;
		while (in_word(*in->at));
	} else if (*text) {
		in->at++;
	}
	return (struct token){ .text = text, .length = (size_t)(in->at - text) };
}

static int scan_error(const struct scanner *in, struct token token, const char *problem,
		      struct error *err)
{
	size_t line = 1;

	for (const char *p = in->start; p < token.text; p++)
		line += *p == '\n';
	return fail(err, STATUS_USAGE, "%s:%zu: %s: '%.*s'", in->name, line, problem,
		    (int)(token.length < 64 ? token.length : 64), token.text);
}

/* Reads a parameter list. Returns its length, or -1 if anything in it is not one 64-bit word. */
static int count_words(struct scanner *in)
{
	int parameters = 0;
	int words = 0;
	bool array = false;

	skip_blanks_and_comments(in);
	if (*in->at != '(')
		return 0;
	for (struct token t = next_token(in); t.length && !token_is(t, ")"); t = next_token(in)) {
		parameters += token_is(t, ".param");
		words += token_is(t, ".u64") || token_is(t, ".b64") || token_is(t, ".s64");
		array |= token_is(t, "[");
	}
	return parameters == words && !array ? words : -1;
}

static bool set_number(struct token pair, const char *key, unsigned *value)
{
	size_t length = strlen(key);
	char *end;

	if (strncmp(pair.text, key, length) != 0 || !isdigit((unsigned char)pair.text[length]))
		return false;

	unsigned long number = strtoul(pair.text + length, &end, 10);

	*value = (unsigned)number;
	return end == pair.text + pair.length && number > 0 && number <= ATTRIBUTE_LIMIT;
}

static bool set_attribute(struct kernel *kernel, struct token pair)
{
	static const char *const layouts[] = {
		[KERNEL_STRIDE] = "layout=stride",
		[KERNEL_TILE] = "layout=tile",
		[KERNEL_PACED] = "layout=paced",
	};

	for (enum op op = OP_COPY; op <= OP_HELPER; op++) {
		autofree char *spelling = xasprintf("op=%s", op_name(op));

		if (token_is(pair, spelling)) {
			kernel->op = op;
			return true;
		}
	}
	for (enum kernel_layout layout = 0; layout < ARRAY_SIZE(layouts); layout++) {
		if (token_is(pair, layouts[layout])) {
			kernel->layout = layout;
			return true;
		}
	}
	return set_number(pair, "access=", &kernel->access) ||
	       set_number(pair, "unroll=", &kernel->unroll) ||
	       set_number(pair, "align=", &kernel->align) ||
	       set_number(pair, "threads=", &kernel->threads);
}

static int describe(const struct scanner *in, const char *line, struct kernel *kernel,
		    struct error *err)
{
	for (struct token pair = { .text = line };; pair.text += pair.length) {
		pair.text += strspn(pair.text, BLANKS);
		pair.length = strcspn(pair.text, BLANKS "\n");
		if (!pair.length)
			return 0;
		if (!set_attribute(kernel, pair))
			return scan_error(in, pair, "not a setting of a kernel", err);
	}
}

/* Reads what follows ".entry". Returns 1 for a kernel and 0 for an entry to pass over. */
static int scan_entry(struct scanner *in, struct kernel *kernel, struct error *err)
{
	const char *description = in->description;

	in->description = NULL;

	struct token name = next_token(in);
	int words = count_words(in);

	if (!description && words != 3)
		return 0;
	if (!in_word(*name.text) || name.length > KERNEL_NAME_LIMIT)
		return scan_error(in, name, "not a kernel name of at most 255 characters", err);
	*kernel = (struct kernel){ .op = OP_COPY, .unroll = 1, .align = 1 };
	memcpy(kernel->name, name.text, name.length);
	if (description && describe(in, description, kernel, err) < 0)
		return -1;
	if (kernel->layout == KERNEL_PACED && (kernel->op != OP_COPY || words != 4))
		return scan_error(in, name, "layout=paced is for a copy that takes four .u64", err);
	if (kernel->layout != KERNEL_PACED && kernel->op == OP_COPY && words != 3)
		return scan_error(in, name, "a copy takes (dst, src, bytes) as three .u64", err);
	if ((kernel->op == OP_READ || kernel->op == OP_WRITE) && words != 6)
		return scan_error(in, name, "a read or a write takes six .u64", err);
	if (kernel->layout != KERNEL_STRIDE && !kernel->access)
		return scan_error(in, name, "this layout needs access=BYTES", err);
	return 1;
}

int ptx_scan(const char *name, const char *text, struct kernel **kernels, size_t *count,
	     struct error *err)
{
	struct scanner in = { .name = name, .start = text, .at = text };

	for (struct token token = next_token(&in); token.length; token = next_token(&in)) {
		struct kernel kernel;
		int found = token_is(token, ".entry") ? scan_entry(&in, &kernel, err) : 0;

		if (found < 0)
			return -1;
		if (found)
			array_append(*kernels, *count, kernel);
	}
	return 0;
}
