# shellcheck shell=sh
# The sysfs files of real GPUs, which are not part of the project.

test_real_machines_read_as_expected() {
	machines=$tests/../../shared/machines
	[ -x "$machines/check" ] || skip 'there is no ../shared/machines'
	unset LD_LIBRARY_PATH # they have no NVML
	# Each takes 3 s of waiting, so they run side by side.
	for expected in "$machines"/*/expected; do
		"$machines/check" --more "$built/gpubar" "${expected%/*}" 2>/dev/null &
		sleep 0.3
	done >"$scratch/results"
	wait
	is '' "$(grep ^SHORT "$scratch/results")"
	between 1 99999 "$(grep -c '^held ' "$scratch/results")"
	figure "$(grep -c '^held ' "$scratch/results") values"
}
