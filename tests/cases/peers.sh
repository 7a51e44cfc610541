# shellcheck shell=sh
# Copies with the same --signal, as waybar runs on several monitors. In real time.

two_gpus() {
	gpu i915 0000:00:02.0
	gpu amdgpu 0000:03:00.0
	mkdir -m 700 "$scratch/run"
	export XDG_RUNTIME_DIR="$scratch/run"
	# shellcheck disable=SC2317 # the tests call it
	copy() { start -i 100ms -f 'main {pin|or:}{label}' -F 'alt {pin|or:}{label}' "$@"; }
}

tear_down() {
	# shellcheck disable=SC2086 # a list
	kill ${copies:-} 2>/dev/null
}

# monitor NAME SIGNAL
monitor() {
	copy --signal "$2" >"$scratch/$1" &
	copies="${copies:-} $!"
	eventually test -s "$scratch/$1"
}

ends_with() {
	[ "$(tail -n 1 "$scratch/$1")" = "$2" ]
}

# first_line SIGNAL
first_line() {
	(copy --signal "$1" -1)
}

test_a_copy_that_starts_after_a_click_shows_the_same() {
	two_gpus
	monitor left 11
	kill -s RTMIN+11 $! && kill -s RTMIN+12 $!
	eventually ends_with left 'alt *dGPU'
	sleep 0.2
	is 'alt *dGPU' "$(first_line 11)"
	is 'main iGPU' "$(first_line 14)"
	is 600 "$(stat -c %a "$scratch"/run/*)"
	unset XDG_RUNTIME_DIR
	is 'main iGPU' "$(first_line 11)"
}

test_a_signal_to_one_copy_or_to_all_switches_each_once() {
	two_gpus
	monitor left 11
	monitor right 11
	kill -USR1 $!
	eventually ends_with left 'alt iGPU'
	# shellcheck disable=SC2086 # a list
	kill -USR1 $copies
	eventually ends_with left 'main iGPU'
	sleep 0.5
	for side in left right; do
		is 'main iGPU|alt iGPU|main iGPU' "$(uniq "$scratch/$side" | flat)"
	done
}

test_a_link_is_neither_read_nor_written_through() {
	two_gpus
	monitor left 11
	kill -USR1 $!
	eventually ends_with left 'alt iGPU'
	file=$(echo "$scratch"/run/*)
	echo '1 1 ' >"$scratch/target"
	ln -sf "$scratch/target" "$file"
	is 'main iGPU' "$(first_line 11)"
	kill -USR1 $!
	eventually test ! -L "$file"
	is '1 1 ' "$(cat "$scratch/target")"
}

test_a_file_that_is_damaged_or_that_others_can_write_is_ignored() {
	two_gpus
	monitor left 11
	kill -USR1 $!
	eventually ends_with left 'alt iGPU'
	file=$(echo "$scratch"/run/*)
	echo '1 1 0000:03:00.0' >"$file"
	is 'alt *dGPU' "$(first_line 11)"
	chmod 666 "$file"
	is 'main iGPU' "$(first_line 11)"
	chmod 600 "$file"
	if chown 65533 "$file" 2>/dev/null; then
		is 'main iGPU' "$(first_line 11)"
		chown "$(id -u)" "$file"
	fi
	for text in '' '1 1' '1 1 0000:03' '1 2 \n' '1 1 a b\n' '1 1 \nmore\n' '\0\377\n' \
		'18446744073709551615 1 \n' "1 1 $(printf %0300d 0)\n"; do
		printf %b "$text" >"$file"
		is 'main iGPU' "$(first_line 11)"
	done
	rm "$file" && mkfifo -m 600 "$file"
	is 'main iGPU' "$(first_line 11)"
}
