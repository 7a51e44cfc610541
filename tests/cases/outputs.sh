# shellcheck shell=sh
# Each protocol, the classes, and which lines are printed.

classes() {
	gpubar -o waybar --every "$@" | jq -r .alt | xargs
}

test_each_bar_gets_its_own_protocol() {
	steady 95
	is 'GPU 95%' "$(gpubar -1)"
	is '{"text":"GPU 95%","alt":"warning","tooltip":"i915","class":["warning","igpu","intel"],"percentage":95}' \
		"$(gpubar -1 -o waybar -t '{driver}')"
	block='"full_text":"GPU 95%","short_text":"95%","color":"#c77700","markup":"pango"'
	is "{\"version\":1,\"click_events\":true,\"stop_signal\":20}|[|[{$block,\"name\":\"gpubar\",\"min_width\":\"GPU ~100%\",\"align\":\"center\"}]," \
		"$(gpubar -1 -o i3bar | flat)"
	is "{$block}" "$(gpubar -1 -o i3blocks)"
	is '{"icon":"gpu","text":"95%","short_text":"95%","state":"Warning"}' "$(gpubar -1 -o i3status-rs -f '{busy}')"
	is '{"icon":"","text":"GPU 95%","short_text":"95%","state":"Warning"}' "$(gpubar -1 -o i3status-rs)"
	is '%{F#c77700}GPU 95%%{F-}' "$(gpubar -1 -o polybar)"
	is '%{F#c77700}GPU 95%%%{F-}' "$(gpubar -1 -o lemonbar)"
	is '#[fg=#c77700]GPU 95%#[default]' "$(gpubar -1 -o tmux)"
	is "GPU 95%|a &amp; <b>95%</b>" "$({ gpubar -1 -o pango && gpubar -1 -o pango -f 'a & <b>{busy}</b>'; } | flat)"
	is '<fc=#c77700>GPU 95%</fc>' "$(gpubar -1 -o xmobar)"
	is 'text|string|95% n/a 512MiB/class|string|warning/estimated|bool|false/pid|int|N/busy|range:0-100|95/mem|int|512/temp|int|0//' \
		"$(gpubar -1 -o yambar -f '{busy} {temp} {mem}' | sed 's/^\(pid|int|\)[0-9][0-9]*$/\1N/' | tr '\n' /)"
}

test_json_has_every_key() {
	steady 40
	is '{"interval":0.25,"busy":40,"device":"0000:00:02.0","devices":[{"id":"0000:00:02.0","kind":"igpu","label":"GPU","class":"normal","driver":"i915","vendor":"Intel","nodes":["card0","renderD128"],"state":"active","source":"fdinfo","scope":"all","busy":40,"busy_at_most":null,"estimated":false,"estimate_reason":null,"engines":[{"name":"render","class":"render","direction":null,"busy":40}],"memory_used_bytes":536870912,"memory_total_bytes":null,"memory_free_bytes":null,"memory_busy":null,"frequency_mhz":null,"frequency_max_mhz":null,"memory_frequency_mhz":null,"temperature_c":null,"temperature_limit_c":null,"temperature_junction_c":null,"temperature_memory_c":null,"power_w":null,"power_limit_w":null,"fan_rpm":null,"fan_percent":null,"awake_s":null,"power_includes_cpu":false,"throttle":null,"performance_state":null,"processes":[{"pid":100,"name":"game","busy":40,"memory_bytes":536870912,"memory_allocated_bytes":null,"memory_shared_bytes":null,"memory_active_bytes":null}],"holders":null,"note":null}],"note":null,"text":"GPU 40%","class":"normal"}' \
		"$(gpubar -1 -o json | jq -c 'select(.time > 1e9 and .devices[0].name) | del(.time, .devices[0].name) | walk(if type == "number" then . + 0 else . end)')"
}

test_i3status_rust_gets_only_states_that_it_knows() {
	steady 0 30 75 95
	is 'Idle Idle Warning Critical' "$(gpubar -n 4 -o i3status-rs -c 90 | jq -r .state | xargs)"
	is '{"icon":"","text":"GPU n/a","short_text":"n/a","state":"Idle"}' "$(gpubar -1 -o i3status-rs -d none)"
}

test_classes_do_not_flicker_at_a_threshold() {
	steady 0 69 70 69 71 66 90 89 86 1
	is 'idle normal warning warning warning normal critical critical warning normal' "$(classes -n 10 -c 90)"
}

