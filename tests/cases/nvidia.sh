# shellcheck shell=sh
# NVML, against the double in ../nvml.c.

# The card suspends after 10 s without a call. Logs each call's tick.
card_sleeps_when_left_alone() {
	if [ -s "$machine/nvml/calls" ]; then
		called=${before:-0}
		echo "$called $(tail -n 1 "$machine/nvml/calls")" >>"$scratch/calls"
		: >"$machine/nvml/calls"
	fi
	before=$1
	[ $(($1 - ${called:-$1})) -lt 10000 ] || put "$dev" power/runtime_status=suspended
}

test_load_sensors_and_processes() {
	nvidia 42
	process 100 blender
	put "$machine/nvml" encoder=10 decoder=55 used_mib=1024 clock=1800 celsius=66 milliwatts=120500 fan=40 pid=100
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

test_errors_are_notes_and_it_recovers() {
	nvidia 42
	at() {
		put "$machine/nvml" init=$(($1 < 1250 ? -18 : 0)) gpu=$(($1 == 2250 ? -15 : 42)) \
			0000:01:00.0=$(($1 == 3250 ? -6 : 0))
	}
	is 'null|42|null|null|42' "$(json .busy -n 5)"
	has 'version mismatch' "$(gpubar -l)"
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

test_an_idle_card_is_let_go_and_suspends() {
	nvidia 0
	may_suspend suspended
	at() {
		[ "$1" != 5250 ] || put "$dev" power/runtime_status=active
		card_sleeps_when_left_alone "$1"
	}
	is '5 off|12 0%|13 off' "$(gpubar -n 30 -f '{busy}' | uniq -c | awk '{ print $1, $2 }' | flat)"
	is '5250 decoder|6250 shutdown' "$(flat <"$scratch/calls")"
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

test_holders_are_found_without_a_scan_per_sample() {
	nvidia 0
	process 100 python
	holds 100 5
	has 'Held open by python (100)' "$(gpubar -n 25 -o waybar | jq -r .tooltip | tail -n 1)"
	is '0 250 10250 20250' "$(reads 100/comm)"
	: >"$machine/reads"
	gpubar -n 25
	is '' "$(reads /proc/)"
}
