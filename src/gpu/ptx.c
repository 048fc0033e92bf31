#include "gpu/ptx.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "gpu/ptx_text.h"

#define BLANKS " \t\r"
#define SETTING_LIMIT (1 << 24)

const char *const argument_names[] = {
	[ARGUMENT_VALUE] = "",
	[ARGUMENT_DST] = "dst",
	[ARGUMENT_SRC] = "src",
	[ARGUMENT_COUNT] = "count",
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

const struct argument *convention_argument(const struct convention *convention,
					   enum argument_role role)
{
	for (size_t i = 0; i < convention->count && i < ARGUMENT_LIMIT; i++)
		if (convention->arguments[i].role == role)
			return &convention->arguments[i];
	return NULL;
}

bool kernel_takes_words(const struct kernel *kernel, size_t count)
{
	const struct argument *arguments = kernel->convention.arguments;

	for (size_t i = 0; i < count; i++)
		if (arguments[i].bytes != 8 || arguments[i].floating)
			return false;
	return kernel->convention.count == count;
}

static int refuse(const char *problem, struct token token, struct error *err)
{
	return fail(err, STATUS_USAGE, "%s: '%.*s'", problem,
		    (int)(token.length < 64 ? token.length : 64), token.text);
}

static unsigned number_after(struct scanner *in)
{
	struct token token = ptx_token(in);

	return token.length ? (unsigned)strtoul(token.text, NULL, 0) : 0;
}

/* Reads the parameters and the directives after them, up to the body. */
static void read_heading(struct scanner *in, struct kernel *kernel)
{
	struct convention *convention = &kernel->convention;
	struct argument surplus = { 0 };
	struct argument *argument = &surplus;

	for (struct token t = ptx_token(in); t.length && !strchr("{;", *t.text);
	     t = ptx_token(in)) {
		if (token_is(t, ".param")) {
			argument = convention->count < ARGUMENT_LIMIT
					   ? &convention->arguments[convention->count]
					   : &surplus;
			convention->count++;
		} else if (token_is(t, "[")) {
			argument->bytes = 0;
		} else if (token_is(t, ".ptr")) {
			argument->pointer = true;
		} else if (token_is(t, ".reqntid")) {
			kernel->threads = number_after(in);
			kernel->code.fixed_threads = true;
		} else if (token_is(t, ".maxntid")) {
			kernel->code.most_threads = number_after(in);
		} else if (*t.text == '.' && ptx_type_bytes(t)) {
			argument->bytes = ptx_type_bytes(t);
			argument->floating = t.text[1] == 'f';
		}
	}
}

static bool set_number(struct token pair, const char *key, unsigned *value)
{
	size_t length = strlen(key);
	char *end;

	if (strncmp(pair.text, key, length) != 0 || !isdigit((unsigned char)pair.text[length]))
		return false;

	unsigned long number = strtoul(pair.text + length, &end, 10);

	*value = (unsigned)number;
	return end == pair.text + pair.length && number > 0 && number <= SETTING_LIMIT;
}

static bool set_argument(struct argument *argument, const char *word)
{
	char *end;

	argument->value = strtod(word, &end);
	for (argument->role = ARGUMENT_COUNT; argument->role != ARGUMENT_VALUE; argument->role--)
		if (!strcmp(word, argument_names[argument->role]))
			return argument->role == ARGUMENT_COUNT ? !argument->floating
								: argument->bytes == 8;
	return end > word && !*end && fabs(argument->value) < 0x1p53;
}

/* "args=src,dst,count,0". Parameters beyond the list get zero. */
static int set_arguments(struct convention *convention, struct token list, struct error *err)
{
	autofree char *copy = xasprintf("%.*s", (int)list.length, list.text);
	char *rest = copy + strlen("args=");

	for (size_t i = 0; rest; i++) {
		if (i >= convention->count || i >= ARGUMENT_LIMIT)
			return refuse("more arguments than the kernel takes", list, err);
		if (!set_argument(&convention->arguments[i], strsep(&rest, ",")))
			return refuse("an argument is count, a number or, if it has 64 bits, dst "
				      "or src",
				      list, err);
	}
	if (!convention_argument(convention, ARGUMENT_DST) ||
	    !convention_argument(convention, ARGUMENT_SRC))
		return refuse("the arguments must have a dst and a src", list, err);
	convention->state = CONVENTION_STATED;
	return 0;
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
			kernel->convention.loops = layout == KERNEL_STRIDE;
			return true;
		}
	}
	return set_number(pair, "access=", &kernel->access) ||
	       set_number(pair, "unroll=", &kernel->unroll) ||
	       set_number(pair, "align=", &kernel->align) ||
	       set_number(pair, "threads=", &kernel->threads) ||
	       set_number(pair, "element=", &kernel->convention.element) ||
	       set_number(pair, "tile=", &kernel->convention.tile) ||
	       set_number(pair, "shared=", &kernel->convention.shared);
}

