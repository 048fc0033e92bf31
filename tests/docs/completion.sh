#!/bin/bash
# Bash completion offers every command and option, and exactly the values that gpusol accepts.
# shellcheck source=/dev/null
. "$(dirname "$0")/common.bash"

library=/usr/share/bash-completion/bash_completion
[ -f $library ] || skip "bash-completion is not installed"
. $library
. "${source:?}/completion/gpusol"

# offers LINE: what Tab offers at the end of the line, which readline also breaks at = and :.
offers() {
	COMP_LINE=$1 COMP_POINT=${#1} COMPREPLY=()
	read -ra COMP_WORDS < <(sed -E 's/[=:]/ & /g' <<<"$1")
	[[ $1 != *' ' ]] || COMP_WORDS+=('')
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	_gpusol gpusol
	printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs
}

# expect LINE WORD...
expect() {
	local got wanted

	got=$(offers "$1")
	wanted=$(printf '%s\n' "${@:2}" | sort -u | xargs)
	[ "$got" = "$wanted" ] || complain "'$1' offers '$got', not '$wanted'"
}

# check_values COMMAND OPTION, against the values that gpusol lists when it refuses one.
# --version ends a run whose value was taken.
check_values() {
	local listed

	read -ra listed < <(gpusol "$1" "$2=?" --version 2>&1 |
		sed -nE 's/.* is none of://p; s/.* is neither (.*) nor/\1/p')
	[ ${#listed[@]} != 0 ] || return
	expect "gpusol $1 $2=" "${listed[@]}"
	compared=true
}

mapfile -t all < <(commands)
expect 'gpusol ' "${all[@]}"
for command in "${all[@]}"; do
	mapfile -t options < <(long_options "$command")
	expect "gpusol $command --" "${options[@]}"
	for option in "${options[@]}"; do
		check_values "$command" "$option"
	done
done
[ "${compared:-}" ] || complain "no option listed its values"

expect 'gpusol occ' occupancy
expect 'gpusol help ' "${all[@]}"
expect 'gpusol help copy '
expect 'gpusol --src' --src-offset
expect 'gpusol --json --src' --src-offset
expect 'gpusol topo --src'
expect 'gpusol nonsense --'
expect 'gpusol -f j' json
expect 'gpusol copy --format=cs' csv
expect 'gpusol --gpu '
expect 'gpusol --size '
expect 'gpusol --method driver,gr' driver,graph
expect 'gpusol -m ptx:tile4x' tile4x4
expect 'gpusol --method=driver,ptx:tile4x' tile4x4

for command in "${all[@]}"; do
	long_options "$command" | grep -qxe --method || continue
	[ "$command" != net ] || continue # it needs a peer
	[ "$command" != check ] || continue # it takes one load for a burn-in
	methods=$(offers "gpusol $command --method ")
	FAKE=gpus=2 gpusol "$command" --size 64K --method "${methods// /,}" >/dev/null ||
		complain "$command does not run all of these: $methods"
done
expect 'gpusol copy -m ptx:write16x' write16x2 write16x4
expect 'gpusol occupancy -m ptx:tile4x' tile4x4
expect 'gpusol sweep -m ptx:r' resident
expect 'gpusol net -m ' get put

expect 'gpusol check --limit pcie-' pcie-speed= pcie-width= pcie-replays=
expect 'gpusol check --limit=up' upload= uplink= upload-gbps=
expect 'gpusol compare --limit like-m' like-memory=
expect 'gpusol check --limit copy=' off default
expect 'gpusol check --limit=copy=85,peer=o' off
expect 'gpusol check --limit copy=8'
expect 'gpusol check --limit copy=85,wr' 85,write= 85,write-gbps=
expect 'gpusol check --limit=upload=70:50,wr' 50,write= 50,write-gbps=

mkdir files && cd files && touch saved.json machine.xml || exit
expect 'gpusol report sa' saved.json
expect 'gpusol report --json sa' saved.json
expect 'gpusol compare --bad-hosts sa' saved.json
expect 'gpusol check --from sa' saved.json
expect 'gpusol copy sa'
expect 'gpusol --output sa' saved.json
expect 'gpusol topo --input ma' machine.xml
expect 'gpusol topo --input sa'

finish
