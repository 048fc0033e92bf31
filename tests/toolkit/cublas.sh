#!/bin/sh
# Checks our declarations against cublas_v2.h.
set -eu

if [ ! -f "$CUDA_HOME/include/cublas_v2.h" ]; then
	echo "skipped: no cublas_v2.h in $CUDA_HOME"
	exit 77
fi
# shellcheck disable=SC2086 # CC may have arguments
$CC -std=c11 -fsyntax-only -I"$CUDA_HOME/include" -I"${srcdir:?}/src" "$srcdir/tests/toolkit/cublas.c"