/* Why the settings and the parameters do not go together, or NULL. */
static const char *mismatch(const struct kernel *kernel)
{
	bool ours = kernel->convention.state == CONVENTION_OURS;

	if (kernel->layout == KERNEL_PACED &&
	    (!ours || kernel->op != OP_COPY || !kernel_takes_words(kernel, 4)))
		return "layout=paced is for a copy that takes four .u64";
	if ((kernel->op == OP_READ || kernel->op == OP_WRITE) &&
	    (!ours || !kernel_takes_words(kernel, 6)))
		return "a read or a write takes six .u64";
	if (ours && kernel->layout != KERNEL_PACED && kernel->op == OP_COPY &&
	    !kernel_takes_words(kernel, 3))
		return "without args=, a copy takes (dst, src, bytes) as three .u64";
	if (ours && (kernel->convention.element || kernel->convention.tile))
		return "element= and tile= need args=";
	if (ours && kernel->layout != KERNEL_STRIDE && !kernel->access)
		return "this layout needs access=BYTES";
	return NULL;
}

int ptx_describe(struct kernel *kernel, const char *settings, struct error *err)
{
	for (struct token pair = { .text = settings };; pair.text += pair.length) {
		pair.text += strspn(pair.text, BLANKS);
		pair.length = strcspn(pair.text, BLANKS "\n");
		if (!pair.length)
			break;
		if (!strncmp(pair.text, "args=", strlen("args="))) {
			if (set_arguments(&kernel->convention, pair, err) < 0)
				return -1;
		} else if (!set_attribute(kernel, pair)) {
			return refuse("not a setting of a kernel", pair, err);
		}
	}
	if (mismatch(kernel))
		return refuse(mismatch(kernel),
			      (struct token){ kernel->name, strlen(kernel->name) }, err);
	return 0;
}

/* Reads what follows ".entry". */
static int scan_entry(struct scanner *in, struct kernel *kernel, struct error *err)
{
	const char *description = in->description;
	struct token name = ptx_token(in);

	in->description = NULL;
	*kernel = (struct kernel){ .op = OP_COPY, .unroll = 1, .align = 1 };
	if (!token_is_word(name) || name.length > KERNEL_NAME_LIMIT)
		return refuse("not a kernel name of at most 1023 characters", name, err);
	memcpy(kernel->name, name.text, name.length);
	read_heading(in, kernel);
	kernel->convention.state = description ? CONVENTION_OURS : CONVENTION_OPEN;
	return description ? ptx_describe(kernel, description, err) : 0;
}

int ptx_scan(const char *name, const char *text, struct kernel **kernels, size_t *count,
	     struct error *err)
{
	struct scanner in = { .at = text };
	size_t first = *count, length = strlen(text);

	for (struct token token = ptx_token(&in); token.length; token = ptx_token(&in)) {
		if (!token_is(token, ".entry"))
			continue;

		const char *start = in.description ? in.description : token.text;
		struct error flaw = { 0 };
		struct kernel kernel;
		size_t line = 1;

		if (*count - first >= PTX_ENTRY_LIMIT)
			return fail(err, STATUS_USAGE, "%s has more than %d entries", name,
				    PTX_ENTRY_LIMIT);
		if (scan_entry(&in, &kernel, &flaw) == 0) {
			kernel.start = (size_t)(token.text - text);
			kernel.end = length;
			if (*count > first)
				(*kernels)[*count - 1].end = kernel.start;
			array_append(*kernels, *count, kernel);
			continue;
		}
		for (const char *p = text; p < start; p++)
			line += *p == '\n';
		return fail(err, STATUS_USAGE, "%s:%zu: %s", name, line, flaw.text);
	}
	return 0;
}
