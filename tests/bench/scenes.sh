# shellcheck shell=dash disable=SC2034,SC2154,SC3045 # run sets $gpu and reads $missed; busybox has ulimit -u
# The scenes of the benchmark. Each runs in a VM of its own.

seconds=600
missed=0
node=$(gpu "$gpu" node)
dir=$(gpu "$gpu" dir)
echo on >"$dir/power/control"
export XDG_RUNTIME_DIR=/tmp

# The commands that the snippets run.
waybar=$(sed -n 's/ *"exec": "\(.*\)",/\1/p' contrib/waybar.jsonc)
polybar=$(sed -n 's/^exec = //p' contrib/polybar.ini)

# field NAME FILE
field() {
	sed "s/.*$1=\([0-9.]*\).*/\1/" "/tmp/$2"
}

# bound WHAT VALUE OPERATOR LIMIT
bound() {
	if awk "BEGIN { exit !($2 $3 $4) }"; then verdict=met; else verdict=MISSED missed=1; fi
	awk "BEGIN { printf \"  %-46s %9.2f %s %s: $verdict\n\", \"$1\", $2, \"$3\", \"$4\" }"
}

# measure NAME COST_ARGUMENT...: in the background, beside the others
measure() {
	name=$1
	shift
	cost "$@" >"/tmp/$name" &
	measuring="$measuring $!"
}

# table HEADING NAME...: waits for the measurements
table() {
	# shellcheck disable=SC2086 # a list
	[ -z "$measuring" ] || wait $measuring
	measuring=
	printf '\n%s\n' "$1"
	shift
	for name; do printf '  %-14s %s\n' "$name" "$(cat "/tmp/$name")"; done
}

cpu() {
	field cpu_ms_per_s "$1"
}

# beside_the_script FILE [NAME...]: on a desktop in use
beside_the_script() {
	file=$1
	shift
	measure script --rerun $seconds dash -c "/test/cat $file"
	measure busybox --rerun $seconds sh -c "/bin/cat $file"
	measure default $seconds as-user gpubar
	measure polybar $seconds as-user sh -c "$polybar"
	measure waybar $seconds as-user sh -c "$waybar"
	table "A desktop in use, on $gpu" script busybox default polybar waybar "$@"
	for pair in default:5 polybar:4 waybar:4; do
		bound "times less CPU than the script, ${pair%:*}" "$(cpu script) / $(cpu "${pair%:*}")" '>=' "${pair#*:}"
	done
	bound 'private KiB' "$(field private_kb waybar)" '<' 1024
	bound 'wake-ups a second' "$(field wakeups_per_s waybar)" '<=' 1
}

start_desktop() {
	as-user desktop "$node" &
	sleep 10
}

amdgpu() {
	start_desktop
	beside_the_script "$dir/gpu_busy_percent"
}

i915() {
	start_desktop
	measure pmu_polybar $seconds sh -c "$polybar"
	measure intel_gpu_top 30 intel_gpu_top -J
	beside_the_script "$(echo "$dir"/drm/card*/gt_act_freq_mhz)" pmu_polybar intel_gpu_top
}

# With the PMU, and with power/control at its usual auto.
installed() {
	echo auto >"$dir/power/control"
	start_desktop
	measure pmu $seconds gpubar
	table 'An installed gpubar on i915' pmu
	# The first 20 s are left out, in which the devices are listed several times.
	for ticks in 20 620; do strace -f -o /tmp/calls$ticks gpubar -n $ticks >/dev/null; done
	bound 'system calls a tick' "($(wc -l </tmp/calls620) - $(wc -l </tmp/calls20)) / 600" '<=' 10
}

# alone NAME HEADING
alone() {
	measure "$1" $seconds as-user sh -c "$waybar"
	table "$2" "$1"
}

# adds NAME HEADING CROWD_ARGUMENT...
adds() {
	added=$1 heading=$2
	shift 2
	as-user crowd "$@" || missed=1
	alone "$added" "$heading"
	bound 'times the cost on the desktop as it is' "$(cpu "$added") / $(cpu base)" '<=' 10
	# shellcheck disable=SC2046 # a list
	kill $(pidof crowd)
	sleep 5
}

growth() {
	ulimit -u 8192
	ulimit -n 101000
	start_desktop
	alone base 'The desktop'
	adds idle 'With 4,000 more processes that never run' 4000 30
	adds wakers 'With 2,000 more that wake every 5 s' 2000 30 5
	adds fds 'With one more, of 100,000 fds, that wakes every second' 1 100000 1
	for client in $(seq 252); do as-user gpuload "$node" render=$((client <= 27)) --memory 8 & done
	alone clients 'With ten times the clients, and of those at work'
	bound 'times the cost on the desktop as it is' "$(cpu clients) / $(cpu base)" '<=' 10
}

quiet() {
	as-user crowd 400 30
	for _ in 1 2 3 4 5; do as-user gpuload "$node" render=10 --memory 64 & done
	measure fdinfo $seconds as-user gpubar -o waybar -b fdinfo
	measure intel_gpu_top 30 intel_gpu_top -J
	table '400 idle processes and 5 clients at work' fdinfo intel_gpu_top
	bound 'times less CPU than intel_gpu_top' "$(cpu intel_gpu_top) / $(cpu fdinfo)" '>=' 200
}

once() {
	start_desktop
	measure once --rerun 30 as-user gpubar -1
	table 'A run of gpubar -1 on the desktop' once
}

poll() {
	start_desktop
	as-user gpubar --poll >/dev/null
	copy_ns() { awk '{ sum += $1 } END { printf "%.0f", sum }' "/proc/$(pidof gpubar)"/task/*/schedstat; }
	as-user cost --rerun 120 /test/cat /proc/loadavg >/tmp/cat
	before=$(copy_ns)
	as-user cost --rerun 120 gpubar --poll >/tmp/poll
	awk "BEGIN { printf \"cpu_ms_per_s=%.4f\", ($(copy_ns) - $before) / 120e6 }" >/tmp/copy
	table 'A call each second, and the copy that --poll keeps' cat poll copy
	bound 'times the CPU of cat, a call of --poll' "$(cpu poll) / $(cpu cat)" '<=' 1.5
}

memory() {
	for life in 3.1 7.3; do
		while :; do as-user gpuload "$node" render=10 --memory 8 --clients 3 --seconds $life; done &
	done
	as-user gpubar -o waybar -i 50ms >/dev/null &
	printf '\nWith clients coming and going\n'
	for step in 1000:50 10000:450 50000:2000 100000:2500; do
		sleep "${step#*:}"
		private=$(awk '/^Anonymous/ { print $2 }' /proc/$!/smaps_rollup)
		echo "  private KiB after ${step%:*} samples: $private"
		# By then the slowest periodic work has run, and touched its pages.
		[ "${step%:*}" != 10000 ] || settled=$private
	done
	bound 'KiB gained after the first 10000' "$private - $settled" '<=' 16
}

now_ns() {
	{ read -r _ && read -r _ && read -r _ _ now _; } </proc/timer_list
}

# The first signal lands in the scan of all processes at the start.
stop() {
	as-user crowd 400 30
	printf '\nFrom SIGTERM to the exit\n'
	for after in 0.05 1.5; do
		gpubar -o waybar >/dev/null &
		sleep $after
		now_ns
		sent=$now
		kill $!
		wait $!
		now_ns
		bound "ms, $after s after the start" "$((now - sent)) / 1000000" '<=' 20
	done
}
