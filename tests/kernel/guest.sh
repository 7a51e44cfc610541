# shellcheck shell=dash
# What the tests in the VM share.

set_up() {
	started=
	echo 3 >/proc/sys/kernel/perf_event_paranoid
}

tear_down() {
	stop
}

# Runs a command in the background until `stop`; its pid is then $!.
spawn() {
	"$@" &
	started="$started $!"
}

stop() {
	for pid in $started; do
		kill "$pid" 2>/dev/null
		wait "$pid" 2>/dev/null
	done
	started=
}

# load GPU ARGUMENT...: a client of the ordinary user's
load() {
	node=$(gpu "$1" node)
	shift
	spawn as-user gpuload "$node" "$@"
}

# The load on each line, for the ordinary user and for root.
user_loads() {
	as-user gpubar -f '{busy:.1n}' "$@" | xargs
}

root_loads() {
	gpubar -f '{busy:.1n}' "$@" | xargs
}

# In ms.
uptime_now() {
	awk '{ printf "%d", $1 * 1000 }' /proc/uptime
}

# Sleeps until just after a whole second, which is when gpubar ticks.
after_a_tick() {
	sleep "$(awk '{ print 1.1 - $1 % 1 }' /proc/uptime)"
}

# service GPU ARGUMENT...: a client of root's, which the user may not inspect
service() {
	node=$(gpu "$1" node)
	shift
	spawn gpuload "$node" "$@"
}

# jobs_of GPU LOAD SECONDS: the user's jobs, one after another
jobs_of() {
	spawn as-user sh -c "trap 'kill \$!; exit' TERM; while :; do gpuload $(gpu "$1" node) $2 --seconds $3 & wait; done"
}

second_copy() {
	spawn as-user gpubar -d "$(gpu "$1" id)" -o waybar -i "$2" >/dev/null
}

# scene NAME GPU CONDITION [OPTION]...: scores 60 lines, then ends the clients
scene() {
	name=$1 scored=$2 condition=$3
	shift 3
	sleep 0.3
	figures=$(as-user gpubar -d "$(gpu "$scored" id)" -f '{busy:~}' -n 62 "$@" | score "$(gpu "$scored" dir)")
	is "$name: holds" "$name: $(awk "BEGIN { $(echo "$figures" | tr ' ' ';'); if ($condition) print \"holds\" }")"
	figure "$name: ${figures#* }"
	stop
}

# about POINTS: the mean is that near, no plain figure is far off, and a tenth at most is n/a
about() {
	echo "shown >= true - $1 && shown <= true + $1 && !false_zeros && !wrong && unknown <= lines / 10"
}

# shellcheck disable=SC2034 # for the tests
exact='lines && error <= 1 && !estimates && !unknown'

# falls_asleep GPU SINCE_MS: the ms from that uptime until it does
falls_asleep() {
	status=$(gpu "$1" dir)/power/runtime_status
	for _ in $(seq 300); do
		read -r state <"$status"
		[ "$state" != suspended ] || break
		sleep 0.1
	done
	echo $(($(uptime_now) - $2))
}
