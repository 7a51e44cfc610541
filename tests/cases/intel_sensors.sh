# shellcheck shell=sh
# Memory on Intel's cards and power on its integrated GPUs, on the shim's calls.

# arc DRIVER USED_GIB: a card with 12 GiB, on which pid 100 holds 512 MiB
arc() {
	gpu "$1" 0000:03:00.0 8086:e20b
	process 100 game && holds 100 5
	put "$machine/drm" renderD128="$((12 << 30)) $(($2 << 30))"
	# shellcheck disable=SC2317 # gpubar calls it
	at() { works "$1"; }
}

works() {
	fdinfo 100 5 7 "engine-render:$(busy 30 "$1")" 'resident-vram0:512 MiB'
}

new_machine() {
	rm -r "$machine"
	machine_new "$machine"
}

test_a_card_gives_its_memory_with_the_capability() {
	for driver in i915 xe; do
		new_machine
		arc $driver 3
		put "$machine/drm" guarded=
		is '512MiB/12.0GiB' "$(gpubar -1 -f '{mem}/{mem_total}')"
		has "lacks    memory: the use is the sum of the visible processes', since gpubar lacks CAP_PERFMON" "$(gpubar -l)"
		is 1 "$(gpubar -l | grep -c setcap)"
		mkdir "$machine/perf"
		is '3.0GiB/12.0GiB 25% 9.0GiB' "$(gpubar -1 -f '{mem}/{mem_total} {mem_pct} {mem_free}')"
		is 0 "$(gpubar -l | grep -c lacks)"
		put "$machine/drm" renderD128="$((12 << 30)) 0"
		has 'since this kernel does not tell it' "$(gpubar -l)"
	done
}

test_the_use_is_asked_every_2_s_and_a_refusal_is_final() {
	arc i915 3
	at() { works "$1" && put "$machine/drm" renderD128="$((12 << 30)) $(($1 < 3000 ? 3 << 30 : 5 << 30))"; }
	is '3.0GiB|3.0GiB|3.0GiB|3.0GiB|5.0GiB' "$(gpubar -n 5 -f '{mem}' | flat)"
	is '0 2250 4250' "$(reads dri/renderD)"
	at() { works "$1"; }
	put "$machine/drm" guarded=
	: >"$machine/reads"
	is 512MiB "$(gpubar -n 60 -f '{mem}' | uniq)"
	is 1 "$(grep -c dri/renderD "$machine/reads")"
	: >"$machine/reads"
	gpubar -n 3 >/dev/null
	is '' "$(reads dri/renderD)"
}

test_a_card_that_no_one_uses_is_opened_once() {
	gpu i915 0000:03:00.0 8086:e20b
	pmu i915 20 0
	put "$machine/perf" 20.2010=0
	at() {
		put "$machine/drm" renderD128="$((12 << 30)) $((($1 / 10000 + 1) << 30))"
		put "$machine/perf" 20.0=$(($1 == 12250 ? 50 : 0))
		case $1 in
		32250) process 100 server && holds 100 5 && opened ;;
		35250) rm -r "$machine/proc/100" ;;
		esac
		[ "$1" != 5250 ] || kill -CONT "$(readlink "$machine/proc/self")"
	}
	is '1.0GiB|2.0GiB|4.0GiB' "$(gpubar -n 50 -f '{mem}' | uniq | flat)"
	is '0 12250 32250 34250' "$(reads dri/renderD)"
	is 4 "$(grep -c dri/renderD "$machine/reads")"
}

test_a_query_that_fails_leaves_the_sum_and_the_load() {
	arc i915 3
	for answer in errno=5:Input/output '0 0:Invalid argument'; do
		put "$machine/drm" renderD128="${answer%:*}"
		is '30% 512MiB n/a' "$(gpubar -1 -f '{busy} {mem} {mem_total}')"
		has "memory: cannot ask the render node: ${answer#*:}" "$(gpubar -l)"
	done
}

test_an_integrated_gpu_is_not_asked() {
	steady 30
	put "$machine/drm" renderD128='8 4'
	is '512MiB n/a' "$(gpubar -1 -f '{mem} {mem_total}')"
	is '' "$(reads dri/renderD)"
}

test_a_question_is_no_client_and_leaves_no_file_open() {
	arc xe 3
	at() {
		works "$1"
		# Another copy asks too, and then a program comes and goes.
		: <"$machine$node"
		[ "$1" != 6250 ] || : <>"$machine$node"
		[ "$1" = 0 ] || is '' "$(find "/proc/$(readlink "$machine/proc/self")/fd" -lname '*renderD*')" >&2
	}
	is '6 30%|1 ~30%|2 30%' "$(in_runs gpubar -n 9 -f '{busy} {mem}')"
}

test_a_copy_that_is_caught_asking_is_no_holder() {
	arc xe 3
	may_suspend active 1000
	process 200 gpubar && holds 200 5 && fdinfo 200 5 8 'resident-vram0:1 MiB'
	is '[["game"],["game"]]' "$(json '[.holders, [.processes[].name]]' -1)"
}

test_a_card_is_asked_only_while_it_is_read_anyway() {
	arc xe 3
	may_suspend suspended 1000
	at() { fdinfo 100 5 7 'engine-render:0 ns'; }
	gpubar -n 5 -o json >/dev/null
	gpubar -l >/dev/null
	is '' "$(reads dri/renderD)"
	# Its own questions earn no more, and the total outlasts a sleep.
	at() { if [ "$1" -lt 12000 ]; then may_suspend active; else may_suspend suspended; fi; }
	is 12.0GiB "$(gpubar -n 15 -f '{mem_total}' | uniq)"
	is 0 "$(reads_in dri/renderD 12000)"
	between 2000 9999 "$(pauses dri/renderD)"
}

# rapl WATTS: the shim's counters run in percent of a count for each ns
rapl() {
	put "$machine/sys/bus/event_source/devices/power" type=30 cpumask=0 events/energy-gpu=event=0x04
	[ $# = 0 ] || put "$machine/perf" 30.4=$(($1 * 4294967296 / 10000000))
}

test_an_integrated_gpu_gives_its_power_with_the_capability() {
	steady 30
	has 'lacks    power: the kernel has no perf event power/energy-gpu' "$(gpubar -l)"
	rapl
	is '30% n/a' "$(gpubar -1 -f '{busy} {power}')"
	has 'lacks    power: permission denied: gpubar lacks CAP_PERFMON' "$(gpubar -l)"
	rapl 7
	is '7.0W' "$(gpubar -1 -f '{power:.1}')"
	is '[7,false]' "$(json '[.power_w, .power_includes_cpu]' -1 -b fdinfo)"
	is 0 "$(gpubar -l | grep -c lacks)"
	at() { rapl $(($1 <= 1250 ? 12 : 0)); }
	is '12W|12W|0W' "$(gpubar -n 3 -f '{power}' | flat)"
}

test_a_card_does_not_take_the_processors_event() {
	arc i915 3
	rapl 7
	is n/a "$(gpubar -1 -f '{power}')"
}

test_a_report_of_both_replays() {
	arc xe 3
	gpu i915 0000:00:02.0
	rapl 7
	gpubar --report >"$scratch/report"
	BUILT=$built GPUBAR=$built/gpubar "$tests/replay" "$scratch/report" >"$scratch/replayed"
	is 0 $?
	is '[7,3221225472]' "$(jq -c '[.devices[0].power_w, .devices[1].memory_used_bytes]' "$scratch/replayed" | uniq)"
}
