# shellcheck shell=sh
# Builds a simulated machine in the folder $machine: /sys and /dev as umockdev
# lays them out, and a procfs for --proc. Functions that add a device leave its
# sysfs folder in $dev and the node that its clients open in $node. Every process
# is visible, as to root; `rm -r "$machine/proc/1"` gives an ordinary user's view.

machine_new() {
	machine=$1 cards=0 npus=0
	mkdir -p "$machine/sys/class/drm" "$machine/sys/class/accel" \
		"$machine/sys/dev/char" "$machine/dev/dri" "$machine/dev/accel" \
		"$machine/dev/.node"
	process 1 init
}

# put FOLDER NAME=VALUE...: rewrites in place, as gpubar keeps files open
put() {
	put_in=$1
	shift
	for put_pair; do
		put_file=$put_in/${put_pair%%=*}
		[ -d "${put_file%/*}" ] || mkdir -p "${put_file%/*}"
		printf '%s\n' "${put_pair#*=}" >"$put_file"
	done
}

# char_device PATH MAJOR:MINOR
char_device() {
	ln -sf "$2" "$machine/dev/.node/$(echo "$1" | tr / _)"
	: >"$machine/dev/$1"
	node=/dev/$1
}

# add_node CLASS FOLDER NAME MAJOR:MINOR
add_node() {
	put "$dev/$1/$3" dev="$4" uevent="DEVNAME=$2/$3"
	ln -s ../.. "$dev/$1/$3/device"
	ln -sfn "../../${dev#"$machine/sys/"}/$1/$3" "$machine/sys/class/$1/$3"
	ln -sfn "../../class/$1/$3" "$machine/sys/dev/char/$4"
	char_device "$2/$3" "$4"
}

# device DRIVER ID [VENDOR:DEVICE]: awake, with no node, and unable to suspend
device() {
	case $2 in *:*) bus=pci ;; *) bus=platform ;; esac
	dev=$machine/sys/devices/$bus/$2
	pci_id=${3:-1234:5678}
	mkdir -p "$machine/sys/bus/$bus/drivers/$1" "$dev/power"
	put "$dev" vendor="0x${pci_id%:*}" device="0x${pci_id#*:}" revision=0xc1 \
		subsystem_vendor=0x0000 subsystem_device=0x0000 \
		uevent="$(printf 'PCI_SLOT_NAME=%s\nMODALIAS=platform:%s' "$2" "$2")" \
		power/runtime_status=active power/control=on
	ln -sfn "../../../bus/$bus" "$dev/subsystem"
	ln -sfn "../../../bus/$bus/drivers/$1" "$dev/driver"
	ln -sfn "../../../../devices/$bus/$2" "$machine/sys/bus/$bus/drivers/$1/$2"
}

display() {
	device "$@"
	add_node drm dri "card$cards" "226:$cards"
	cards=$((cards + 1))
}

# gpu DRIVER ID [VENDOR:DEVICE]: it cannot suspend, unless may_suspend follows
gpu() {
	display "$@"
	add_node drm dri "renderD$((127 + cards))" "226:$((127 + cards))"
}

npu() {
	device "$@"
	add_node accel accel "accel$npus" "261:$npus"
	npus=$((npus + 1))
}

# may_suspend STATUS [DELAY_MS]
may_suspend() {
	put "$dev/power" control=auto runtime_status="$1" runtime_active_time=1000 \
		runtime_suspended_time=1000 ${2:+autosuspend_delay_ms="$2"}
}

# process PID NAME [START_TIME]
process() {
	mkdir -p "$machine/proc/$1/fd" "$machine/proc/$1/fdinfo"
	put "$machine/proc/$1" comm="$2" \
		stat="$1 ($2) S 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 ${3:-$1} 0"
}

# holds PID FD: the process has $node open
holds() {
	ln -sf "$node" "$machine/proc/$1/fd/$2"
	echo 'pos:	0' >"$machine/proc/$1/fdinfo/$2"
}

# fdinfo PID FD CLIENT_ID KEY:VALUE...: each key without its drm-
fdinfo() {
	fdinfo_file=$machine/proc/$1/fdinfo/$2 fdinfo_id=$3
	shift 3
	printf 'drm-%s\n' driver:simulated "client-id:$fdinfo_id" "$@" >"$fdinfo_file"
}

# Announces an open of $node that is not closed again.
opened() {
	exec 7<"$machine$node"
}

# pmu NAME TYPE RENDER_PERCENT: for the shim's counters
pmu() {
	put "$machine/sys/bus/event_source/devices/$1" type="$2" cpumask=0 \
		events/rcs0-busy=config=0x0 events/rcs0-busy.unit=ns events/rcs0-sema=config=0x2 \
		events/vcs1-busy=config=0x2010 events/actual-frequency=config=0x100000
	put "$machine/perf" "$2.0=$3" "$2.2=99" "$2.2010=5"
}

# nvidia PERCENT: a card for the double in doubles/nvml.c
nvidia() {
	device nvidia 0000:01:00.0
	char_device nvidia0 195:0
	put "$machine/nvml" init=0 0000:01:00.0=0 minor=0 gpu="$1"
	: >"$machine/nvml/calls"
}

# metrics MAJOR MINOR SIZE [OFFSET:BYTES:NUMBER]...: writes $dev/gpu_metrics
metrics() {
	metrics_size=$3 metrics_head="0:2:$3 2:1:$1 3:1:$2"
	shift 3
	# shellcheck disable=SC2059 # octal escapes
	printf "$(echo "$metrics_head $*" | awk -v size="$metrics_size" '{
		for (i = 1; i <= NF; i++) {
			split($i, field, ":")
			for (j = 0; j < field[2]; j++)
				byte[field[1] + j] = int(field[3] / 256 ^ j) % 256
		}
		for (i = 0; i < size; i++) printf "\\%03o", byte[i] }')" >"$dev/gpu_metrics"
}

users_radeon() {
	gpu amdgpu 0000:03:00.0
	process 100 game
	holds 100 5
	rm -r "$machine/proc/1" # as an ordinary user may see it
}

# busy PERCENT MS: the nanoseconds of work done by then
busy() {
	echo "$(($1 * $2 * 10000)) ns"
}

# An i915 laptop on which pid 100 renders at each percentage in turn, one a line.
steady() {
	gpu i915 0000:00:02.0 8086:9a49
	process 100 "${name:-game}"
	holds 100 5
	loads=$*
	# shellcheck disable=SC2317 # gpubar calls it
	at() {
		[ "$1" != 0 ] || total=0 before=0 left="$loads"
		total=$((total + ($1 - before) * ${left%% *} * 10000)) before=$1
		[ "$1" = 0 ] || left=${left#* }
		fdinfo 100 5 7 "engine-render:$total ns" 'resident-system0:512 MiB'
	}
}

# working DRIVER ID ENGINE: pid 100 keeps it at $load percent, and `sensors MS` runs
working() {
	gpu "$1" "$2"
	process 100 game
	holds 100 5
	engine=$3 load=60
	# shellcheck disable=SC2317 # gpubar calls these
	sensors() { :; }
	# shellcheck disable=SC2317
	at() {
		fdinfo 100 5 1 "engine-$engine:$(busy "$load" "$1")"
		sensors "$1"
	}
}

# A Ryzen whose integrated GPU is at work.
apu() {
	working amdgpu 0000:c1:00.0 gfx
	put "$dev/hwmon/hwmon0" in1_label=vddnb power1_input=45000000
}
