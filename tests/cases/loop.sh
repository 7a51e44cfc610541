# shellcheck shell=sh
# Signals and readers. These run in real time but assert no duration.

has_printed() {
	[ "$(wc -l <"$scratch/out")" -ge "$1" ]
}

# lines N: waits until gpubar has printed so many
lines() {
	eventually has_printed "$1"
}

running() {
	: >"$scratch/out"
	start "$@" >"$scratch/out" &
	pid=$! pid_to_end=$!
	lines 1
}

ends_with_0() {
	wait "$pid"
	is 0 $?
	pid_to_end=
}

test_ticks_fall_on_multiples_and_none_covers_a_sliver() {
	gpu i915 0000:00:02.0
	intervals() { gpubar -o json "$@" | jq '.interval + 0' | xargs; }
	is '0.25 1 1' "$(intervals -n 3)"
	is '0.25 0.6 0.7' "$(intervals -n 3 -i 0.7)"
	# The next multiple is only 2 s after the first line.
	is '0.25 9 7' "$(intervals -n 3 -i 7)"
}

test_a_stop_signal_exits_0_with_no_last_line() {
	gpu i915 0000:00:02.0
	for signal in TERM INT HUP; do
		running -i 1h
		kill -$signal "$pid"
		ends_with_0
		is 'GPU 0%' "$(cat "$scratch/out")"
	done
}

test_sigusr1_and_sigcont_are_answered_without_waiting_for_a_tick() {
	gpu i915 0000:00:02.0
	running -i 1h -f main -F alt
	kill -USR1 "$pid" && lines 2
	kill -STOP "$pid" && kill -CONT "$pid" && lines 3
	kill -USR1 "$pid" && lines 4
	kill "$pid"
	is 'main|alt|alt|main' "$(flat <"$scratch/out")"
}

test_a_line_that_is_due_is_not_put_off_by_further_sigconts() {
	gpu i915 0000:00:02.0
	running -i 1h
	# Six a second, as from calls of --poll that are waiting.
	for _ in $(seq 60); do
		! has_printed 2 || break
		kill -CONT "$pid" && sleep 0.16
	done
	between 2 3 "$(wc -l <"$scratch/out")"
}

test_it_exits_when_its_reader_leaves_though_it_has_nothing_to_print() {
	gpu i915 0000:00:02.0
	mkfifo "$scratch/pipe"
	start -o waybar -i 1h >"$scratch/pipe" &
	pid=$!
	has 'GPU 0%' "$(head -n 1 "$scratch/pipe")"
	ends_with_0
}

test_output_that_cannot_be_written_is_an_error() {
	gpu i915 0000:00:02.0
	is 'gpubar: cannot write to stdout: No space left on device|1' "$({ (start -1 >/dev/full); echo $?; } 2>&1 | flat)"
	is 'GPU 0%' "$(start -1 <&- 2>&-)"
}
