# shellcheck shell=sh
# NVML, against the double in ../doubles/nvml.c.

# calls NAME: how often the library was asked for that
calls() {
	grep -cx "$1" "$machine/nvml/calls"
}

# d3 STATUS: what the driver says of runtime D3
d3() {
	put "$machine/proc/driver/nvidia/gpus/0000:01:00.0" \
		power="$(printf 'Runtime D3 status:          %s\nVideo Memory:               Active' "$1")"
}

# laptop PERCENT WORK_MS PERIOD_MS: a card that works in bursts, and beside it a
# twin that no one watches. The driver checks every 5 s, and suspends a card
# that was idle at two checks running. Each line's true load goes to a file.
laptop() {
	nvidia 0
	may_suspend active
	d3 'Enabled (fine-grained)'
	percent=$1 work=$2 period=$3
	# shellcheck disable=SC2317 # gpubar calls it
	at() {
		if [ "$1" = 0 ]; then
			ms=0 used=0 twin_used=0 awake=1 twin_awake=1 active=0 twin_active=0 load=$percent
			: >"$scratch/true"
		fi
		if [ -s "$machine/nvml/calls" ]; then
			[ "$awake" = 1 ] || fail "a call at $ms ms woke the card" >&2
			used=$ms
			: >"$machine/nvml/calls"
		fi
		sum=0 from=$ms
		while [ "$ms" -lt "$1" ]; do
			sum=$((sum + load * 50)) ms=$((ms + 50))
			active=$((active + 50 * awake)) twin_active=$((twin_active + 50 * twin_awake))
			load=$((ms % period < work ? percent : 0))
			[ "$load" = 0 ] || used=$ms twin_used=$ms awake=1 twin_awake=1
			[ $((ms % 5000)) = 1700 ] || continue
			[ $((ms - used)) -lt 5200 ] || awake=0
			[ $((ms - twin_used)) -lt 5200 ] || twin_awake=0
		done
		[ "$awake" = 1 ] && status=active || status=suspended
		put "$dev/power" runtime_status="$status" runtime_active_time="$active" runtime_suspended_time=$((ms - active))
		mean=$(($1 ? sum / ($1 - from) : 0))
		put "$machine/nvml" gpu="$load" mean="$mean" mean_ms=$(($1 - from))
		[ "$1" = 0 ] || echo "$mean $active $twin_active" >>"$scratch/true"
	}
}

# score OPTION...: sets the mean true and shown load, the count of plain figures
# under a tenth of a true 20% or more, and the time awake in percent of the twin's
score() {
	gpubar -f '{busy:~}' "$@" >"$scratch/shown"
	paste "$scratch/shown" "$scratch/true" | awk '{ figure = $1; sub(/~/, "", figure)
		shown += figure; real += $2; zeros += $1 !~ /~/ && $2 >= 20 && figure + 0 < $2 / 10 }
		END { printf "%d %d %d %d\n", real / NR, shown / NR, zeros, 100 * $3 / $4 }' >"$scratch/score"
	read -r true shown false_zeros awake_percent <"$scratch/score"
	figure "$percent% for $work ms in $period: true $true, shown $shown, awake $awake_percent% of the twin's time"
}

test_load_sensors_and_processes() {
	nvidia 42
	process 100 blender
	put "$machine/nvml" encoder=10 decoder=55 used_mib=1024 clock=1800 celsius=66 milliwatts=120500 fan=40 pid=100 compute_pid=100
	is 'NVIDIA Double 55% 42% 55% 1.0GiB/8.0GiB 1800MHz 66°C 120.5W 40% blender 42%' "$(gpubar -1 \
		-f '{name} {busy} {render} {video} {mem}/{mem_total} {freq} {temp} {power:.1} {fan} {top} {top_busy}')"
	is '["nvml","dgpu",[],null,40,[[100,42,314572800]]]' \
		"$(json '[.source, .kind, .nodes, .fan_rpm, .fan_percent, [.processes[] | [.pid, .busy, .memory_bytes]]]' -1)"
}

test_what_is_not_supported_is_unknown() {
	nvidia -3
	put "$machine/nvml" old_used_mib=100
	is '[null,104857600,null]' "$(json '[.busy, .memory_used_bytes, .temperature_c]' -1)"
}

