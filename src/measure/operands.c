#include "measure/operands.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "measure/pattern.h"

/*
 * For fma the operands have all their bits, and the last bit of the accumulator is worth 1: each
 * addition shifts it by the rounded product. An odd mantissa keeps that from ever being a tie.
 *
 * How tensor cores round is not specified, so their operands are integers, and nothing is rounded.
 * They keep 23 bits after the leading one, but only 13 in fp8. One of those is left spare.
 */
static const struct number_format {
	const char *name;
	int exponent_bits, mantissa_bits;
	double start;
	int a_bits, b_bits; /* an operand is under two to this power */
} formats[KIND_COUNT] = {
	[KIND_FP64] = { "fp64", 11, 52, 0x1.8p52, 24, 24 },
	[KIND_FP32] = { "fp32", 8, 23, 0x1.8p23, 10, 9 },
	[KIND_FP16] = { "fp16", 5, 10, 0x1.8p22, 10, 6 },
	[KIND_BF16] = { "bf16", 8, 7, 0x1.8p22, 8, 8 },
	[KIND_FP8] = { "fp8", 4, 3, 0x1.8p12, 4, 2 },
};

const struct product products[] = {
	{ "fp64_fma", "fma", KIND_FP64, 60, false, false, 32, 128, 4 },
	{ "fp32_fma", "fma", KIND_FP32, 60, false, false, 64, 32, 4 },
	{ "fp16_wmma", "wmma", KIND_FP16, 70, false, false, 64, 128, 32 },
	{ "bf16_wgmma", "wgmma", KIND_BF16, 90, true, false, 128, 256, 64 },
	{ "gemm_digest", "cuBLAS", KIND_BF16, 80, false, true, 128, 256, 64 },
	{ "bf16_mma", "mma.sync", KIND_BF16, 80, false, false, 64, 128, 64 },
	{ "fp8_wgmma", "wgmma", KIND_FP8, 90, true, false, 128, 256, 128 },
	{ "fp8_mma", "mma.sync", KIND_FP8, 89, false, false, 64, 128, 128 },
	{ 0 },
};

/*
 * The first match wins, and 0 is unknown. Export models are cut down, and so are the tensor cores
 * of GeForce cards, which share a compute capability with others.
 */
static const struct {
	int sm;
	const char *pattern;
	double flop[KIND_COUNT];
} peaks[] = {
	{ 60, "*", { 64, 128 } },
	{ 61, "*", { 8, 256 } },
	{ 70, "*", { 64, 128, 1024 } },
	{ 75, "*", { 4, 128 } },
	{ 80, "*", { 64, 128, 2048, 2048 } },
	{ 86, "*", { 4, 256 } },
	{ 89, "*", { 4, 256 } },
	{ 90, "*H20?([!0]*)", { 0, 256 } },
	{ 90, "*H800*", { 0, 256, 4096, 4096, 8192 } },
	{ 90, "*", { 128, 256, 4096, 4096, 8192 } },
	{ 100, "*", { 128, 256 } },
	{ 103, "*", { 0, 256 } },
	{ 120, "*", { 4, 256 } },
};

static int sm_version(const struct device *device)
{
	return 10 * device->major + device->minor;
}

const char *kind_name(enum kind kind)
{
	return formats[kind].name;
}

bool product_runs_on(const struct product *product, const struct device *device)
{
	return product->only_there ? sm_version(device) == product->least_sm
				   : sm_version(device) >= product->least_sm;
}

bool kind_is_usual(enum kind kind, const struct device *device)
{
	for (const struct product *product = products; product->kernel; product++)
		if (product->kind == kind && product_runs_on(product, device))
			return kind != KIND_FP16 || device->major < 8;
	return false;
}

/* The Blackwell of workstations, at 12, has no other than mma.sync. */
bool device_needs_own_mma(const struct device *device)
{
	return device->major >= 9 && device->major != 12;
}

bool product_falls_short(const struct product *product, const struct device *device)
{
	return product->kind > KIND_FP32 && device_needs_own_mma(device) && !product->only_there &&
	       !product->by_cublas;
}

double product_peak(const struct product *product, const struct device *device)
{
	if (product_falls_short(product, device))
		return NAN;
	for (size_t i = 0; i < ARRAY_SIZE(peaks); i++)
		if (peaks[i].sm == sm_version(device) &&
		    fnmatch(peaks[i].pattern, device->name, FNM_EXTMATCH) == 0)
			return peaks[i].flop[product->kind] > 0 ? peaks[i].flop[product->kind]
								: NAN;
	return NAN;
}

