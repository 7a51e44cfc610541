# shellcheck shell=sh
# Memory, clocks, heat, power, fans and throttling.

test_amdgpu_gives_its_limits_and_further_sensors() {
	working amdgpu 0000:03:00.0 gfx
	put "$dev/hwmon/hwmon0" temp1_crit=100000 temp2_input=84000 temp3_input=70000 \
		power1_cap=255000000 freq2_input=1000000000
	printf 'S: 19Mhz\n0: 500Mhz *\n1: 2660Mhz \n2: 0Mhz\n' >"$dev/pp_dpm_sclk"
	printf '0: 96Mhz\n1: 456Mhz *\n2: 1000Mhz\n' >"$dev/pp_dpm_mclk"
	all='[.temperature_limit_c, .temperature_junction_c, .temperature_memory_c,
		.power_limit_w, .frequency_max_mhz, .memory_frequency_mhz] | map(. + 0)'
	is '[100,84,70,255,2660,1000]' "$(json "$all" -1)"
	put "$dev/hwmon/hwmon0" temp1_crit=-273150 temp2_input=511000 temp3_input=0 \
		power1_cap=0 freq2_input=0
	: >"$dev/pp_dpm_sclk"
	is '[0,0,0,0,0,456]' "$(json "$all" -1)"
}

test_a_limit_is_read_seldom_and_a_new_one_is_seen() {
	working amdgpu 0000:03:00.0 gfx
	sensors() { put "$dev/hwmon/hwmon0" power1_cap=$(($1 < 3000 ? 200 : 150))000000; }
	is '200 150' "$(json '.power_limit_w + 0' -n 12 | tr '|' '\n' | uniq | xargs)"
	between 5000 11000 "$(pauses power1_cap)"
}

test_a_highest_clock_is_never_under_the_clock() {
	working amdgpu 0000:03:00.0 gfx
	printf '0: 500Mhz\n1: 2070Mhz *\n' >"$dev/pp_dpm_sclk"
	put "$dev/hwmon/hwmon0" freq1_input=2520000000
	is '2520MHz 2520MHz' "$(gpubar -1 -f '{freq} {freq_max}')"
	is 2520MHz "$(gpubar -1 -f '{freq_max}')"
	put "$dev/hwmon/hwmon0" freq1_input=900000000
	is '900MHz 2070MHz' "$(gpubar -1 -f '{freq} {freq_max}')"
}

test_xe_has_its_limits_wherever_the_kernel_puts_them() {
	working xe 0000:03:00.0 rcs
	put "$dev/hwmon/hwmon0" power1_cap=200000000
	is '200W n/a' "$(gpubar -1 -f '{power_limit} {mem_total}')"
	put "$dev/hwmon/hwmon0" power1_max=190000000
	put "$machine/sys/fs/cgroup" \
		dmem.capacity="$(printf 'drm/0000:04:00.0/vram0 5\ndrm/0000:03:00.0/vram0 %d' $((12 << 30)))" \
		dmem.current="drm/0000:03:00.0/vram0 $((3 << 30))"
	is '190W 3.0GiB 12.0GiB 25%' "$(gpubar -1 -f '{power_limit} {mem} {mem_total} {mem_pct}')"
}

test_power_far_above_its_cap_is_unknown() {
	nvidia 50
	put "$machine/nvml" milliwatts=752000 cap_milliwatts=80000
	is n/a "$(gpubar -1 -f '{power}')"
	put "$machine/nvml" milliwatts=120000
	is 120W "$(gpubar -1 -f '{power}')"
}

test_nvidia_gives_its_limits_and_further_sensors() {
	nvidia 50
	put "$machine/nvml" threshold=98 threshold.3=88 field.82=76 cap_milliwatts=320000 \
		max_clock=3105 clock=2500 clock.2=11201 pstate=2 throttle=$((0x4 | 0x20 | 0x1))
	all='[.temperature_limit_c, .temperature_memory_c, .power_limit_w, .frequency_max_mhz,
		.memory_frequency_mhz, .performance_state, .throttle]'
	is '[88,76,320,3105,11201,"P2",["power","thermal"]]' "$(json "$all" -1)"
	put "$machine/nvml" threshold.1=95 field.82=0 pstate=32 gpu=0
	is '[88,null,320,3105,11201,null,[]]' "$(json "$all" -1)"
	put "$machine/nvml" celsius=511 clock=4294967295 milliwatts=0
	is 'n/a n/a n/a' "$(gpubar -1 -f '{temp} {freq} {power}')"
}

