# shellcheck shell=sh
# Load and memory from fdinfo.

test_any_history_of_clients_reads_as_the_model_does() {
	gpu i915 0000:00:02.0
	for pid in 100 101 102 103; do process $pid client; done
	is 'ok   clients: any history of clients reads as the model does' \
		"$(LD_PRELOAD=libumockdev-preload.so.0 "$built/clients" "$machine/proc")"
}

test_load_is_the_busiest_engine_not_a_sum_or_the_clock() {
	steady 0
	put "$dev/drm/card0" gt_act_freq_mhz=1450 gt_max_freq_mhz=1450
	at() { fdinfo 100 5 7 "engine-render:$(busy 60 "$1")" "engine-video:$(busy 140 "$1")" engine-capacity-video:2; }
	is '70% video 60% 70% n/a 1450MHz' "$(gpubar -1 -f '{busy} {engine} {render} {video} {compute} {freq}')"
}

# streams PERCENT...: the load and each client's, on a pair of video engines
streams() {
	rm -rf "$machine"/proc/10?
	rates=$*
	for pid in $(seq 101 $((100 + $#))); do process "$pid" stream && holds "$pid" 5; done
	at() {
		pid=100
		for rate in $rates; do
			pid=$((pid + 1))
			fdinfo "$pid" 5 "$pid" "engine-video:$(busy "$rate" "$1")" engine-capacity-video:2
		done
	}
	json '[.busy, .processes[].busy]' -1
}

test_a_stream_fills_one_engine_of_a_pair() {
	gpu i915 0000:00:02.0
	is '[100,100]' "$(streams 100)"
	is '[60,60,20]' "$(streams 60 20)"
	is '[75,50,50,50]' "$(streams 50 50 50)"
	# This one needs both.
	is '[80,75,10]' "$(streams 150 10)"
}

test_xe_counts_cycles_over_total_cycles() {
	gpu xe 0000:00:02.0
	process 100 game
	holds 100 5
	at() {
		# Its clock stands still in the third sample.
		ms=$(($1 == 2250 ? 1250 : $1))
		total=$((7655183225 + ms * 19200))
		fdinfo 100 5 3 "cycles-rcs:$((1000000 + ms * 9600))" "total-cycles-rcs:$total" \
			"cycles-vcs:$((ms * 4800))" "total-cycles-vcs:$total" engine-capacity-vcs:2
	}
	is '50% 50% 25%|50% 50% 25%|n/a n/a n/a|50% 50% 25%' "$(gpubar -n 4 -f '{busy} {render} {video}' | flat)"
}

test_one_client_behind_several_fds_counts_once() {
	gpu amdgpu 0000:03:00.0
	process 100 parent
	process 101 child
	holds 100 5 && holds 100 6 && holds 101 5
	at() {
		[ "$1" != 1250 ] || rm -r "$machine/proc/100"
		for file in "$machine"/proc/10?/fdinfo/*; do
			pid=${file%/fdinfo/*}
			fdinfo "${pid##*/}" "${file##*/}" 7 "engine-gfx:$(busy 40 "$1")" 'memory-vram:1024 KiB'
		done
	}
	is '40% 1MiB parent|40% 1MiB child|40% 1MiB child' "$(gpubar -n 3 -f '{busy} {mem} {top}' | flat)"
}

test_a_shared_client_is_charged_to_its_user() {
	gpu v3d fec00000.v3d
	process 50 systemd-logind
	process 60 sleep 9000 # pids have wrapped
	process 900 'wayfire) Z (' 800
	process 2000 sleep
	for pid in 1 50 60 900 2000; do holds $pid 5; done
	at() {
		for pid in 1 50 60 900 2000; do
			fdinfo "$pid" 5 3 "engine-render:$(busy 20 "$1")" "engine-cpu:$(busy 90 "$1")"
		done
	}
	is '[20,[[900,20]]]' "$(json '[.busy, [.processes[] | [.pid, .busy]]]' -1)"
}

test_a_counter_that_steps_back_never_wraps() {
	steady 0
	at() {
		case $1 in 1250) ms=5900 ;; 2250) ms=5800 ;; 3250) ms=7200 ;; *) ms=5000 ;; esac
		fdinfo 100 5 7 "engine-render:${ms}000000 ns"
	}
	is '0|90|0|100' "$(json .busy -n 4)"
}

