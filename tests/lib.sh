# shellcheck shell=sh
# The harness of every shell test, on the host and in the VM. A test is a
# function named test_*; it runs in a subshell, between set_up and tear_down.

fail() {
	printf '%s\n' "$@"
	: >"$scratch/failed"
}

# is EXPECTED ACTUAL
is() {
	: >"$scratch/asserted"
	[ "$1" = "$2" ] || fail "expected: $1" "     got: $2"
}

# has PART WHOLE
has() {
	: >"$scratch/asserted"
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

# run_tests FILE [PATTERN]
run_tests() {
	# shellcheck source=/dev/null
	. "$1"
	# shellcheck disable=SC2013 # each name is one word
	for test_name in $(sed -n 's/^\(test_[a-z0-9_]*\)() {$/\1/p' "$1"); do
		case $1:$test_name in *"${2:-}"*) ;; *) continue ;; esac
		scratch=$(mktemp -d)
		(
			trap tear_down EXIT
			set_up
			"$test_name"
			: >"$scratch/finished"
		) >"$scratch/log" 2>&1 </dev/null
		test_name="$(basename "$1" .sh): $(echo "${test_name#test_}" | tr _ ' ')"
		if [ -e "$scratch/skipped" ]; then
			echo "skip $test_name ($(cat "$scratch/skipped"))"
		elif [ -e "$scratch/finished" ] && [ -e "$scratch/asserted" ] &&
			[ ! -e "$scratch/failed" ]; then
			echo "ok   $test_name"
		else
			echo "FAIL $test_name"
			sed 's/^/       /' "$scratch/log"
		fi
		[ ! -e "$scratch/figures" ] || sed 's/^/       /' "$scratch/figures"
		rm -rf "$scratch"
	done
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
