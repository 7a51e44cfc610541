# shellcheck shell=sh
# Several devices: which has the line, their total, and their alarms.

# radeon BUS GIB_USED CELSIUS WATTS: a card of 24 GiB and 300 W, which pid 100 has open on that fd
radeon() {
	gpu amdgpu "0000:0$1:00.0"
	put "$dev" vbnv=Radeon mem_info_vram_used=$(($2 << 30)) mem_info_vram_total=$((24 << 30))
	put "$dev/hwmon/hwmon0" temp1_input="${3}000" power1_input="${4}000000" power1_cap=300000000
	process 100 llama
	holds 100 "$1"
}

two_cards() {
	gpu i915 0000:00:02.0
	put "$dev" vbnv=Small
	radeon 3 20 60 200
	process 200 game
	holds 200 3
	radeon 4 10 88 50
	at() {
		fdinfo 100 3 1 "engine-gfx:$(busy 70 "$1")" 'resident-vram:6 GiB'
		fdinfo 200 3 2 "engine-gfx:$(busy 10 "$1")" 'resident-vram:12 GiB'
		fdinfo 100 4 3 "engine-gfx:$(busy 20 "$1")" 'resident-vram:9 GiB'
	}
}

test_the_total_has_the_mean_the_sums_and_the_highest() {
	two_cards
	is 'GPU Radeon 50% 30.0GiB/48.0GiB 63% 18.0GiB 250W/600W 88°C llama 45% llama' "$(gpubar -1 --total \
		-f '{label} {name} {busy:~} {mem}/{mem_total} {mem_pct} {mem_free} {power}/{power_limit} {temp} {top} {top_busy} {mem_top}')"
	is '3 devices 33%' "$(gpubar -1 --total -d igpu,dgpu -f '{name} {busy}')"
	is 'dGPU1 20%' "$(gpubar -1 --total -d 1)"
	is '[50,null,3]' "$(gpubar -1 --total -o json | jq -c '[.busy, .device, (.devices | length)]')"
	has 'Radeon total 50%|▅|Render 50%|VRAM 30.0 / 48.0 GiB|Power 250 / 600 W|-|Radeon dGPU0 80%' "$(tooltip -1 --total)"
}

test_in_the_total_a_sleeping_card_is_0_and_an_unknown_one_is_left_out() {
	two_cards
	may_suspend suspended 5000
	at() { fdinfo 100 3 1 "engine-gfx:$(busy 70 "$1")"; }
	is '35% 200W 60°C' "$(gpubar -1 --total -f '{busy:~} {power} {temp}')"
	nvidia -3
	is '~35%' "$(gpubar -1 --total -f '{busy:~}')"
}

test_with_no_card_the_total_is_the_integrated_gpu() {
	steady 40
	npu intel_vpu 0000:00:0b.0
	is 'GPU 40%' "$(gpubar -1 --total -o waybar | jq -r .text)"
	is 'GPU 40%' "$(gpubar -1 -d 0)"
}

test_a_number_names_a_card_and_a_text_parts_them() {
	gpu i915 0000:00:02.0
	radeon 3 1 40 10
	is dGPU "$(gpubar -1 -d 0 -f '{label}')"
	has "no device matches '1'" "$(gpubar -1 -d 1 2>&1)"
	radeon 4 1 40 10
	is 'dGPU0 {│} dGPU1' "$(gpubar -1 -a -d 1,0 -f '{label}' --separator ' {\u2502} ')"
	is 'dGPU0<b>&amp;</b>dGPU1' "$(gpubar -1 -a -d dgpu -f '{label}' --separator '<b>&</b>' -o waybar | jq -r .text)"
	is iGPUdGPU0 "$(gpubar -1 -a -d igpu,0 -f '{label}' --separator '')"
}

test_a_card_past_a_limit_takes_the_line_from_a_busier_one() {
	two_cards
	is 'dGPU0 80%' "$(gpubar -1 -w 10)"
	is 'dGPU1 20%' "$(gpubar -1 -w temp=85)"
	is 'dGPU1 20%' "$(gpubar -1 -w mem=80 -c temp=85)"
	is 'dGPU0 80%' "$(gpubar -1 -w temp=85,mem=80)"
}

test_the_tooltip_gives_every_awake_card_its_memory_power_and_heat() {
	two_cards
	has '-|Radeon dGPU1 20%|▃|Render 20%|VRAM 10.0 / 24.0 GiB|Power 50 / 300 W|Temp 88°C|Process Load VRAM|llama 20% 9.0 GiB' "$(tooltip -1)"
}

