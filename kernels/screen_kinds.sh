#!/bin/sh
# Writes C source that holds the rows of the given PTX files, as declared in src/measure/screen.h.
set -eu

echo '#include "measure/screen.h"'
echo 'const struct screen_kind screen_kinds[] = {'
sed -n 's|^// kind: \(.*\)|{ \1 },|p' "$@"
echo '};'
echo 'const size_t screen_kind_count = sizeof(screen_kinds) / sizeof(*screen_kinds);'
echo "const uint32_t screen_checksum = $(cat "$@" | cksum | cut -d ' ' -f 1)U;"
