# shellcheck shell=sh
# A Radeon's load, and the work on it that fdinfo misses.

# desktop PERCENT: an ordinary user's own load. `firmware MS` sets the files.
desktop() {
	gpu amdgpu 0000:03:00.0
	put "$dev" hwmon/hwmon1/name=amdgpu gpu_busy_percent=0
	process 100 compositor && holds 100 5
	rm -r "$machine/proc/1"
	own=$1
	# shellcheck disable=SC2317 # gpubar calls it
	at() { fdinfo 100 5 1 "engine-gfx:$(busy "$own" "$1")" && firmware "$1"; }
}

# all_or_nothing PERCENT: the next read is 100 by that chance, and else 0
all_or_nothing() {
	seed=$(((${seed:-1} * 1103515245 + 12345) % 2147483648))
	put "$dev" gpu_busy_percent=$((seed / 65536 % 100 < $1 ? 100 : 0))
}

lines() {
	gpubar -f '{busy:~}' "$@"
}

test_a_service_on_a_chip_that_gives_0_or_100_is_measured() {
	desktop 25
	firmware() { all_or_nothing 80; }
	lines -n 44 | tail -n 40 >"$scratch/lines"
	is 40 "$(grep -c '^~' "$scratch/lines")"
	between 74 86 "$(tr -d '~%' <"$scratch/lines" | awk '{ sum += $1 } END { print sum / NR }')"
	between 55 100 "$(tr -d '~%' <"$scratch/lines" | xargs)"
	is 100 "$(reads_in busy_percent 10251 20250)"
}

test_ones_own_game_on_such_a_chip_keeps_its_count() {
	desktop 50
	firmware() { all_or_nothing 50; }
	lines -n 60 >"$scratch/lines"
	between 54 60 "$(grep -cx 50% "$scratch/lines")"
}

test_a_stray_read_marks_little_and_is_measured_for_three_ticks() {
	desktop 1
	firmware() { put "$dev" gpu_busy_percent=$(($1 % 12000 == 5250 ? 100 : 0)); }
	is '5 1%|1 ~1%|11 1%|1 ~1%|6 1%' "$(in_runs lines -n 24)"
	is '30 9' "$(reads_in busy_percent 5251 8250) $(reads_in busy_percent 8251 17250)"
}

test_the_trail_of_ones_own_job_is_no_work() {
	desktop 95
	at() {
		case $1 in 4250) trail=35 ;; 5250) trail=13 ;; 6250) trail=5 ;; *) trail=$(($1 < 4250 ? 95 : 0)) ;; esac
		put "$dev" gpu_busy_percent="$trail"
		fdinfo 100 5 1 "engine-gfx:$(busy 95 $(($1 < 3250 ? $1 : 3250)))"
	}
	is '95%|0%' "$(lines -n 9 | uniq | flat)"
}

test_a_card_may_be_at_100_but_an_apu_may_be_stuck_there() {
	desktop 2
	firmware() { put "$dev" gpu_busy_percent=100; }
	is '~100%' "$(lines -1)"
	put "$dev" hwmon/hwmon1/in1_label=vddnb
	is '~2%' "$(lines -n 6 | uniq)"
}

test_a_services_video_is_read_from_the_best_file() {
	desktop 2
	firmware() { :; }
	shown() { gpubar -n 3 -f '{busy:~} {video:~}' | tail -n 1; }
	metrics 1 3 120 20:2:80
	is '~80% ~80%' "$(shown)"
	is '["vcn","video",80]' "$(json '.engines[-1] | [.name, .class, .busy]' -1)"
	metrics 1 3 120 20:2:65535
	is '2% 0%' "$(shown)"
	for version in '1 120' '2 128'; do
		# shellcheck disable=SC2086 # two arguments
		metrics 2 $version 30:2:7000
		is '~70% ~70%' "$(shown)"
	done
	put "$dev" device=0x163f # a Steam Deck
	is '2% 0%' "$(shown)"
	put "$dev" vcn_busy_percent=60
	is '2% 0%' "$(shown)"
	put "$dev" device=0x1638
	is '~60% ~60%' "$(shown)"
	metrics 3 0 264 44:2:50
	is '~50% ~50%' "$(shown)"
}

