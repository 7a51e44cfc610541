# shellcheck shell=sh
# Since when a card is awake, and for whom.

hybrid() {
	gpu i915 0000:00:02.0
	gpu amdgpu 0000:03:00.0
	put "$dev" vbnv=Radeon gpu_busy_percent=0 hwmon/hwmon0/power1_input=14000000
	may_suspend "$1" 5000
}

# A program opens the card at 2 s and ends at 5 s; the card sleeps from 8 s to 10 s.
visit() {
	case $1 in
	0) rm -rf "$machine/proc/903" && may_suspend suspended 5000 ;;
	2250) process 903 discord && holds 903 5 && opened && put "$dev/power" runtime_status=active runtime_active_time=1200 ;;
	5250) rm -r "$machine/proc/903" && exec 7<&- ;;
	8250) put "$dev/power" runtime_status=suspended ;;
	10250) put "$dev/power" runtime_status=active runtime_active_time=1300 ;;
	esac
}

test_the_opener_is_named_after_it_has_gone_until_the_card_sleeps() {
	hybrid suspended
	at() { visit "$1"; }
	is '-/- -/- 0s/discord 1s/discord 2s/discord 3s/discord 4s/discord 5s/discord -/- -/- 0s/-' \
		"$(gpubar -n 11 -d dgpu -f '{awake|or:-}/{holders|or:-}' | xargs)"
	is '[null,[]]|[0,["discord"]]' "$(json '[.awake_s, .holders]' -n 3 -d dgpu | cut -d '|' -f 2-)"
	has 'Power 14 W|Awake for 4s|Last opened by discord (903), which has gone' "$(tooltip -n 7 -w power=1 -f '{awake}')"
}

test_the_opener_comes_before_a_compositor_that_always_holds_the_card() {
	hybrid suspended
	process 100 sway
	holds 100 5
	fdinfo 100 5 1 "engine-gfx:5 ns"
	at() { visit "$1"; }
	is 'sway|discord, sway|sway' "$(gpubar -n 7 -d dgpu -f '{holders}' | uniq | flat)"
	has 'Last opened by discord (903)|Held open by discord (903), sway (100)' "$(tooltip -n 4 -d dgpu -f '{awake}')"
	at() { visit "$1" && { [ "$1" -lt 2250 ] || fdinfo 903 5 2 engine-gfx:5; }; }
	has '|discord 0% |sway 0% |' "$(tooltip -n 5 -d dgpu -f '{awake}')"
}

test_the_opener_takes_one_row_whether_or_not_it_holds_the_most_memory() {
	hybrid suspended
	for pid in 1 2 3 4 5 6; do process 20$pid p$pid && holds 20$pid 3; done
	at() {
		visit "$1"
		for pid in 1 2 3 4 5 6; do fdinfo "20$pid" 3 "$pid" engine-gfx:5 "resident-vram:$((8 - pid)) MiB"; done
		[ "$1" -lt 2250 ] || fdinfo 903 5 9 engine-gfx:5 "resident-vram:$mib MiB"
	}
	for mib in 1 100; do
		is 'discord p1 p2 p3 p4' "$(gpubar -n 5 -d dgpu -o json -f '{processes}' | tail -n 1 |
			jq -r .text | awk '/MiB/ { print $1 }' | xargs)"
	done
}

test_a_program_comes_first_only_until_the_card_has_slept() {
	hybrid suspended
	process 100 sway && holds 100 5
	at() {
		[ "$1" = 5250 ] || visit "$1"
		[ "$1" != 10250 ] || { process 950 steam && holds 950 5 && opened; }
	}
	is '["sway"]|["discord","sway"]|["sway","discord"]|["steam","sway","discord"]' \
		"$(json .holders -n 13 -d dgpu | tr '|' '\n' | uniq | flat)"
}

# awake_class OPTION...: on each line, whether waybar gets the class
awake_class() {
	gpubar -o waybar --every "$@" | jq '.class | index("dgpu-awake") != null' | in_runs cat
}

