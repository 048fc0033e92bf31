/*
 * The kernels of "gpusol compute", at the share of their peak that an H100 reaches, times
 * compute_speed, and at the clock of sm_mhz. Further keys:
 *
 *   wrong_sm=N     that SM gets one bit wrong; with wrong_run=N, only in that run of the process
 *   wrong_alike=1  all SMs get the same wrong result
 *   slow_sm=N      that SM takes twice the cycles
 *   reached_sms=N  the blocks share so many SMs, as under MPS
 *   cublas=0       cuBLAS does not start; where it does, wrong_sm spoils one result of a product
 */
#include <math.h>
#include <string.h>

#include "gpu/cublas.h"
#include "health.h"
#include "kernel.h"
#include "measure/operands.h"

#define SHARE_OF_PEAK 0.99
#define OTHER_FLOP_PER_CLOCK 512

/* As kernels/arithmetic.m4 has them. */
static const struct format {
	size_t bytes;
	int mantissa_bits, bias;
	double start;
} formats[KIND_COUNT] = {
	[KIND_FP64] = { 8, 52, 1023, 6755399441055744 },
	[KIND_FP32] = { 4, 23, 127, 12582912 },
	[KIND_FP16] = { 2, 10, 15, 6291456 },
	[KIND_BF16] = { 2, 7, 127, 6291456 },
	[KIND_FP8] = { 1, 3, 7, 6144 },
};

