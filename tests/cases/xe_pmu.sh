# shellcheck shell=sh
# xe's PMU, on the shim's counters. kernel/ tests it on real perf events.

test_a_report_of_xes_pmu_replays() {
	gpu xe 0000:03:00.0
	rm -r "$machine/proc/1"
	process 100 shell
	put "$dev/tile0/gt0" gtidle/idle_residency_ms=7 freq0/min_freq=300 freq0/cur_freq=1000 freq0/rp0_freq=1300
	put "$machine/sys/bus/event_source/devices/xe_0000_03_00.0" type=21 events/engine-active-ticks=event=0x02
	put "$machine/perf" 21.2=40 21.3=100 21.1000000000200002=15 21.1000000000200003=100
	has 'leave -b out' "$(json .note -1 -b pmu 2>/dev/null)"
	gpubar --report >"$scratch/report"
	BUILT=$built GPUBAR=$built/gpubar "$tests/replay" "$scratch/report" >"$scratch/replayed"
	is 0 $?
	is '["sysfs",true,[100]]|["pmu",false,[40,15]]' \
		"$(jq -c '.devices[0] | [.source, .estimated, [.engines[].busy]]' "$scratch/replayed" | uniq | flat)"
}

# installed_xe RENDER VIDEO: a card with two GTs, and the PMU's figure for each
installed_xe() {
	gpu xe 0000:03:00.0
	rm -r "$machine/proc/1"
	process 100 player && holds 100 5
	put "$machine/sys/bus/event_source/devices/xe_0000_03_00.0" type=21 events/engine-active-ticks=event=0x02
	put "$machine/perf" 21.2="$1" 21.3=100 21.1000000000200002="$2" 21.1000000000200003=100
}

# xe_gt NUMBER ASLEEP_MS
xe_gt() {
	put "$dev/tile0/gt$1" gtidle/idle_residency_ms=$((1 + $2)) freq0/min_freq=300 freq0/cur_freq=1300 freq0/rp0_freq=1300
}

test_xes_pmu_is_open_only_on_a_gt_that_is_in_use() {
	installed_xe 60 0
	at() {
		xe_gt 0 0 && xe_gt 1 $(($1 < 3250 ? $1 : 3250))
		put "$machine/perf" 21.1000000000200002=$(($1 > 3250 && $1 <= 6250 ? 90 : 0))
		[ "$1" -le 6250 ] || xe_gt 1 $(($1 - 3000))
		fdinfo 100 5 1 "engine-rcs:$(busy 2 "$1")"
	}
	is '[true,"rcs","device"]|[false,"rcs0"]|[true,"rcs","device"]|[false,"rcs0","vcs0"]|[false,"rcs0"]' \
		"$(json '[.estimated, .engines[].name]' -n 10 | tr '|' '\n' | uniq | flat)"
}

test_xes_pmu_closes_once_the_count_meets_it_on_a_pair_of_engines() {
	installed_xe 0 80
	at() { xe_gt 0 "$1" && xe_gt 1 0 && fdinfo 100 5 1 "engine-vcs:$(busy 80 "$1")" engine-capacity-vcs:2; }
	is '1 80 fdinfo|5 80 pmu|8 80 fdinfo|1 80 pmu' \
		"$(gpubar -n 15 -o json | jq -r '.devices[0] | "\(.busy) \(.source)"' | uniq -c | awk '{ print $1, $2, $3 }' | flat)"
}

test_xes_pmu_is_not_used_while_virtual_machines_share_the_card() {
	installed_xe 0 0
	at() {
		xe_gt 0 0 && xe_gt 1 "$1" && fdinfo 100 5 1 engine-rcs:5
		put "$dev" sriov_numvfs=$(($1 < 12000 ? 2 : 0))
		[ "$1" -lt 12000 ] || put "$machine/perf" 21.2=60
	}
	is '~100%|60%' "$(gpubar -n 16 -f '{busy}' | uniq | flat)"
	has 'not used pmu: it leaves out the work of virtual machines' "$(gpubar -l)"
	is 0 "$(gpubar -l | grep -c 'wait:')"
	# Root sees every process, but not into a virtual machine.
	process 1 init
	at() { xe_gt 0 0 && xe_gt 1 "$1" && put "$dev" sriov_numvfs=2 tile0/gt0/freq0/cur_freq=300 && fdinfo 100 5 1 "engine-rcs:$(busy 2 "$1")"; }
	is '~2%' "$(gpubar -n 3 -f '{busy}' | uniq)"
}

test_xes_ticks_may_step_back_below_0() {
	installed_xe 0 0
	at() {
		xe_gt 0 0 && xe_gt 1 "$1" && fdinfo 100 5 1 "engine-rcs:$(busy 2 "$1")"
		[ "$1" -gt 250 ] && active=$((($1 - 250) * 500)) || active=18446744073709551610
		put "$machine/perf" 21="2 1 $active $((($1 - 250) * 1000))"
	}
	is '~100%|50%' "$(gpubar -n 5 -f '{busy:~}' | uniq | flat)"
}
