# shellcheck shell=dash disable=SC2034,SC3045 # run reads $missed; busybox has ulimit -u
# The scenes of the benchmark. Each runs in a VM of its own.

seconds=600
missed=0
node=$(gpu i915 node)

clients() {
	for i in $(seq "$1"); do
		as-user gpuload "$node" render="$2" video=1 --memory 64 --name "client$i" &
	done
}

# field NAME FILE
field() {
	sed "s/.*$1=\([0-9.]*\).*/\1/" "/tmp/$2"
}

# bound WHAT VALUE OPERATOR LIMIT
bound() {
	if awk "BEGIN { exit !($2 $3 $4) }"; then verdict=met; else verdict=MISSED missed=1; fi
	awk "BEGIN { printf \"  %-46s %9.1f %s %s: $verdict\n\", \"$1\", $2, \"$3\", \"$4\" }"
}

# measure NAME COMMAND...: in the background, beside the others
measure() {
	name=$1
	shift
	cost $seconds "$@" >"/tmp/$name" &
	measuring="$measuring $!"
}

# row NAME SECONDS COMMAND...: waits for the measurements, then counts calls
row() {
	name=$1
	shift
	# shellcheck disable=SC2086 # a list
	[ -z "$measuring" ] || wait $measuring
	measuring=
	cost --calls "$@" >/tmp/calls
	shift
	printf '%-34s %9s %9s %9s %8s %8s\n' "$*" "$(field cpu_ms_per_s "$name")" "$(field calls_per_s calls)" \
		"$(field wakeups_per_s "$name")" "$(field peak_rss_kb "$name")" "$(field private_kb "$name")"
}

heading() {
	printf '\n%-34s %9s %9s %9s %8s %8s\n' "$1" 'CPU ms/s' calls/s wakeups/s 'peak KiB' private
}

cpu() {
	field cpu_ms_per_s "$1"
}

desktop() {
	clients 5 7
	as-user crowd 400 30
	for scene in quiet busy; do
		[ $scene = quiet ] || { as-user bustle "$node" & sleep 3; }
		heading "A $scene desktop"
		measure top intel_gpu_top -J
		measure tooltip as-user gpubar -o waybar
		measure plain gpubar
		row top 10 intel_gpu_top -J
		row tooltip $seconds as-user gpubar -o waybar
		row plain $seconds gpubar
		[ $scene = quiet ] && least=200 || least=50
		bound 'times less CPU, fdinfo with the tooltip' "$(cpu top) / $(cpu tooltip)" '>=' "$least"
		bound 'times less CPU, PMU with plain output' "$(cpu top) / $(cpu plain)" '>=' 2000
		bound 'private KiB' "$(field private_kb tooltip)" '<' 1024
		bound 'wake-ups a second' "$(field wakeups_per_s tooltip)" '<=' 1
	done
}

# alone NAME HEADING
alone() {
	measure "$1" as-user gpubar -o waybar
	heading "$2"
	row "$1" 100 as-user gpubar -o waybar
}

growth() {
	clients 5 1
	alone bare '5 clients'
	as-user crowd 400 30
	alone base '5 clients, 400 processes'
	ulimit -u 8192
	as-user crowd 3600 30 || missed=1
	alone processes '5 clients, 4000 processes'
	# Each process may cost a little more where there are many: lookups deepen.
	bound "growth of the sweep's share" "($(cpu processes) - $(cpu bare)) / ($(cpu base) - $(cpu bare))" '<=' 11
	# shellcheck disable=SC2046 # a list
	kill $(pidof crowd)
	sleep 5
	as-user crowd 400 30
	clients 45 1
	alone clients '50 clients, 400 processes'
	bound 'growth of the cost' "$(cpu clients) / $(cpu base)" '<=' 10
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