test_the_largest_holders_of_memory_are_listed_though_they_idle() {
	radeon 3 22 60 200
	for pid in 1 2 3 4 5 6; do process 20$pid p$pid && holds 20$pid 3; done
	at() {
		fdinfo 100 3 9 'engine-gfx:5 ns' 'resident-vram:20 GiB'
		for pid in 1 2 3 4 5 6; do fdinfo "20$pid" 3 "$pid" "engine-gfx:$(busy "$pid" "$1")" "resident-vram:$((7 - pid)) MiB"; done
	}
	has 'VRAM|p6 6% 1 MiB|p5 5% 2 MiB|p2 2% 5 MiB|p1 1% 6 MiB|llama 0% 20.0 GiB' "$(tooltip -1)"
	is 'llama 2.0GiB' "$(gpubar -1 -f '{mem_top} {mem_free}')"
}

test_an_idle_rocm_program_is_listed_until_it_ends() {
	radeon 3 22 60 20
	kfd=$machine/sys/class/kfd/kfd
	put "$kfd/topology/nodes/1" gpu_id=42 properties='drm_render_minor 128
x 1'
	process 300 ollama
	put "$dev" gpu_busy_percent=0
	at() {
		fdinfo 100 3 1 'engine-gfx:5 ns' 'resident-vram:1 GiB'
		if [ "$1" -lt 1000 ]; then put "$kfd/proc/300" vram_42=$((20 << 30)); else rm -rf "$kfd/proc/300"; fi
	}
	is 'ollama|llama' "$(gpubar -n 2 -f '{mem_top}' | flat)"
	has 'ollama 20.0 GiB' "$(tooltip -1)"
}

test_cudas_work_is_not_called_render() {
	nvidia 51
	put "$machine/nvml" compute_pid=100
	has '|3D/CUDA 51%' "$(tooltip -1)"
}

test_the_load_of_the_memory_bus() {
	nvidia 51
	radeon 3 1 40 10
	put "$dev" mem_busy_percent=37
	is '99%  37%' "$(gpubar -1 -a -f '{mem_busy}')"
	may_suspend suspended 5000
	rm "$machine/reads"
	is 'null 0' "$(json .memory_busy -1 -d amd) $(reads_in mem_busy 0)"
}

test_an_integrated_intel_gpu_has_the_packages_temperature() {
	two_cards
	put "$machine/sys/class/hwmon/hwmon0" name=nvme temp1_input=33000
	put "$machine/sys/class/thermal/thermal_zone0" type=acpitz temp=20000
	is n/a "$(gpubar -1 -d igpu -f '{temp}')"
	put "$machine/sys/class/thermal/thermal_zone1" type=x86_pkg_temp temp=92000
	is 92°C "$(gpubar -1 -d igpu -f '{temp}')"
	put "$machine/sys/class/hwmon/hwmon1" name=coretemp temp1_input=93000 temp1_crit=105000
	is '93°C/105°C  60°C/n/a' "$(gpubar -1 -a -d igpu,0 -f '{temp}/{temp_limit}')"
	has "Temp 93°C|The temperature is the processor package&#39;s" "$(tooltip -1)"
	is 'dGPU0 80%' "$(gpubar -1 -w temp=90)"
}

test_heat_near_the_hardwares_limit_is_critical_unless_it_is_named() {
	gpu amdgpu 0000:03:00.0
	put "$dev/hwmon/hwmon0" temp1_input=60000 temp1_crit=100000 temp2_crit=110000
	class() { gpubar -o waybar -t '' "$@" | jq -r .alt | uniq | flat; }
	at() { put "$dev/hwmon/hwmon0" temp2_input=$(($1 < 1250 ? 104000 : $1 < 2250 ? 105000 : $1 < 3250 ? 103000 : 101000)); }
	is 'idle|critical|idle' "$(class -n 4 --every)"
	at() { put "$dev/hwmon/hwmon0" temp2_input=110000; }
	is 'critical critical' "$(class -1) $(class -1 -c temp=95)"
	is 'critical critical' "$(class -1 -w temp_junction=100) $(class -1 -w temp_junction=105)"
	is 'warning idle' "$(class -1 -w temp_junction=106) $(class -1 -c temp_junction=120)"
	is '%{F#e5484d}GPU 0%%{F-}' "$(gpubar -1 -o polybar)"
	: >"$machine/reads"
	gpubar -1 >/dev/null
	is '' "$(reads temp)"
}

test_so_is_an_nvidia_cards_and_not_the_processor_packages() {
	nvidia 5
	put "$machine/nvml" celsius=88 threshold.1=91
	is critical "$(gpubar -1 -o waybar -t '' | jq -r .alt)"
	gpu i915 0000:00:02.0 8086:9a49
	put "$machine/sys/class/hwmon/hwmon3" name=coretemp temp1_input=99000 temp1_crit=100000
	is 'idle 99°C' "$(gpubar -1 -d igpu -o waybar -f '{temp}' | jq -r '.alt + " " + .text')"
}
