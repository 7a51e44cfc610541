# shellcheck shell=dash
# gpus: i915
# clock: real, since the kernel learns how long it slept from the host's

test_system_sleep_brings_a_fresh_line_whatever_the_interval() {
	load i915 render=20
	sleep 1
	spawn gpubar -i 1h >"$scratch/out"
	until [ -s "$scratch/out" ]; do sleep 0.2; done
	gpubar --poll -i 1h -f '{graph:2}' >/dev/null
	# The kernel's own test mode: it suspends all, clocks too, for five seconds.
	echo core >/sys/power/pm_test
	echo mem >/sys/power/state || fail 'the VM did not sleep'
	for _ in $(seq 50); do
		[ "$(wc -l <"$scratch/out")" -ge 2 ] || sleep 0.2
	done
	is '▃▃' "$(gpubar --poll -i 1h -f '{graph:2}')"
	is 'GPU 20%|GPU 20%' "$(flat <"$scratch/out")"
}