test_a_lost_card_is_a_note_and_it_recovers() {
	nvidia 42
	at() { put "$machine/nvml" gpu=$(($1 == 1250 ? -15 : 42)) 0000:01:00.0=$(($1 == 2250 ? -6 : 0)); }
	is '42|null|null|42' "$(json .busy -n 4)"
}

# block NAME FROM_MS TO_MS NOW_MS: that call blocks in that span
block() {
	[ "$4" != "$2" ] || : >"$machine/nvml/$1.blocks"
	[ "$4" != "$3" ] || { rm "$machine/nvml/$1.blocks" && sleep 0.3; }
}

test_a_call_that_blocks_makes_its_card_unknown_until_it_returns() {
	gpu i915 0000:00:02.0
	pmu i915 20 30
	nvidia 42
	put "$machine/nvml" celsius=66 pid=100
	for call in gpu celsius; do
		at() { block "$call" 2250 5250 "$1"; }
		is '2 30%/n/a,42%/66°C|3 30%/n/a,n/a/n/a|3 30%/n/a,42%/66°C' \
			"$(gpubar -n 8 -a -f '{busy}/{temp}' | sed 's/  /,/' | in_runs cat)"
	done
	# For good, in a list, and gpubar still ends.
	at() { block pid 2250 never "$1"; }
	has '[null,"a call into its driver has not returned in time"]' "$(json '[.busy, .note]' -n 9 -d nvidia)"
}

test_a_start_that_blocks_is_not_made_twice() {
	nvidia 42
	at() { block init 0 2250 "$1"; }
	is '2 n/a|3 42%' "$(in_runs gpubar -n 5 -f '{busy}' 2>/dev/null)"
	is 1 "$(calls init)"
}

test_a_single_run_waits_for_a_slow_start() {
	nvidia 42
	: >"$machine/nvml/init.blocks"
	{ sleep 2 && rm "$machine/nvml/init.blocks"; } &
	is 'GPU 42%' "$(gpubar -1)"
}

test_a_card_keeps_its_figures_while_it_is_attached_again() {
	nvidia 0
	put "$machine/nvml" display=0 celsius=30
	at() { block init 15250 17250 "$1"; }
	is '0%30°C|~0%30°C' "$(gpubar -n 30 -f '{busy:~}{temp}' | uniq | flat)"
	# But not for good.
	at() { block init 15250 never "$1"; }
	is '0%30°C|~0%30°C|n/an/a' "$(gpubar -n 30 -f '{busy:~}{temp}' | uniq | flat)"
}

test_it_exits_when_its_reader_goes_while_a_call_is_blocked() {
	nvidia 42
	put "$machine/nvml" gpu.blocks=
	{ (start -i 100ms 2>/dev/null) && echo ended >"$scratch/ended"; } | head -n 2 >/dev/null &
	eventually test -s "$scratch/ended"
	is ended "$(cat "$scratch/ended")"
	rm "$machine/nvml/gpu.blocks"
}

test_a_library_that_hangs_under_wsl_stops_no_line() {
	char_device dxg 10:127
	put "$machine/nvml" init=0 count=1 gpu=42
	at() { block init 0 2250 "$1"; }
	is "NVIDIA's library has not answered yet|42" \
		"$(gpubar -n 16 -o json 2>/dev/null | jq -r '.busy // .note' | sed -n '1p; $p' | flat)"
}

test_a_stop_neither_holds_the_card_nor_ends_the_watch_for_stalls() {
	nvidia 42
	start -i 100ms -f '{busy}' >"$scratch/out" 2>/dev/null &
	pid_to_end=$!
	eventually grep -q 42 "$scratch/out"
	for _ in 1 2 3; do
		kill -TSTP $!
		eventually grep -q '^State:.T' /proc/$!/status
		is shutdown "$(tail -n 1 "$machine/nvml/calls")"
		kill -CONT $!
		sleep 0.4
	done
	put "$machine/nvml" gpu.blocks=
	eventually grep -q n/a "$scratch/out"
	is n/a "$(tail -n 1 "$scratch/out")"
}

