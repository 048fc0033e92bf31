/* cuBLAS, which a worker may open at run time. tests/toolkit/cublas.c checks these declarations. */
#pragma once

#include "base/error.h"

struct cublasContext;
struct CUstream_st;

/* clang-format off */
/* X(name, parameters). Each returns 0 for success, and an unsigned stands for an enum. */
#define CUBLAS_ENTRIES(X) \
	X(cublasCreate_v2, (struct cublasContext **)) \
	X(cublasDestroy_v2, (struct cublasContext *)) \
	X(cublasSetStream_v2, (struct cublasContext *, struct CUstream_st *)) \
	X(cublasGemmEx, (struct cublasContext *, unsigned, unsigned, int, int, int, const void *, \
			 const void *, unsigned, int, const void *, unsigned, int, const void *, \
			 void *, unsigned, int, unsigned, int))

/* X(name, value). Ours have BLAS_ before the name. */
#define CUBLAS_CONSTANTS(X) \
	X(CUBLAS_OP_N, 0) X(CUBLAS_OP_T, 1) X(CUDA_R_32F, 0) X(CUDA_R_16BF, 14) \
	X(CUBLAS_COMPUTE_32F, 68) X(CUBLAS_GEMM_DEFAULT, -1)
/* clang-format on */

#define CUBLAS_ENUMERATOR(name, value) BLAS_##name = (value),
enum {
	CUBLAS_CONSTANTS(CUBLAS_ENUMERATOR)
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression */
#define CUBLAS_POINTER(name, parameters) unsigned(*name) parameters;
extern struct cublas_library {
	CUBLAS_ENTRIES(CUBLAS_POINTER)
} cublas;

/* Makes a handle in the current context. Fails with STATUS_SKIPPED. */
int cublas_open(struct cublasContext **handle, struct error *err);
