# shellcheck shell=dash disable=SC2046 # lists of numbers
# gpus: i915,xe
# --poll, and the copy that it leaves in the background.

tear_down() {
	stop
	kill -KILL $(copies) 2>/dev/null
}

# The VM runs no other gpubar than these.
copies() {
	for pid in $(pidof gpubar); do grep -qs '^State:.Z' "/proc/$pid/status" || echo "$pid"; done
}

poll() {
	as-user gpubar --poll -d i915 -f '{busy:~}' "$@"
}

test_later_calls_return_at_once_and_each_set_of_options_has_one_copy() {
	load i915 render=40
	sleep 0.2
	is 40% "$(poll)"
	first=$(copies) before=$(uptime_now)
	is '40% 40% 40%' "$({ poll && poll && poll; } | xargs)"
	between 0 100 $(($(uptime_now) - before))
	is "$first" "$(copies)"
	is 'i915 2' "$(poll -f '{driver}') $(copies | wc -l)"
}

test_calls_at_the_same_moment_start_one_copy() {
	load i915 render=40
	sleep 0.2
	callers=
	for i in $(seq 20); do
		poll >"$scratch/line$i" 2>&1 &
		callers="$callers $!"
	done
	# shellcheck disable=SC2086 # a list
	wait $callers
	is '20 40%' "$(cat "$scratch"/line* | uniq -c | xargs)"
	is 1 "$(copies | wc -l)"
}

test_the_copy_holds_none_of_its_callers_files_and_needs_no_environment() {
	chmod 755 "$scratch"
	is 0% "$(cd "$scratch" && as-user env -i /test/gpubar --poll -d i915 -f '{busy:n}%' 5>"$scratch/held" 6>&1 2>&1)"
	is '' "$(for link in "/proc/$(copies)"/fd/* "/proc/$(copies)/cwd"; do readlink "$link"; done | grep -E "^(pipe|/dev/tty|/dev/console|$scratch)")"
	is "$(copies)" "$(cut -d ' ' -f 6 "/proc/$(copies)/stat")"
}