test_a_stop_that_ends_while_the_card_is_let_go_stops_nothing() {
	nvidia 42
	start -i 100ms -f '{busy}' >"$scratch/out" 2>/dev/null &
	pid_to_end=$!
	eventually grep -q 42 "$scratch/out"
	put "$machine/nvml" shutdown.blocks=
	kill -TSTP $!
	eventually grep -qx shutdown "$machine/nvml/calls"
	kill -CONT $!
	put "$machine/nvml" gpu=77
	rm "$machine/nvml/shutdown.blocks"
	eventually grep -q 77 "$scratch/out"
	is 77% "$(tail -n 1 "$scratch/out")"
	kill -CONT $!
}

test_a_reader_that_falls_behind_does_not_keep_the_card_attached() {
	nvidia 42
	mkfifo "$scratch/pipe"
	exec 6<>"$scratch/pipe"
	start -i 50ms --every -f "{busy} $(printf %2000s .)" >"$scratch/pipe" 6<&- &
	pid_to_end=$!
	eventually grep -qx shutdown "$machine/nvml/calls"
	is shutdown "$(tail -n 1 "$machine/nvml/calls")"
	# No line is lost or cut, and the card is read again.
	is '60 2004' "$(timeout "$HANG_S" head -n 60 <&6 | awk '{ print length }' | in_runs cat)"
	between 2 99 "$(calls init)"
}

test_a_card_may_leave_while_its_call_is_blocked() {
	nvidia 42
	at() {
		block gpu 1250 13250 "$1"
		[ "$1" != 2250 ] || rm "$machine/sys/bus/pci/drivers/nvidia/0000:01:00.0"
	}
	has 'no GPU found' "$(gpubar -n 15 2>&1)"
	is shutdown "$(tail -n 1 "$machine/nvml/calls")"
}

test_a_failing_start_is_tried_ever_more_rarely() {
	nvidia 42
	put "$machine/nvml" init=-18
	has 'version mismatch (error 18); the driver was upgraded, so reboot' "$(json .note -n 60 | sed 's/.*|//')"
	is 1 "$(calls init)"
	put "$machine/nvml" init=-9 calls=
	gpubar -n 60 >/dev/null 2>&1
	is 4 "$(calls init)"
}

test_a_failing_load_leaves_the_other_values_and_gets_ever_rarer_starts() {
	for row in -999:5 -3:1 -4:1; do
		nvidia "${row%:*}"
		put "$machine/nvml" celsius=66
		is 'n/a 66°C' "$(gpubar -n 60 -f '{busy} {temp}' 2>/dev/null | uniq)"
		is "${row#*:}" "$(calls init)"
	done
}

test_an_error_that_lasts_until_the_next_start_is_cured() {
	nvidia 42
	at() {
		case $1 in 3250 | 13250) put "$machine/nvml" gpu=-999 ;; esac
		[ "$(tail -n 1 "$machine/nvml/calls")" != shutdown ] || put "$machine/nvml" gpu=42
	}
	is '3 42%|2 n/a|8 42%|2 n/a|2 42%' "$(in_runs gpubar -n 17 -f '{busy}')"
	# One that passes by itself needs none.
	nvidia 42
	at() { put "$machine/nvml" gpu=$(($1 == 3250 ? -999 : 42)); }
	is '3 42%|1 n/a|2 42% 1' "$(in_runs gpubar -n 6 -f '{busy}') $(calls init)"
}

test_a_missing_library_is_a_note() {
	nvidia 42
	mkdir "$scratch/lib"
	: >"$scratch/lib/libnvidia-ml.so.1"
	LD_LIBRARY_PATH=$scratch/lib
	has "[null,\"cannot load NVIDIA's library" "$(json '[.busy, .note]' -1)"
}

test_it_is_not_listed_twice_with_nvidia_drm() {
	gpu nvidia 0000:01:00.0
	put "$machine/nvml" init=0 0000:01:00.0=0 gpu=7
	is 'GPU 7%' "$(gpubar -1 -a)"
}

