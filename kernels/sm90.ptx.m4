m4_include(`common.m4')m4_include(`bulk.m4')m4_include(`paced.m4')m4_dnl
MODULE(8.0, sm_90)
// Bulk copies, for Hopper and later with drivers from R525.
BULK_KERNELS(cluster)
