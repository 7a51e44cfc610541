# shellcheck shell=sh
# ../hardware, beside stand-ins for the vendors' tools. kernel/load.sh runs it
# beside the real intel_gpu_top.

# tool NAME LINE: a program that prints that line
tool() {
	put "$scratch/bin" "$1=$(printf "#!/bin/sh\necho '%s'" "$2")"
	chmod +x "$scratch/bin/$1"
}

hardware() {
	put "$scratch/bin" gpubar="$(printf '#!/bin/sh\nLD_PRELOAD=libumockdev-preload.so.0 exec %s "$@"' \
		"$built/gpubar --proc $machine/proc")"
	chmod +x "$scratch/bin/gpubar"
	PATH=$scratch/bin:$PATH "$tests/hardware" "$scratch/bin/gpubar" 1 || echo "exit $?"
}

test_it_fails_with_no_gpu_or_no_tool() {
	is 'FAIL there is no GPU to test|0 passed, 1 failed|exit 1' "$(hardware | flat)"
	gpu panfrost ff9a0000.gpu
	has 'FAIL none of nvidia-smi, intel_gpu_top and amdgpu_top is installed' "$(hardware)"
}

test_each_value_gets_both_figures_and_a_verdict() {
	nvidia 42
	put "$machine/nvml" used_mib=1024 celsius=66
	tool nvidia-smi '44, 1024, 8192, 80, [N/A], 1800'
	is 'ok render: gpubar 42.0, nvidia-smi 44.0|ok memory_mib: gpubar 1024.0, nvidia-smi 1024.0|ok total_mib: gpubar 8192.0, nvidia-smi 8192.0|FAIL temperature_c: gpubar 66.0, nvidia-smi 80.0|FAIL frequency_mhz: gpubar n/a, nvidia-smi 1800.0|3 passed, 2 failed|exit 1' \
		"$(hardware | sed 's/  *0000:01:00.0//; s/ (.*//' | flat)"
}

test_amdgpu_top() {
	gpu amdgpu 0000:03:00.0
	rm -r "$machine/proc/1"
	process 100 shell
	put "$dev" gpu_busy_percent=70 hwmon/hwmon1/temp1_input=61000
	tool amdgpu_top '{"devices":[{"gpu_activity":{"GFX":{"value":66}},"Sensors":{"Edge Temperature":{"value":61}}}]}'
	is 'ok   0000:03:00.0 busy: gpubar ~70.0, amdgpu_top 66.0 (may differ by 20)|2 passed, 0 failed' "$(hardware | sed 2d | flat)"
}