test_a_sleeping_card_gets_no_call_not_even_at_the_start() {
	nvidia 0
	may_suspend suspended
	is 'GPU off' "$(gpubar -n 5 -o waybar | jq -r .text | uniq)"
	has 'GPU off' "$(gpubar -l)"
	is '' "$(cat "$machine/nvml/calls")"
}

test_a_desktop_card_is_read_at_every_sample() {
	for status in 'Disabled by default' Disabled 'Not supported' display; do
		laptop 95 8000 30000
		if [ "$status" = display ]; then put "$machine/nvml" display=1; else d3 "$status"; fi
		at() { put "$machine/nvml" gpu=$(($1 % 30000 < 8000 ? 95 : 0)); }
		is '8 95%|22 0%|8 95%|22 0%' "$(in_runs gpubar -n 60 -f '{busy:~}')"
	done
}

test_a_compute_process_keeps_it_awake_so_it_is_read() {
	laptop 0 0 1
	put "$machine/nvml" compute_pid=100
	at() { put "$machine/nvml" gpu=$(($1 < 20000 ? 0 : 95)); }
	is '20 0%|2 95%' "$(in_runs gpubar -n 22 -f '{busy:~}')"
}

test_one_idle_sample_in_a_game_starts_no_rest() {
	laptop 0 0 1
	at() { put "$machine/nvml" gpu=$(($1 == 6250 ? 0 : 95)); }
	is '6 95%|1 0%|3 95%' "$(in_runs gpubar -n 10 -f '{busy:~}')"
}

test_an_open_ends_a_rest_and_gpubars_own_do_not() {
	laptop 0 0 1
	at() { [ "$1" != 6250 ] || { opened && put "$machine/nvml" gpu=95; }; }
	is '1 0%|5 ~0%|3 95%' "$(in_runs gpubar -n 9 -f '{busy:~}')"
	# In a container with its own /dev there is no event.
	put "$machine/nvml" gpu=0
	at() { put "$machine/sys/module/nvidia" refcnt=$(($1 < 6250 ? 3 : 5)) && put "$machine/nvml" gpu=$(($1 < 6250 ? 0 : 95)); }
	is '1 0%|5 ~0%|3 95%' "$(in_runs gpubar -n 9 -f '{busy:~}')"
}

test_processes_are_listed_every_5_s_and_only_those_listed_are_shown() {
	nvidia 42
	put "$machine/nvml" pid=100
	is '[100]' "$(json '[.processes[].pid]' -n 20 | tr '|' '\n' | uniq)"
	is 4 "$(calls compute_pid)"
}

test_a_card_that_nothing_uses_is_attached_only_for_a_moment_now_and_then() {
	nvidia 0
	put "$machine/nvml" display=0 used_mib=7
	at() {
		put "$machine/nvml" celsius=$(($1 < 20000 ? 30 : 35))
		[ "$1" -le 6250 ] || [ "$1" -gt 40250 ] || is shutdown "$(tail -n 1 "$machine/nvml/calls")"
		[ "$1" != 40250 ] || { opened && put "$machine/nvml" gpu=95 pid=100; }
	}
	is '6 0%30°C7MiB|19 ~0%30°C7MiB|15 ~0%35°C7MiB|2 95%35°C7MiB' "$(in_runs gpubar -n 42 -f '{busy:~}{temp}{mem}')"
	is 5 "$(calls init)"
	# Not while a process has it open, even one that has yet to use it.
	nvidia 0
	at() { :; }
	rm "$machine/nvml/pid"
	process 100 starting && holds 100 5
	is '20 0%' "$(in_runs gpubar -n 20 -f '{busy:~}')"
}

test_it_is_read_when_runtime_pm_has_stopped() {
	nvidia 42
	may_suspend error
	is '42%|42%' "$(gpubar -n 2 -f '{busy:~}' | flat)"
}

test_a_long_interval_takes_the_mean_of_the_drivers_samples() {
	nvidia 0
	at() { put "$machine/nvml" mean=$(($1 > 250 ? 40 : 0)); }
	put "$machine/nvml" mean_ms=5000
	is '0%|40%|40%' "$(gpubar -i 5 -n 3 -f '{busy:~}' | flat)"
	put "$machine/nvml" mean_ms=2000
	is '0%|~0%|~0%' "$(gpubar -i 5 -n 3 -f '{busy:~}' | flat)"
}

