# shellcheck shell=dash disable=SC2046 # lists of numbers
# gpus: display,i915,i915-dg,xe,amdgpu,amdxdna,panfrost

intel_gpu_top_reads() {
	{ timeout 4 intel_gpu_top -J -d "drm:$(gpu "$1" card)" >"$scratch/top"; } 2>/dev/null
	echo "[$(tr -d '[]' <"$scratch/top")]" | jq '[.[2].engines[].busy] | max'
}

test_i915_reads_as_declared_and_as_intel_gpu_top_does() {
	for percent in 0 10 37 80 100; do
		load i915 render=$percent
		sleep 0.2
		root_loads -d 00:02.0 -b pmu -n 4 >"$scratch/pmu" &
		first=$!
		user_loads -d 00:02.0 -n 4 >"$scratch/fdinfo" &
		top=$(intel_gpu_top_reads i915)
		wait $first $!
		near $percent $(cat "$scratch/pmu" "$scratch/fdinfo") "$top"
		near "$(printf %.0f "$top")" $(cat "$scratch/pmu" "$scratch/fdinfo")
		figure "$percent%: PMU $(cat "$scratch/pmu"); fdinfo $(cat "$scratch/fdinfo"); intel_gpu_top $top"
		stop
	done
}

test_the_check_for_real_hardware_agrees_with_intel_gpu_top() {
	load i915 render=37
	load i915-dg render=20 video=70
	results=$(hardware gpubar 3 | grep -v '^skip')
	has '4 passed, 0 failed' "$results"
	has 'busy: gpubar 70.0, intel_gpu_top 70.0' "$results"
}

test_the_best_permitted_source_is_used() {
	is '"source":"pmu","scope":"all"' "$(gpubar -1 -o json -d 00:02.0 | grep -o '"source.*"all"')"
	has '"source":"fdinfo","scope":"partial"' "$(as-user gpubar -1 -o json -d 00:02.0)"
	has '"source":"fdinfo","scope":"all"' "$(gpubar -1 -o json -d 00:02.0 -b fdinfo)"
	is 'Iris Xe Graphics' "$(gpubar -1 -d 00:02.0 -f '{name}')"
	is 6 "$(gpubar -l | grep -c '^  device')"
}

test_the_busiest_engine_counts() {
	load i915 render=30 video=70 video1=70
	sleep 0.2
	near 70 $(root_loads -d 00:02.0 -n 3) $(user_loads -d 00:02.0 -n 3)
}

test_a_client_held_through_dup_and_fork_counts_once() {
	load i915 render=30 --dup --fork --memory 64
	sleep 0.2
	near 30 $(user_loads -d 00:02.0 -n 3)
	is "[67108864,[$!]]" "$(as-user gpubar -1 -o json -d 00:02.0 |
		jq -c '.devices[0] | [.memory_used_bytes, [.processes[].pid]]')"
}

test_hours_of_history_cause_no_spike() {
	after_a_tick
	load i915 render=20 --history 5 --late 1.5
	is '0% 0% ~1% 20% 20%' "$(as-user gpubar -d 00:02.0 -n 5 -f '{busy:~}' | sed '1,2s/~//' | xargs)"
}

test_a_counter_that_steps_back_stays_in_range() {
	load i915 render=50 --history 1 --step-back 2
	loads=$(user_loads -d 00:02.0 -n 8 -b fdinfo)
	# shellcheck disable=SC2086 # a list
	between 0 51 $loads
	near 50 "${loads##* }"
}

test_every_driver_reads_as_declared_and_all_at_once() {
	echo 1 >"$(gpu panfrost dir)/profiling"
	for percent in 10 37 80 100; do
		for name in i915 i915-dg xe amdgpu panfrost; do load $name render=$percent; done
		load amdxdna compute=$percent
		sleep 0.5
		loads="$(root_loads -a -n 3) $(user_loads -a -n 3)"
		is 36 "$(echo "$loads" | wc -w)"
		# shellcheck disable=SC2086 # a list
		near $percent $loads
		stop
	done
}

test_two_devices_of_one_driver_are_told_apart() {
	load i915 render=10
	load i915-dg compute=80
	sleep 0.2
	is '10.0 80.0 10.0 80.0' "$(root_loads -1 -a -d i915) $(user_loads -1 -a -d i915)"
}

test_amdgpu_counts_video_and_work_that_fdinfo_cannot_see() {
	load amdgpu video=45
	sleep 0.2
	near 45 $(user_loads -d amdgpu -n 2)
	spawn gpuload "$node" compute=70 # root's
	sleep 0.2
	near 70 $(user_loads -d amdgpu -n 2)
}

test_sensors_read_as_the_model_has_them() {
	for name in i915 i915-dg xe amdgpu; do load $name render=50 --memory 256; done
	sleep 0.2
	is '256MiB 800MHz  256MiB 800MHz 55W  256MiB 800MHz 55W  256MiB/8.0GiB 800MHz 60°C 55W' \
		"$(as-user gpubar -n 3 -a -d i915,xe,amdgpu -f '{mem}{?/{mem_total}?} {freq}{? {temp}?}{? {power}?}' | tail -n 1)"
}
