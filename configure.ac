AC_PREREQ([2.69])
AC_INIT([gpusol], [0.4.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar dist-xz no-dist-gzip -Wall -Wno-portability -Werror])
AM_SILENT_RULES([yes])

dnl GPUSOL_MISSING(what, Debian package, Fedora package)
AC_DEFUN([GPUSOL_MISSING], [AC_MSG_ERROR([$1 is missing: install $2 (Debian) or $3 (Fedora)])])

dnl Autoconf's own messages for these name no package.
${MAKE-make} --version >/dev/null 2>&1 || GPUSOL_MISSING([GNU make], [make], [make])
AC_CHECK_TOOLS([CC], [gcc cc clang])
test -n "$CC" || GPUSOL_MISSING([a C compiler], [gcc], [gcc])
AS_IF([$CC $CPPFLAGS $CFLAGS -E -x c /dev/null >/dev/null 2>&1 &&
       ! $CC $CPPFLAGS $CFLAGS -E -include argp.h -x c /dev/null >/dev/null 2>&1],
	[GPUSOL_MISSING([glibc's argp.h], [libc6-dev], [glibc-devel])])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
AC_PROG_RANLIB
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([install pkg-config (Debian) or pkgconf (Fedora)])])
PKG_PROG_PKG_CONFIG
test -n "$PKG_CONFIG" || GPUSOL_MISSING([pkg-config], [pkg-config], [pkgconf-pkg-config])

dnl Only a change to the kernels' templates needs m4: the tarball has the PTX.
AC_CHECK_PROGS([M4], [gm4 m4])
test -n "$M4" || test -f "$srcdir/kernels/sm60.ptx" || GPUSOL_MISSING([m4], [m4], [m4])
: "${M4:=m4}"

dnl GPUSOL_LIBRARY(prefix, pkg-config module, Debian package, Fedora package)
AC_DEFUN([GPUSOL_LIBRARY], [PKG_CHECK_MODULES([$1], [$2], [], [GPUSOL_MISSING([$2], [$3], [$4])])])

GPUSOL_LIBRARY([HWLOC], [hwloc >= 2.2], [libhwloc-dev], [hwloc-devel])
GPUSOL_LIBRARY([NUMA], [numa], [libnuma-dev], [numactl-devel])
GPUSOL_LIBRARY([JANSSON], [jansson >= 2.11], [libjansson-dev], [jansson-devel])
GPUSOL_LIBRARY([SMARTCOLS], [smartcols >= 2.31], [libsmartcols-dev], [libsmartcols-devel])
GPUSOL_LIBRARY([CRYPTO], [libcrypto >= 1.1], [libssl-dev], [openssl-devel])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([round], [m])
dnl For the names of users' kernels. The library itself will do, without a C++ compiler.
AC_SEARCH_LIBS([__cxa_demangle], [stdc++ :libstdc++.so.6], [],
	[GPUSOL_MISSING([libstdc++], [libstdc++6], [libstdc++])])

PKG_CHECK_MODULES([CHECK], [check >= 0.13], [],
	[AC_MSG_NOTICE([the tests need Check: install check (Debian) or check-devel (Fedora)])])

AC_ARG_VAR([CUDA_HOME], [the CUDA toolkit, which only some tests use @<:@/usr/local/cuda@:>@])
: "${CUDA_HOME:=/usr/local/cuda}"

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings"
WARNINGS="$WARNINGS -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wpointer-arith"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile gpusol.pc:src/lib/gpusol.pc.in])
AC_OUTPUT
