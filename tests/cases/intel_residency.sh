# shellcheck shell=sh
# The estimate from an Intel GPU's time awake, and how an estimate is shown.

# intel DRIVER: an ordinary user's view, with one client of theirs. `gt` sets
# what the whole device has done.
intel() {
	gpu "$1" 0000:00:02.0
	process 100 compositor && holds 100 5
	rm -r "$machine/proc/1"
	driver=$1
}

# gt MS AWAKE_PERCENT MHZ [NUMBER]
gt() {
	asleep=$((5000 + $1 * (100 - $2) / 100))
	if [ "$driver" = xe ]; then
		put "$dev/tile0/gt${4:-0}" gtidle/idle_residency_ms=$asleep freq0/cur_freq="$3" freq0/min_freq=200 freq0/rp0_freq=1000
	else
		put "$dev/drm/card0/gt/gt${4:-0}" rc6_residency_ms=$asleep rc6_enable="${rc6:-1}" \
			rps_cur_freq_mhz="$3" rps_min_freq_mhz=200 rps_RP0_freq_mhz=1000
	fi
}

# shown OWN_PERCENT AWAKE_PERCENT MHZ [OPTION]...
shown() {
	own=$1 awake=$2 mhz=$3
	shift 3
	at() { gt "$1" "$awake" "$mhz" && fdinfo 100 5 7 "engine-render:$(busy "$own" "$1")"; }
	gpubar -n 2 -f '{busy:~}' "$@" | tail -n 1
}

test_intels_residency_shows_what_fdinfo_misses() {
	for name in i915 xe; do
		machine_new "$scratch/$name"
		export UMOCKDEV_DIR="$machine"
		intel $name
		is '~64%' "$(shown 2 80 900)"
		is '~64% ~2%' "$(shown 0 80 250) $(shown 2 80 250)"
		is '2%' "$(shown 2 80 900 -b fdinfo)"
		is '~16%' "$(shown 0 40 400)"
		is '~30%' "$(shown 30 100 900)" # too far under 100 to be all
		is '~2%' "$(shown 2 100 230)"   # an animation
		is '54%' "$(shown 54 100 1000)"
		is '11%' "$(shown 11 95 200)"
		is '2%' "$(shown 2 4 1000)"
		is '0%' "$(shown 0 0 1000)"
	done
}

test_a_gt_rests_at_its_efficient_clock() {
	intel i915
	put "$dev/drm/card0/gt/gt0" rps_RP1_freq_mhz=600
	is '~0% ~64% ~1% ~64%' "$(shown 0 80 600) $(shown 0 80 650) $(shown 1 80 650) $(shown 1 80 750)"
	machine_new "$scratch/xe"
	export UMOCKDEV_DIR="$machine"
	intel xe
	put "$dev/tile0/gt0" freq0/rpe_freq=600
	is '~0% ~1% ~64%' "$(shown 0 80 600) $(shown 1 80 600) $(shown 1 80 750)"
}

test_an_idle_arc_b580_is_always_awake_just_above_its_lowest_clock() {
	intel xe
	at() {
		put "$dev/tile0/gt0" gtidle/idle_residency_ms=5000 freq0/cur_freq=1317 freq0/min_freq=1200 freq0/rp0_freq=2850
		fdinfo 100 5 7 "engine-render:$(busy 1 "$1")"
	}
	is 1 "$(gpubar -n 10 -f '{busy:n}' | uniq)"
}

test_visible_work_takes_two_raised_clocks_to_outweigh() {
	intel i915
	for row in 2:'~2%' 0:'~64%'; do
		at() { gt "$1" 80 $(($1 == 1250 ? 900 : 200)) && fdinfo 100 5 7 "engine-render:$(busy "${row%:*}" "$1")"; }
		is "${row#*:}" "$(gpubar -n 2 -f '{busy:~}' | tail -n 1)"
	done
}

test_a_pinned_clock_does_not_hide_a_busy_gpu() {
	intel i915
	put "$dev/drm/card0/gt/gt0" rps_RP1_freq_mhz=1000
	is '~81% ~1%' "$(shown 0 90 1000) $(shown 1 80 1000)"
}

test_every_depth_of_sleep_counts() {
	intel i915
	at() {
		gt "$1" 90 900 && fdinfo 100 5 7 "engine-render:$(busy 2 "$1")"
		put "$dev/drm/card0/gt/gt0" rc6p_residency_ms=$(($1 * 88 / 100)) rc6pp_residency_ms=0 media_rc6_residency_ms="$1"
	}
	is '2%' "$(gpubar -n 2 -f '{busy:~}' | tail -n 1)"
}

