/*
 * Follows the parameters and the thread's index through the registers, in the order of the text
 * and without regard to branches. That is enough for what compilers make of a copy, and nothing
 * here decides whether a kernel is right.
 */
#include "gpu/ptx_flow.h"

#include <math.h>
#include <search.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "gpu/ptx_text.h"

#define WARP_THREADS 32
/* A compiler may place a block before the one that leads to it. */
#define PASSES 2

/* What is known of a register. The masks have a bit for each argument. */
struct value {
	struct token name;
	unsigned bases;  /* that it may be an offset from */
	unsigned inputs; /* that it depends on */
	double step;     /* from one thread to the next; INFINITY for a variable, NAN if unknown */
	bool parameter;  /* itself, which will be 1 if it is a factor */
};

struct flow {
	struct kernel *kernel;
	void *values; /* a tree */
	unsigned loaded_from, stored_to;
	struct code run; /* the loads that can be in flight together */
	bool run_stored;
	bool block_stored; /* since the last label */
};

static int compare_names(const void *left, const void *right)
{
	struct token a = ((const struct value *)left)->name;
	struct token b = ((const struct value *)right)->name;

	return a.length != b.length ? (a.length > b.length) - (a.length < b.length)
				    : memcmp(a.text, b.text, a.length);
}

static struct value value_of(const struct flow *flow, const struct operand *operand)
{
	struct value key = { .name = operand->name };
	struct value *const *found =
		key.name.length ? tfind(&key, &flow->values, compare_names) : NULL;

	key.step = token_is(key.name, "%tid.x") || token_is(key.name, "%laneid");
	return found ? **found : key;
}

static void assign(struct flow *flow, struct token name, struct value value)
{
	struct value key = { .name = name };

	if (!name.length)
		return;

	struct value **slot = allocated(tsearch(&key, &flow->values, compare_names));

	if (*slot == &key)
		*slot = xcalloc(1, sizeof(**slot));
	**slot = (struct value){ name, (*slot)->bases | value.bases, (*slot)->inputs | value.inputs,
				 value.step, value.parameter };
}

static double product_step(struct value a, struct value b, const struct operand *factor)
{
	if (!factor->name.length)
		return a.step * (double)factor->number;
	if (a.step == 0 && b.step == 0)
		return 0;
	return isnan(a.step + b.step) || a.parameter || b.parameter ? NAN : INFINITY;
}

/* A mask keeps the step if it keeps that bit, and ends it if it drops the bits of a whole warp. */
static double masked_step(double step, uint64_t mask)
{
	uint64_t bit = step > 0 && step < 0x1p32 ? (uint64_t)step : 0;

	return mask & bit ? step : bit && !(mask & bit * (WARP_THREADS - 1)) ? 0 : NAN;
}

static struct value evaluate(const struct flow *flow, const struct statement *statement)
{
	const struct operand *in = statement->operands + statement->results;
	size_t count = statement->count - statement->results;
	struct token op = statement->opcode;
	struct value v[OPERAND_LIMIT] = { 0 };
	struct value result = { 0 };

	for (size_t i = 0; i < count; i++) {
		v[i] = value_of(flow, &in[i]);
		result.inputs |= v[i].inputs;
		result.step = v[i].step == 0 ? result.step : NAN;
	}

	bool by_constant = count >= 2 && !in[1].name.length;

	if (token_has(op, "mov") || token_has(op, "cvt") || token_has(op, "cvta") ||
	    token_has(op, "add") || token_has(op, "or")) {
		result.bases = v[0].bases | v[1].bases;
		result.step = v[0].step + v[1].step;
		result.parameter = count == 1 && v[0].parameter;
	} else if (token_has(op, "sub")) {
		result.bases = v[0].bases;
		result.step = v[0].step - v[1].step;
	} else if (count >= 2 && (token_has(op, "mul") || token_has(op, "mad"))) {
		result.bases = v[2].bases;
		result.step = product_step(v[0], v[1], &in[1]) + v[2].step;
	} else if (token_has(op, "selp")) {
		result.bases = v[0].bases | v[1].bases;
	} else if (by_constant && token_has(op, "shl")) {
		result.step = ldexp(v[0].step, (int)(in[1].number & 63));
	} else if (by_constant && token_has(op, "shr") && v[0].step != 0) {
		result.step = masked_step(v[0].step, UINT64_MAX << (in[1].number & 63)) * 0;
	} else if (by_constant && token_has(op, "and") && v[0].step != 0) {
		result.step = masked_step(v[0].step, (uint64_t)in[1].number);
	}
	return result;
}

static void end_run(struct flow *flow)
{
	struct code *code = &flow->kernel->code;

	/* The widest loads are the main path. Narrower ones beside them do the ends. */
	if (flow->run.access > code->access ||
	    (flow->run.access == code->access && flow->run.loaded > code->loaded)) {
		code->access = flow->run.access;
		code->loaded = flow->run.loaded;
		code->thread_step = flow->run.thread_step;
	}
	flow->run = (struct code){ 0 };
	flow->run_stored = false;
}

