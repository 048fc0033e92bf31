/* The product of bf16 by cuBLAS. kernels/gemm.ptx.m4 says how every result is known. */
#include "gpu/cublas.h"
#include "gpu/module.h"
#include "measure/arithmetic.h"

#define MOST_TILES 16
#define ROW_BYTES ((uint64_t)GEMM_DEPTH * OPERAND_ROW_BYTES)
#define SPREAD_THREADS 1024

/* The rows of the two matrices. In memory they follow each other, and then come the sums. */
static uint64_t rows_of(const struct arithmetic *work, bool second)
{
	return second ? work->product->columns * work->gemm.tiles
		      : work->product->rows * (uint64_t)work->gpu->device.sm_count;
}

int gemm_open(struct arithmetic *work, struct error *err)
{
	struct gemm *gemm = &work->gemm;
	int sms = work->gpu->device.sm_count;

	gemm->tiles = (uint64_t)(sms < MOST_TILES ? sms : MOST_TILES);

	uint64_t a = rows_of(work, false);
	uint64_t b = rows_of(work, true);

	if (module_function(work->gpu, "gemm_spread", &gemm->spread, err) < 0 ||
	    buffer_alloc(&gemm->matrices, work->gpu, (a + b) * ROW_BYTES + a * b * 4, err) < 0)
		return -1;
	return cublas_open(&gemm->handle, err);
}

void gemm_close(struct gemm *gemm)
{
	if (gemm->handle)
		cublas.cublasDestroy_v2(gemm->handle);
	buffer_free(&gemm->matrices);
	*gemm = (struct gemm){ 0 };
}

int gemm_spread(struct arithmetic *work, struct error *err)
{
	CUdeviceptr operands = work->memory.address;
	CUdeviceptr matrix = work->gemm.matrices.address;

	for (int second = 0; second < 2; second++) {
		uint64_t period = second ? work->product->columns : work->product->rows;
		uint64_t negates = !second;

		if (module_launch(work->gemm.spread, rows_of(work, second), SPREAD_THREADS, 0,
				  work->stream, (void *[]){ &operands, &matrix, &period, &negates },
				  err) < 0)
			return -1;
		operands += period * OPERAND_ROW_BYTES;
		matrix += rows_of(work, second) * ROW_BYTES;
	}
	return 0;
}

int gemm_submit(struct arithmetic *work, CUdeviceptr results, struct error *err)
{
	static const float one = 1, zero = 0;
	struct gemm *gemm = &work->gemm;
	CUdeviceptr a = gemm->matrices.address;
	CUdeviceptr b = a + rows_of(work, false) * ROW_BYTES;
	CUdeviceptr sums = b + rows_of(work, true) * ROW_BYTES;
	int m = (int)rows_of(work, true), n = (int)rows_of(work, false), k = ROW_BYTES / 2;
	unsigned status = cublas.cublasSetStream_v2(gemm->handle, work->stream);

	for (uint64_t step = 0; !status && step < work->steps; step++) {
		status = cublas.cublasGemmEx(gemm->handle, BLAS_CUBLAS_OP_T, BLAS_CUBLAS_OP_N, m, n,
					     k, &one, address_pointer(b), BLAS_CUDA_R_16BF, k,
					     address_pointer(a), BLAS_CUDA_R_16BF, k, &zero,
					     address_pointer(sums), BLAS_CUDA_R_32F, m,
					     BLAS_CUBLAS_COMPUTE_32F, BLAS_CUBLAS_GEMM_DEFAULT);
		/* After a fault of the GPU this fails too, and the driver's error says more. */
		if (module_launch(
			    work->function, (uint64_t)work->gpu->device.sm_count, work->threads,
			    work->shared_bytes, work->stream,
			    (void *[]){ &sums, &results, &gemm->tiles, &work->submitted, &step },
			    err) < 0)
			return -1;
	}
	return status ? fail(err, STATUS_ERROR, "cublasGemmEx gave error %u", status) : 0;
}