test_each_user_has_a_copy_and_no_other_can_use_its_name() {
	load i915 render=40 && service i915 video=70
	sleep 0.2
	is '40%' "$(poll -f '{render}')"
	name=$(grep -o '@gpubar-1000-.*' /proc/net/unix) users=$(copies)
	is '70%' "$(gpubar --poll -d i915 -f '{busy:~}' -f '{video}')"
	is 2 "$(copies | wc -l)"
	has '40%' "$(as-user stranger ask "${name#@}" | tr -d '\0')"
	is '' "$(stranger ask "${name#@}")"
	kill "$users" && sleep 0.1
	spawn stranger offer "${name#@}"
	sleep 0.1
	is 'gpubar: --poll cannot keep a copy in the background, so this is a single run: another program has its socket|40%' "$(poll -f '{render}' 2>&1 | flat)"
}

test_a_killed_or_stopped_copy_never_gives_an_old_line() {
	for signal in KILL TERM STOP; do
		load i915 render=20
		sleep 2.1
		is 20% "$(poll)"
		kill -$signal "$(copies)"
		stop
		load i915 render=70
		sleep 0.2
		is "$signal 70% 1" "$signal $(poll) $(copies | wc -l)"
		stop
	done
}

test_a_copy_that_stays_silent_is_replaced() {
	poll >/dev/null
	old=$(copies)
	spawn strace -o /dev/null -e inject=accept4:delay_enter=60s -p "$old" 2>/dev/null
	load i915 render=70
	sleep 0.2
	is 70% "$(poll 2>&1)"
	stop
	sleep 0.1
	is '1 0' "$(copies | wc -l) $(copies | grep -cx "$old")"
}

test_an_upgraded_binary_starts_its_own_copy_and_the_old_one_ends_unasked() {
	mkdir -p /upgraded && cp /test/gpubar /upgraded
	as-user /upgraded/gpubar --poll >/dev/null
	old=$(copies)
	cp /test/gpubar /upgraded/new && mv /upgraded/new /upgraded/gpubar
	sleep 290
	as-user /upgraded/gpubar --poll >/dev/null
	is 2 "$(copies | wc -l)"
	sleep 15
	is '1 0' "$(copies | wc -l) $(copies | grep -cx "$old")"
}

test_at_a_long_interval_the_copy_waits_for_three() {
	poll -i 4m >/dev/null
	sleep 715
	is 1 "$(copies | wc -l)"
	sleep 250
	is '' "$(copies)"
}

test_the_copy_keeps_a_graph_and_answers_signals() {
	load i915 render=99
	sleep 0.2
	is '  █' "$(poll -f '{graph:3}' -F other)"
	sleep 3
	is '███' "$(poll -f '{graph:3}' -F other)"
	kill -USR1 "$(copies)"
	is other "$(poll -f '{graph:3}' -F other)"
}

test_a_card_that_is_polled_twice_a_second_sleeps_and_shows_a_service() {
	load xe render=0
	spawn as-user sh -c "while :; do gpubar --poll -d xe -f '{busy:~}'; sleep 0.5; done" >"$scratch/out"
	sleep 10
	is off "$(tail -n 1 "$scratch/out")"
	service xe render=80 --seconds 15
	sleep 14
	between 60 100 $(tail -n 10 "$scratch/out" | tr -d '~%')
	wait $!
	between 500 10000 "$(falls_asleep xe "$(uptime_now)")"
	sleep 3
	resumes=$(gpu xe resumes)
	sleep 30
	is "$resumes off" "$(gpu xe resumes) $(tail -n 50 "$scratch/out" | uniq)"
}

test_it_fails_as_a_single_run_does() {
	has "n/a|gpubar: no device matches 'none'" "$(as-user gpubar --poll -d none 2>&1 | flat)"
	is 1 "$(as-user gpubar --poll -d none >/dev/null 2>&1; echo $?)"
	is '2 1' "$(poll -f '{typo}' 2>/dev/null; echo $?) $(copies | wc -l)"
	is 3 "$(poll -o i3bar >/dev/null && poll -o i3bar | wc -l)"
}

test_arguments_that_change_at_each_call_leave_16_copies_at_most() {
	for i in $(seq 16); do is "0% $i" "$(poll -f "{busy:n}% $i" 2>&1)"; done
	has 'single run: you have 16 already, as happens if the arguments change from call to call|0% 17' \
		"$(poll -f '{busy:n}% 17' 2>&1 | flat)"
	is '16 0% 1' "$(copies | wc -l) $(poll -f '{busy:n}% 1' 2>&1)"
	kill "$(copies | head -n 1)" && sleep 0.1
	is '0% 17' "$(poll -f '{busy:n}% 17' 2>&1)"
}

test_a_call_that_could_see_another_machine_gets_a_copy_of_its_own() {
	mkdir -p /tmp/one/proc /tmp/two
	ln -s /proc /tmp/two/proc
	load i915 render=40
	sleep 0.2
	is '~40% 40%' "$(for dir in one two; do cd /tmp/$dir && poll --proc proc 2>/dev/null; done | xargs)"
	for path in /a /b /a; do as-user env LD_LIBRARY_PATH=$path gpubar --poll >/dev/null; done
	is 4 "$(copies | wc -l)"
	gpubar --poll >/dev/null && unshare -m gpubar --poll >/dev/null
	is 6 "$(copies | wc -l)"
}

test_a_copy_with_no_files_left_ends_and_the_call_says_why() {
	poll >/dev/null
	prlimit --pid "$(copies)" --nofile=3
	before=$(uptime_now)
	has 'single run: Too many open files|' "$(poll 2>&1 | flat)"
	between 0 1000 $(($(uptime_now) - before))
	is '' "$(copies)"
}

test_a_call_whose_reader_has_gone_exits_as_a_single_run_does() {
	poll >/dev/null
	{ sleep 0.2 && poll 2>"$scratch/said"; echo $? >>"$scratch/said"; } | true
	is 0 "$(cat "$scratch/said")"
}
