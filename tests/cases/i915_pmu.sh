# shellcheck shell=sh
# Intel's PMUs, on the shim's counters. kernel/ tests it on real perf events.

test_each_gpu_has_its_own_pmu() {
	gpu i915 0000:03:00.0
	pmu i915_0000_03_00.0 21 80
	is '["pmu","all",80,[["rcs0","render",null,80],["vcs1","video",null,5]]]' \
		"$(json '[.source, .scope, .busy, [.engines[] | [.[]]]]' -1)"
	gpu i915 0000:00:02.0
	pmu i915 20 10
	is 'iGPU 10%  dGPU 80%' "$(gpubar -1 -a)"
	rm -r "$machine/sys/bus/event_source/devices/i915_0000_03_00.0"
	is '"fdinfo"' "$(json .source -1 -d dgpu)"
}

test_the_plain_name_serves_a_lone_gpu_at_any_address() {
	gpu i915 0000:07:00.0
	pmu i915 20 10
	is '["pmu",10]' "$(json '[.source, .busy]' -1)"
}

test_a_refused_pmu_falls_back_on_fdinfo() {
	steady 30
	pmu i915 20 -13
	rm -r "$machine/proc/1"
	is '["fdinfo","partial",30]' "$(json '[.source, .scope, .busy]' -1)"
	has 'not used pmu: permission denied' "$(gpubar -l)"
	has '[null,null,"permission denied' "$(json '[.source, .busy, .note]' -1 -b pmu)"
	is '"i915 has no source named nvml"' "$(json .note -1 -b nvml)"
	pmu i915 20 -1
	has 'a sandbox forbids perf events' "$(gpubar -l)"
}

test_a_failed_read_is_unknown_and_the_next_is_tried() {
	gpu i915 0000:00:02.0
	pmu i915 20 40
	at() { put "$machine/perf" 20.2010=$(($1 == 1250 ? -5 : 0)); }
	is '[40,null]|[null,"cannot read the PMU: Input/output error"]|[40,null]' "$(json '[.busy, .note]' -n 3)"
}

test_a_pmu_that_breaks_for_good_gives_way() {
	gpu i915 0000:00:02.0
	pmu i915 20 40
	at() { [ "$1" != 1250 ] || put "$machine/perf" 20.2010=-5; }
	is '["fdinfo",0]' "$(json '[.source, .busy]' -n 6 | sed 's/.*|//')"
}

test_a_pmu_that_appears_after_the_node_is_taken() {
	gpu i915 0000:00:02.0
	at() { [ "$1" != 1250 ] || pmu i915 20 40; }
	is '["pmu",40]' "$(json '[.source, .busy]' -n 4 | sed 's/.*|//')"
}

test_only_what_the_format_uses_is_read() {
	steady 30
	pmu i915 20 40
	put "$dev" drm/card0/gt_act_freq_mhz=900
	is 'GPU 40%' "$(gpubar -1)"
	is '' "$(reads '/proc/|freq')"
	is '40% game 30% 512MiB n/a' "$(gpubar -1 -f '{busy} {top} {top_busy} {mem} {mem_total}')"
}

test_the_top_process_is_never_one_that_explains_little_of_the_load() {
	steady 2
	pmu i915 20 90
	is '90% n/a' "$(gpubar -1 -f '{busy} {top}')"
	for pid in 101 102 103 104; do process $pid worker && holds $pid 5; done
	at() { for pid in 100 101 102 103 104; do fdinfo "$pid" 5 "$pid" "engine-render:$(busy 18 "$1")"; done; }
	is '90% game' "$(gpubar -1 -f '{busy} {top}')"
}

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

test_a_source_that_takes_over_may_have_no_whole_device_beside_it() {
	gpu amdgpu 0000:03:00.0
	put "$dev" gpu_busy_percent=40
	mkdir "$scratch/unmounted"
	is '[40,"sysfs",true]' "$(json '[.busy, .source, .estimated]' -n 8 --proc "$scratch/unmounted" 2>/dev/null | sed 's/.*|//')"
}
