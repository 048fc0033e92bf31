#!/bin/bash
# No file includes itself, however many others lie between. Nor does a folder, or a module (a.c and
# a.h). No folder uses one above it, and no two structs share a tag.
set -euo pipefail
cd "${srcdir:-..}"

# From the top down, as in docs/architecture.md. "." is main.c.
layers='. cli run experiments process measure lib gpu judge logs topo render report base'

# A line for each include: the file, and the header. Headers are named from src/ or from the top.
includes() {
	grep -r --include='*.[ch]' '^#include "' src topo | sed -E 's|^(src/)?([^:]*):#include "([^"]*)".*|\2 \3|'
}

uses_from_above() {
	includes | awk -v layers="$layers" '
		function depth(path) { return depths[sub("/.*", "", path) ? path : "."] }
		BEGIN { for (i = split(layers, names); i; i--) depths[names[i]] = i }
		!depth($1) || !depth($2) { print $1 " or " $2 " is in no known layer"; next }
		depth($2) < depth($1) { print $1 " uses " $2 ", which is above it" }'
}

# A line for each definition: the tag, and the file. Enums and unions have the same tags to share.
tags() {
	grep -rEo --include='*.[ch]' '\b(struct|union|enum) \w+ \{' src topo | sed -E 's/(.*):\w+ (\w+) \{/\2 \1/'
}

shared_tags() {
	tags | awk '{ count[$1]++; files[$1] = files[$1] " " $2 }
		END { for (tag in count) if (count[tag] > 1) print "the tag " tag " is in" files[tag] }'
}

[ "$(includes | wc -l)" -gt 100 ]
[ "$(tags | wc -l)" -gt 100 ]
# tsort names the members of a loop, and fails.
includes | tsort >/dev/null
includes | sed -E 's/\.[ch]\b//g' | tsort >/dev/null
includes | sed -nE 's|^(.*)/[^/]* (.*)/[^/]*$|\1 \2|p' | tsort >/dev/null

faults=$(uses_from_above && shared_tags)
echo "$faults"
[ -z "$faults" ]
