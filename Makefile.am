AM_CPPFLAGS = -include config.h -I$(srcdir) -I$(srcdir)/src \
	$(HWLOC_CFLAGS) $(NUMA_CFLAGS) $(JANSSON_CFLAGS) $(SMARTCOLS_CFLAGS) $(CRYPTO_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
ARFLAGS = cr

# All but main(), so that the tests can link it.
noinst_LIBRARIES = libcore.a
libcore_a_SOURCES =
GPUSOL_LIBS = libcore.a $(HWLOC_LIBS) $(NUMA_LIBS) $(JANSSON_LIBS) $(SMARTCOLS_LIBS) \
	$(CRYPTO_LIBS)

bin_PROGRAMS = gpusol
gpusol_SOURCES = src/main.c
gpusol_LDADD = $(GPUSOL_LIBS)
gpusol_DEPENDENCIES = libcore.a

EXTRA_DIST = .dockerignore Containerfile LICENSE README.md bootstrap docs examples
CLEANFILES =

# The folders keep their names when installed, so that the links between their pages hold.
nobase_dist_doc_DATA = README.md $(documents)
documents = $(shell cd $(srcdir) && find $(doc_folders) -type f ! -name '*~' ! -name '.*')
doc_folders = contrib docs examples

# NHC, Slurm and systemd each have a PATH of their own, so contrib/ names gpusol by its whole path.
.PHONY: install-contrib
install-data-local: install-contrib
install-contrib: install-nobase_dist_docDATA
	cd '$(DESTDIR)$(docdir)' && \
		sed -i 's|/usr/local/bin/gpusol|$(bindir)/gpusol|' $(filter contrib/%,$(documents))

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completion/gpusol

# With this in the tarball, `rpmbuild -tb` needs nothing else.
EXTRA_DIST += gpusol.spec

dist-hook:
	@grep -qx 'Version: *$(VERSION)' $(srcdir)/gpusol.spec || \
		{ echo 'gpusol.spec does not have version $(VERSION)' >&2; exit 1; }

include kernels/Makemodule.am
include src/Makemodule.am
include src/lib/Makemodule.am
include topo/Makemodule.am
include man/Makemodule.am
include tests/Makemodule.am