test_a_stuck_residency_gives_no_ceiling_and_no_guess() {
	intel i915
	for row in 0:900 5000:0; do
		at() {
			gt "$1" 100 900 && fdinfo 100 5 7 "engine-render:$(busy 2 "$1")"
			# It stays stuck when the GT is next seen awake.
			put "$dev/drm/card0" gt/gt0/rc6_residency_ms="${row%:*}" gt_act_freq_mhz=$(($1 > 250 ? 900 : ${row#*:}))
		}
		is '[2,true,null]|[2,true,null]' "$(json '[.busy, .estimated, .busy_at_most]' -n 2)"
	done
}

test_under_a_guess_no_class_is_known_to_be_idle() {
	intel i915
	at() { gt "$1" "$awake" 900 && fdinfo 100 5 7 "engine-render:$(busy 2 "$1")" engine-video:5; }
	set -- -1 -f '{busy:~} {render:~} {video:~} {engine}'
	awake=80
	is '~64% ~2% n/a device' "$(gpubar "$@")"
	is '[2,null,64]' "$(json '[.engines[].busy]' -1)"
	awake=2
	is '2% 2% 0% render' "$(gpubar "$@")"
}

test_every_load_with_its_unit_is_marked_and_a_bare_one_only_if_asked() {
	intel i915
	at() { gt "$1" 80 900 && fdinfo 100 5 7 "engine-render:$(busy 2 "$1")"; }
	is '~64% ~2% 64 ~64 ~064% ██░' "$(gpubar -1 -f '{busy} {render} {busy:n} {busy:n~} {busy:05} {busy|bar:3}')"
	for output in $(gpubar -h | sed -n 's/^-o://p' | sed 's/json//g'); do
		has 'GPU ~64%' "$(gpubar -1 -o "$output")"
	done
}

test_the_most_awake_gt_counts() {
	intel xe
	at() { gt "$1" 0 1000 0 && gt "$1" 80 500 1; }
	is '~64%' "$(gpubar -1 -f '{busy:~}')"
}

test_a_kernel_with_no_gt_folders_or_no_counters_has_an_estimate() {
	intel i915
	at() {
		put "$dev/drm/card0" power/rc6_residency_ms=$(($1 / 5)) power/rc6_enable=1 \
			gt_cur_freq_mhz=250 gt_min_freq_mhz=250 gt_RP0_freq_mhz=1000
	}
	is '[64,true,"sysfs",null]' "$(json '[.busy, .estimated, .source, .note]' -1)"
}

test_a_residency_that_means_nothing_is_not_used() {
	intel i915
	rc6=0
	is '~2%' "$(shown 2 100 1000)"
	rc6=1
	# It steps back, and jumps as xe's can.
	for jump in -4000 5497000; do
		at() { gt $(($1 ? jump : 0)) 0 1000 && fdinfo 100 5 7 "engine-render:$(busy 2 "$1")"; }
		is '~2%' "$(gpubar -1 -f '{busy:~}')"
	done
}

test_an_estimate_is_marked_and_explained_everywhere() {
	intel i915
	pmu i915 20 -13
	at() { gt "$1" 80 900 && fdinfo 100 5 7 "engine-render:$(busy 2 "$1")"; }
	is '[ ~64%] ~64% ~64 n/a' "$(gpubar -1 -f '[{busy:5~}] {busy} {busy:n~} {top}')"
	is '[64,true,80]' "$(json '[.busy, .estimated, .busy_at_most]' -1)"
	has '<b>~64%</b>' "$(gpubar -1 -o waybar | jq -r .tooltip)"
	has 'An estimate, at most 80%: the device did more work than the visible processes For an exact figure: ' \
		"$(gpubar -1 -o waybar | jq -r .tooltip | sed 's/<[^>]*>//g' | tr '\n' ' ')"
	is 'normal igpu estimated intel' "$(gpubar -1 -o waybar | jq -r '.class[]' | xargs)"
	has 'estimate the device did more' "$(gpubar -l)"
	has 'source   fdinfo' "$(gpubar -l)"
	has 'also     sysfs: time awake' "$(gpubar -l)"
	is '"GPU ~100%"' "$(gpubar -1 -o i3bar -f '{label} {busy:~}' | sed '1,2d; s/,$//' | jq '.[0].min_width')"
	has '~ for {busy}' "$(gpubar -f '{temp:~}' 2>&1)"
}

test_a_job_between_two_samples_is_an_estimate_and_a_mere_open_is_not() {
	intel i915
	at() {
		[ "$1" = 0 ] || : <"$machine$node"
		gt "$1" "$awake" 1000 && fdinfo 100 5 7 "engine-render:$(busy 30 "$1")"
	}
	awake=80
	is '~64%' "$(gpubar -1 -f '{busy:~}')"
	awake=30
	is '30%' "$(gpubar -1 -f '{busy:~}')"
}
