# shellcheck shell=sh
# When hardware is touched. kernel/ tests the outcome on real runtime PM.

card() {
	gpu "$1" 0000:03:00.0
	put "$dev" hwmon/hwmon0/temp1_input=50000 gpu_busy_percent=0
	process 100 game
	holds 100 5
	fdinfo 100 5 1 engine-gfx:0
}

test_a_sleeping_card_is_off_and_untouched() {
	card amdgpu
	may_suspend suspended 5000
	rm -r "$machine/proc/1"
	is 'off n/a 0|off n/a 0' "$(gpubar -n 2 -f '{busy} {temp} {busy:n}' | flat)"
	is '["asleep",0]' "$(json '[.state, .busy]' -1)"
	has 'GPU off' "$(gpubar -l)"
	is '' "$(reads 'temp1|busy_percent')"
}

test_nothing_is_touched_in_a_state_between() {
	card xe
	for status in suspending resuming error; do
		may_suspend $status 1000
		is null "$(json .busy -1)"
	done
	is '"unknown"' "$(json .state -1)"
	is '' "$(reads 'temp1|fdinfo')"
}

test_an_idle_card_rests_until_a_multiple_of_its_rest() {
	card amdgpu
	may_suspend active 5000
	is '50°C' "$(gpubar -i 2 -n 14 -f '{temp}' | uniq)"
	between 6750 14000 "$(pauses temp1 250)"
	is '' "$(reads temp1 | tr ' ' '\n' | awk '$1 > 250 && ($1 - 250 + 3960000) % 7000')"
}

test_a_long_interval_has_one_wake_up_for_the_rest() {
	card amdgpu
	may_suspend active 5000
	gpubar -i 1m -n 2 -f '{temp}'
	is '1 1' "$(reads_in temp1 251) $(reads_in temp1 53000)"
}