test_ones_own_video_is_no_hidden_work() {
	desktop 0
	put "$dev" vcn_busy_percent=60
	at() { fdinfo 100 5 1 "engine-dec:$(busy 55 "$1")"; }
	is '55%' "$(lines -n 8 | uniq)"
	is 8 "$(reads_in vcn_busy 250)"
}

test_a_suspicion_alone_does_not_keep_a_card_awake() {
	desktop 0
	may_suspend active 5000
	firmware() { put "$dev" gpu_busy_percent=$(($1 == 16250 ? 100 : 0)); }
	lines -n 40 >/dev/null
	is '1 10' "$(reads_in busy_percent 10250 16250) $(reads_in busy_percent 16251 17250)"
	between 6000 14000 "$(pauses busy_percent 17250)"
}

test_a_card_that_falls_asleep_between_two_ticks_is_not_glanced_at() {
	desktop 2
	may_suspend active 5000
	firmware() { put "$dev" gpu_busy_percent=90 && { [ "$1" -lt 3600 ] || may_suspend suspended 5000; }; }
	lines -n 6 >/dev/null
	is '10 0' "$(reads_in busy_percent 2251 3250) $(reads_in busy_percent 3600)"
}

test_a_report_has_the_extra_reads_and_replays_with_or_without_them() {
	desktop 10
	firmware() { all_or_nothing 70; }
	gpubar --report >"$scratch/report"
	between 9 18 "$(grep -c ' wake extra' "$scratch/report")"
	BUILT=$built GPUBAR=$built/gpubar "$tests/replay" "$scratch/report" >/dev/null
	is 0 $?
	awk '$2 == "wake" { is_extra = $3 == "extra" } !is_extra' "$scratch/report" >"$scratch/older"
	is 3 "$(BUILT=$built GPUBAR=$built/gpubar "$tests/replay" "$scratch/older" -o json | wc -l)"
}

test_light_work_beside_a_light_desktop_is_not_shown_as_the_desktop_alone() {
	desktop 1
	firmware() { all_or_nothing 28; }
	lines -n 150 >"$scratch/lines"
	between 0 15 "$(grep -vc '^~' "$scratch/lines")"
	between 23 31 "$(tr -d '~%' <"$scratch/lines" | awk '{ sum += $1 } END { print sum / NR }')"
}

test_gpu_metrics_is_read_only_while_its_figure_is_used() {
	desktop 2
	firmware() { :; }
	put "$dev" vcn_busy_percent=60
	metrics 1 3 120 20:2:80
	is '~60%' "$(lines -n 6 | tail -n 1)"
	is 0 "$(reads gpu_metrics)"
	put "$dev" vcn_busy_percent=errno=95
	is '~80%' "$(lines -n 6 | tail -n 1)"
	metrics 3 0 264 44:2:50
	: >"$machine/reads"
	is '~50% 0' "$(lines -n 6 | tail -n 1) $(reads_in vcn_busy 0)"
}

# memory_level NUMBER: the one that is in use, of three
memory_level() {
	printf '0: 96Mhz \n1: 456Mhz \n2: 1258Mhz \n' | sed "/^$1/s/\$/*/" >"$dev/pp_dpm_mclk"
}

test_an_idle_rocm_program_that_holds_the_firmware_at_100_is_no_work() {
	desktop 2
	put "$machine/sys/class/kfd/kfd/proc/300" vram_42=5000
	put "$dev" gpu_busy_percent=100 power_dpm_force_performance_level=auto
	firmware() { memory_level $(($1 > 5000 && $1 < 8000 ? 2 : 0)); }
	is '5 ~2%|3 ~100%|4 ~2%' "$(in_runs lines -n 12)"
	is 3 "$(reads_in busy_percent 9000)"
	firmware() { :; }
	has 'estimate an idle ROCm program' "$(gpubar -l)"
	# Each of these leaves the firmware's word standing.
	put "$dev" gpu_busy_percent=80
	is '~80%' "$(lines -1)"
	put "$dev" gpu_busy_percent=100 power_dpm_force_performance_level=low
	is '~100%' "$(lines -1)"
	put "$dev" power_dpm_force_performance_level=auto pp_dpm_mclk='0: 96Mhz *'
	is '~100%' "$(lines -1)"
	memory_level none
	is '~100%' "$(lines -1)"
	memory_level 0
	rm -r "$machine/sys/class/kfd"
	is '~100%' "$(lines -1)"
}

