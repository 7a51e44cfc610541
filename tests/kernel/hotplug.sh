# shellcheck shell=dash
# gpus: i915,xe

# Less the folders of processes that have run, of which each has one at most.
fds() {
	for fd in "/proc/$1"/fd/*; do readlink "$fd"; done >"$scratch/fds"
	[ -z "$(grep '^/proc/[0-9]*/fd$' "$scratch/fds" | sort | uniq -d)" ] || echo twice
	grep -vc '^/proc/[0-9]*/fd\( (deleted)\)\?$' "$scratch/fds"
}

test_twenty_rebinds_under_load_leak_nothing_and_cause_no_spike() {
	load i915 render=37
	load xe render=37
	gpubar -a -f '{busy:n} {freq:n} {top_busy:n}' -i 0.5 >"$scratch/root" &
	root=$!
	as-user gpubar -a -f '{busy:n} {freq:n} {top_busy:n}' -i 0.5 >"$scratch/user" &
	user=$!
	sleep 3
	before="$(fds $root) $(fds $user)"
	for cycle in $(seq 20); do
		gpu i915 unbind && gpu xe unbind
		sleep $((cycle % 2)) # so that some fall between two ticks
		gpu i915 bind && gpu xe bind
		sleep 0.3
		stop
		load i915 render=37
		load xe render=37
		sleep 2.5
		is '37 670 37  37 670 37|37 670 37  37 670 37' "$(tail -qn 1 "$scratch/root" "$scratch/user" | flat)"
	done
	sleep 10 # until root's copy has closed xe's PMU
	is "$before" "$(fds $root) $(fds $user)"
	figure "fds: $before"
	kill $root $user
	is '' "$(awk '$1 + 0 > 38 || $4 + 0 > 38' "$scratch/root")"
	# That PMU keeps xe awake, so the user's copy may guess too high before it has a client.
	is '' "$(awk '$1 + 0 > 38 || ($4 + 0 > 38 && $6 != "n/a")' "$scratch/user")"
}

test_it_may_start_before_the_driver() {
	gpu i915 unbind && gpu xe unbind
	sleep 0.5
	spawn gpubar -f '{busy}' >"$scratch/out" 2>&1
	sleep 2
	gpu i915 bind
	sleep 0.3
	load i915 render=37
	sleep 3
	is 'n/a|gpubar: no GPU found|37%' "$(sed -n '1,2p; $p' "$scratch/out" | flat)"
	gpu xe bind
}
