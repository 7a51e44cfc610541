# shellcheck shell=sh
# Each protocol, the classes, and which lines are printed.

classes() {
	gpubar -o waybar --every "$@" | jq -r .alt | xargs
}

test_each_bar_gets_its_own_protocol() {
	steady 95
	is 'GPU 95%' "$(gpubar -1)"
	is '{"text":"GPU 95%","alt":"critical","tooltip":"i915","class":["critical","igpu"],"percentage":95}' \
		"$(gpubar -1 -o waybar -t '{driver}')"
	block='"full_text":"GPU 95%","short_text":"95%","color":"#ff5555","markup":"pango"'
	is "{\"version\":1,\"click_events\":true}|[|[{$block,\"name\":\"gpubar\",\"min_width\":\"GPU 100%\",\"align\":\"center\"}]," \
		"$(gpubar -1 -o i3bar | flat)"
	is "{$block}" "$(gpubar -1 -o i3blocks)"
	is '{"text":"GPU 95%","short_text":"95%","state":"Critical"}' "$(gpubar -1 -o i3status-rs)"
	is '%{F#ff5555}GPU 95%%{F-}' "$(gpubar -1 -o polybar)"
	is '%{F#ff5555}GPU 95%%%{F-}' "$(gpubar -1 -o lemonbar)"
	is '#[fg=#ff5555]GPU 95%#[default]' "$(gpubar -1 -o tmux)"
}

test_json_has_every_key() {
	steady 40
	is '{"interval":0.25,"busy":40,"devices":[{"id":"0000:00:02.0","kind":"igpu","driver":"i915","vendor":"Intel","nodes":["card0","renderD128"],"state":"active","source":"fdinfo","scope":"all","busy":40,"estimated":false,"estimate_reason":null,"engines":[{"name":"render","class":"render","direction":null,"busy":40}],"memory_used_bytes":536870912,"memory_total_bytes":null,"frequency_mhz":null,"frequency_max_mhz":null,"memory_frequency_mhz":null,"temperature_c":null,"temperature_limit_c":null,"temperature_junction_c":null,"temperature_memory_c":null,"power_w":null,"power_limit_w":null,"fan_rpm":null,"fan_percent":null,"throttle":null,"performance_state":null,"processes":[{"pid":100,"name":"game","busy":40,"memory_bytes":536870912,"memory_allocated_bytes":null,"memory_shared_bytes":null,"memory_active_bytes":null}],"note":null}],"note":null}' \
		"$(gpubar -1 -o json | jq -c 'select(.time > 1e9 and .devices[0].name) | del(.time, .devices[0].name) | walk(if type == "number" then . + 0 else . end)')"
}

test_i3status_rust_gets_only_states_that_it_knows() {
	steady 0 30 75 95
	is 'Idle Idle Warning Critical' "$(gpubar -n 4 -o i3status-rs | jq -r .state | xargs)"
	is '{"text":"GPU n/a","short_text":"n/a","state":"Idle"}' "$(gpubar -1 -o i3status-rs -d none)"
}

test_classes_do_not_flicker_at_a_threshold() {
	steady 0 69 70 69 71 66 90 89 86 1
	is 'idle normal warning warning warning normal critical critical warning normal' "$(classes -n 10)"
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
	is '1 1 1 1 5 5' "$(gpubar -i 0.25 -n 6 -o waybar -t '{busy:n}' | jq -r .tooltip | xargs)"
}

test_the_default_tooltip_leaves_out_what_is_unknown() {
	steady 40
	put "$dev" vbnv='A&B'
	rm -r "$machine/proc/1"
	is '<b>GPU 40%</b>  A&amp;B|<tt>render           40%  ████░░░░░░</tt>|512MiB|<tt>game             40%  512MiB</tt>|<i>Only your own processes are counted</i>|normal|igpu|partial' \
		"$(gpubar -1 -o waybar | jq -r '.tooltip, .class[]' | flat)"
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
