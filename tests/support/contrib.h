/* The files of contrib/, as an operator gets them. */
#pragma once

/* Installs them in the test's directory, as for a gpusol in that folder. */
#define INSTALL_CONTRIB(bindir)                                                                    \
	"MAKEFLAGS= make -s -C $BUILD -o Makefile install-contrib "                                \
	"DESTDIR= docdir=$PWD bindir=" bindir " >&2 || exit 99; "
