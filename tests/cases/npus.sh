# shellcheck shell=sh
# The loads of NPUs.

test_intels_npu_counts_microseconds() {
	npu intel_vpu 0000:00:0b.0
	may_suspend suspended 10
	put "$dev" npu_busy_time_us=979473 npu_memory_utilization=68714496 npu_current_frequency_mhz=1900
	at() {
		[ "$1" != 1250 ] || put "$dev" power/runtime_status=active npu_busy_time_us=1229473
		[ "$1" != 2250 ] || put "$dev" power/runtime_status=suspended npu_busy_time_us=1629473
		[ "$1" != 3250 ] || put "$dev" power/runtime_active_time=5000 npu_busy_time_us=1729473
	}
	is '["asleep",0,null,68714496]|["active",25,1900,68714496]|["active",40,null,68714496]|["active",10,null,68714496]' \
		"$(json '[.state, .busy, .frequency_mhz, .memory_used_bytes]' -n 4)"
}

test_amds_npu_has_its_load_from_the_gpus_firmware() {
	apu
	metrics 3 0 264 46:2:10 52:2:73 60:2:65535
	gpu_dir=$dev
	npu amdxdna 0000:c2:00.1
	may_suspend active 5000
	is '[73,true,"sysfs",null]' "$(json '[.busy, .estimated, .source, .note]' -1 -d npu)"
	may_suspend suspended
	is 'NPU off' "$(gpubar -1 -d npu)"
	# The driver's own counters are better.
	may_suspend active 5000
	process 101 llm
	holds 101 3
	sensors() { fdinfo 101 3 1 "engine-npu-amdxdna:$(busy 20 "$1")"; }
	is '[20,false]' "$(json '[.busy, .estimated]' -1 -d npu)"
	rm -r "$machine/proc/101" "$machine/reads"
	sensors() { :; }
	dev=$gpu_dir
	may_suspend active 5000
	has 'left to sleep' "$(json .note -1 -d npu)"
	put "$dev" power/runtime_suspended_time=0
	has 'left to sleep' "$(json .note -n 3 -d npu)"
	is '' "$(reads gpu_metrics)"
	put "$dev" drm/card0/card0-eDP-1/status=connected
	is '73|73|73' "$(json .busy -n 3 -d npu)"
}
