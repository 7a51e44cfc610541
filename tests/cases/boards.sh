# shellcheck shell=sh
# The GPUs of ARM boards.

test_v3d_has_totals_for_each_queue() {
	gpu v3d fec00000.v3d
	at() {
		printf '%s\t%s\t%s\t%s\n' queue timestamp jobs runtime bin $((1000 + $1)) 1 $(($1 / 10)) \
			csd $((1000 + $1)) 1 $(($1 * 4 / 10)) cpu $((1000 + $1)) 1 "$1" >"$dev/gpu_stats"
	}
	is '["sysfs",40,["render","compute"]]' "$(json '[.source, .busy, [.engines[].class]]' -1)"
}

# devfreq DRIVER ID
devfreq() {
	device "$1" "$2"
	mkdir -p "$dev/devfreq/$2" "$machine/sys/class/devfreq"
	ln -s ../.. "$dev/devfreq/$2/device"
	ln -s "../../devices/platform/$2/devfreq/$2" "$machine/sys/class/devfreq/$2"
}

test_the_vendors_mali_has_its_load_from_devfreq() {
	devfreq rockchip-dmc dmc
	put "$dev/devfreq/dmc" load=99@528000000Hz
	devfreq mali fb000000.gpu
	put "$dev/devfreq/fb000000.gpu" load=37@300000000Hz cur_freq=300000000 max_freq=1000000000
	put "$machine/sys/class/thermal" thermal_zone0/type=soc-thermal thermal_zone0/temp=70000 \
		thermal_zone5/type=gpu-thermal thermal_zone5/temp=44000
	is '["fb000000.gpu",37,300,1000,44]' \
		"$(json '[.id, .busy, .frequency_mhz, .frequency_max_mhz, .temperature_c]' -1)"
	may_suspend suspended
	is 'GPU off' "$(gpubar -1)"
	at() { put "$dev" power/runtime_active_time=$(($1 / 5)); }
	is 'GPU ~20%' "$(gpubar -1)"
}

test_panthor_has_its_load_from_devfreq_unless_fdinfo_has_times() {
	working panthor fb000000.gpu panthor
	put "$dev/devfreq/fb000000.gpu" load=37@300000000Hz
	is 60% "$(gpubar -1 -f '{busy:~}')"
	at() { fdinfo 100 5 1 'resident-memory:8 MiB'; }
	is '~37% 8MiB|~37% 8MiB' "$(gpubar -n 2 -f '{busy:~} {mem}' | flat)"
	rm -r "$machine/proc/100"
	at() { :; }
	is '~37%' "$(gpubar -1 -f '{busy:~}')"
}

test_jetson_has_its_load_in_tenths() {
	gpu drm 13e00000.host1x
	devfreq gk20a 17000000.ga10b
	put "$dev" of_node/name=ga10b load=655
	is '["17000000.ga10b","NVIDIA",65.5,true]' "$(json '[.id, .vendor, .busy, .estimated]' -1)"
	may_suspend suspended 500
	rm "$machine/reads"
	is 'GPU off' "$(gpubar -1)"
	is '' "$(reads '/load$')"
}

test_a_board_with_no_zone_for_its_gpu_gives_the_chips_temperature() {
	working v3d 1002000000.v3d render
	put "$machine/sys/class/thermal/thermal_zone0" type=cpu-thermal temp=51800
	put "$machine/sys/class/thermal/thermal_zone1" type=battery temp=70000
	is '52°C 1' "$(gpubar -1 -f '{temp}') $(tooltip -1 | grep -c package)"
	put "$machine/sys/class/thermal/thermal_zone2" type=gpu-thermal temp=48000
	is '48°C 0' "$(gpubar -1 -f '{temp}') $(tooltip -1 | grep -c package)"
}

test_a_report_with_an_apu_an_npu_and_these_replays_to_its_figures() {
	devfreq mali fb000000.gpu
	put "$dev/devfreq/fb000000.gpu" load=37@300000000Hz cur_freq=300000000
	put "$machine/sys/class/thermal" thermal_zone5/type=gpu-thermal thermal_zone5/temp=44000
	devfreq gk20a 17000000.ga10b
	put "$dev" of_node/name=ga10b load=655
	npu amdxdna 0000:c2:00.1
	char_device dxg 10:127
	put "$machine/nvml" init=0 count=1 gpu=50 clock=2500 clock.2=11201 field.82=76 throttle=4
	apu
	put "$dev" mem_info_vram_total=1024 mem_info_gtt_total=9999999
	put "$machine/proc" meminfo='MemTotal: 2 kB'
	sensors() { metrics 3 0 264 46:2:10 124:4:12500 232:4:"$1" 263:1:10; }
	gpubar --report >"$scratch/report"
	BUILT=$built GPUBAR=$built/gpubar "$tests/replay" "$scratch/report" >"$scratch/replayed"
	is 0 $?
	is '[60,10,65.5,50,37]' "$(tail -n 1 "$scratch/replayed" | jq -c '[.devices[].busy + 0]')"
}

test_the_example_of_a_test_in_the_manual_passes() {
	sed -n '/^    test_/,/^    }/s/^    //p' "$tests/../docs/development.md" >"$scratch/example.sh"
	is 'ok   example: a mali gpu gives its load and clock' "$(run_tests "$scratch/example.sh")"
}