test_work_earns_reads_in_proportion() {
	card amdgpu
	may_suspend active 5000
	for row in 2000:15250 4000:19250 20000:37250; do
		at() { fdinfo 100 5 1 "engine-gfx:$(busy 100 $(($1 < 12250 ? 0 : $1 - 12250 < ${row%:*} ? $1 - 12250 : ${row%:*})))"; }
		: >"$machine/reads"
		gpubar -n 45 -f '{temp}' >/dev/null
		# The last read of the series that the work began.
		between $((${row#*:} - 1000)) "${row#*:}" "$(reads temp1 | tr ' ' '\n' | awk '$1 > 13250 && $1 > last + 1000 { exit } { last = $1 } END { print last }')"
	done
}

test_a_card_that_cannot_suspend_is_read_freely() {
	card amdgpu
	for setting in power/control=on power/autosuspend_delay_ms=-1 \
		power/runtime_status=unsupported drm/card0/card0-DP-1/status=connected; do
		may_suspend active 5000
		put "$dev" $setting
		: >"$machine/reads"
		gpubar -n 3 -f '{temp}'
		is 3 "$(reads_in temp1 250)"
	done
}

test_a_panel_holds_xe_up_only_while_it_is_lit() {
	card xe
	may_suspend active 1000
	put "$dev/drm/card0" card0-DP-1/enabled=disabled card0-eDP-1/enabled=enabled card0-eDP-1/dpms=On
	at() { [ "$1" != 3250 ] || put "$dev" drm/card0/card0-eDP-1/dpms=Off; }
	gpubar -n 8
	is 3 "$(reads_in fdinfo/5 250 2250)"
	between 1750 4000 "$(pauses fdinfo/5 2250)"
}

test_busy_xe_is_read_at_every_sample_of_any_interval() {
	card xe
	may_suspend active 1000
	at() { fdinfo 100 5 1 "engine-rcs:$(busy 50 "$1")"; }
	is '50%' "$(gpubar -i 2 -n 6 -f '{busy:~}' | uniq)"
	is 6 "$(reads_in fdinfo/5 250)"
}

test_once_touches_no_idle_card() {
	card amdgpu
	may_suspend active 5000
	rm -r "$machine/proc/1"
	put "$dev" gpu_busy_percent=99
	has '; --poll goes on' "$(gpubar -1 2>&1)"
	has 'n/a n/a|gpubar: no work is visible' "$(gpubar -1 -f '{busy} {temp}' 2>&1 | flat)"
	is '' "$(reads 'temp1|busy_percent')"
	at() { fdinfo 100 5 1 "engine-gfx:$(busy 50 "$1")"; }
	is '50% 50°C' "$(gpubar -1 -f '{busy} {temp}')"
}

test_xe_that_worked_and_slept_between_ticks_is_an_estimate() {
	card xe
	may_suspend suspended 1000
	at() { [ "$1" != 10250 ] || put "$dev" power/runtime_active_time=9250; }
	is 'off|~0%|off' "$(gpubar -n 3 -i 10 -f '{busy:~}' | flat)"
	is '' "$(reads fdinfo/5)"
}

test_xes_baseline_survives_a_sleep_that_restarts_its_clock() {
	card xe
	may_suspend active 1000
	# 50% until 1250; asleep from 2500; 50% again from 4250, when the clock restarts.
	at() {
		case $1 in 3250 | 4250) status=suspended ;; *) status=active ;; esac
		asleep=$(($1 < 2500 ? 0 : $1 < 4250 ? $1 - 2500 : 1750))
		put "$dev/power" runtime_status="$status" runtime_active_time=$(($1 - asleep)) runtime_suspended_time="$asleep"
		worked=$(($1 < 1250 ? $1 : $1 < 4250 ? 1250 : $1 - 3000))
		fdinfo 100 5 1 "cycles-rcs:$((worked * 50))" "total-cycles-rcs:$(($1 <= 4250 ? 9000000 + $1 * 100 : ($1 - 4250) * 100))"
	}
	is '50%|50%|0%|~0%|off|~50%' "$(gpubar -n 6 -f '{busy:~}' | flat)"
}

test_a_figure_of_1_is_no_reason_to_keep_reading() {
	card amdgpu
	may_suspend active 5000
	rm -r "$machine/proc/1"
	put "$dev" gpu_busy_percent=1
	gpubar -n 20 >/dev/null
	between 6750 14000 "$(pauses busy_percent 250)"
}

test_rocm_keeps_only_its_own_card_awake() {
	card amdgpu
	may_suspend active 5000
	kfd=$machine/sys/class/kfd/kfd
	put "$kfd/topology/nodes/1" gpu_id=4242 properties="$(printf 'simd_count 8\ndrm_render_minor 128\nlocation_id 1')"
	rm -r "$machine/proc/1"
	put "$kfd/proc/100" vram_4242=0 vram_777=5000
	gpubar -n 4 >/dev/null
	is 0 "$(reads_in busy_percent 251)"
	put "$kfd/proc/100" vram_4242=5000
	put "$dev" gpu_busy_percent=99
	is '~99%' "$(gpubar -1 -f '{busy:~}')"
}

test_an_fd_that_comes_to_name_a_sleeping_xe_is_not_read() {
	steady 30
	gpu xe 0000:03:00.0
	may_suspend suspended 1000
	at() { [ "$1" != 2250 ] || holds 100 5; }
	gpubar -n 4 -d i915
	is '2 0' "$(reads_in fdinfo/5 250 1250) $(reads_in fdinfo/5 1251)"
}

test_the_tooltip_names_who_holds_an_idle_card() {
	card amdgpu
	process 200 '<Xorg>'
	holds 200 5 && holds 200 6
	has 'Held open by game (100), &lt;Xorg&gt; (200)</span>' "$(gpubar -1 -o waybar | jq -r .tooltip)"
	has 'held by  game (100), <Xorg> (200)' "$(gpubar -l)"
}

# signalled SIGNAL OPTION...: the reads of an idle card that gets one every 4 s
signalled() {
	card amdgpu
	may_suspend active 5000
	sent=$1
	shift
	at() {
		[ $(($1 / 4000)) = "${period:-0}" ] || kill -s "$sent" "$(readlink "$machine/proc/self")"
		period=$(($1 / 4000))
	}
	gpubar -n 60 "$@" >/dev/null
}

test_a_restart_earns_no_read() {
	signalled CONT -f '{temp}'
	between 6750 28000 "$(pauses temp1 250)"
}

test_clicks_earn_reads_once_in_a_wake() {
	signalled USR1 -F '{temp}'
	is 2 "$(reads_in temp1 4000 5000)"
	between 6750 60000 "$(pauses temp1 4500)"
}

test_an_amdgpu_with_no_autosuspend_delay_cannot_sleep() {
	card amdgpu
	may_suspend active errno=5
	rm -r "$machine/proc/1"
	at() { put "$dev" gpu_busy_percent=$(($1 % 10000 < 5000 ? 90 : 0)); }
	is '~90%' "$(gpubar -1 -f '{busy:~}')"
	is '~90%|0%|~0%|~90%' "$(gpubar -n 15 -f '{busy:~}' | uniq | flat)"
}

test_a_list_is_made_by_hand_so_it_may_touch() {
	card amdgpu
	may_suspend active 5000
	rm -r "$machine/proc/1"
	put "$dev" gpu_busy_percent=90
	has 'GPU ~90%' "$(gpubar -l)"
}

test_the_clock_of_a_sleeping_gt_is_not_read() {
	gpu i915 0000:00:02.0
	rm -r "$machine/proc/1"
	at() {
		put "$dev/drm/card0" gt_act_freq_mhz=900 gt/gt0/rc6_enable=1 gt/gt0/rc6_residency_ms=$((1 + ($1 < 5250 ? $1 : 5250)))
		put "$machine/perf" 20.0=$(($1 < 6250 ? 0 : 50)) 20.2010=0
	}
	for _ in fdinfo pmu; do
		: >"$machine/reads"
		is '0MHz|900MHz' "$(gpubar -n 8 -o waybar -f '{freq}' | jq -r .text | uniq | flat)"
		is 0 "$(reads_in act_freq 0 5250)"
		pmu i915 20 0
	done
}

test_a_new_client_of_a_sleeping_xe_is_unknown_for_one_line_at_most() {
	gpu xe 0000:03:00.0
	process 100 job
	for interval in 1 2; do
		rm -f "$machine/proc/100/fd/5"
		may_suspend suspended 1000
		at() {
			[ "$1" -ge 4250 ] || return 0
			[ "$1" != 4250 ] || { holds 100 5 && opened; }
			put "$dev/power" runtime_status=active runtime_active_time=$(($1 - 2750))
			fdinfo 100 5 1 "cycles-rcs:$((($1 - 3750) * 5))" "total-cycles-rcs:$(($1 * 100))"
		}
		lines=$(gpubar -i $interval -n 12 -f '{busy:n}' | grep -v ^0 | xargs)
		is 'n/a 5 5 5 5 5' "$(echo "$lines" | cut -d ' ' -f 1-6)"
	done
}

test_a_pmu_alone_needs_two_power_files_a_tick_and_they_stay_open() {
	gpu i915 0000:00:02.0
	pmu i915 20 40
	may_suspend active 10000
	put "$dev/drm/card0/card0-eDP-1" enabled=enabled dpms=On
	at() { [ "$1" != 5250 ] || is 3 "$(find "/proc/$(readlink "$machine/proc/self")/fd" -lname '*/power/*' | wc -l)" >&2; }
	is 'GPU 40%' "$(gpubar -n 12 | uniq)"
	is '10 runtime_status|10 runtime_suspended_time' "$(awk '$1 > 1250 && /power|eDP/ { sub(/.*\//, ""); print }' "$machine/reads" | sort | in_runs cat)"
}
