AM_CPPFLAGS = -include config.h -I$(srcdir) -I$(srcdir)/src \
	$(HWLOC_CFLAGS) $(NUMA_CFLAGS) $(JANSSON_CFLAGS) $(SMARTCOLS_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
ARFLAGS = cr

# All but main(), so that the tests can link it.
noinst_LIBRARIES = libgpusol.a
libgpusol_a_SOURCES =
GPUSOL_LIBS = libgpusol.a $(HWLOC_LIBS) $(NUMA_LIBS) $(JANSSON_LIBS) $(SMARTCOLS_LIBS)

bin_PROGRAMS = gpusol
gpusol_SOURCES = src/main.c
gpusol_LDADD = $(GPUSOL_LIBS)
gpusol_DEPENDENCIES = libgpusol.a

EXTRA_DIST = LICENSE README.md bootstrap docs examples
CLEANFILES =

include kernels/Makemodule.am
include src/Makemodule.am
include topo/Makemodule.am
include man/Makemodule.am
include tests/Makemodule.am
include mk/links.am
include mk/sweep.am
include mk/streams.am
include mk/check.am
include mk/pictures.am
include mk/fleet.am
include mk/packaging.am