test_amdgpu_throttles_by_the_mask_of_its_version() {
	working amdgpu 0000:03:00.0 gfx
	metrics 1 3 120 112:1:1 114:1:2
	is '["power","current"]' "$(json .throttle -1)"
	metrics 2 2 128 124:1:1 127:1:10
	is '["thermal","other"]' "$(json .throttle -1)"
	# RDNA 3 flags its hot spot however cool that is.
	metrics 1 3 120 6:2:54 116:1:16
	is '[]' "$(json .throttle -1)"
	metrics 1 3 120 6:2:109 116:1:16
	is '["thermal"]' "$(json .throttle -1)"
	put "$dev/hwmon/hwmon0" temp2_crit=110000
	for pair in 88:n/a 95:n/a 104:n/a 105:thermal; do
		metrics 1 3 120 "6:2:${pair%:*}" 116:1:16
		is "${pair#*:}" "$(gpubar -1 -f '{throttle}')"
	done
	# An APU also flags its CPU's current and heat.
	metrics 2 2 128 122:1:32 124:1:2 125:1:64
	is '[]' "$(json .throttle -1)"
	metrics 2 2 128 120:1:1
	load=2
	is '[]' "$(json .throttle -1)"
}

test_metrics_of_another_version_or_size_give_nothing() {
	working amdgpu 0000:03:00.0 gfx
	for form in '1 4 120' '1 3 116' '4 0 120' '1 3 120 0:2:500' '1 3 120 112:4:4294967295 116:4:4294967295'; do
		# shellcheck disable=SC2086 # a list
		metrics $form 113:1:255
		is null "$(json .throttle -1)"
	done
}

test_a_new_apu_gives_its_gpus_own_power_and_counts_its_throttling() {
	apu
	sensors() { metrics 3 0 264 124:4:12500 232:4:$(($1 < 2000 ? 7 : 9)) 244:4:"$1"; }
	is '[12.5,[]]|[12.5,[]]|[12.5,["power"]]|[12.5,[]]' "$(json '[.power_w, .throttle]' -n 4)"
	sensors() { metrics 2 1 120; }
	is '[45,true]' "$(json '[.power_w, .power_includes_cpu]' -1)"
	has 'CPU+GPU 45 W' "$(tooltip -1)"
	sensors() { metrics 3 0 264 124:4:12500; }
	is false "$(json .power_includes_cpu -1)"
	has 'Power 13 W' "$(tooltip -1)"
}

test_a_rating_is_no_power_cap() {
	working xe 0000:03:00.0 rcs
	put "$dev/hwmon/hwmon0" power1_max=0 power1_rated_max=35000000
	is n/a "$(gpubar -1 -f '{power_limit}')"
	put "$dev/hwmon/hwmon0" power1_max=190000000
	is 190W "$(gpubar -1 -f '{power_limit}')"
}

test_intel_throttles_by_its_reasons_which_are_read_only_if_need_be() {
	working i915 0000:00:02.0 render
	gt=$dev/drm/card0/gt/gt0
	put "$gt" throttle_reason_status=0 throttle_reason_pl1=0 throttle_reason_vr_thermalert=0
	is '[]' "$(json .throttle -1)"
	is '' "$(reads reason_pl1)"
	put "$gt" throttle_reason_status=1
	is '["other"]' "$(json .throttle -1)"
	put "$gt" throttle_reason_pl1=1 throttle_reason_vr_thermalert=1
	is '["power","thermal"]' "$(json .throttle -1)"
}

test_an_apu_has_no_more_memory_than_is_fitted() {
	apu
	put "$dev" mem_info_vram_total=$((8 << 30)) mem_info_gtt_total=$((124 << 30))
	put "$machine/proc" meminfo="MemTotal:       $((117 << 20)) kB"
	is 125.0GiB "$(gpubar -1 -f '{mem_total}')"
}

test_an_apu_has_no_more_memory_free_than_the_machine() {
	apu
	put "$dev" mem_info_vram_total=$((512 << 20)) mem_info_vram_used=$((312 << 20)) \
		mem_info_gtt_total=$((120 << 30)) mem_info_gtt_used=$((70 << 30))
	free_with() {
		printf 'MemTotal:       %s kB\nMemFree:         1000000 kB\n%s\n' $((124 << 20)) "$1" >"$machine/proc/meminfo"
		gpubar -1 -f '{mem_free}'
	}
	is 3.1GiB "$(free_with 'MemAvailable:    3040870 kB')"
	is 50.2GiB "$(free_with 'MemAvailable:   60000000 kB')"
	is 50.2GiB "$(free_with '')"
	sensors() { put "$machine/proc" meminfo="$(printf 'MemTotal: 130023424 kB\nMemAvailable: %s kB' $((($1 / 1000) << 20)))"; }
	is '200MiB|1.2GiB' "$(gpubar -n 2 -f '{mem_free}' | flat)"
}

