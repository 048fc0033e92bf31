m4_include(`common.m4')m4_include(`copy.m4')m4_include(`pattern.m4')m4_dnl
MODULE(6.0, sm_60)
// The baseline: everything that gpusol needs, for Pascal and later.
COPY(tile1, tile, 1, 1, plain, aligned)
COPY(tile4, tile, 4, 1, plain, aligned)
COPY(tile4x4, tile, 4, 4, plain, aligned)
COPY(tile8, tile, 8, 1, plain, aligned)
COPY(tile16, tile, 16, 1, plain, aligned)
COPY(tile16x4, tile, 16, 4, plain, aligned)
COPY(tile16_stream, tile, 16, 1, stream, aligned)
COPY(stride16, stride, 16, 1, plain, aligned)
COPY(stride16x4, stride, 16, 4, plain, aligned)
COPY(shift16, tile, 16, 1, plain, shifted)
WRITE(write1, 1, 1)
WRITE(write16, 16, 1)
WRITE(write16x2, 16, 2)
WRITE(write16x4, 16, 4)
READ(read1, 1, 1)
READ(read16x2, 16, 2)
READ(read16x4, 16, 4)
m4_include(`chase.m4')m4_dnl
m4_include(`summands.m4')m4_dnl
