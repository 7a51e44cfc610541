# shellcheck shell=sh
# The harness itself: a test that is broken, or never runs, must not pass.

# results LINE...: runs a file of those lines, in which @ starts a test's name
results() {
	printf '%s\n' "$@" | sed 's/@/test_/g' >"$scratch/sample.sh"
	# shellcheck disable=SC2016 # for the inner shell
	"${shell:-sh}" -c '. "$1/lib.sh"; set_up() { :; }; tear_down() { :; }; run_tests "$2" "$3" | tally' \
		- "$tests" "$scratch/sample.sh" "${pattern:-}" 2>&1 | grep -v '^  ' | tr -s ' ' | flat
}

test_a_file_that_does_not_load_fails_by_its_name() {
	for mistake in 'if true; then' 'exit 0' "echo '"; do
		# Arch's sh is bash, which goes on after a syntax error.
		for shell in sh bash; do
			has 'FAIL sample.sh does not load|0 passed, 1 failed' "$(results '@a() { is 1 1; }' "$mistake")"
		done
	done
	is 'FAIL sample.sh has no test|0 passed, 1 failed' "$(results 'tset_a() { is 1 1; }')"
	is 'ok sample: a|FAIL sample: b|1 passed, 1 failed' "$(results '@a() { is 1 1; }' return '@b() { is 1 1; }')"
}

test_a_test_runs_however_it_is_spelt() {
	is 'ok sample: Arc|ok sample: b|ok sample: c|ok sample: d|4 passed, 0 failed' \
		"$(results '@Arc() {' 'is 1 1' '}' '@b() { # why' 'is 1 1; }' '  @c ()' '{ is 1 1; }; @d() (is 1 1)' '# @e() {')"
}

test_two_tests_of_one_name_are_refused() {
	is 'FAIL sample.sh has two tests named test_a|0 passed, 1 failed' "$(results '@a() { is 1 2; }' '@a() { is 1 1; }')"
}

test_a_check_that_checks_nothing_fails() {
	for body in : 'is 1 1; iss 1 2' 'is ""' 'is 1 1 2' 'has "" a' 'between 1 2' 'is 1 2; skip later' 'is 1 1; exit'; do
		is "$body: FAIL sample: a|0 passed, 1 failed" "$body: $(results "@a() { $body; }")"
	done
}

test_a_mistyped_check_fails_whatever_is_in_the_path() {
	ln -s loop "$scratch/loop" && mkdir -m 0 "$scratch/closed"
	is 'FAIL sample: a|0 passed, 1 failed' "$(PATH=$scratch/closed:$PATH:$scratch/loop results '@a() { is 1 1; iss 1 2; }')"
}

test_a_pattern_picks_tests_by_file_or_by_name() {
	set -- '@one_thing() { is 1 1; }' '@other() { is 1 1; }'
	has '2 passed' "$(pattern=sample results "$@")"
	is 'ok sample: one thing|1 passed, 0 failed' "$(pattern=one_th results "$@")"
	is 'ok sample: one thing|1 passed, 0 failed' "$(pattern='one thing' results "$@")"
	# The folder is no part of the name.
	is '0 passed, 0 failed' "$(pattern=${scratch##*/} results "$@")"
}

test_a_pattern_picks_c_tests_too() {
	is 'ok   rest: a wake earns one read and a start or an open two|1 passed, 0 failed' \
		"$("$tests/run" "$built" wake_earns_one | flat)"
	has 'ok   rest bounds: under light work' "$("$tests/run" "$built" 'rest bounds:')"
}