test_an_apu_stuck_at_100_is_not_believed() {
	users_radeon
	put "$dev" gpu_busy_percent=100
	at() { fdinfo 100 5 1 "engine-gfx:$(busy 2 "$1")"; }
	is '[2,"fdinfo"]|[2,"fdinfo"]' "$(json '[.busy, .source]' -n 2)"
	# Nor while its only client is new.
	at() { fdinfo 100 5 $(($1 < 1250 ? 1 : 2)) "engine-gfx:$(busy 2 "$1")"; }
	is '2|null|2' "$(json .busy -n 3)"
}

test_rocm_work_counts_though_fdinfo_misses_it() {
	users_radeon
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
	users_radeon
	put "$dev" gpu_busy_percent=10
	at() { fdinfo 100 5 1 "engine-dec:$(busy 55 "$1")" "engine-gfx:$(busy 9 "$1")"; }
	is '55% 55% 9%' "$(gpubar -1 -f '{busy} {video} {render}')"
	is '[10,"sysfs"]' "$(json '[.busy, .source]' -1 -b sysfs)"
	put "$dev" gpu_busy_percent=
	is '[null,"cannot read gpu_busy_percent"]' "$(json '[.busy, .note]' -1 -b sysfs)"
}

test_amdgpu_from_before_the_fdinfo_format_uses_sysfs() {
	users_radeon
	put "$dev" gpu_busy_percent=71
	printf 'pasid:\t1\nvram mem:\t1 kB\ngfx0:\t70.59%%\n' >"$machine/proc/100/fdinfo/5"
	is '[71,"sysfs",[],null]' "$(json '[.busy, .source, .processes, .note]' -1)"
	is 'n/a' "$(gpubar -1 -f '{top}')"
}

test_an_amdgpu_key_that_appears_started_from_0_and_a_gap_keeps_the_values() {
	users_radeon
	at() {
		case $1 in
		0 | 250) fdinfo 100 5 1 'memory-vram:0 KiB' ;;
		2250) fdinfo 100 5 1 ;;
		*) fdinfo 100 5 1 "engine-gfx:$(busy 25 $(($1 - 250)))" ;;
		esac
	}
	is '0|25|25|25' "$(json .busy -n 4)"
}

test_encode_and_decode_are_told_apart_only_where_the_hardware_does() {
	working amdgpu 0000:03:00.0 enc
	is '[["enc","video","encode",60]]' "$(json '.engines | map(map(.))' -1)"
	put "$dev" ip_discovery/die/0/UVD/0/major=4
	is '[["video","video",null,60]]' "$(json '.engines | map(map(.))' -1)"
}

test_work_that_fdinfo_misses_is_that_of_rocms_process() {
	working amdgpu 0000:03:00.0 gfx
	load=2
	process 200 trainer
	put "$dev" gpu_busy_percent=98
	put "$machine/sys/class/kfd/kfd" proc/200/vram_77=1048576 topology/nodes/1/gpu_id=77 \
		topology/nodes/1/properties="$(printf 'drm_render_minor 128\nmore 1')"
	is '~98% trainer ~98%' "$(gpubar -n 3 -f '{busy} {top} {compute}' | uniq)"
	# Between two there is no telling, and the compositor is no answer.
	process 201 second
	put "$machine/sys/class/kfd/kfd" proc/201/vram_77=1048576
	is '~98% n/a' "$(gpubar -n 3 -f '{busy} {top}' | uniq)"
}

test_a_source_that_takes_over_may_have_no_whole_device_beside_it() {
	gpu amdgpu 0000:03:00.0
	put "$dev" gpu_busy_percent=40
	mkdir "$scratch/unmounted"
	is '[40,"sysfs",true]' "$(json '[.busy, .source, .estimated]' -n 8 --proc "$scratch/unmounted" 2>/dev/null | sed 's/.*|//')"
}
