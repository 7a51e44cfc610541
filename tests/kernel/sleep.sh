# shellcheck shell=dash
# gpus: i915,xe,amdgpu,i915-dg,amdxdna,panfrost

cards='xe amdgpu i915-dg amdxdna panfrost'
everything=$(gpubar -f '{x}' 2>&1 | sed 's/.*there are//')

# three_copies INTERVAL INTERVAL: each reads all that there is to read
three_copies() {
	spawn as-user gpubar -a -i 0.2 -f "$everything" >/dev/null
	sleep 0.37
	spawn gpubar -a -i "$1" -o waybar -f "$everything" >/dev/null
	sleep 0.71
	is 2 "$(pidof gpubar | wc -w)"
	spawn as-user gpubar -a -i "$2" -o json >/dev/null
}

counts() {
	for name in $cards; do gpu "$name" "$1"; done | xargs
}

test_a_suspended_device_is_never_resumed() {
	for name in $cards; do load "$name" --memory 8; done
	sleep 1
	for name in $cards; do gpu "$name" asleep; done
	before="$(counts resumes) $(counts touches)"
	three_copies 1 2
	sleep 10
	is 5 "$(gpubar -l | grep -c asleep)"
	is 5 "$(as-user gpubar -l | grep -c asleep)"
	is '0% off off off off off' "$(gpubar -1 -a -f '{busy}{? {temp}?}' | xargs)"
	sleep 20
	is "$before" "$(counts resumes) $(counts touches)"
}

test_a_device_that_goes_idle_suspends_in_twice_its_delay_plus_8_s() {
	bounds='xe:10000 amdgpu:18000 i915-dg:28000'
	for intervals in '1 2' '2 3' '1.5 2.5'; do
		# The client exits, or stays and holds the device open.
		for work in '3 --seconds 3' 4.3 '5.6 --seconds 5.6' 12.9; do
			# shellcheck disable=SC2086 # arguments
			{
				three_copies $intervals
				for row in $bounds; do load "${row%:*}" compute=40 compute=0@$work; done
			}
			sleep "${work%% *}"
			idle=$(uptime_now) waits=
			for row in $bounds; do
				falls_asleep "${row%:*}" "$idle" >>"$scratch/${row%:*}" &
				waits="$waits $!"
			done
			# shellcheck disable=SC2086 # a list
			wait $waits
			stop
		done
	done
	for row in $bounds; do
		between 500 "${row#*:}" "$(xargs <"$scratch/${row%:*}")"
		figure "${row%:*}, ms: $(xargs <"$scratch/${row%:*}")"
	done
}

test_work_that_wakes_a_device_shows_by_the_second_line() {
	for name in xe amdgpu i915-dg amdxdna; do
		for client in '--late 17.5 compute=40' 'compute=40@17.5'; do
			after_a_tick
			# shellcheck disable=SC2086 # arguments
			load "$name" $client
			three_copies 2 3
			sleep 14
			after_a_tick
			# Work starts after the second line.
			lines=$(as-user gpubar -d "$(gpu "$name" id)" -n 4 -f '{busy}' | xargs)
			is 'off off 40%' "$(echo "$lines" | cut -d ' ' -f 1,2,4)"
			stop
		done
	done
}

test_once_in_a_loop_lets_an_idle_card_sleep() {
	load amdgpu
	for _ in 1 2 3 4; do
		has amdgpu "$(as-user gpubar -1 -d amdgpu -f "$everything")"
		sleep 2
	done
	is suspended "$(gpu amdgpu state)"
}
