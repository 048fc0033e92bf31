/* The first step of the screen's exact kinds, on the CPU. Each result follows from its spelling. */
#include <fenv.h>
#include <math.h>

#include "base/alloc.h"
#include "measure/pattern.h"
#include "measure/screen.h"

__extension__ typedef __int128 whole;
__extension__ typedef unsigned __int128 natural;

/* clang-format off */
/* X(first word, of floats, of integers) */
#define OPERATIONS(X) \
	X(add, a + b, a + b) \
	X(sub, a - b, a - b) \
	X(mul, a * b, product) \
	X(mad, fma(a, b, c), product + c) \
	X(fma, fma(a, b, c), 0) \
	X(div, a / b, a / b) \
	X(rem, NAN, a % b) \
	X(rcp, 1 / a, 0) \
	X(sqrt, sqrt(a), 0) \
	X(min, a == 0 && b == 0 ? NAN : fmin(a, b), a < b ? a : b) \
	X(max, a == 0 && b == 0 ? NAN : fmax(a, b), a > b ? a : b) \
	X(abs, fabs(a), a < 0 ? -a : a) \
	X(neg, -a, -a) \
	X(copysign, copysign(b, a), 0) \
	X(cvt, it->to_whole ? nearbyint(a) : a, a) \
	X(and, NAN, a & b) \
	X(or, NAN, a | b) \
	X(xor, NAN, a ^ b) \
	X(not, NAN, ~a) \
	X(shl, NAN, (natural)a << (words[1] >> 58)) \
	X(shr, NAN, a >> (words[1] >> 58)) \
	X(popc, NAN, __builtin_popcountll((uint64_t)a)) \
	X(clz, NAN, a ? __builtin_clzll((uint64_t)a) - 64 + it->from.bits : it->from.bits)
/* clang-format on */

#define ENUMERATE(name, real, integer) DO_##name,
#define NAME(name, real, integer) #name ".",
#define OF_FLOATS(name, real, integer) it->operation == DO_##name ? (real):
#define OF_INTEGERS(name, real, integer) it->operation == DO_##name ? (uint64_t)(integer):

static const struct type {
	const char *name;
	int bits;         /* of a lane */
	int mantissa;     /* 0 for an integer */
	uint64_t largest; /* the bits of the largest finite number */
	int lanes;
} floats[] = {
	{ "f64", 64, 52, 0x7fefffffffffffff, 0 },
	{ "f32", 32, 23, 0x7f7fffff, 0 },
	{ "f16", 16, 10, 0x7bff, 0 },
	{ "bf16", 16, 7, 0x7f7f, 0 },
	{ "e5m2", 8, 2, 0x7b, 0 },
	{ "e4m3", 8, 3, 0x7e, 0 },
};

struct instruction {
	enum {
		OPERATIONS(ENUMERATE)
	} operation;
	struct type from, to;
	int rounding;
	bool to_whole, ftz, sat, relu, finite, high;
	bool rounds_twice; /* on the CPU, in a way that can make a tie where there is none */
};

static struct type type_at(const char *name)
{
	array_each(type, floats, ARRAY_SIZE(floats))
		if (!strncmp(name, type->name, strlen(type->name)))
			return (struct type){ name, type->bits, type->mantissa, type->largest,
					      name[strlen(type->name)] == 'x' ? 2 : 1 };
	return (struct type){ .name = name, .bits = (int)strtol(name + 1, NULL, 10), .lanes = 1 };
}

static struct instruction parse(const char *text)
{
	static const char *const names[] = { OPERATIONS(NAME) };
	const char *last = strrchr(text, '.');
	struct instruction it = {
		.from = type_at(last + 1),
		.rounding = strstr(text, ".rz")   ? FE_TOWARDZERO
			    : strstr(text, ".rm") ? FE_DOWNWARD
			    : strstr(text, ".rp") ? FE_UPWARD
						  : FE_TONEAREST,
		.to_whole = strstr(text, "i."),
		.ftz = strstr(text, ".ftz"),
		.sat = strstr(text, ".sat."),
		.relu = strstr(text, ".relu"),
		.finite = strstr(text, ".satfinite"),
		.high = strstr(text, ".hi"),
	};

