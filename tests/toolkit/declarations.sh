#!/bin/sh
# Checks our declarations against the toolkit's headers, and our symbols against its stub library.
set -eu

if ! grep -qs PFN_cuInit_v2000 "$CUDA_HOME/include/cudaTypedefs.h"; then
	echo "skipped: no CUDA toolkit in $CUDA_HOME"
	exit 77
fi
# shellcheck disable=SC2086 # CC may have arguments
$CC -std=c11 -fsyntax-only -I"$CUDA_HOME/include" -I"${srcdir:?}/src" \
	"$srcdir/tests/toolkit/declarations.c"

stub=$(find -L "$CUDA_HOME/" -path '*/stubs/libcuda.so' | head -n 1)
[ -n "$stub" ] || exit 0
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
ln -s "$stub" "$directory/libcuda.so.1"
# gpusol recognises the stub only after it has found every required symbol in it.
LD_LIBRARY_PATH=$directory ./gpusol 2>&1 | grep "is the CUDA toolkit's stub"