test_load_counts_only_where_named_once_another_value_is() {
	steady 95
	put "$dev" hwmon/hwmon0/temp1_input=85000
	is warning "$(classes -1 -t '' -w temp=80)"
	is normal "$(classes -1 -t '' -c temp=90)"
	is critical "$(classes -1 -t '' -w temp=80 -c busy=90,mem=1)"
	gpu amdgpu 0000:03:00.0
	put "$dev" mem_info_vram_used=91 mem_info_vram_total=100
	is critical "$(classes -1 -t '' -d amdgpu -c mem=90)"
}

test_a_changed_line_is_repeated_once_and_then_there_is_silence() {
	steady 10 10 10 10 20 20
	is '10|10|20|20' "$(gpubar -n 9 -o polybar -f '{busy:n}' | flat)"
	is 9 "$(gpubar -n 9 -o polybar --every | wc -l)"
	is 9 "$(gpubar -n 9 | wc -l)"
}

test_tmux_gets_its_repeat_in_a_later_second() {
	steady 10
	is '1 2' "$(gpubar -i 0.2 -n 5 -o tmux | wc -l) $(gpubar -i 0.2 -n 6 -o tmux | wc -l)"
}

test_the_tooltip_changes_at_most_once_a_second() {
	steady 1 2 3 4 5 6
	is '1 1 1 1 5 5' "$(gpubar -i 0.25 -n 6 --every -o waybar -t '{busy:n}' | jq -r .tooltip | xargs)"
}

test_waybars_lines_are_far_enough_apart_for_a_tooltip_to_open() {
	steady 1 2 3 4 5 6 7 8
	is '1% 4% 7%' "$(gpubar -i 0.25 -n 8 -o waybar -f '{busy}' | jq -r .text | xargs)"
	is '1% 2% 3%' "$(gpubar -i 0.75 -n 3 -o waybar -f '{busy}' | jq -r .text | xargs)"
	is '1% 2% 3%' "$(gpubar -i 0.25 -n 3 -o polybar -f '{busy}' | xargs)"
}

test_a_wake_or_a_sleep_rebuilds_an_idle_tooltip() {
	gpu i915 0000:00:02.0
	gpu amdgpu 0000:03:00.0
	may_suspend suspended 5000
	at() {
		[ "$1" != 3250 ] || { may_suspend active && process 100 discord && holds 100 5 && opened; }
		[ "$1" != 5250 ] || may_suspend suspended
	}
	has 'Held open by discord' "$(tooltip -n 4)"
	at 5250
	has 'dGPU asleep' "$(tooltip -n 7)"
}

test_the_default_tooltip_leaves_out_what_is_unknown() {
	steady 40
	put "$dev" vbnv='A&B'
	rm -r "$machine/proc/1"
	is 'A&amp;B GPU 40%|▄|Render 40%|Memory 512 MiB|Process Load Memory|game 40% 512 MiB|Only your own processes are counted' "$(tooltip -1)"
	is 'normal igpu partial intel' "$(gpubar -1 -o waybar | jq -r '.class[]' | xargs)"
}

test_the_tooltip_starts_with_the_device_that_the_bar_shows() {
	gpu i915 0000:00:02.0
	put "$dev" vbnv=Small
	npu intel_vpu 0000:00:0b.0
	put "$dev" vbnv='Intel NPU'
	may_suspend suspended
	gpu amdgpu 0000:03:00.0
	put "$dev" vbnv='A very long name of a card, which goes on and on' mem_info_vram_used=$((6 << 30)) mem_info_vram_total=$((16 << 30))
	put "$dev/hwmon/hwmon0" temp1_input=67000 temp2_input=99000 temp2_crit=110000 power1_input=188000000 \
		power1_cap=255000000 fan1_input=1450
	process 100 obs
	holds 100 5
	at() { fdinfo 100 5 1 "engine-gfx:$(busy 62 "$1")" "engine-enc:$(busy 23 "$1")" 'engine-dec:5 ns'; }
	is 'A very long name of a card, which go dGPU 62%|▆|Render 62%|Encode 23%|VRAM 6.0 / 16.0 GiB|Power 188 / 255 W|Temp 67°C Hotspot 99°C|Fan 1450 rpm|Process Load VRAM|obs 62% |-|Small iGPU 0%|-|Intel NPU asleep' \
		"$(tooltip -1)"
	has "<span color='#c77700'>99°C</span>" "$(gpubar -1 -o waybar | jq -r .tooltip)"
	is 'Render 62%|Encode 23%|Process Load VRAM|obs 62% ' "$(tooltip -1 -d amd -t '{engines}\n{processes}')"
	is 'idle' "$(tooltip -1 -d igpu -t '{?{engines}?}{processes|or:idle}')"
}

