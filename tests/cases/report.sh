# shellcheck shell=sh
# --report, and the machine that ../replay makes of it.

replay() {
	BUILT=$built GPUBAR=$built/gpubar "$tests/replay" "$@"
}

# round_trip FILTER OPTION...: the filter on the replay's lines, if all of their
# figures are the report's
round_trip() {
	filter=$1
	shift
	gpubar --report "$@" >"$scratch/report"
	replay "$scratch/report" >"$scratch/replayed" || echo 'not as in the report'
	jq -c ".devices[0] | $filter" "$scratch/replayed" | flat
}

test_i915_on_the_pmu() {
	steady 10
	pmu i915 20 40
	at() { put "$machine/perf" 20.0=$((40 + $1 / 100)); }
	is '["pmu",42]|["pmu",52]|["pmu",62]' "$(round_trip '[.source, .busy]')"
	is '"fdinfo"|"fdinfo"|"fdinfo"' "$(round_trip .source -b fdinfo)"
}

test_i915_on_fdinfo_with_clients_that_come_and_go() {
	gpu i915 0000:00:02.0
	pmu i915 20 -13
	rm -r "$machine/proc/1"
	process 50 seatd && holds 50 5
	process 100 game && holds 100 5
	process 200 brief && holds 200 5
	at() {
		for pid in 50 100; do fdinfo "$pid" 5 7 "engine-render:$(busy 30 "$1")" 'resident-system0:1 MiB'; done
		[ "$1" -ge 1250 ] || fdinfo 200 5 8 "engine-render:$(busy 5 "$1")"
		[ "$1" != 1250 ] || { rm -r "$machine/proc/200" && process 300 late && holds 300 5 && opened; }
		[ "$1" -lt 1250 ] || fdinfo 300 5 9 "engine-render:$(busy 20 $(($1 + 99999)))"
	}
	is '["partial",35,[100,200]]|["partial",30,[100,300]]|["partial",50,[100,300]]' \
		"$(round_trip '[.scope, .busy, [.processes[].pid]]')"
	has 'not used pmu: permission denied' "$(replay "$scratch/report" -l)"
}

test_xe_beside_a_sleeping_card() {
	gpu amdgpu 0000:04:00.0
	may_suspend suspended 5000
	put "$dev" gpu_busy_percent=0 hwmon/hwmon1/temp1_input=50000
	gpu xe 0000:03:00.0
	may_suspend active 1000
	process 100 game && holds 100 5
	at() {
		fdinfo 100 5 3 "cycles-rcs:$(($1 * 96))" "total-cycles-rcs:$((1000 + $1 * 192))"
		put "$dev/hwmon/hwmon2" energy1_input=0 energy2_input=$((1 + $1 * 20000)) fan1_input=errno=11
	}
	is '[50,20]|[50,20]|[50,20]' "$(round_trip '[.busy, .power_w]')"
	is '' "$(reads 'temp1|busy_percent')"
	is 'dGPU0 50%  dGPU1 off' "$(replay "$scratch/report" -1 -a)"
}

test_amdgpu_at_another_interval() {
	gpu i915 0000:00:02.0
	gpu amdgpu 0000:03:00.0
	mkdir -p "$machine/sys/class/kfd/kfd/proc/100"
	put "$dev" gpu_busy_percent=80 mem_info_vram_used=100 mem_info_vram_total=500
	put "$dev/hwmon/hwmon4" temp1_input=61000 pwm1=51 in1_label=vddnb
	is '["igpu",80,61,20]' "$(round_trip '[.kind, .busy, .temperature_c, .fan_percent]' -d card1 -i 2 | sed 's/.*|//')"
}

test_nvml() {
	nvidia 0
	process 100 blender
	put "$machine/nvml" decoder=15 used_mib=5000 clock=1800 new_celsius=66 milliwatts=120500 pid=100
	at() { put "$machine/nvml" gpu=$(($1 == 1250 ? -15 : 40 + $1 / 100)); }
	is '[42,5242880000,66,40]|[62,5242880000,66,40]' \
		"$(round_trip '[.busy, .memory_used_bytes, .temperature_c, .processes[0].busy]' | sed 's/|.*|/|/')"
	has 'nvmlDeviceGetUtilizationRates 15' "$(grep ' fail ' "$scratch/report")"
}