	/* Only a row that is wrongly marked exact can have another first word. */
	while (strncmp(text, names[it.operation], strlen(names[it.operation])) != 0)
		if (++it.operation == ARRAY_SIZE(names))
			abort();
	it.to = it.operation == DO_popc || it.operation == DO_clz ? type_at("u32") : it.from;
	if (it.operation == DO_cvt)
		it.to = type_at((char *)memrchr(text, '.', (size_t)(last - text)) + 1);
	it.to.bits *= strstr(text, ".wide") ? 2 : 1;
	it.rounds_twice = it.operation == DO_fma || it.operation == DO_mad ||
			  (!it.from.mantissa && it.from.bits == 64);
	return it;
}

/* An operand is the top of its word. */
static whole integer_in(const struct type *type, uint64_t word)
{
	return *type->name == 's' ? (whole)((int64_t)word >> (64 - type->bits))
				  : (whole)(word >> (64 - type->bits));
}

static int least_exponent(const struct type *type)
{
	return 2 - (1 << (type->bits - type->mantissa - 2));
}

/* Where it rounds down, clang makes -0 of an unsigned 0, so the digits go by a signed type. */
static double number_in(const struct type *type, uint64_t word, bool ftz)
{
	if (!type->mantissa)
		return (double)integer_in(type, word);

	uint64_t bits = word << 1 >> (65 - type->bits);
	uint64_t one = UINT64_C(1) << type->mantissa;
	int field = (int)(bits >> type->mantissa);
	uint64_t digits = field ? one | (bits & (one - 1)) : ftz ? 0 : bits;
	double size = ldexp((double)(int64_t)digits,
			    field - !!field + least_exponent(type) - type->mantissa);

	if (bits > type->largest)
		size = digits == one ? INFINITY : NAN;
	return word >> 63 ? -size : size;
}

/* False where cards may differ: at a NaN, at a clamped -0, and at the edge of what is flushed. */
static bool round_to(const struct instruction *it, double value, uint64_t *bits)
{
	const struct type *type = &it->to;

	if (isnan(value) || ((it->sat || it->relu) && value == 0 && signbit(value)))
		return false;
	if (!type->mantissa) {
		whole end = (whole)1 << (type->bits - (*type->name == 's'));
		whole clamped = (whole)fmax(fmin(value, (double)end),
					    *type->name == 's' ? -(double)end : 0);

		*bits = (uint64_t)(clamped - (clamped == end)) & UINT64_MAX >> (64 - type->bits);
		return true;
	}
	value = (it->sat || it->relu) && value < 0 ? 0 : it->sat ? fmin(value, 1) : value;

	int exponent = (int)fmin(fmax(logb(value), least_exponent(type)), 1024);
	double scaled = isinf(value) ? 0x1p53 : ldexp(value, type->mantissa - exponent);
	uint64_t one = UINT64_C(1) << type->mantissa;
	bool overflows = !it->finite && (isinf(value) || nearbyint(copysign(0.75, value)) != 0);

	*bits = (uint64_t)(exponent - least_exponent(type)) * one +
		(uint64_t)fabs(nearbyint(scaled));
	if ((it->ftz && *bits == one) || (it->rounds_twice && scaled - floor(scaled) == 0.5))
		return false;
	if (*bits > type->largest)
		*bits = type->largest + overflows;
	if (it->ftz && *bits < one)
		*bits = 0;
	*bits |= signbit(value) ? UINT64_C(1) << (type->bits - 1) : 0;
	return true;
}

