# shellcheck shell=sh
# Drivers' own busy figures, and sensors.

radeon() {
	gpu amdgpu 0000:03:00.0
	process 100 game
	holds 100 5
	rm -r "$machine/proc/1" # as an ordinary user may see it
}

test_an_apu_stuck_at_100_is_not_believed() {
	radeon
	put "$dev" gpu_busy_percent=100
	at() { fdinfo 100 5 1 "engine-gfx:$(busy 2 "$1")"; }
	is '[2,"fdinfo"]|[2,"fdinfo"]' "$(json '[.busy, .source]' -n 2)"
	# Nor while its only client is new.
	at() { fdinfo 100 5 $(($1 < 1250 ? 1 : 2)) "engine-gfx:$(busy 2 "$1")"; }
	is '2|null|2' "$(json .busy -n 3)"
}

test_rocm_work_counts_though_fdinfo_misses_it() {
	radeon
	process 1 init
	at() {
		case $1 in 0) percent=99 ;; 250) percent=97 ;; *) percent=100 ;; esac
		put "$dev" gpu_busy_percent="$percent"
		fdinfo 100 5 1 'engine-gfx:5 ns'
	}
	is '[0,"fdinfo"]' "$(json '[.busy, .source]' -1)"
	mkdir -p "$machine/sys/class/kfd/kfd/proc/100"
	is '[97,"sysfs"]|[97,"sysfs"]|[100,"sysfs"]' "$(json '[.busy, .source]' -n 3)"
}

test_video_counts_though_the_firmware_misses_it() {
	radeon
	put "$dev" gpu_busy_percent=10
	at() { fdinfo 100 5 1 "engine-dec:$(busy 55 "$1")" "engine-gfx:$(busy 9 "$1")"; }
	is '55% 55% 9%' "$(gpubar -1 -f '{busy} {video} {render}')"
	is '[10,"sysfs"]' "$(json '[.busy, .source]' -1 -b sysfs)"
	put "$dev" gpu_busy_percent=
	is '[null,"cannot read gpu_busy_percent"]' "$(json '[.busy, .note]' -1 -b sysfs)"
}

test_amdgpu_from_before_the_fdinfo_format_uses_sysfs() {
	radeon
	put "$dev" gpu_busy_percent=71
	printf 'pasid:\t1\nvram mem:\t1 kB\ngfx0:\t70.59%%\n' >"$machine/proc/100/fdinfo/5"
	is '[71,"sysfs",[],null]' "$(json '[.busy, .source, .processes, .note]' -1)"
	is 'n/a' "$(gpubar -1 -f '{top}')"
}

test_an_amdgpu_key_that_appears_started_from_0_and_a_gap_keeps_the_values() {
	radeon
	at() {
		case $1 in
		0 | 250) fdinfo 100 5 1 'memory-vram:0 KiB' ;;
		2250) fdinfo 100 5 1 ;;
		*) fdinfo 100 5 1 "engine-gfx:$(busy 25 $(($1 - 250)))" ;;
		esac
	}
	is '0|25|25|25' "$(json .busy -n 4)"
}

test_an_apus_memory_is_vram_and_gtt_and_a_cards_is_vram() {
	radeon
	put "$dev" mem_info_vram_used=100 mem_info_vram_total=500 mem_info_gtt_used=2000 mem_info_gtt_total=8000
	fdinfo 100 5 1 'memory-vram:5348 KiB' 'memory-gtt:25258000 KiB' 'memory-cpu:0 KiB'
	memory='[.kind, .memory_used_bytes, .memory_total_bytes, .processes[0].memory_bytes]'
	is '["dgpu",100,500,5476352]' "$(json "$memory" -1)"
	put "$dev" hwmon/hwmon3/in1_label=vddnb
	is '["igpu",2100,8500,25869668352]' "$(json "$memory" -1)"
}

test_amdgpu_sensors() {
	radeon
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

test_intels_npu_counts_microseconds() {
	npu intel_vpu 0000:00:0b.0
	may_suspend suspended 10
	put "$dev" npu_busy_time_us=979473 npu_memory_utilization=68714496 npu_current_frequency_mhz=1900
	at() {
		[ "$1" != 1250 ] || put "$dev" power/runtime_status=active npu_busy_time_us=1229473
		[ "$1" != 2250 ] || put "$dev" power/runtime_status=suspended npu_busy_time_us=1629473
		[ "$1" != 3250 ] || put "$dev" power/runtime_active_time=5000 npu_busy_time_us=1729473
	}
	is '["asleep",0,null,68714496]|["active",25,1900,68714496]|["active",40,null,68714496]|["active",10,null,68714496]' \
		"$(json '[.state, .busy, .frequency_mhz, .memory_used_bytes]' -n 4)"
}

test_v3d_has_totals_for_each_queue() {
	gpu v3d fec00000.v3d
	at() {
		printf '%s\t%s\t%s\t%s\n' queue timestamp jobs runtime bin $((1000 + $1)) 1 $(($1 / 10)) \
			csd $((1000 + $1)) 1 $(($1 * 4 / 10)) cpu $((1000 + $1)) 1 "$1" >"$dev/gpu_stats"
	}
	is '["sysfs",40,["render","compute"]]' "$(json '[.source, .busy, [.engines[].class]]' -1)"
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
	radeon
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
	radeon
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