test_a_reused_pid_is_a_new_client_with_a_new_name() {
	steady 0
	at() {
		[ "$1" != 2250 ] || { process 100 other 5000 && opened; }
		fdinfo 100 5 $(($1 < 2250 ? 7 : 8)) "engine-render:$(busy 30 $(($1 < 2250 ? $1 : $1 + 9999999)))"
	}
	is '30% game|30% game|n/a n/a|30% other' "$(gpubar -n 4 -f '{busy} {top}' | flat)"
}

test_a_client_with_no_event_is_found_by_the_sweep() {
	gpu i915 0000:00:02.0
	process 100 game
	at() {
		[ "$1" != 2250 ] || holds 100 5
		[ "$1" -lt 2250 ] || fdinfo 100 5 7 "engine-render:$(busy 30 "$1")"
	}
	is '10 0%|1 n/a|3 30%' "$(in_runs gpubar -n 14 -f '{busy}')"
}

test_processes_are_sorted_and_have_each_kind_of_memory() {
	npu amdxdna 0000:c5:00.1
	process 100 small
	process 101 large
	holds 100 5 && holds 101 5 && holds 101 6
	at() {
		fdinfo 100 5 1 "engine-npu-amdxdna:$(busy 10 "$1")"
		for fd in 5 6; do
			fdinfo 101 "$fd" "$fd" "engine-npu-amdxdna:$(busy 20 "$1")" \
				'total-memory:4 KiB' 'shared-memory:2 KiB' 'active-memory:1 KiB'
		done
	}
	is '[50,"compute",[101,"large",40,8192,8192,4096,2048],[100,"small",10,null,null,null,null]]' \
		"$(json '[.busy, .engines[0].class, (.processes[] | [.[]])]' -1)"
}

test_a_driver_with_no_usage_is_unknown_not_zero() {
	gpu etnaviv 38000000.gpu
	is 'GPU n/a|gpubar: no client has shown whether etnaviv publishes usage' "$(gpubar -1 2>&1 | flat)"
	process 100 player
	holds 100 5
	is '[null,[]]' "$(json '[.busy, .processes]' -1)"
	is '["GPU n/a","unknown"]' "$(gpubar -1 -o waybar | jq -c '[.text, .class[0]]')"
	has 'etnaviv publishes no usage' "$(gpubar -l)"
}

test_any_driver_that_follows_the_format_is_read() {
	gpu newcomer 0000:05:00.0
	process 100 game
	holds 100 5
	at() { fdinfo 100 5 1 "engine-thing:$(busy 33 "$1")" 'resident-vram:1 KiB' 'resident-system:9 KiB'; }
	is '[33,[{"name":"thing","class":null,"direction":null,"busy":33}],1024]' "$(json '[.busy, .engines, .memory_used_bytes]' -1)"
}

test_arm_drivers_are_read() {
	for row in panthor:panthor msm_dpu:gpu panfrost:vertex-tiler; do
		gpu "${row%:*}" "${row%:*}.gpu"
		process $((100 + cards)) game
		holds $((100 + cards)) 5
	done
	# msm's node is the display controller's; the GPU has the clock.
	device adreno 3d00000.gpu
	put "$dev" devfreq/3d00000.gpu/cur_freq=680000000
	at() {
		fdinfo 101 5 1 "engine-panthor:$(busy 11 "$1")"
		fdinfo 102 5 1 "engine-gpu:$(busy 22 "$1")"
		fdinfo 103 5 1 "engine-vertex-tiler:$(busy 33 "$1")"
	}
	is '22% 680MHz  33%  11%' "$(gpubar -1 -a -f '{render}{? {freq}?}')"
}

