# shellcheck shell=sh
# The harness of every shell test, on the host and in the VM. A test is a
# function named test_*; it runs in a subshell, between set_up and tear_down.

# has_failed knows a missing command by the shell's words. They are different in
# another language, and if PATH has a folder that this user may not search.
unset LC_ALL
export LC_MESSAGES=C
PATH=$(IFS=: && for folder in $PATH; do [ ! -x "$folder" ] || printf %s: "$folder"; done)
PATH=${PATH%:}

fail() {
	printf '%s\n' "$@"
	: >"$scratch/failed"
}

# is EXPECTED ACTUAL
is() {
	: >"$scratch/asserted"
	[ $# = 2 ] || fail "is takes two arguments, not $#: $*"
	[ "${1:-}" = "${2:-}" ] || fail "expected: $1" "     got: $2"
}

# has PART WHOLE
has() {
	: >"$scratch/asserted"
	[ "$#${1:+ full}" = '2 full' ] || fail "has takes a part that is not empty, and a whole: $*"
	case $2 in *"$1"*) ;; *) fail "expected: ...$1..." "     got: $2" ;; esac
}

# between LEAST MOST NUMBER...
between() {
	: >"$scratch/asserted"
	echo "$*" | awk '{ for (i = 3; i <= NF; i++)
		if ($i !~ /^-?[0-9.]+$/ || $i < $1 || $i > $2) exit 1; exit NF < 3 }' ||
		fail "expected from the first number to the second: $*"
}

# near EXPECTED NUMBER...: within a point
near() {
	near_to=$1
	shift
	between $((near_to - 1)) $((near_to + 1)) "$@"
}

# A measurement to print beside the result.
figure() {
	echo "$*" >>"$scratch/figures"
}

skip() {
	echo "$*" >"$scratch/skipped"
	exit
}

# Joins lines with |.
flat() {
	tr '\n' '|' | sed 's/|$//'
}

# list_tests FILE: each function named test_*, however its definition is laid out
list_tests() {
	grep -v '^[[:space:]]*#' "$1" | grep -oE '(^|[^[:alnum:]_])test_[[:alnum:]_]*[[:space:]]*\([[:space:]]*\)' |
		grep -o 'test_[[:alnum:]_]*'
}

# title FILE TEST: as its result names it
title() {
	echo "$(basename "$1" .sh): $(echo "${2#test_}" | tr _ ' ')"
}

# picked_tests FILE PATTERN: those with the pattern in their file's name, their own, or their title
picked_tests() {
	for test_name in $(list_tests "$1"); do
		case "${1##*/}:$test_name $(title "$1" "$test_name")" in *"$2"*) echo "$test_name" ;; esac
	done
}

# A shell goes on after a command that it cannot find, such as a mistyped check.
has_failed() {
	[ -e "$scratch/failed" ] || grep -q ': not found$\|: command not found$' "$scratch/log"
}

# run_test FILE TEST
run_test() {
	scratch=$(mktemp -d)
	(
		trap tear_down EXIT
		set_up
		"$2"
		: >"$scratch/finished"
	) >"$scratch/log" 2>&1 </dev/null
	if ! has_failed && [ -e "$scratch/skipped" ]; then
		echo "skip $(title "$1" "$2") ($(cat "$scratch/skipped"))"
	elif ! has_failed && [ -e "$scratch/finished" ] && [ -e "$scratch/asserted" ]; then
		echo "ok   $(title "$1" "$2")"
	else
		echo "FAIL $(title "$1" "$2")"
		sed 's/^/       /' "$scratch/log"
	fi
	[ ! -e "$scratch/figures" ] || sed 's/^/       /' "$scratch/figures"
	rm -rf "$scratch"
}

# run_tests FILE [PATTERN]
run_tests() {
	twice=$(list_tests "$1" | sort | uniq -d | xargs)
	[ -z "$twice" ] || { echo "FAIL ${1##*/} has two tests named $twice" && return; }
	[ -n "$(list_tests "$1")" ] || { echo "FAIL ${1##*/} has no test" && return; }
	# An exit in the file ends the shell that reads it, and so may a syntax error.
	unfinished=$(mktemp)
	(
		# shellcheck source=/dev/null
		. "$1" || exit
		for test_name in $(picked_tests "$1" "${2:-}"); do
			run_test "$1" "$test_name"
		done
		rm "$unfinished"
	)
	! rm "$unfinished" 2>/dev/null || echo "FAIL ${1##*/} does not load"
}

# Passes results on, and ends with their count. No result at all is a failure.
tally() {
	passed=0 failed=0 skipped=0
	while IFS= read -r line; do
		printf '%s\n' "$line"
		case $line in
		'ok '*) passed=$((passed + 1)) ;;
		'FAIL '*) failed=$((failed + 1)) ;;
		'skip '*) skipped=$((skipped + 1)) ;;
		esac
	done
	[ $skipped = 0 ] || echo "$skipped skipped"
	echo "$passed passed, $failed failed"
	[ $failed = 0 ] && [ $passed -gt 0 ]
}