static void note_access(struct flow *flow, const struct statement *statement, size_t index)
{
	struct value address = value_of(flow, &statement->operands[index]);
	struct code *code = &flow->kernel->code;
	struct token op = statement->opcode;
	bool copies = token_has(op, "cp");
	unsigned bytes = ptx_type_bytes(op);

	if (!address.bases || token_has(op, "prefetch"))
		return;
	if (copies && !token_has(op, "bulk"))
		bytes = (unsigned)(statement->operands[2].number & 31);
	if (bytes)
		code->narrowest = code->narrowest ? MIN(code->narrowest, bytes) : bytes;
	if (index == 0) {
		flow->stored_to |= address.bases;
		flow->run_stored = flow->block_stored = true;
	}
	if (index == 0 || !(copies || token_has(op, "ld") || token_has(op, "ldu")))
		return;
	/* A load waits for an earlier store, unless the compiler knows that the two are apart. */
	if (flow->run_stored && !token_has(op, "nc"))
		end_run(flow);
	flow->loaded_from |= address.bases;
	flow->run.loaded += bytes;
	if (bytes > flow->run.access) {
		flow->run.access = bytes;
		flow->run.thread_step = fabs(address.step);
	}
}

static void mark(struct flow *flow, unsigned mask, bool pointer, bool compared)
{
	for (size_t i = 0; i < ARGUMENT_LIMIT; i++) {
		struct argument *argument = &flow->kernel->convention.arguments[i];

		argument->used |= mask >> i & 1;
		argument->pointer |= pointer && mask == 1U << i;
		argument->compared |= compared && mask >> i & 1;
	}
}

static void follow(struct flow *flow, const struct statement *statement)
{
	struct token op = statement->opcode;
	struct value result = evaluate(flow, statement);
	struct code *code = &flow->kernel->code;

	/* Loads move up across the short jumps of "if (i < n)", but not across a loop's exit. */
	if (flow->block_stored && (token_has(op, "bra") || token_has(op, "ret")))
		end_run(flow);
	flow->block_stored &= !statement->label;
	code->uses_shared |= memmem(op.text, op.length, ".shared", strlen(".shared")) != NULL;
	for (size_t i = 0; i < statement->count; i++) {
		code->reads_block_size |= token_is(statement->operands[i].name, "%ntid.x");
		if (statement->operands[i].address && !token_has(op, "param"))
			note_access(flow, statement, i);
	}
	if (token_has(op, "ld") && token_has(op, "param") && statement->count == 2)
		result = value_of(flow, &statement->operands[1]);
	mark(flow, result.inputs, false, token_has(op, "setp"));
	mark(flow, result.bases, token_has(op, "cvta"), false);
	for (size_t i = 0; i < statement->results && !statement->operands[i].address; i++)
		assign(flow, statement->operands[i].name, result);
}

/* Gives each parameter's name its bit. The name is the last word of its declaration. */
static void name_parameters(struct flow *flow, struct scanner *in)
{
	const struct argument *arguments = flow->kernel->convention.arguments;
	struct token name = { 0 };
	size_t i = 0;

	for (struct token t = ptx_token(in); t.length && *t.text != '{'; t = ptx_token(in)) {
		if (strchr(",)", *t.text) &&
		    i < MIN(flow->kernel->convention.count, ARGUMENT_LIMIT)) {
			bool word = arguments[i].bytes == 8 && !arguments[i].floating;

			assign(flow, name,
			       (struct value){ .bases = (unsigned)word << i,
					       .inputs = 1U << i,
					       .parameter = true });
			i++;
		}
		name = t;
	}
}

/* A count that is added to both pointers is a base of both, and so of neither. */
static unsigned own_bases(unsigned bases, unsigned others, unsigned pointers)
{
	bases = bases & pointers ? bases & pointers : bases;
	return bases & ~others ? bases & ~others : bases;
}

static const char *assign_roles(const struct flow *flow)
{
	struct convention *convention = &flow->kernel->convention;
	unsigned pointers = 0;

	if (convention->count > ARGUMENT_LIMIT)
		return "takes more than 16 parameters";
	for (size_t i = 0; i < convention->count; i++) {
		if (!convention->arguments[i].bytes)
			return "takes a structure";
		pointers |= (unsigned)(convention->arguments[i].pointer &&
				       convention->arguments[i].used)
			    << i;
	}
	if (convention->state != CONVENTION_OPEN)
		return NULL;

	unsigned src = own_bases(flow->loaded_from, flow->stored_to, pointers);
	unsigned dst = own_bases(flow->stored_to, flow->loaded_from, pointers);

	if (__builtin_popcount(pointers) > 2)
		return "uses more than two buffers";
	if (__builtin_popcount(src) != 1 || __builtin_popcount(dst) != 1 || src == dst) {
		if (!kernel_takes_words(flow->kernel, 3))
			return "does not plainly read one buffer and write another";
		dst = 1, src = 2;
		convention->arguments[2].compared = true;
	}
	convention->arguments[__builtin_ctz(dst)].role = ARGUMENT_DST;
	convention->arguments[__builtin_ctz(src)].role = ARGUMENT_SRC;
	return NULL;
}

const char *ptx_follow(struct kernel *kernel, const char *text)
{
	autofree char *entry =
		allocated(strndup(text + kernel->start, kernel->end - kernel->start));
	struct scanner heading = { .at = entry };
	struct flow flow = { .kernel = kernel };
	struct statement statement;

	name_parameters(&flow, &heading);
	for (int pass = 0; pass < PASSES; pass++) {
		struct scanner in = heading;

		kernel->code.access = kernel->code.loaded = 0;
		while (ptx_statement(&in, &statement))
			follow(&flow, &statement);
		end_run(&flow);
	}
	tdestroy(flow.values, free);
	return kernel->convention.state == CONVENTION_OURS ? NULL : assign_roles(&flow);
}
