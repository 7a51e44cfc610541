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