test_an_idle_bars_tooltip_is_rebuilt_seldom_but_is_never_10_s_old() {
	gpu amdgpu 0000:03:00.0
	at() { put "$dev/hwmon/hwmon0" temp2_input=$((40000 + $1)); }
	seconds() { gpubar -o waybar "$@" | grep -o '[0-9]*°C' | uniq | awk '{ print $1 - 40 }' | xargs; }
	is '0 9 18 27' "$(seconds -n 30)"
	is '0 6 12' "$(seconds -n 3 -i 6)"
}

test_a_line_that_colours_its_values_has_no_colour_as_a_whole() {
	steady 95
	put "$dev" hwmon/hwmon0/temp1_input=62000
	set -- -1 -f '{busy|color} {temp|color}'
	is '%{F#e5484d}95%%{F-} 62°C' "$(gpubar "$@" -o polybar)"
	is '%{F#e5484d}95%%{F-} %{F#c77700}62°C%{F-}' "$(gpubar "$@" -o polybar -w temp=60)"
	is null "$(gpubar "$@" -o i3blocks | jq .color)"
	is '"Idle"' "$(gpubar "$@" -o i3status-rs | jq .state)"
	is 'warning dgpu colored intel' "$(gpubar "$@" -o waybar | jq -r '.class[]' | xargs)"
	put "$dev" hwmon/hwmon0/temp1_crit=65000
	is '%{F#e5484d}95%%{F-} %{F#e5484d}62°C%{F-}' "$(gpubar "$@" -o polybar)"
}

test_waybars_percentage_follows_any_value() {
	gpu amdgpu 0000:03:00.0
	put "$dev" mem_info_vram_used=30 mem_info_vram_total=120 hwmon/hwmon0/temp1_input=65000
	for pair in mem_pct:25 '{mem}:25' temp:50 power:null; do
		is "${pair#*:}" "$(gpubar -1 -o waybar -t '' --percentage "${pair%:*}" | jq .percentage)"
	done
}

test_a_low_limit_is_left_again() {
	steady 0 30 0 0
	is 'idle warning idle idle' "$(classes -n 4 -w 2)"
}

# wheel TURN... -- OPTION...: a turn every two seconds; 5 is down and 4 is up
wheel() {
	turns=
	while [ "$1" != -- ]; do turns="$turns$1" && shift; done
	shift
	[ -p "$scratch/clicks" ] || mkfifo "$scratch/clicks"
	exec 6<>"$scratch/clicks"
	input=$scratch/clicks
	at() {
		fdinfo 100 5 7 "engine-render:$(busy 40 "$1")"
		second=$(($1 / 1000))
		[ "$second" = "${last:-0}" ] || [ $((second % 2)) = 0 ] || echo "$turns" | cut -c $((second / 2 + 1)) >&6
		last=$second
	}
	BLOCK_INTERVAL=persist gpubar -n $((2 * ${#turns} + 3)) -o i3blocks -f '{?{pin}?}{label}' "$@" | jq -r .full_text | uniq | flat
}

test_each_turn_of_the_wheel_shows_another_device() {
	npu intel_vpu 0000:00:0b.0
	accelerator=$dev
	gpu amdgpu 0000:03:00.0
	steady 40
	is 'iGPU|*NPU|*dGPU|iGPU|*dGPU' "$(wheel 5 5 5 4 --)"
	dev=$accelerator
	may_suspend suspended
	is 'iGPU|*dGPU|iGPU|*dGPU' "$(wheel 5 5 5 --)"
	is 'iGPU  NPU  dGPU|*iGPU|*dGPU|iGPU  NPU  dGPU' "$(wheel 5 5 5 -- -a)"
	is 'GPU|*dGPU|*iGPU|GPU' "$(wheel 4 4 4 -- --total -d igpu,dgpu)"
}

test_the_wheel_pins_nothing_where_there_is_one_device() {
	steady 40
	is GPU "$(wheel 5 4 --)"
}

test_each_copy_answers_only_its_own_signals() {
	gpu amdgpu 0000:03:00.0
	gpu i915 0000:00:02.0
	mkfifo "$scratch/lines"
	start -i 1h --signal 4 -f '{label}' -F 'other {label}' >"$scratch/lines" &
	pid_to_end=$!
	exec 5<"$scratch/lines"
	read -r line <&5
	for step in 6:dGPU '4:other dGPU' '5:other iGPU'; do
		for number in 1 3 7 "${step%:*}"; do kill -s "RTMIN+$number" $pid_to_end; done
		# A step is followed by a second line, when the NPUs have been looked for.
		while read -r line <&5 && [ "$line" = "${before:-}" ]; do :; done
		is "${step#*:}" "$line"
		before=$line
	done
}

test_an_empty_format_hides_a_device_in_that_state() {
	steady 0 50
	gpu amdgpu 0000:03:00.0
	may_suspend suspended 5000
	is 'zz  dGPU off|iGPU 50%  dGPU off' "$(gpubar -n 2 -a --format-idle zz | flat)"
	is '|iGPU 50%' "$(gpubar -n 2 -a -o polybar --format-idle '' --format-asleep '' | flat)"
	is '[],' "$(gpubar -1 -o i3bar --format-idle '' | tail -n 1)"
	is '""' "$(gpubar -1 -o i3blocks --format-idle '' | jq .full_text)"
	is '|end' "$({ BLOCK_INTERVAL=persist gpubar -1 -o i3blocks --format-idle '' && echo end; } | flat)"
}

test_the_line_follows_the_busiest_device_without_flicker() {
	gpu amdgpu 0000:03:00.0
	process 200 other
	holds 200 5
	radeon=$dev
	steady 0
	dev=$radeon
	may_suspend suspended 5000
	total=0
	at() {
		case $1 in 0 | 250) load=0 ;; 1250 | 3250) load=52 ;; 2250) load=48 ;; 4250) load=90 ;; *) load=45 ;; esac
		[ "$load" = 0 ] || put "$dev" power/runtime_status=active
		total=$((total + load))
		fdinfo 100 5 1 "engine-render:$(busy 50 "$1")"
		fdinfo 200 5 2 "engine-gfx:$(busy "$total" 1000)"
	}
	is 'iGPU iGPU iGPU iGPU dGPU dGPU dGPU iGPU' "$(gpubar -n 8 -f '{label}' | xargs)"
}

