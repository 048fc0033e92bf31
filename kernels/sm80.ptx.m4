m4_include(`common.m4')m4_include(`copy.m4')m4_dnl
MODULE(7.4, sm_80)
// Copies with an L2 cache policy, for Ampere and later.
COPY(tile16_keep, tile, 16, 1, keep, aligned)
COPY(tile16x2_keep, tile, 16, 2, keep, aligned)
COPY(tile16_sync, tile, 16, 1, keep, aligned, barrier)
COPY(tile16x2_sync, tile, 16, 2, keep, aligned, barrier)
COPY(shift16_keep, tile, 16, 1, keep, shifted)