static size_t bytes_of(const struct number_format *format)
{
	return (size_t)(1 + format->exponent_bits + format->mantissa_bits) / 8;
}

static int bias_of(const struct number_format *format)
{
	return (1 << (format->exponent_bits - 1)) - 1;
}

/* `size` is above 0, and the format can hold it exactly. */
static uint64_t encode(const struct number_format *format, bool negative, double size)
{
	int exponent = ilogb(size);
	uint64_t mantissa = (uint64_t)ldexp(ldexp(size, -exponent) - 1, format->mantissa_bits);
	uint64_t top = (uint64_t)negative << format->exponent_bits |
		       (uint64_t)(exponent + bias_of(format));

	return top << format->mantissa_bits | mantissa;
}

static double decode(const struct number_format *format, uint64_t bits)
{
	uint64_t one = UINT64_C(1) << format->mantissa_bits;
	uint64_t top = bits >> format->mantissa_bits;
	int exponent = (int)(top & ((1U << format->exponent_bits) - 1)) - bias_of(format);
	double size = ldexp((double)(one | (bits & (one - 1))), exponent - format->mantissa_bits);

	return top >> format->exponent_bits ? -size : size;
}

/* The random bytes become operands in place. Host and GPU are both little-endian. */
void operands_fill(const struct product *product, void *operands)
{
	const struct number_format *format = &formats[product->kind];
	size_t bytes = bytes_of(format);

	pattern_fill(pattern_new(), operands, OPERAND_BYTES);
	for (size_t at = 0; at < OPERAND_BYTES; at += bytes) {
		int most = at / OPERAND_ROW_BYTES < product->rows ? format->a_bits : format->b_bits;
		int digits = product->kind > KIND_FP32 ? most : format->mantissa_bits + 1;
		uint64_t bits = 0;

		memcpy(&bits, (char *)operands + at, bytes);

		uint64_t number = bits >> 1 & ((UINT64_C(1) << digits) - 1);

		if (product->kind <= KIND_FP32)
			number |= UINT64_C(1) << format->mantissa_bits | 1;
		bits = encode(format, bits & 1,
			      ldexp((double)(number ? number : 1), most - digits));
		memcpy((char *)operands + at, &bits, bytes);
	}
}

static double dot(enum kind kind, double sum, const double *a, const double *b, unsigned depth)
{
	for (unsigned k = 0; kind == KIND_FP64 && k < depth; k++)
		sum = fma(a[k], b[k], sum);
	for (unsigned k = 0; kind == KIND_FP32 && k < depth; k++)
		sum = fmaf((float)a[k], (float)b[k], (float)sum);
	for (unsigned k = 0; kind > KIND_FP32 && k < depth; k += 4)
		sum += (a[k] * b[k] + a[k + 1] * b[k + 1]) +
		       (a[k + 2] * b[k + 2] + a[k + 3] * b[k + 3]);
	return sum;
}

uint64_t operands_digest(const struct product *product, const void *operands)
{
	const struct number_format *format = &formats[product->kind];
	const struct number_format *of_sums =
		&formats[product->kind == KIND_FP64 ? KIND_FP64 : KIND_FP32];
	size_t depth = product->depth;
	size_t count = (product->rows + product->columns) * depth;
	autofree double *values = xcalloc(count, sizeof(*values));
	uint64_t digest = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t bits = 0;

		memcpy(&bits,
		       (const char *)operands + i / depth * OPERAND_ROW_BYTES +
			       i % depth * bytes_of(format),
		       bytes_of(format));
		values[i] = decode(format, bits);
	}
	for (size_t a = 0; a < product->rows; a++) {
		for (size_t b = product->rows; b < product->rows + product->columns; b++) {
			double once = dot(product->kind, format->start, values + a * depth,
					  values + b * depth, product->depth);
			double sum = once + (once - format->start);
			/* As MIX in the kernel does. No two results give the same word. */
			uint64_t word =
				encode(of_sums, sum < 0, fabs(sum)) * UINT64_C(0x9e3779b97f4a7c15);

			digest += word ^ word >> 32;
		}
	}
	return digest;
}