test_bursts_on_a_laptop_read_true_and_let_the_card_sleep() {
	for scene in '95 8000 30300' '60 3000 19100' '80 20000 47300' '40 5000 8300'; do
		# shellcheck disable=SC2086 # three arguments
		laptop $scene
		score -n 190
		between $((true - 8)) $((true + 8)) "$shown"
		is 0 "$false_zeros"
		between 100 200 "$awake_percent"
	done
}

test_light_work_on_a_laptop_lets_the_card_sleep() {
	for period in 17300 29100; do
		laptop 10 100 $period
		score -n 290
		between 100 150 "$awake_percent"
	done
}

test_work_keeps_it_read_at_any_interval() {
	nvidia 0
	may_suspend active
	at() { put "$machine/nvml" gpu=$(($1 / 1000 + 1)); }
	is '1|6|11|16' "$(json .busy -i 5 -n 4)"
}

test_one_card_is_not_read_at_the_cost_of_waking_another() {
	nvidia 42
	device nvidia 0000:02:00.0
	may_suspend suspended
	is '[null,"NVML would wake another NVIDIA GPU"]' "$(json '[.busy, .note]' -1 -d 01:00.0)"
	is '' "$(cat "$machine/nvml/calls")"
}

test_a_card_is_let_go_when_the_other_falls_asleep() {
	nvidia 42
	device nvidia 0000:02:00.0
	may_suspend active
	at() { [ "$1" != 2250 ] || may_suspend suspended; }
	is '42|42|null|null' "$(json .busy -n 4 -d 01:00.0 2>/dev/null)"
	is '1 shutdown' "$(calls shutdown) $(tail -n 1 "$machine/nvml/calls")"
}

test_holders_are_found_without_a_scan_per_sample() {
	nvidia 0
	process 100 python
	holds 100 5
	has 'Held open by python (100)' "$(tooltip -n 25)"
	between 1 3 "$(reads_in '100/(comm|fd)$' 0)"
	: >"$machine/reads"
	gpubar -n 25 >/dev/null
	is '' "$(reads /proc/)"
}

test_memory_that_the_driver_reserves_is_not_free() {
	nvidia 42
	put "$machine/nvml" used_mib=7892
	is '0MiB 96%' "$(gpubar -1 -f '{mem_free} {mem_pct}')"
	device nvidia 0000:02:00.0
	put "$machine/nvml" 0000:02:00.0=0 used_mib=7792
	is 200MiB "$(gpubar -1 --total -f '{mem_free}')"
}

test_the_drivers_own_start_is_no_load() {
	nvidia 0
	put "$machine/nvml" display=0 ecc=1
	# The driver's window holds its start for 600 ms.
	at() {
		[ "$1" != 0 ] && [ "$(tail -n 1 "$machine/nvml/calls")" != shutdown ] || start=$1
		put "$machine/nvml" gpu=$(($1 - start < 600 ? 100 : work))
	}
	work=0
	is 0% "$(gpubar -1 -f '{busy}')"
	put "$machine/nvml" calls=
	is '~0%|0%|~0%' "$(gpubar -n 40 -f '{busy}' | uniq | flat)"
	is shutdown "$(tail -n 1 "$machine/nvml/calls")"
	# Work that a container cannot list outlasts the start.
	work=70
	is 70% "$(gpubar -1 -f '{busy}')"
	may_suspend active
	is 70% "$(gpubar -1 -f '{busy}')"
	# With a program on the card, or with no ECC, there was no such start.
	at() { put "$machine/nvml" gpu=$(($1 < 600 ? 90 : 0)); }
	put "$machine/nvml" pid=100
	is 90% "$(gpubar -1 -f '{busy}')"
	rm "$machine/nvml/pid" "$machine/nvml/ecc"
	is 90% "$(gpubar -1 -f '{busy}')"
}

test_a_card_under_mig_has_no_load_and_says_why() {
	nvidia -3
	put "$machine/nvml" display=0 celsius=40 mig=1
	is '[null,false,40,true]' "$(json '[.busy, .estimated, .temperature_c, (.note | test("MIG"))]' -n 40 | tr '|' '\n' | uniq)"
	is shutdown "$(tail -n 1 "$machine/nvml/calls")"
}