test_a_left_click_toggles_at_once() {
	steady 40
	mkfifo "$scratch/clicks"
	exec 6<>"$scratch/clicks"
	input=$scratch/clicks
	at() {
		case $1 in
		1250) printf '[\n{"full_text":"\\"button\\":1","button":3}\n,{"butt' >&6 ;;
		2250) printf 'on": 1}\n' >&6 ;;
		esac
	}
	is 'main alt' "$(gpubar -n 6 -o i3bar -f main -F alt | sed '1,2d; s/,$//' | jq -r '.[0].full_text' | uniq | xargs)"
	at() { [ "$1" != 1250 ] || echo 1 >&6; }
	is 'main alt' "$(BLOCK_INTERVAL=persist gpubar -n 4 -o i3blocks -f main -F alt | jq -r .full_text | uniq | xargs)"
	# In 1.4, stdin is the whole bar's clicks.
	is 'main 1' "$(gpubar -n 4 -o i3blocks -f main -F alt | jq -r .full_text | uniq) $(head -n 1 <&6)"
}

test_a_line_too_long_for_i3blocks_is_a_message() {
	steady 40
	is 'gpubar: the line is over 1000 bytes' \
		"$(gpubar -1 -o i3blocks -f '{bar:100}{bar:100}{bar:100}{bar:100}' | jq -r .full_text)"
}

test_widths_count_columns() {
	name=原神
	steady 30
	is '[  原神][原神  ][原][原 ][日本 ]' "$(gpubar -1 -f '[{top:6}][{top:-6}][{top:.3}][{top:-3.3}][{temp:-5|or:日本}]')"
	process 100 "$(printf 'e\314\201x')"
	is "$(printf '  e\314\201')" "$(gpubar -1 -f '{top:3.1}')"
}

test_a_condition_of_tmuxs_may_stand_before_a_group() {
	steady 30
	is '#{?client_prefix,P,}30% game #game' \
		"$(gpubar -1 -o tmux -f '#{?client_prefix,P,}{busy}{? {temp}?}{? {top}?} #{?{top}?}' | sed 's/##/#/')"
}

test_a_format_that_is_not_showing_reads_nothing_until_a_toggle() {
	steady 40
	pmu i915 9 40
	put "$dev" hwmon/hwmon0/temp1_input=50000
	mkfifo "$scratch/clicks"
	exec 6<>"$scratch/clicks"
	input=$scratch/clicks
	at() {
		fdinfo 100 5 7 "engine-render:$(busy 40 "$1")"
		case $1 in 3250 | 6250) echo 1 >&6 ;; esac
	}
	is '40%|40% n/a n/a|40% 50°C game|40%' \
		"$(BLOCK_INTERVAL=persist gpubar -n 12 -o i3blocks -f '{busy}' -F '{busy} {temp} {top}' | jq -r .full_text | uniq | flat)"
	is '0 0' "$(reads_in 'temp1|/proc/' 0 3249) $(reads_in 'temp1|/proc/' 6251)"
}