test_the_tile_says_that_the_card_is_awake_though_it_shows_the_other_gpu() {
	hybrid suspended
	at() { visit "$1"; }
	is '2 false|6 true|2 false|1 true' "$(awake_class -n 11)"
	is '2 false|6 true|2 false|1 true' "$(awake_class -n 11 -t '' --total)"
	is '11 false' "$(awake_class -n 11 -d igpu)"
	# The card rests by then, and that is not to be cured by keeping it up.
	at() { [ "$1" != 0 ] || { may_suspend active 5000 && rm -rf "$machine/proc/1" && process 100 sway; }; }
	has 'An estimate: the device was not read' "$(tooltip -n 5 -d dgpu)"
	is 0 "$(tooltip -n 5 -d dgpu | grep -c 'exact figure')"
}

test_a_card_that_cannot_sleep_is_not_marked_as_awake() {
	hybrid active
	is '1 true' "$(awake_class -1)"
	put "$dev/drm/card1/card1-HDMI-A-1" status=connected
	is '1 false' "$(awake_class -1)"
	put "$dev" drm/card1/card1-HDMI-A-1/status=disconnected power/control=on
	is '1 false' "$(awake_class -1)"
	nvidia 0
	may_suspend active
	is '1 true' "$(awake_class -1 -t '')"
	put "$machine/proc/driver/nvidia/gpus/0000:01:00.0" power='Runtime D3 status: Disabled by default'
	is '1 false' "$(awake_class -1 -t '')"
}

test_the_time_counts_from_the_start_in_the_largest_unit() {
	hybrid active
	is '0s 24m 54m 1h 1h' "$(gpubar -n 5 -i 30m -d dgpu -f '{awake}' | xargs)"
	is '0 1 2' "$(gpubar -n 3 -d dgpu -f '{awake:n}' | xargs)"
}

test_a_setting_or_a_display_that_keeps_a_card_up_is_named() {
	hybrid active
	process 100 sway
	holds 100 5
	is '' "$(gpubar -l -d dgpu | grep kept)"
	put "$dev/drm/card1/card1-HDMI-A-1" status=connected enabled=enabled
	has 'state    kept awake by a display' "$(gpubar -l -d dgpu)"
	has 'Kept awake by a display' "$(tooltip -1)"
	put "$dev" power/control=on
	has 'kept awake by power/control, which is on' "$(gpubar -l -d dgpu)"
	has 'Kept awake by power/control' "$(tooltip -1)"
	is '[null,null]' "$(json '[.awake_s, .holders]' -1 -d dgpu)"
}

test_asking_adds_no_touch() {
	nvidia 0
	may_suspend active
	hybrid active
	process 100 sway
	holds 100 5
	touches() {
		: >"$machine/reads" && : >"$machine/nvml/calls"
		gpubar -n 30 -a -f "$1" >/dev/null
		echo "$(reads 'busy_percent|hwmon|fdinfo/') $(wc -l <"$machine/nvml/calls")"
	}
	is "$(touches '{busy}')" "$(touches '{busy}{awake}{holders}')"
}

test_an_opener_that_is_seen_while_the_card_resumes_is_kept() {
	hybrid suspended
	at() {
		visit "$1"
		case $1 in 2250) put "$dev" power/runtime_status=resuming ;; 3250) put "$dev" power/runtime_status=active ;; esac
	}
	is discord "$(gpubar -n 7 -d dgpu -f '{holders}' | tail -n 1)"
}

test_a_desktops_nvidia_card_has_no_time_awake() {
	nvidia 0
	may_suspend active
	is 0s "$(gpubar -1 -f '{awake}')"
	put "$machine/proc/driver/nvidia/gpus/0000:01:00.0" power='Runtime D3 status: Disabled by default'
	is n/a "$(gpubar -1 -f '{awake}')"
	has 'kept awake by its driver' "$(gpubar -l)"
}
