m4_include(`common.m4')m4_include(`copy.m4')m4_include(`library.m4')m4_dnl
m4_include(`library_list.m4')m4_include(`library_host.m4')m4_dnl
m4_include(`bulk.m4')m4_include(`paced.m4')m4_dnl
LIBRARY(8.0, sm_90)
PACED_ONCE(lib_paced, 16384)