/* The words are volatile so that no arithmetic moves to before the change of the rounding. */
static bool of_floats(const struct instruction *it, const volatile uint64_t *words,
		      uint64_t *result)
{
	*result = 0;
	for (int lane = 0; lane < it->to.lanes; lane++) {
		bool packs = it->to.lanes > it->from.lanes;
		int above = packs ? 0 : lane * it->from.bits;
		double a = number_in(&it->from, words[packs ? lane : 0] << above, it->ftz);
		double b = number_in(&it->from, words[1] << above, it->ftz);
		double c = number_in(&it->from, words[2] << above, it->ftz);
		uint64_t bits;

		if (isnan(a) || isnan(b) || !round_to(it, OPERATIONS(OF_FLOATS) NAN, &bits))
			return false;
		*result = (lane ? *result << it->to.bits : 0) | bits;
	}
	return true;
}

static bool of_integers(const struct instruction *it, const uint64_t *words, uint64_t *result)
{
	whole a = integer_in(&it->from, words[0]);
	whole b = integer_in(&it->from, words[1]);
	whole c = integer_in(&it->to, words[2]);
	whole product = (uint64_t)((natural)a * (natural)b >> (it->high ? it->from.bits : 0));

	if ((it->operation == DO_div || it->operation == DO_rem) && (b == 0 || b == -1))
		return false;
	*result = (OPERATIONS(OF_INTEGERS) 0) & UINT64_MAX >> (64 - it->to.bits);
	return true;
}

/* As STIR in the kernel does. */
static uint32_t stir(uint32_t hash, uint64_t word)
{
	hash = hash * 0x9e3779b1 + (uint32_t)word;
	return hash << 13 | hash >> 19;
}

static bool fold(const struct instruction *it, const uint64_t *words, uint32_t *hash)
{
	uint64_t result = 0;

	if (it->rounding != FE_TONEAREST)
		fesetround(it->rounding);

	volatile bool defined = it->from.mantissa || it->to.mantissa
					? of_floats(it, words, &result)
					: of_integers(it, words, &result);

	*(volatile uint32_t *)hash = stir(*hash, result);
	if (it->rounding != FE_TONEAREST)
		fesetround(FE_TONEAREST);
	if (it->to.bits == 64)
		*hash = stir(*hash, result >> 32);
	return defined;
}

/* Raw bits; or a small number; or a float near 1. Half of them end in zeros, which gives ties. */
static void draw(struct pattern *stream, uint64_t *words)
{
	uint64_t raw[4];

	pattern_fill(*stream, raw, sizeof(raw));
	*stream = pattern_after(*stream, sizeof(raw));
	for (int i = 0; i < 3; i++, raw[3] >>= 16) {
		uint64_t small = (uint64_t)((int64_t)raw[i] >> (raw[3] & (raw[3] & 64 ? 15 : 63)));

		words[i] = raw[3] & 128  ? raw[i]
			   : raw[3] & 64 ? small ^ (2 * raw[i] + 1) << 62
					 : small;
		words[i] &= UINT64_MAX << (raw[3] & 256 ? raw[3] >> 9 & 63 : 0);
	}
}

void screen_choose_samples(const struct screen_kind *kind, struct screened *screened)
{
	autofree char *spellings = xstrdup(kind->spellings);
	autofree struct instruction *instructions = NULL;
	struct pattern stream = { 0 };
	size_t count = 0;

	for (char *rest = spellings; kind->exact && rest;)
		array_append(instructions, count, parse(strsep(&rest, " ")));
	for (uint32_t sample = 0; sample < SCREEN_SAMPLES;) {
		uint32_t hash = 0;
		size_t done = 0;

		draw(&stream, screened->samples[sample]);
		while (done < count && fold(&instructions[done], screened->samples[sample], &hash))
			done++;
		if (done < count)
			continue;
		for (uint32_t thread = sample++; thread < SCREEN_THREADS; thread += SCREEN_SAMPLES)
			screened->expected += stir(stir(hash, thread), thread) * (2 * thread + 1);
	}
}
