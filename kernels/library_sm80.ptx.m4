m4_include(`common.m4')m4_include(`copy.m4')m4_include(`library.m4')m4_include(`library_list.m4')m4_dnl
MODULE(7.4, sm_80)
LIBRARY(pins)