test_statistics_that_are_switched_off_say_how_to_switch_them_on() {
	gpu panfrost ff9a0000.gpu
	put "$dev" profiling=0
	process 100 game
	holds 100 5
	at() {
		fdinfo 100 5 14 'maxfreq-fragment:799999987 Hz' 'resident-memory:1 KiB'
		[ "$1" -ge 1250 ] || return 0
		put "$dev" profiling=1
		fdinfo 100 5 14 "engine-fragment:$(busy 60 "$1")"
	}
	has 'echo 1 | sudo tee ' "$(gpubar -l | grep '/ff9a0000.gpu/profiling$')"
	is 'null|null|60' "$(json .busy -n 3)"
	rm -r "$machine/proc/100" "$dev/profiling"
	at() { :; }
	is null "$(json .busy -1)"
}

test_a_container_that_sees_no_client_is_unknown() {
	gpu i915 0000:00:02.0
	is '[0,"all"]' "$(json '[.busy, .scope]' -1)"
	rm "$machine/proc/self"
	mkdir -p "$machine/proc/self/ns"
	ln -s 'pid:[4026532999]' "$machine/proc/self/ns/pid"
	has '[null,"no client is visible from this container' "$(json '[.busy, .note]' -1)"
	process 2 kthreadd
	is '[0,"all"]' "$(json '[.busy, .scope]' -1)"
}

test_a_client_past_a_limit_does_not_stop_the_others() {
	steady 30
	process 200 odd
	holds 200 5
	printf %20000s . >"$machine/proc/200/fdinfo/5"
	is "[30,\"partial\",\"a client's fdinfo is over 16384 bytes\"]" "$(json '[.busy, .scope, .note]' -1)"
	# shellcheck disable=SC2046 # a list
	fdinfo 200 5 8 $(seq -f engine-e%g:0 17)
	has '[30,"a client has over 16 engines' "$(json '[.busy, .note]' -1)"
	rm "$machine/proc/200/fdinfo/5"
	has "[30,\"cannot read a client's fdinfo" "$(json '[.busy, .note]' -1)"
}

# The fdinfo files that gpubar has open, as PID/FD.
kept_open() {
	readlink "/proc/$(readlink "$machine/proc/self")"/fd/* | sed -n 's,.*/\([0-9]*\)/fdinfo,\1,p' | sort | xargs
}

test_the_fdinfo_cache_keeps_those_that_work_and_all_are_counted() {
	gpu i915 0000:00:02.0
	for pid in 100 101 102 103; do process $pid client && holds $pid 5; done
	at() {
		fdinfo 100 5 1 engine-render:0
		fdinfo 101 5 2 "engine-render:$(busy 10 "$1")"
		fdinfo 102 5 3 "engine-render:$(busy 20 $(($1 < 2250 ? $1 : 2250)))"
		fdinfo 103 5 4 "engine-render:$(busy 40 "$1")"
		case $1 in 250 | 3250 | 16250) kept_open >>"$scratch/kept" ;; esac
	}
	# shellcheck disable=SC3045 # every sh has -n
	ulimit -n 68 # which leaves room for two
	is '70%|50%' "$(gpubar -n 17 -f '{busy}' | uniq | flat)"
	# The idle one goes first, and the one that stopped when its pin runs out.
	is '100/5 101/5|101/5 102/5|101/5 103/5' "$(flat <"$scratch/kept")"
}

test_a_kept_fdinfo_is_closed_with_its_client() {
	steady 30
	at() {
		kept_open >>"$scratch/kept"
		[ "$1" != 1250 ] || rm -r "$machine/proc/100"
		[ "$1" -ge 1250 ] || fdinfo 100 5 7 "engine-render:$(busy 30 "$1")"
	}
	gpubar -n 3 >/dev/null
	is '|100/5|100/5|' "$(tr '\n' '|' <"$scratch/kept" | sed 's/|$//')"
}

test_a_user_namespace_that_hides_the_users_programs_is_unknown() {
	gpu panfrost ff9a0000.gpu
	put "$dev" profiling=1
	mkdir -p "$machine/proc/self/ns" "$machine/proc/200"
	: >"$machine/proc/200/fd" # which cannot be listed
	is '[0,"partial"]' "$(json '[.busy, .scope]' -1)"
	ln -s 'user:[4026532999]' "$machine/proc/self/ns/user"
	has '[null,"gpubar may not inspect your other programs' "$(json '[.busy, .note]' -1)"
}
