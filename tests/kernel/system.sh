# shellcheck shell=dash disable=SC2046 # lists of numbers
# gpus: i915

test_the_commands_that_list_gives_unlock_the_pmu() {
	cp gpubar /tmp/gpubar
	fixes=$(as-user /tmp/gpubar -l | sed -n 's/^.\{11\}sudo //p')
	is "setcap 'cap_perfmon=p cap_wake_alarm=i' '/tmp/gpubar'" "$(echo "$fixes" | flat)"
	spawn gpuload "$(gpu i915 node)" render=90
	has 'exact    run the fix' "$(as-user /tmp/gpubar -l)"
	stop
	# A report is for pasting, and the path may have the user's name in it.
	has 'command -v gpubar' "$(as-user /tmp/gpubar --report | grep setcap)"
	eval "$fixes"
	# On Ubuntu that is enough. Only now does it show that on Debian it is not.
	has '"source":"fdinfo"' "$(as-user /tmp/gpubar -1 -o json)"
	fixes=$(as-user /tmp/gpubar -l | sed -n 's/^.\{11\}sudo //p')
	is 'sysctl kernel.perf_event_paranoid=2' "$fixes"
	eval "$(echo "$fixes" | sed 's/sysctl/& -w/')"
	load i915 render=37
	sleep 0.2
	is '["pmu",37,"gpuload"]' "$(as-user /tmp/gpubar -1 -o json |
		jq -c '.devices[0] | [.source, (.busy | round), .processes[0].name]')"
}

test_the_capability_is_off_but_for_opening_counters() {
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	spawn as-user --perfmon gpubar -o json >"$scratch/out"
	sleep 1
	has '"source":"pmu"' "$(cat "$scratch/out")"
	is 0000000000000000 "$(awk '/^Cap(Eff|Inh|Amb)/ { print $2 }' "/proc/$!"/task/*/status | uniq)"
}

test_the_advised_capabilities_keep_a_logins_own_processes_in_sight() {
	set -- /test/setpriv --reuid 1000 --regid 1000 --clear-groups --inh-caps +wake_alarm --ambient-caps +wake_alarm
	spawn "$@" gpuload "$(gpu i915 node)" render=40
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	cp /test/gpubar /tmp/capable
	setcap cap_perfmon=ep /tmp/capable
	is '40% n/a' "$("$@" /tmp/capable -1 -d i915 -b pmu -f '{busy} {top}')"
	for marks in 'cap_perfmon=p cap_wake_alarm=i' 'cap_perfmon=ep cap_wake_alarm=ei'; do
		setcap "$marks" /tmp/capable
		is '40% gpuload' "$("$@" /tmp/capable -1 -d i915 -b pmu -f '{busy} {top}')"
	done
}

test_the_users_own_hidden_compositor_is_named() {
	cp /rig/bin/gpuload /tmp/sway
	setcap cap_sys_nice=ep /tmp/sway
	spawn as-user /tmp/sway "$(gpu i915 node)" render=25
	load i915 render=10
	sleep 0.2
	is '10% 10%' "$(as-user gpubar -n 2 -f '{busy}' 2>&1 | xargs)"
	has '"scope":"partial"' "$(as-user gpubar -1 -o json)"
	has 'some of your own cannot be inspected: sway' "$(as-user gpubar -l)"
}

summary() {
	jq -c '.devices[0] | [(.busy | if . then round else . end), .scope]'
}

test_hidepid_gives_a_partial_figure() {
	load i915 render=10
	spawn gpuload "$node" render=25
	for mode in 1 2; do
		mkdir -p /tmp/proc
		mount -t proc -o hidepid=$mode proc /tmp/proc
		is '[10,"partial"]' "$(as-user gpubar -1 -o json --proc /tmp/proc | summary)"
		is '[35,"all"]' "$(gpubar -1 -o json -b fdinfo --proc /tmp/proc | summary)"
		umount /tmp/proc
	done
}

test_a_container_needs_the_hosts_procfs() {
	load i915 render=37 --late 1
	mkdir /tmp/host
	mount -t proc proc /tmp/host
	contained() { unshare -pf --mount-proc gpubar -o json -b fdinfo "$@" | tail -n 1 | summary; }
	is '[37,"all"]' "$(contained -n 4 --proc /tmp/host)"
	is '[null,"partial"]' "$(contained -1)"
}

test_a_container_without_sys_or_proc_says_so() {
	is 'GPU n/a|gpubar: no GPU found: /sys is not mounted|GPU n/a' \
		"$(unshare -m sh -c 'umount -l /sys; gpubar -n 2' 2>&1 | flat)"
	is 'GPU n/a|GPU n/a' "$(unshare -m sh -c 'umount -l /proc; gpubar -n 2 -b fdinfo' 2>/dev/null | flat)"
}

test_a_stop_brings_a_fresh_baseline_and_no_burst() {
	load i915 render=90 render=20@10
	spawn gpubar -o json >"$scratch/out"
	sleep 2
	kill -STOP $!
	sleep 10
	: >"$scratch/out"
	kill -CONT $!
	sleep 0.6
	is '[20,25]' "$(tr -d '\0' <"$scratch/out" | jq -c '[.busy, .interval * 100 | round]')"
}

test_the_loop_does_not_drift() {
	is 0 "$(gpubar -o json -i 0.1 -n 1002 | sed -n '2p; $p' | jq -s '(.[1].time - .[0].time - 100) * 100 | round | fabs')"
}

test_a_stalled_reader_stalls_it_quietly_and_it_still_stops() {
	load i915 render=37
	mkfifo "$scratch/pipe"
	exec 5<>"$scratch/pipe"
	spawn gpubar -o json -i 0.05 >"$scratch/pipe" 2>"$scratch/errors"
	sleep 10
	before=$(cat "/proc/$!/schedstat")
	sleep 10
	is "$before" "$(cat "/proc/$!/schedstat")"
	head -n 130 <&5 >"$scratch/out"
	near 37 $(jq .busy "$scratch/out" | tail -n +2)
	between 0.025 60 $(jq .interval "$scratch/out")
	sleep 10
	kill $!
	wait $!
	is '0 ' "$? $(cat "$scratch/errors")"
}

test_a_user_namespace_is_named_as_the_reason_for_no_count() {
	load i915 render=40
	sleep 0.2
	has '[null,"gpubar may not inspect your other programs' \
		"$(as-user unshare -U sh -c 'gpubar -1 -o json -b fdinfo | jq -c ".devices[0] | [.busy, .note]"' 2>/dev/null)"
	has 'estimate gpubar may not inspect your other programs' "$(as-user unshare -U gpubar -l)"
}

test_a_node_that_is_not_the_users_adds_no_work() {
	calls() {
		as-user strace -o /tmp/calls gpubar -n 40 >/dev/null
		awk '/^ppoll/ { ticks++ } ticks > 10' /tmp/calls | wc -l
	}
	load i915 render=40
	usual=$(calls)
	chmod 660 "$(gpu i915 card)"
	between 1 $((usual * 11 / 10)) "$(calls)"
	after_a_tick
	load i915 render=15 --late 1.4
	near 55 $(user_loads -n 5 | cut -d ' ' -f 4,5)
	chmod 666 "$(gpu i915 card)"
}
