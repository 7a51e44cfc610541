# shellcheck shell=sh
# Finding and reading clients: what is skipped, and that nothing is missed for it.

# idler PID: a client whose process has not run since it was first seen
idler() {
	process "$1" idler && holds "$1" 5
	put "$machine/proc/$1" cpu=1
	fdinfo "$1" 5 "$1" 'engine-render:5 ns'
}

# files PID FIRST LAST: fds on something else
files() {
	(cd "$machine/proc/$1/fd" && for fd in $(seq "$2" "$3"); do ln -s /dev/null "$fd"; done)
}

# awake MS AWAKE_MS: how long an i915's GT has been awake by then
awake() {
	put "$dev/drm/card0/gt/gt0" rc6_residency_ms=$(($1 - $2)) rc6_enable=1 \
		rps_cur_freq_mhz=200 rps_min_freq_mhz=200 rps_RP0_freq_mhz=1000
}

test_an_idle_client_is_read_every_8_s() {
	gpu newcomer 0000:05:00.0
	idler 100
	gpubar -n 32 >/dev/null
	between 3000 8000 "$(pauses 100/fdinfo 4000)"
	is 1 "$(reads_in 100/fdinfo 23500)"
}

test_an_idle_client_that_starts_to_work_is_exact_at_once() {
	gpu i915 0000:00:02.0
	idler 100
	at() {
		worked=$(($1 > 15250 ? $1 - 15250 : 0))
		awake "$1" $(($1 / 20 + worked / 2))
		put "$machine/proc/100" cpu=$((1 + worked))
		fdinfo 100 5 100 "engine-render:$((5 + worked * 400000)) ns"
	}
	is '0%|40%' "$(gpubar -n 18 -f '{busy:~}' | uniq | flat)"
	between 0 2 "$(reads_in 100/fdinfo 2000 15250)"
}

test_a_job_that_is_counted_long_after_its_process_ran_is_an_estimate() {
	gpu newcomer 0000:05:00.0
	idler 100
	at() { [ "$1" != 9250 ] || fdinfo 100 5 100 "engine-render:$(busy 100 4000)"; }
	is '0%|~50%|0%' "$(gpubar -n 19 -f '{busy:~}' | uniq | flat)"
}

test_a_client_with_buffers_in_use_is_always_read() {
	gpu i915 0000:00:02.0
	idler 100
	fdinfo 100 5 100 'engine-render:5 ns' 'active-system0:4 KiB'
	at() { awake "$1" $(($1 / 20)); }
	gpubar -n 30 >/dev/null
	is 31 "$(reads 100/fdinfo | wc -w)"
}

test_no_fdinfo_is_read_while_xes_engines_sleep() {
	gpu xe 0000:00:02.0
	process 100 browser && holds 100 5
	at() {
		worked=$(($1 > 18250 ? $1 - 18250 : 0))
		put "$dev/tile0/gt0" gtidle/idle_residency_ms=$((1 + $1 - worked))
		fdinfo 100 5 7 "engine-render:$(busy 90 "$worked")"
	}
	is '0%|90%' "$(gpubar -n 21 -f '{busy:~}' | uniq | flat)"
	is 0 "$(reads_in 100/fdinfo 251 18250)"
}

# The line on which a load of 30 first shows.
found_at() {
	gpubar -n 16 -f '{busy}' 2>/dev/null | grep -n -m 1 30% | cut -d : -f 1
}

# gains FD: at the third line, pid 100 runs and opens the GPU there
gains() {
	gained=$1
	put "$machine/proc/100" cpu=1
	rm -f "$machine/proc/100/fd/$gained"
	# shellcheck disable=SC2317 # gpubar calls it
	at() {
		[ "$1" != 2250 ] || { eval "${meanwhile:-}" && holds 100 "$gained" && opened && put "$machine/proc/100" cpu=2; }
		[ "$1" -lt 2250 ] || fdinfo 100 "$gained" 7 "engine-render:$(busy 30 $(($1 - 1250)))"
	}
}

test_an_open_is_found_at_once_wherever_its_fd_is() {
	gpu i915 0000:00:02.0
	process 100 browser
	files 100 0 20
	for fd in 21 700; do
		gains $fd
		is 3 "$(found_at)"
		gains $fd
		is 3 "$(OLD_KERNEL=1 found_at)"
		rm "$machine/proc/100/fd/$fd"
	done
	# Its count of fds stays the same.
	gains 9
	files 100 9 9
	is 3 "$(found_at)"
}

test_an_unrelated_close_does_not_cancel_an_open() {
	gpu i915 0000:00:02.0
	process 100 game
	# Held since before gpubar started, by a process that it cannot see.
	# shellcheck disable=SC2217 # only held, not read
	sleep 60 <"$machine$node" &
	pid_to_end=$!
	gains 5
	meanwhile="opened; kill $!; while [ -e /proc/$!/fd/0 ]; do :; done"
	is 3 "$(found_at)"
}

test_a_process_that_has_not_run_is_not_scanned_again() {
	gpu i915 0000:00:02.0
	idler 200
	at() { [ "$1" != 15250 ] || put "$machine/proc/200" cpu=2; }
	gpubar -n 42 >/dev/null
	is 0 "$(reads_in '200/(stat|fd)$' 1 15250)"
	between 0 1 "$(reads_in '200/(stat|fd)$' 15250)"
}

test_work_by_the_child_of_an_idle_client_is_seen() {
	gpu i915 0000:00:02.0
	idler 100
	at() {
		worked=$(($1 > 25250 ? $1 - 25250 : 0))
		awake "$1" $(($1 / 20 + worked / 2))
		[ "$1" != 7250 ] || { process 101 child && holds 101 5 && put "$machine/proc/100" cpu=2; }
		[ "$1" -ge 7250 ] || return 0
		for pid in 100 101; do fdinfo "$pid" 5 100 "engine-render:$((5 + worked * 400000)) ns"; done
	}
	is '0%|40%' "$(gpubar -n 29 -f '{busy:~}' | uniq | flat)"
}

test_a_second_open_that_cannot_be_found_waits_for_its_search_and_is_marked() {
	gpu i915 0000:00:02.0
	process 100 browser
	files 100 0 999
	at() {
		[ "$1" != 2250 ] || opened
		[ "$1" != 3250 ] || exec 6<"$machine$node"
	}
	is '3 0%|4 ~0%|2 0%' "$(in_runs gpubar -n 9 -f '{busy:~}')"
	is '0 2250 7250' "$(reads '100/fd$')"
}
