# shellcheck shell=dash disable=SC2046 # lists of numbers
# gpus: i915

# lines OPTION...: five lines around a client that acts between the second and
# the third.
lines() {
	after_a_tick
	load i915 render=40 "$@"
	user_loads -n 5 >"$scratch/lines"
	stop
	cat "$scratch/lines"
}

# changes BEFORE MEAN AFTER LINES: the line of the change may be a guess, which
# is low for work that fills only a part of the interval
changes() {
	is "$1 $1 $3 $3" "$(echo "$4" | awk '{ printf "%.0f.0 %.0f.0 %.0f.0 %.0f.0", $1, $2, $4, $5 }')"
	between $(($2 - ${slack:-4})) $(($2 + 4)) "$(echo "$4" | cut -d ' ' -f 3)"
}

each_way_of_getting_a_client() {
	changes 0.0 20 40.0 "$(lines --late 1.4)"
	changes 40.0 40 40.0 "$(lines --reopen 1.4)"
	changes 40.0 40 40.0 "$(lines --reopen 1.4 --dup)"
	slack=${slack:-10} changes 40.0 20 0.0 "$(lines --close 1.4)"
	is '40.0 40.0 40.0 40.0 40.0' "$(lines --orphan 1.4 --seconds 4.5)"
	after_a_tick
	spawn sh -c "sleep 1.4; exec as-user gpuload $(gpu i915 node) render=40"
	changes 0.0 20 40.0 "$(user_loads -n 5)"
}

test_a_client_that_opens_the_device_shows_by_the_second_line() {
	each_way_of_getting_a_client
}

test_so_it_does_with_no_inotify() {
	slack=17 # with no event, a new client cannot count from zero
	for limit in instances watches; do
		file=/proc/sys/fs/inotify/max_user_$limit
		before=$(cat $file)
		echo 0 >$file
		each_way_of_getting_a_client
		echo "$before" >$file
		stop
	done
}

test_a_new_process_is_found() {
	after_a_tick
	spawn sh -c "sleep 1.4; as-user gpuload $(gpu i915 node) render=40 --seconds 4; :"
	changes 0.0 20 40.0 "$(user_loads -n 5)"
	sleep 2
}

# The lines that a load of 40 is missing from.
blind_lines() {
	user_loads -b fdinfo -n "$1" | tr ' ' '\n' | grep -vc ^40
}

test_an_fd_passed_over_a_socket_shows_within_10_s_and_two_intervals() {
	for seconds in 1 2 6 11; do
		after_a_tick
		load i915 render=40 --pass $seconds
		late="${late:-} $(($(blind_lines 26) - seconds))"
		stop
	done
	# shellcheck disable=SC2086 # a list
	between 0 12 $late
	figure "seconds:$late"
}

test_a_sandbox_with_its_own_dev_is_found_by_the_sweep() {
	mknod -m 666 /tmp/private c 226 128
	spawn as-user gpuload /tmp/private render=40 --late 2
	between 3 14 "$(blind_lines 20)"
}

test_on_a_desktop_in_use_a_silent_client_shows_within_12_s() {
	mknod -m 666 /tmp/silent c 226 128
	setsid as-user desktop "$(gpu i915 node)" &
	desktop=$!
	sleep 5
	for seconds in 2 5 9; do
		after_a_tick
		spawn as-user gpuload /tmp/silent video=40 --late $seconds
		late="${late:-} $(($(user_loads -f '{video:n}' -n 24 | tr ' ' '\n' | grep -vc ^40) - seconds))"
		stop
	done
	kill -- -$desktop
	# shellcheck disable=SC2086 # a list
	between 0 12 $late
	figure "seconds:$late"
}

test_an_open_by_a_process_with_very_many_fds_shows_by_the_second_line() {
	ulimit -n 4096
	for fd in $(seq 20 3000); do eval "exec $fd</dev/null"; done
	changes 0.0 20 40.0 "$(lines --late 1.4)"
}

test_a_client_is_found_among_opens_and_closes() {
	spawn as-user sh -c "while :; do : <$(gpu i915 node); sleep 0.03; done"
	after_a_tick
	load i915 render=40 --late 1.4
	changes 0.0 20 40.0 "$(user_loads -n 5)"
}

test_a_storm_of_opens_brings_no_wake_up_and_hides_no_client() {
	echo 64 >/proc/sys/fs/inotify/max_queued_events
	spawn as-user sh -c "while :; do for i in \$(seq 100); do : <$(gpu i915 node); done; sleep 0.1; done"
	after_a_tick
	load i915 render=40 --late 1.4
	near 40 $(as-user strace -o /tmp/storm -e trace=ppoll gpubar -n 5 -f '{busy:n}' | tail -n 2)
	is 5 "$(grep -c ^ppoll /tmp/storm)"
	echo 16384 >/proc/sys/fs/inotify/max_queued_events
}

test_2000_clients_sum_rightly_under_256_fds() {
	load i915 render=0.04 --clients 1000
	load i915 render=0.02@6 --clients 1000
	sleep 2
	ulimit -n 256
	loads=$(user_loads -n 9)
	near 40 $(echo "$loads" | cut -d ' ' -f 1-3)
	near 60 $(echo "$loads" | cut -d ' ' -f 7-)
	figure "$loads"
}

test_the_pmu_with_no_process_in_the_format_leaves_proc_alone() {
	load i915 render=40
	strace -y -o "$scratch/calls" gpubar -n 12 -f '{busy} {freq}' >/dev/null
	has perf_event_open "$(cat "$scratch/calls")"
	is 0 "$(grep -c /proc "$scratch/calls")"
}

test_idle_processes_are_scanned_once() {
	as-user crowd 20 6
	load i915 render=40
	sleep 1
	as-user strace -o /tmp/calls gpubar -n 60 -o waybar >/dev/null
	idle=$(pidof crowd)
	is 1 "$(grep -c "\"${idle%% *}/fd\"" /tmp/calls)"
	is 60 "$(grep -c ^ppoll /tmp/calls)"
	# shellcheck disable=SC2086 # a list
	kill $idle
}
