m4_include(`common.m4')m4_include(`bulk.m4')m4_include(`paced.m4')m4_dnl
MODULE(8.6, sm_90)
// The same bulk copies for drivers from R565. They are preferred, because sm_120 emulates the
// older form of the load, slowly and with gigabytes of device memory.
BULK_KERNELS(cta)
