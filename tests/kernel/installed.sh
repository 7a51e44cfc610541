# shellcheck shell=dash disable=SC2046 # lists of numbers
# gpus: i915,xe,amdgpu
# gpubar with the capability that an installation gives it, and drivers that block.

mkdir /installed
cp /test/gpubar /installed
setcap 'cap_perfmon=p cap_wake_alarm=i' /installed/gpubar
PATH=/installed:$PATH

set_up() {
	stop
	echo 2 >/proc/sys/kernel/perf_event_paranoid
}

source_and_load() {
	jq -c '.devices[0] | [.source, (.busy | round)]'
}

# permitted OPTION...: what any thread of such a copy may still switch on
permitted() {
	spawn as-user gpubar -o json "$@" >/dev/null 2>&1
	sleep 1
	awk '/^CapPrm/ { print $2 }' "/proc/$!"/task/*/status | uniq
	stop
}

test_the_capability_is_given_up_where_no_intel_gpu_could_use_it() {
	is 0000004000000000 "$(permitted)"
	is 0000004000000000 "$(permitted -d xe)"
	is 0000000000000000 "$(permitted -d amdgpu)"
}

test_it_starts_in_a_container_that_lacks_the_capability() {
	load i915 render=40
	sleep 0.2
	is '["pmu",40]' "$(as-user gpubar -1 -d i915 -o json | source_and_load)"
	is '["fdinfo",40]' "$(/test/setpriv --bounding-set -perfmon as-user gpubar -1 -d i915 -o json | source_and_load)"
}

test_a_service_that_may_not_open_perf_events_is_not_killed() {
	load i915 render=40
	sleep 0.2
	is '["fdinfo",40]' "$(as-user no-perf gpubar -1 -o json | source_and_load)"
	is '["fdinfo",40]' "$(no-perf gpubar -1 -o json | source_and_load)"
	has 'a sandbox forbids perf events' "$(no-perf gpubar -l)"
	as-user strace -f -o /tmp/calls /test/gpubar -1 >/dev/null
	is 0 "$(grep -c perf_event_open /tmp/calls)"
}

test_list_names_the_sysctl_that_still_blocks_the_pmu() {
	has 'also     pmu' "$(as-user gpubar -l -d xe)"
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	for card in i915 xe; do
		has 'gpubar has CAP_PERFMON, and kernel.perf_event_paranoid is 3' "$(as-user gpubar -l -d $card)"
	done
}

test_xe_measures_the_work_that_fdinfo_misses() {
	for percent in 90 22; do
		load xe render=2 && service xe render=$percent && sleep 1
		scene "a service at $percent%" xe "$exact"
	done
	load xe render=30 && service xe render=60
	scene "30% beside a service's 60%" xe "$exact"
	for seconds in 0.3 1.5; do
		load xe render=2 && jobs_of xe render=80 $seconds && sleep 1
		scene "jobs of $seconds s" xe "$exact"
	done
	service xe video=70
	is '70% 70% 0%' "$(as-user gpubar -d xe -n 4 -f '{busy:~} {video:~} {render:~}' | tail -n 1)"
	has ' 70% ' "$(as-user gpubar -l -d xe | head -n 1)"
}

three_copies() {
	for interval in 1 "$@"; do second_copy xe "$interval" && sleep 0.37; done
}

test_xe_has_no_event_open_for_light_work_nor_for_ones_own() {
	before=$(gpu xe events_ever)
	three_copies 0.5 2
	load xe render=8 render=0@3 --every 7.3
	sleep 30
	service xe render=1
	sleep 30
	load xe render=80 render=0@4 --every 9.1
	sleep 30
	is "$before" "$(gpu xe events_ever)"
}

test_xe_sleeps_after_the_work_within_the_usual_bound() {
	# With a clock that is pinned, each copy takes the others' events for work.
	for row in '300 1 2' '300 2 3' '1300 0.5 2' '1300 2 3' '300 10 30'; do
		# shellcheck disable=SC2086 # arguments
		set -- $row
		gpu xe clocks 0 300 "$1" 1300
		shift
		three_copies "$@"
		service xe render=80 --seconds 64.3
		sleep 63
		between 14 42 "$(gpu xe events)"
		wait $!
		falls_asleep xe "$(uptime_now)" >>"$scratch/ms"
		stop
	done
	gpu xe clocks 0 300 300 1300
	between 500 10000 $(cat "$scratch/ms")
	figure "ms: $(xargs <"$scratch/ms")"
}

test_xes_events_close_once_fdinfo_explains_the_work() {
	load xe render=40 && service xe render=55 render=0@5
	second_copy xe 1
	sleep 4
	is 14 "$(gpu xe events)"
	sleep 9
	is 0 "$(gpu xe events)"
}

test_a_bar_that_stops_reading_leaves_no_event_open() {
	service xe render=80
	mkfifo "$scratch/pipe"
	exec 6<>"$scratch/pipe"
	as-user gpubar -d xe -f "{busy} $(printf %2000s .)" >"$scratch/pipe" 6<&- &
	sleep 5
	is 14 "$(gpu xe events)"
	sleep 40
	is 0 "$(gpu xe events)"
	kill $!
}

test_a_bar_that_hides_stops_gpubar_with_no_event_open() {
	service xe render=80
	spawn as-user gpubar -d xe -o i3bar >"$scratch/out"
	sleep 3
	is 14 "$(gpu xe events)"
	kill "-$(head -n 1 "$scratch/out" | jq .stop_signal)" $!
	sleep 1
	is '0 T' "$(gpu xe events) $(cut -d ' ' -f 3 "/proc/$!/stat")"
	kill -CONT $!
	sleep 8
	is 14 "$(gpu xe events)"
}

test_a_blocked_driver_costs_only_its_own_device_and_only_while_it_blocks() {
	for card in i915 xe amdgpu; do load $card render=40; done
	for blocked in 'xe:[40,null,40]' 'amdgpu:[40,40,null]' 'xe amdgpu:[40,null,null]'; do
		spawn as-user gpubar -o json >"$scratch/out"
		sleep 2
		for card in ${blocked%:*}; do gpu "$card" stall 8000; done
		sleep 13
		kill $! && wait $!
		jq -c '[.devices[].busy | if . then round else . end]' "$scratch/out" >"$scratch/loads"
		between 7 10 "$(grep -cF "${blocked#*:}" "$scratch/loads")"
		is '[40,40,40]' "$(tail -n 1 "$scratch/loads")"
		between 0 2.5 $(jq -s '[.[].time] | [.[1:], .[:-1]] | transpose | map(.[0] - .[1]) | max' "$scratch/out")
	done
}

test_a_merged_bar_goes_on_and_answers_signals_while_a_driver_blocks() {
	load xe render=40
	mkfifo "$scratch/in"
	spawn sh -c "for i in \$(seq 12); do echo line\$i; sleep 1; done >$scratch/in"
	as-user gpubar --merge -d xe -F 'other {busy}' <"$scratch/in" >"$scratch/out" &
	sleep 3
	gpu xe stall 20000
	sleep 4
	kill -USR1 $!
	sleep 1.5
	has '"other n/a"' "$(tail -n 1 "$scratch/out")"
	has '"line9"' "$(tail -n 1 "$scratch/out")"
	wait $!
	is 0 $?
}

test_the_copy_of_poll_keeps_the_capability_and_none_of_the_callers_files() {
	service i915 render=90
	sleep 0.2
	is '90%' "$(as-user gpubar --poll -d i915 -f '{busy:~}' 5>"$scratch/held")"
	copy=$(pidof gpubar)
	is '' "$(for link in "/proc/$copy"/fd/*; do readlink "$link"; done | grep held)"
	is "90% $copy" "$(as-user gpubar --poll -d i915 -f '{busy:~}') $(pidof gpubar)"
	kill "$copy"
}