test_what_the_compositor_shares_with_its_programs_counts_once() {
	gpu i915 0000:00:02.0
	for pid in 100 101; do
		process $pid program && holds $pid 5
		fdinfo $pid 5 $pid engine-render:5 'resident-system0:300 MiB' 'shared-system0:100 MiB'
	done
	is 600MiB "$(gpubar -1 -f '{mem}')"
	process 102 compositor && holds 102 5
	fdinfo 102 5 102 engine-render:5 'resident-system0:250 MiB' 'shared-system0:200 MiB'
	is 850MiB "$(gpubar -1 -f '{mem}')"
	node=/dev/dri/card0 && holds 102 6
	is 650MiB "$(gpubar -1 -f '{mem}')"
	# What is shared need not be resident.
	fdinfo 101 5 101 engine-render:5 'resident-system0:10 MiB' 'shared-system0:900 MiB'
	is 450MiB "$(gpubar -1 -f '{mem}')"
	# On a board, the card is the display controller's.
	display vc4-drm display && holds 102 6
	is 450MiB "$(gpubar -1 -f '{mem}')"
}

test_a_whole_processor_draws_more_than_half_a_watt() {
	apu
	for row in 12000:n/a 51000:n/a 230000:n/a 1200000:1W; do
		put "$dev/hwmon/hwmon0" power1_input="${row%:*}"
		is "${row#*:}" "$(gpubar -1 -f '{power}')"
	done
}

test_memory_is_the_sum_of_the_processes_where_the_device_gives_none() {
	working amdgpu 0000:03:00.0 gfx
	put "$dev" mem_info_vram_used=errno=5
	at() { fdinfo 100 5 1 'engine-gfx:5 ns' 'resident-vram:300 MiB'; }
	is 300MiB "$(gpubar -1 -f '{mem}')"
	nvidia 50
	put "$machine/nvml" pid=7
	is 300MiB "$(gpubar -1 -d nvidia -f '{mem}')"
}

test_a_clock_that_naps_between_frames_keeps_its_last_figure() {
	steady 50 50 50 0
	i915=$dev/drm/card0
	sensors() { put "$i915" gt_act_freq_mhz=$(($1 == 1250 ? 900 : 0)); }
	at() {
		fdinfo 100 5 7 "engine-render:$(busy 50 $(($1 < 2250 ? $1 : 2250)))"
		sensors "$1"
	}
	is 'n/a|900MHz|900MHz|0MHz' "$(gpubar -n 4 -f '{freq}' | flat)"
}

test_a_fan_that_another_has_just_read_keeps_its_figure() {
	working i915 0000:03:00.0 render
	sensors() { put "$dev/hwmon/hwmon0" fan1_input="$([ "$1" = 1250 ] && echo errno=11 || echo 900)"; }
	is '900rpm|900rpm|900rpm' "$(gpubar -n 3 -f '{fan}' | flat)"
}

test_a_single_run_gives_the_power_of_a_busy_card_that_may_suspend() {
	working i915 0000:03:00.0 render
	may_suspend active 10000
	sensors() { put "$dev/hwmon/hwmon0" energy1_input=$((1000000 + $1 * 40000)); }
	is 40W "$(gpubar -1 -f '{power}')"
}

test_an_idle_cards_sensors_stand_between_reads() {
	gpu xe 0000:03:00.0
	may_suspend active 1000
	put "$dev/hwmon/hwmon0" temp2_input=50000
	at() { put "$dev" power/runtime_active_time=$((1000 + $1)); }
	is 50°C "$(gpubar -n 12 -i 5 -f '{temp}' | uniq)"
	mkfifo "$scratch/stream"
	exec 6<>"$scratch/stream"
	input=$scratch/stream
	echo '{"version":1}[' >&6
	is 50°C "$(gpubar -n 12 -i 5 -f '{temp}' --merge | sed '1,2d; s/,$//' | jq -r '.[0].full_text' | uniq)"
}

test_a_process_goes_by_its_program_whose_name_is_read_once() {
	name=python3
	steady 50 50 50 50
	printf 'python3\0-u\0/home/me/train.py\0--fast\0' >"$machine/proc/100/cmdline"
	is train.py "$(gpubar -n 4 -f '{top}' | uniq)"
	is 0 "$(reads cmdline)"
}

test_an_arcs_fan_is_not_read_again_after_a_failure() {
	working i915 0000:03:00.0 render
	put "$dev/hwmon/hwmon0" fan1_input=errno=11
	is n/a "$(gpubar -1 -f '{fan}')"
	is 2 "$(grep -c fan1_input "$machine/reads")"
}

test_an_apus_memory_is_vram_and_gtt_and_a_cards_is_vram() {
	users_radeon
	put "$dev" mem_info_vram_used=100 mem_info_vram_total=500 mem_info_gtt_used=2000 mem_info_gtt_total=8000
	fdinfo 100 5 1 'memory-vram:5348 KiB' 'memory-gtt:25258000 KiB' 'memory-cpu:0 KiB'
	memory='[.kind, .memory_used_bytes, .memory_total_bytes, .processes[0].memory_bytes]'
	is '["dgpu",100,500,5476352]' "$(json "$memory" -1)"
	put "$dev" hwmon/hwmon3/in1_label=vddnb
	is '["igpu",2100,8500,25869668352]' "$(json "$memory" -1)"
}