test_mig_is_named_only_where_it_is_on() {
	nvidia -3
	for mode in -3 0; do
		put "$machine/nvml" mig=$mode
		is '"NVML gives no load: Error (error 3); it has none for this card"' "$(json .note -1)"
	done
}

test_a_card_is_let_go_whenever_its_job_ends() {
	for end in 4900 5250 7000 10250; do
		nvidia 95
		put "$machine/nvml" display=0 compute_pid=100
		# The load trails the job by a second.
		at() {
			[ "$1" -lt "$end" ] || rm -f "$machine/nvml/compute_pid"
			put "$machine/nvml" gpu=$(($1 < end + 1000 ? 95 : 0))
		}
		gpubar -n 18 -o waybar >/dev/null
		is "$end shutdown" "$end $(tail -n 1 "$machine/nvml/calls")"
	done
}

test_an_old_card_that_lists_no_process_is_let_go() {
	nvidia -3
	put "$machine/nvml" display=0 lists=-3
	gpubar -n 10 >/dev/null 2>&1
	is shutdown "$(tail -n 1 "$machine/nvml/calls")"
}

test_work_that_a_container_cannot_list_keeps_the_card_read_for_a_minute() {
	nvidia 0
	put "$machine/nvml" display=0
	at() { put "$machine/nvml" gpu=$(($1 < 12000 || ($1 > 40000 && $1 < 42000) ? 70 : 0)); }
	is '70%|0%|70%|0%|~0%' "$(gpubar -n 80 -f '{busy}' | uniq | flat)"
	is shutdown "$(tail -n 1 "$machine/nvml/calls")"
}

test_a_jetson_thor_has_a_clock_and_a_temperature() {
	nvidia 42
	put "$dev/gpu-gpc-0/devfreq/gpu-gpc-0" cur_freq=315000000 max_freq=1575000000
	put "$dev/gpu-nvd-0/devfreq/gpu-nvd-0" cur_freq=1692000000 max_freq=1692000000
	put "$machine/sys/class/thermal/thermal_zone1" type=gpu-thermal temp=41500
	is '42% 315MHz 1575MHz 42°C' "$(gpubar -1 -f '{busy} {freq} {freq_max} {temp}')"
	# What the library gives stands where a file fails.
	put "$machine/sys/class/thermal/thermal_zone1" temp=errno=11
	put "$machine/nvml" celsius=44
	is 44°C "$(gpubar -1 -f '{temp}')"
	# A card does not take the zone of the chip beside it.
	rm -r "$dev"/gpu-* "$machine/nvml/celsius"
	put "$machine/sys/class/thermal/thermal_zone1" temp=41500
	is n/a "$(gpubar -1 -f '{temp}')"
}

test_samples_go_on_after_the_wall_clock_is_set_back() {
	nvidia 42
	put "$machine/nvml" pid=100 timed=1 mean=60 mean_ms=2000
	at() { put "$machine" boot=$(($1 < 7000 ? 1700000000 : 1699990000)); }
	is '60% 42%' "$(gpubar -i 2 -n 12 -f '{busy} {top_busy}' | sed 1d | uniq | tail -n 1)"
}

test_an_idle_card_that_takes_no_samples_reads_an_exact_0() {
	nvidia 0
	put "$machine/nvml" display=1 mean=0 mean_ms=0
	is 0% "$(gpubar -i 2 -n 5 -f '{busy}' | uniq)"
	put "$machine/nvml" gpu=30
	is '~30%' "$(gpubar -i 2 -n 5 -f '{busy}' | tail -n 1)"
}

test_the_temperature_limit_is_where_throttling_begins() {
	nvidia 0
	for pair in threshold=98:98 field.194=94:94 field.196=89:89 threshold.1=95:95 threshold.3=88:88 threshold.1=85:85; do
		put "$machine/nvml" "${pair%:*}"
		is "${pair#*:}" "$(gpubar -1 -f '{temp_limit:n}')"
	done
}