test_an_npu_and_a_platform_device() {
	npu intel_vpu 0000:00:0b.0
	npu_dir=$dev
	gpu panfrost ff9a0000.gpu
	put "$dev" profiling=1 devfreq/ff9a0000.gpu/cur_freq=600000000
	at() { put "$npu_dir" npu_busy_time_us=$(($1 * 900)); }
	is '90|90|90' "$(round_trip .busy)"
}

test_a_report_skips_the_clients_that_a_bar_would_and_so_does_its_replay() {
	gpu newcomer 0000:05:00.0
	process 100 job && holds 100 5
	put "$machine/proc/100" cpu=7
	at() { fdinfo 100 5 1 "engine-render:$(busy 50 $(($1 > 1250 ? $1 - 1250 : 0)))"; }
	is '0|0|0' "$(json .busy -n 3)"
	as_a_bar=$(reads fdinfo/5)
	: >"$machine/reads"
	is '0|0|0' "$(round_trip .busy)"
	is "$as_a_bar" "$(reads fdinfo/5)"
	has ' call proc/100/cpu ' "$(cat "$scratch/report")"
}

test_it_names_no_process_user_host_or_bus() {
	steady 30
	pmu i915 20 -13
	process 100 secret-game
	at() { fdinfo 100 5 7 client-name:secret-tab "engine-render:$(busy 30 "$1")"; }
	# As under Hyper-V, where a device's path has a UUID in it.
	mv "$machine/sys/devices/pci" "$machine/sys/devices/secret-uuid"
	ln -s secret-uuid "$machine/sys/devices/pci"
	gpubar --report >"$scratch/report"
	is 'gpubar report 1' "$(head -n 1 "$scratch/report")"
	has "on Linux $(uname -r)" "$(sed -n 2p "$scratch/report")"
	has 'not used pmu' "$(cat "$scratch/report")"
	is '' "$(grep -F -e secret -e "$scratch" -e "$built" "$scratch/report")"
}

# crowded CLIENTS: an xe card, on which three of them work
crowded() {
	gpu xe 0000:03:00.0
	pids=$(seq $((100130 - $1)) 100129)
	for pid in $pids; do process "$pid" client && holds "$pid" 25; done
	# shellcheck disable=SC2317 # gpubar calls it
	at() {
		for pid in $pids; do
			set -- "$1"
			for region in system gtt vram0 stolen; do
				for key in total shared active resident purgeable; do
					case $region:$key in
					gtt:[tr]* | vram0:[tsr]*) set -- "$@" "$key-$region:	$pid KiB" ;;
					*) set -- "$@" "$key-$region:	0" ;;
					esac
				done
			done
			for engine in rcs vcs vecs bcs ccs; do
				set -- "$@" "cycles-$engine:	$((pid > 100126 ? $1 * 1920 : 0))" \
					"total-cycles-$engine:	$((7655183225 + pid + $1 * 19200))" "engine-capacity-$engine:	1"
			done
			(shift && fdinfo "$pid" 25 "$pid" "$@")
		done
	}
}

test_a_desktops_report_can_be_pasted() {
	crowded 30
	is '30|30|30' "$(round_trip .busy)"
	between 1 65000 "$(wc -c <"$scratch/report")"
	is '' "$(grep attach "$scratch/report")"
	figure "$(wc -c <"$scratch/report") bytes for 30 clients"
}

test_a_longer_report_says_to_attach_it() {
	crowded 64
	has attach "$(gpubar --report 2>&1 >"$scratch/report")"
	has 'attach that file.|end of report' "$(tail -n 2 "$scratch/report" | flat)"
}

