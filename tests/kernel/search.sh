# shellcheck shell=dash disable=SC3045 # busybox has ulimit -n
# gpus: i915,amdgpu
# An open that takes the number of an fd just closed leaves the count of fds as
# it was, so only a read of the whole process finds it.

# swap FDS: a process with so many fds adds 15% to a steady 40% in that way. It
# leaves the ten lines that follow the swap's own in $lines.
swap() {
	ulimit -n 30000
	after_a_tick
	load i915 render=40
	spawn as-user gpuload "$node" render=15 --late 90.3 --swap "$1"
	lines=$(as-user gpubar -a -f '{busy:~}' -n 103 | tail -n 10 | cut -d ' ' -f 1 | xargs)
	figure "$1 fds: $lines"
	stop
}

test_it_is_found_at_once_in_a_process_of_any_size() {
	for fds in 20 3000 25000; do
		swap $fds
		is_found
	done
}

# on_a_desktop COMMAND CHECK: the same while root runs that on the other GPU
on_a_desktop() {
	setsid as-user desktop "$(gpu amdgpu node)" &
	desktop=$!
	sleep 5
	for fds in 20 3000; do
		spawn sh -c "sleep 5; $1"
		swap $fds
		"$2"
	done
	kill -- -$desktop
}

is_found() {
	is '55%' "$(echo "$lines" | xargs -n 1 | uniq | xargs)"
}

is_marked_until_found() {
	has '~' "$lines"
	has '55%' "${lines##* }"
	is '' "$(echo "$lines" | xargs -n 1 | grep -v -e '^~' -e '^55%')"
}

test_it_is_found_beside_hidden_work() {
	on_a_desktop "exec gpuload $(gpu amdgpu node) compute=90 compute=0@5 --every 9" is_found
}

test_it_is_marked_while_hidden_programs_hold_the_search_up() {
	on_a_desktop "while :; do gpuload $(gpu amdgpu node) compute=90 --seconds 1.5; sleep 1; done" is_marked_until_found
}