/* Moves the fields of a normal number to their places in a double. */
static double widen(const struct format *format, const unsigned char *bytes)
{
	uint64_t bits = 0;
	uint64_t sign = UINT64_C(1) << (8 * format->bytes - 1);
	double value;

	memcpy(&bits, bytes, format->bytes);
	bits = (bits & sign ? UINT64_C(1) << 63 : 0) + ((uint64_t)(1023 - format->bias) << 52) +
	       ((bits & ~sign) << (52 - format->mantissa_bits));
	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* The products of tensor cores are exact, so they are added up once and then doubled. */
static uint64_t sum_of(const struct product *product, const double *a, const double *b)
{
	double wide = formats[product->kind].start;
	float narrow = (float)wide;
	double parts[4] = { 0 };
	uint64_t bits = 0;

	for (unsigned k = 0; product->kind <= KIND_FP32 && k < 2 * product->depth; k++) {
		wide = fma(a[k % product->depth], b[k % product->depth], wide);
		narrow = fmaf((float)a[k % product->depth], (float)b[k % product->depth], narrow);
	}
	for (unsigned k = 0; product->kind > KIND_FP32 && k < product->depth; k += 4)
		for (unsigned i = 0; i < 4; i++)
			parts[i] += a[k + i] * b[k + i];
	narrow += (float)(2 * (parts[0] + parts[1] + parts[2] + parts[3]));
	if (product->kind == KIND_FP64)
		memcpy(&bits, &wide, sizeof(wide));
	else
		memcpy(&bits, &narrow, sizeof(narrow));
	return bits;
}

static uint64_t digest_of(const struct product *product, const unsigned char *operands)
{
	static unsigned char seen[OPERAND_BYTES];
	static double rows[OPERAND_BYTES / OPERAND_ROW_BYTES][OPERAND_ROW_BYTES];
	static uint64_t digest;
	const struct format *format = &formats[product->kind];

	if (!memcmp(seen, operands, OPERAND_BYTES))
		return digest;
	memcpy(seen, operands, OPERAND_BYTES);
	digest = 0;
	for (size_t row = 0; row < product->rows + product->columns; row++)
		for (size_t k = 0; k < product->depth; k++)
			rows[row][k] =
				widen(format, seen + row * OPERAND_ROW_BYTES + k * format->bytes);
	for (size_t i = 0; i < (size_t)product->rows * product->columns; i++) {
		uint64_t mixed =
			0x9e3779b97f4a7c15 * sum_of(product, rows[i % product->rows],
						    rows[product->rows + i / product->rows]);

		digest += mixed ^ mixed >> 32;
	}
	return digest;
}

static double cycles_of(const struct fake_launch *launch, const struct product *product, int gpu)
{
	struct device device = {
		.major = fake_attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
		.minor = fake_attribute(gpu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
	};
	double peak = product_peak(product, &device);
	double products_formed =
		(double)(2 + fake_parameter(launch, 2) * launch->function->kernel.unroll);

	return 2.0 * product->rows * product->columns * product->depth * products_formed /
	       (isnan(peak) ? OTHER_FLOP_PER_CLOCK : peak) / SHARE_OF_PEAK /
	       fake_number(gpu, "compute_speed", 1);
}

CUresult fake_arithmetic(const struct fake_launch *launch, const struct product *product)
{
	static double runs;
	struct block_result *results = fake_pointer(fake_parameter(launch, 1));
	int gpu = fake_context()->gpu;
	double mhz = fake_number(gpu, "sm_mhz", 1980) > 0 ? fake_number(gpu, "sm_mhz", 1980) : 1980;
	unsigned sms = (unsigned)fake_number(gpu, "reached_sms", launch->blocks);
	double usual = cycles_of(launch, product, gpu);
	double wrong_sm = fake_number(gpu, "wrong_sm", -1);
	double slow_sm = fake_number(gpu, "slow_sm", -1);
	double longest = 0;

	if (fake_owner(fake_parameter(launch, 0), OPERAND_BYTES) != gpu ||
	    fake_owner(fake_parameter(launch, 1), launch->blocks * sizeof(*results)) != gpu ||
	    launch->shared_bytes < (product->rows + product->columns) * OPERAND_ROW_BYTES)
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	fake_progress(gpu, product->kernel);
	runs++;
	if (fake_number(gpu, "wrong_run", runs) != runs)
		wrong_sm = -1;

	uint64_t digest = digest_of(product, fake_pointer(fake_parameter(launch, 0))) +
			  fake_parameter(launch, 3) + (uint64_t)fake_number(gpu, "wrong_alike", 0);

	/* Blocks do not go to the SMs in order. */
	for (unsigned block = 0; block < launch->blocks; block++) {
		unsigned sm = (launch->blocks - 1 - block) % sms;
		double cycles = sm == slow_sm ? 2 * usual : usual;

		results[block] =
			(struct block_result){ .digest = digest ^ (sm == wrong_sm),
					       .cycles = (uint64_t)cycles,
					       .nanoseconds = (uint64_t)(cycles / mhz * 1e3),
					       .sm = sm };
		longest = fmax(longest, cycles);
	}
	fake_advance(launch->stream, longest * ceil((double)launch->blocks / sms) / mhz * 1e-6);
	return CUDA_SUCCESS;
}

/* cuBLAS takes the time of a product, and only the kernel after it gives the digest. */
static struct cublasContext {
	CUstream stream;
	const unsigned char *operands;
	CUdeviceptr sums;
	uint64_t tiles; /* of 128 x 256, that have yet to be read */
} library;

#define CUBLAS_STATUS_NOT_INITIALIZED 1
#define CUBLAS_STATUS_INVALID_VALUE 7
#define CUBLAS_FLOP_AN_SM 5e12

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression */
#define CUBLAS_PROTOTYPE(name, parameters) unsigned name parameters;
CUBLAS_ENTRIES(CUBLAS_PROTOTYPE)

unsigned cublasCreate_v2(struct cublasContext **handle)
{
	/* As on an H200, until the process ends. */
	fake_configure("held_mib=444");
	*handle = &library;
	return fake_number(fake_context()->gpu, "cublas", 1) != 0 ? 0
								  : CUBLAS_STATUS_NOT_INITIALIZED;
}

unsigned cublasDestroy_v2(struct cublasContext *handle)
{
	return handle == &library ? 0 : CUBLAS_STATUS_NOT_INITIALIZED;
}

unsigned cublasSetStream_v2(struct cublasContext *handle, CUstream stream)
{
	handle->stream = stream;
	return 0;
}

unsigned cublasGemmEx(struct cublasContext *handle, unsigned a_op, unsigned b_op, int m, int n,
		      int k, const void *alpha, const void *a, unsigned a_type, int lda,
		      const void *b, unsigned b_type, int ldb, const void *beta, void *c,
		      unsigned c_type, int ldc, unsigned compute_type, int algorithm)
{
	LOCKED;
	int gpu = fake_context()->gpu;
	int sms = fake_attribute(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);

	if (a_op != 1 || b_op != 0 || a_type != 14 || b_type != 14 || c_type != 0 || lda != k ||
	    ldb != k || ldc != m || compute_type != 68 || algorithm != -1 ||
	    *(const float *)alpha != 1 || *(const float *)beta != 0 ||
	    fake_owner((uintptr_t)a, 2 * (uint64_t)m * (uint64_t)k) != gpu ||
	    fake_owner((uintptr_t)b, 2 * (uint64_t)n * (uint64_t)k) != gpu ||
	    fake_owner((uintptr_t)c, 4 * (uint64_t)m * (uint64_t)n) != gpu)
		return CUBLAS_STATUS_INVALID_VALUE;
	handle->sums = (uintptr_t)c;
	handle->tiles = (uint64_t)m * (uint64_t)n / 128 / 256;
	fake_advance(handle->stream, 2.0 * m * n * k / sms / CUBLAS_FLOP_AN_SM);
	return 0;
}

CUresult fake_gemm_spread(const struct fake_launch *launch)
{
	if (fake_owner(fake_parameter(launch, 1), launch->blocks * UINT64_C(16384)) == NO_GPU)
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	if (fake_parameter(launch, 3))
		library.operands = fake_pointer(fake_parameter(launch, 0));
	return CUDA_SUCCESS;
}

CUresult fake_gemm_digest(const struct fake_launch *launch)
{
	static const struct product tile = {
		.kind = KIND_BF16, .rows = 128, .columns = 256, .depth = 64
	};
	struct block_result *results = fake_pointer(fake_parameter(launch, 1));
	uint64_t tiles = fake_parameter(launch, 2);
	uint64_t digest = tiles * digest_of(&tile, library.operands);
	int gpu = fake_context()->gpu;

	if (fake_parameter(launch, 0) != library.sums || tiles * launch->blocks != library.tiles)
		return fake_ruin(CUDA_ERROR_ILLEGAL_ADDRESS);
	library.tiles = 0;
	fake_progress(gpu, "gemm_digest");
	for (unsigned block = 0; block < launch->blocks; block++)
		results[block] = (struct block_result){
			.digest = digest + (!block && fake_number(gpu, "wrong_sm", -1) >= 0) +
				  (fake_parameter(launch, 4) ? results[block].digest
							     : fake_parameter(launch, 3)),
			.cycles = (uint64_t)fake_number(gpu, "sm_mhz", 1980) * 100,
			.nanoseconds = 100000,
			.sm = block,
		};
	return CUDA_SUCCESS;
}