test_amdgpu_sensors() {
	users_radeon
	put "$dev" mem_info_vram_used=2147483648 mem_info_vram_total=8589934592
	put "$dev/hwmon/hwmon4" freq1_input=2450000000 temp1_input=61000 power1_input=88000000 fan1_input=1200
	is '2.0GiB 8.0GiB 25% 2450MHz 61°C 88W 1200rpm' \
		"$(gpubar -1 -f '{mem} {mem_total} {mem_pct} {freq} {temp} {power} {fan}')"
}

test_intel_power_is_the_cards_energy_over_time() {
	gpu i915 0000:03:00.0
	put "$dev/hwmon" hwmon1/name=i915_gt0 hwmon1/energy1_input=0 hwmon2/name=i915
	at() { put "$dev" hwmon/hwmon2/energy1_input=$(($1 == 2250 ? 0 : 9000000 + $1 * 35000)); }
	is '35W|35W|n/a' "$(gpubar -n 3 -f '{power}' | flat)"
}

test_xe_sensors_that_appear_late_are_found() {
	gpu xe 0000:03:00.0
	at() { [ "$1" != 1250 ] || put "$dev/hwmon/hwmon2" temp2_input=52000 temp3_input=70000; }
	is 'n/a|n/a|52°C' "$(gpubar -n 3 -f '{temp}' | flat)"
}

test_a_dead_sensor_gives_way_to_the_next() {
	gpu xe 0000:03:00.0
	# Dead at 0, and dead at its last value.
	for dead in 0 123456; do
		at() { put "$dev/hwmon/hwmon2" energy1_input="$dead" energy2_input=$((9000000 + $1 * 20000)); }
		is '20W|20W' "$(gpubar -n 2 -f '{power}' | flat)"
	done
	at() { put "$dev/hwmon/hwmon2" energy1_input=$((1 + $1 * 35000)) energy2_input=$((1 + $1 * 20000)); }
	is '35W|35W' "$(gpubar -n 2 -f '{power}' | flat)"
	gpu amdgpu 0000:04:00.0
	at() { :; }
	for dead in 0 ''; do
		put "$dev/hwmon/hwmon3" power1_average=$dead power1_input=9000000
		is 9W "$(gpubar -1 -d amdgpu -f '{power}')"
	done
}

test_a_reading_that_no_hardware_gives_is_unknown() {
	users_radeon
	put "$dev" mem_info_vram_used=1 mem_info_vram_total=0
	put "$dev/hwmon/hwmon4" freq1_input=65535000000 temp1_input=511000 power1_input=12000 fan1_input=65535
	is 'n/a n/a n/a n/a n/a' "$(gpubar -1 -f '{mem_pct} {freq} {temp} {power} {fan}')"
	put "$dev/hwmon/hwmon4" temp1_input=0 power1_input=4294967295
	is 'n/a n/a' "$(gpubar -1 -f '{temp} {power}')"
}

test_a_failed_read_of_energy_is_no_baseline() {
	gpu xe 0000:03:00.0
	at() { put "$dev" hwmon/hwmon2/energy1_input=$(($1 == 1250 ? 0 : 90000000 + $1 * 35000)); }
	is '35W|n/a|35W' "$(gpubar -n 3 -f '{power}' | flat)"
}

test_of_several_fans_or_clocks_the_fastest_counts() {
	gpu xe 0000:03:00.0
	put "$dev" tile0/gt0/freq0/act_freq=0 tile0/gt1/freq0/act_freq=1200
	put "$dev/hwmon/hwmon2" fan1_input=0 fan2_input=418 fan3_input=400
	is '418rpm 1200MHz' "$(gpubar -1 -f '{fan} {freq}')"
}

test_a_fans_duty_stands_in_for_its_speed() {
	users_radeon
	put "$dev/hwmon/hwmon4" pwm1=255 pwm1_max=255 pwm1_enable=2
	is '100%' "$(gpubar -1 -f '{fan}')"
	put "$dev/hwmon/hwmon4" pwm1=51 fan1_input=
	is '[null,20]' "$(json '[.fan_rpm, .fan_percent]' -1)"
	put "$dev/hwmon/hwmon4" fan1_input=0
	is '[0,null]' "$(json '[.fan_rpm, .fan_percent]' -1)"
	gpu nouveau 0000:04:00.0
	put "$dev" hwmon/hwmon5/pwm1=51
	is '51%' "$(gpubar -1 -d nouveau -f '{fan}' 2>/dev/null)"
}
