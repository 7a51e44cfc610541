# shellcheck shell=sh
# i915's PMU, on the shim's counters. kernel/ tests it on real perf events.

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
