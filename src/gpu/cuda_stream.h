/* The part of cuda_lists.h that serves streams and pools. */
#pragma once

/* Types that only these entries use. The test against the toolkit gets them from cuda.h. */
#ifndef CUDA_VERSION
#endif

/* clang-format off */

#define CUDA_STREAM_ENTRIES(X)

#define CUDA_STREAM_CONSTANTS(X)

/* clang-format on */
