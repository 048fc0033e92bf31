#!/bin/bash
# The manual names every command, option and report key, and its examples work.
# shellcheck source=/dev/null
. "$(dirname "$0")/common.bash"

command -v jq >/dev/null || skip "jq is not installed"
# Two of the pages are made by the build, unless they came with a tarball.
man=$PWD/man
mkdir "$man"
cp "${source:?}"/man/*.[15] "$man"
cp "${build:?}"/man/*.[15] "$man" 2>/dev/null || [ -f "$man/gpusol-check.1" ]

# From here on, each run of gpusol also leaves its report in reports/.
mkdir bin reports
cat >bin/gpusol <<-END
	#!/bin/sh
	exec "${build:?}/gpusol" "\$@" --output "\$(mktemp -u "$PWD/reports/XXXXXXXX.json")"
END
chmod +x bin/gpusol
PATH=$PWD/bin:$PATH

unescape() {
	sed -e 's/\\-/-/g; s/\\[&%:]//g; s/\\f[BIRP]//g' -e "s/\\\\(aq/'/g" \
		-e 's/\\(dq/"/g; s/\\(ha/^/g; s/\\(ti/~/g; s/\\(ga/`/g; s/\\e\|\\(rs/\\/g'
}

# require PAGE KIND: each word of the input is in bold or in a heading there. Prose does not
# count, because many keys are also common words.
require() {
	local word

	grep -E '^\.(B|BI|BR|IB|RB|SS) |\\fB' "$man/$1" | unescape | tr -cs 'a-zA-Z0-9_-' '\n' >bold
	while read -r word; do
		grep -qxFe "$word" bold || complain "$1 lacks the $2 $word"
	done
}

# examples PAGE: each "$ gpusol" command on one line. It goes on until the shell finds it whole.
examples() {
	local line more

	sed -n '/^\.EX/,/^\.EE/p' "$man/$1" | unescape | while read -r line; do
		[[ $line =~ ^\$\ ([A-Z_]+=[^ ]*\ )*gpusol( |$) ]] || continue
		line=${line#\$ }
		while { [[ $line == *\\ ]] || ! bash -n <<<"$line" 2>/dev/null; } && read -r more; do
			line="${line%\\} $more"
		done
		echo "$line"
	done
}

# A page's examples run in order in one directory, because later ones read what earlier ones save.
run_examples() {
	local example count=0

	mkdir "$1"
	while read -r example; do
		count=$((count + 1))
		(cd "$1" && bash -o pipefail -c "$example") </dev/null >/dev/null 2>errors ||
			complain "$1: exit status $? from $example: $(cat errors)"
	done < <(examples "$1")
	[ $count -gt 0 ] || complain "$1 has no example"
}

# require_defaults COMMAND: a number that --help gives as a default is one in the manual too.
require_defaults() {
	local number

	while read -r number; do
		grep -ih default "$man"/*.1 | grep -qwFe "$number" ||
			complain "the manual lacks $1's default of $number"
	done < <("${build:?}/gpusol" "$1" --help | tr -s '\n ' ' ' | grep -oP 'default: \K[0-9.]+')
}

check_command() {
	local page=gpusol-$1.1

	[ -f "$man/$page" ] || { complain "there is no $page" && return; }
	require "$page" option < <(long_options "$1" | grep -vxE -e '--(help|usage|version)')
	require_defaults "$1"

	# Two GPUs, so that there are peers. A command that needs arguments has only its examples.
	FAKE=gpus=2 gpusol "$1" >/dev/null 2>errors </dev/null || [ $? = 2 ] ||
		complain "gpusol $1 fails: $(cat errors)"
}

for command in $(commands); do
	check_command "$command"
done
require gpusol-check.1 item < <(gpusol check --json | jq -r '.tables[].rows[].item // empty' | sort -u)
require gpusol.1 command < <(commands)
require gpusol.1 option < <(long_options info)

for path in "$man"/*.[15]; do
	page=${path##*/}
	run_examples "$page"
	[[ $page = *.5 ]] || grep -q '^\.SH "\?EXIT STATUS' "$path" || complain "$page lacks EXIT STATUS"
done

jq -r '.tables[].name' reports/* | sort -u >tables
jq -r '(del(.. | .digests?, .not_tested?) | .. | objects | keys[]), .tables[].columns[].key' reports/* | sort -u >keys
grep -qx traffic_gbps keys || complain "the runs left no reports"
require gpusol-report.5 key <keys
while read -r table; do
	grep '^\.SS ' "$man/gpusol-report.5" | unescape | grep -qwFe "$table" ||
		complain "gpusol-report.5 lacks a section on the table $table"
done <tables

finish
