# shellcheck shell=sh
# When a load from fdinfo is an estimate. kernel/estimate.sh scores whole scenes
# against the true load.

test_a_low_figure_with_nothing_to_bound_it_is_marked() {
	steady 2 40
	is '2%|40%' "$(gpubar -n 2 -f '{busy:~}' | flat)"
	rm -r "$machine/proc/1"
	is '~2%|40%' "$(gpubar -n 2 -f '{busy:~}' | flat)"
}

test_a_new_client_counts_from_zero_unless_it_has_a_history() {
	for row in 0:30% 9999:n/a; do
		machine_new "$scratch/${row%:*}"
		export UMOCKDEV_DIR="$machine"
		gpu i915 0000:00:02.0
		at() {
			[ "$1" != 2250 ] || { process 100 job && holds 100 5 && opened; }
			[ "$1" -lt 2250 ] || fdinfo 100 5 7 "engine-render:$(busy 60 $(($1 - 1750 + ${row%:*})))"
		}
		is "0%|0%|${row#*:}|60%" "$(gpubar -n 4 -f '{busy:~}' | flat)"
	done
}

test_a_new_client_of_xe_is_counted_with_the_rate_of_the_others() {
	gpu xe 0000:00:02.0
	process 100 compositor && holds 100 5
	at() {
		fdinfo 100 5 1 cycles-rcs:0 "total-cycles-rcs:$((9000000 + $1 * 192))"
		[ "$1" != 1250 ] || { process 200 job && holds 200 5 && opened; }
		[ "$1" -lt 1250 ] || fdinfo 200 5 2 "cycles-rcs:$((($1 - 750) * 96))" "total-cycles-rcs:$((9000000 + $1 * 192))"
	}
	is '0%|25%|50%' "$(gpubar -n 3 -f '{busy:~}' | flat)"
}

test_a_total_that_drops_and_returns_is_no_work() {
	steady 0
	at() { fdinfo 100 5 7 "engine-render:$(($1 == 1250 || $1 == 2250 ? 1 : 61))000000000 ns"; }
	is '0%' "$(gpubar -n 5 -f '{busy:~}' | uniq)"
}

test_a_load_on_a_total_that_stays_down_is_marked() {
	steady 0
	process 200 other && holds 200 5
	at() {
		fdinfo 100 5 7 "engine-render:$(($1 > 1000 && $1 < 8000 ? 1 : 61))000000000 ns"
		fdinfo 200 5 8 "engine-render:$(busy 20 "$1")"
	}
	is '4 20%|4 ~20%|2 20%' "$(in_runs gpubar -n 10 -f '{busy}')"
	npu intel_vpu 0000:00:0b.0
	at() { put "$dev" npu_busy_time_us=$(($1 < 1000 ? 61000000 : $1 * 500)); }
	is '4 0%|2 ~0%' "$(in_runs gpubar -n 6 -d npu -f '{busy}')"
}

test_panthors_total_wraps_and_its_load_goes_on() {
	gpu panthor fb000000.gpu
	put "$dev" profiling=3
	process 100 game && holds 100 5
	at() { fdinfo 100 5 7 "engine-panthor:$(((767814336404 + $1 * 600000) % 768614336404)) ns"; }
	is '60%|60%|~55%|60%|60%' "$(gpubar -n 5 -f '{busy}' | flat)"
}

test_time_booked_late_is_carried_forward_for_8_s_at_most() {
	gpu xe 0000:03:00.0
	process 100 job && holds 100 5
	at() { fdinfo 100 5 1 "cycles-ccs:$((($1 + 2750 - ($1 + 2750) % 4000) * 100))" "total-cycles-ccs:$((1 + $1 * 100))"; }
	is '0%|~100%' "$(gpubar -n 13 -f '{compute:~}' | uniq | flat)"
	at() { fdinfo 100 5 1 "cycles-ccs:$(($1 < 1250 ? 0 : 6000000))" "total-cycles-ccs:$((1 + $1 * 100))"; }
	is '1 0%|9 ~100%|3 0%' "$(in_runs gpubar -n 13 -f '{busy:~}')"
}

test_amdgpus_rings_may_add_up_to_over_100() {
	gpu amdgpu 0000:03:00.0
	process 100 job && holds 100 5
	at() { fdinfo 100 5 1 "engine-compute:$(busy 200 $(($1 < 1250 ? $1 : 1250)))"; }
	is '100%|100%|0%' "$(gpubar -n 3 -f '{busy:~}' | flat)"
}

test_a_client_whose_main_thread_exits_goes_on_counting() {
	steady 0
	at() {
		if [ "$1" = 1250 ]; then
			mkdir -p "$machine/proc/100/task/100" "$machine/proc/100/task/101/fdinfo"
			mv "$machine/proc/100/fd" "$machine/proc/100/task/101"
			rm "$machine/proc/100/fdinfo/5" && mkdir "$machine/proc/100/fd"
		fi
		[ "$1" -lt 1250 ] && where=100 || where=100/task/101
		fdinfo "$where" 5 7 "engine-render:$(busy 60 "$1")"
	}
	is '60% game' "$(gpubar -n 4 -f '{busy:~} {top}' | uniq)"
}

test_a_slow_read_is_repeated_unless_it_carries_its_own_clock() {
	gpu xe 0000:00:02.0
	process 100 game && holds 100 5
	put "$machine" read_ms=3
	for row in 'cycles-rcs:0 total-cycles-rcs:1=2' 'engine-render:0=4'; do
		: >"$machine/reads"
		# shellcheck disable=SC2086 # a list
		fdinfo 100 5 7 ${row%=*}
		gpubar -1 >/dev/null 2>&1
		is "${row#*=}" "$(grep -c fdinfo/5 "$machine/reads")"
	done
}
