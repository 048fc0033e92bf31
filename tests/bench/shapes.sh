#!/bin/sh
# Builds and runs the benchmark of libgpusol, from the build directory. Needs nvcc, python3 and
# cuBLAS as well as a GPU. With "build" it stops before running.
set -eu

bench=$(dirname "$0")

ln -sf libgpusol.so.0.* libgpusol.so.0
# shellcheck disable=SC2016 # for the loader
"${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" -O2 -std=c++17 -arch="${CUDA_ARCH:-native}" -shared \
	-Xcompiler -fPIC -I"$bench/../../src/lib" -o libshapes.so "$bench/shapes.cu" \
	-L. -l:libgpusol.so.0 -lcublas -Xlinker '-rpath=$ORIGIN'
[ "${1:-}" = build ] || python3 "$bench/shapes.py" ./libshapes.so
