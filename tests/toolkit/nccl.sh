#!/bin/sh
# Checks our declarations against nccl.h, which is in NCCL_INCLUDE and needs the toolkit's headers.
set -eu

include=${NCCL_INCLUDE:-/usr/include}
if [ ! -f "$include/nccl.h" ] || [ ! -f "$CUDA_HOME/include/cuda_runtime.h" ]; then
	echo "skipped: no nccl.h in $include, or no CUDA toolkit in $CUDA_HOME"
	exit 77
fi
# shellcheck disable=SC2086 # CC may have arguments
$CC -std=c11 -fsyntax-only -I"$include" -I"$CUDA_HOME/include" -I"${srcdir:?}/src" \
	"$srcdir/tests/toolkit/nccl.c"
