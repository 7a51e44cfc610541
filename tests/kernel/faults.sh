# shellcheck shell=dash
# gpus: i915,amdgpu,xe
# under: unshare -pf --mount-proc
# Each read, open and allocation fails in turn. Every figure must then be right,
# marked as an estimate or null, and nearly all of them right; the exit status 0,
# or 1 with a message; and stderr one line at most.

step=${FAULT_STEP:-1} # CI tries only some

# How many of the 15 figures that every line should have are there.
known='[.devices[] | .busy, .memory_used_bytes, .frequency_mhz, .processes[0].busy,
	.processes[0].memory_bytes | numbers] | length'

prepare() {
	# The whole list would add hundreds of reads that are all alike, as
	# would the kernel's threads, which are why this file has its own pids.
	printf '8086  Intel\n\t9a49  Chip [Iris]\n' >/usr/share/misc/pci.ids
	for name in i915 amdgpu xe; do load $name render=40 --memory 64; done
	sleep 0.5
	runs=0
	is 15 "$(gpubar -1 -o json | jq "$known")"
}

# try WHAT: the run in which that fails; false if there was no such thing
try() {
	what=$1 runs=$((runs + 1)) second=''
	LD_PRELOAD=/test/faults.so gpubar -1 -o json >>"$scratch/out" 2>"$scratch/errors"
	status=$?
	{ read -r first && read -r second; } <"$scratch/errors"
	case $status:$first:$second in
	0:: | [01]:gpubar:*:) ;;
	*) fail "$what: exit $status: $(cat "$scratch/errors")" ;;
	esac
	rmdir /tmp/injected 2>/dev/null
}

# try_each WHAT: leaves in $FAIL_AT a little more than there are
try_each() {
	export FAIL_AT=1
	while try "$1 $FAIL_AT"; do FAIL_AT=$((FAIL_AT + (FAIL_AT < 8 ? 1 : step))); done
}

judge() {
	is '' "$(jq -c 'def within($points; $to): . == null or (. - $to | fabs) <= $points;
		def near($to): within(1; $to);
		select([.devices[] | (if .estimated then 5 else 1 end) as $points |
			.busy, .processes[].busy | within($points; 40)] +
		[.busy as $lead | any(.devices[].busy, null; . == $lead)] +
		[.devices[] | (.memory_used_bytes | near(67108864)), (.temperature_c | near(56)),
			(.power_w | near(45)), (.frequency_mhz | near(700)), .state != "asleep"] | all | not)' \
		"$scratch/out" 2>&1 | head -n 1)"
	between $((runs / 4)) "$runs" "$(wc -l <"$scratch/out")"
	is '' "$(jq -c '.devices[] | select(.busy == null and .note == null)' "$scratch/out" | head -n 1)"
	jq "$known" "$scratch/out" >"$scratch/known"
	all=$(wc -l <"$scratch/known") whole=$(grep -c '^15$' "$scratch/known")
	# Only a fault in listing the devices or the processes may cost more than one device.
	crippled=$(grep -c '^.$' "$scratch/known")
	between $((all * 3 / 4)) "$all" "$whole"
	between 0 $((all / 25)) "$crippled"
	figure "$runs runs, $all lines: $whole whole, $crippled short of more than one device"
}

test_each_open_and_read_may_fail() {
	prepare
	for call in openat:200 read:20 pread64:50 getdents64:100 perf_event_open:1 inotify_init1:1 timerfd_create:1; do
		export FAIL_CALL="${call%:*}"
		try_each "$FAIL_CALL"
		between "${call#*:}" 9999 $((FAIL_AT - 1))
	done
	judge
}

test_each_allocation_may_fail() {
	prepare
	try_each allocation
	between 300 9999 $FAIL_AT
	judge
}