test_a_pasted_report_is_read_and_a_damaged_one_is_refused() {
	steady 30
	gpubar --report >"$scratch/report"
	pasted() {
		sed "$1" "$scratch/report" >"$scratch/pasted"
		{ replay "$scratch/pasted" >/dev/null; } 2>&1
		echo "exit $?"
	}
	# shellcheck disable=SC2016 # sed's
	for edit in 's/$/\r/' 's/^/>     /' '1s/^/It reads 0:\n```\n/; $s/$/\n```/' '1s/^/\xef\xbb\xbf/' \
		'1s/^/gpubar report below:\n/' '1s/^/gpubar report 2\nHere: /; $s/$/```/' '/^[0-9]/s/ /\t/'; do
		is 'exit 0' "$(pasted "$edit")"
	done
	is 'replay: the report is cut short|exit 2' "$(pasted 20q | flat)"
	has 'needs a newer replay' "$(pasted '1s/1/2/')"
	has 'not the output of gpubar --report' "$(pasted 1d)"
	has 'leads out of the machine' "$(pasted 's,/power/,/../,')"
	# shellcheck disable=SC2016 # sed's
	has 'has 2 reports' "$(pasted '$r'"$scratch/report")"
	has 'has 2 reports' "$(pasted "20r$scratch/report")"
	has 'exit 1' "$(pasted 's/"busy":30.0/"busy":31.0/')"
}

# Each is some records, between semicolons. % is a way from the machine to $outside.
hostile_records() {
	for kind in read has call 'fail' driver device holder uses; do
		for text in 2 "1 1 1" '226:0 5 0'; do
			echo "$kind /sys/%/kept $text"
			echo "$kind perf/%/new $text"
		done
	done
	cat <<-'END'
		device /sys/class/drm/x/device ../%
		device /sys/class/drm/x/device ..;read /sys/class/drm/x/device/../lib/new 1
		read /sys/class/drm/./dev 1:1;device /sys/class/drm/./device a
		driver /sys ..;read /sys/driver/new 1
		driver /sys/devices/a ../../%;read /sys/devices/a/driver/new 1
		holder /proc/1/fd/1 1:1 0 0;read /proc/1/fd/1/new 1
		holder /proc/1/fd/1 ../%/kept 0 0
		holder /proc/1/fd/1 1:1 0 0;fail /proc/1/fd/1/kept 2
		device /sys/class/a b;driver /sys/devices/b/subsystem c;read /sys/class/a/subsystem/driver/new 1
		uses /dev/nvidia0 x[$(touch%/new)] 0 0
		read lib/libnvidia-ml.so.1 1
		read disabled 1
	END
}

test_a_hostile_report_is_refused_and_changes_nothing_outside_its_folder() {
	outside=$scratch/outside
	put "$outside" kept=1
	mkdir "$scratch/tmp"
	export TMPDIR="$scratch/tmp"
	for gap in ' ' '\t'; do
		hostile_records | while read -r records; do
			{
				printf 'gpubar report 1\ngpubar 0.2.0\n1.000000000 wake tick\n'
				echo "$records" | tr ';' '\n' | sed "s,%,../../../../../../../..$outside,g; s/^/1.000000001 /; s/ /$gap/g"
				echo 'end of report'
			} >"$scratch/hostile"
			replay "$scratch/hostile" -1 >/dev/null 2>&1
			is "$records: 2" "$records: $?"
		done
	done
	is "$outside/kept:1" "$(grep -r '' "$outside" "$scratch/tmp")"
	is '' "$(ls "$scratch/tmp")"
}

test_a_key_that_is_newer_than_the_report_is_told_by_its_path() {
	steady 95
	gpubar --report -f other -c 50 >"$scratch/report"
	has '"text":"other","class":"critical"' "$(cat "$scratch/report")"
	replay "$scratch/report" >/dev/null
	is 0 $?
	# As if only processes and engines had a busy, in an older release.
	sed -i 's/"all","busy":95.0/"all"/' "$scratch/report"
	replay "$scratch/report" >/dev/null
	is 0 $?
	sed -i 's/"class":"render"/"class":"video"/' "$scratch/report"
	has '"class": "video"' "$(replay "$scratch/report" 2>&1)"
}

test_each_stored_report_replays_to_its_figures() {
	for report in "$tests"/reports/*.txt; do
		is '' "$({ replay "$report" >/dev/null; } 2>&1 || echo "$report differs")"
	done
}
