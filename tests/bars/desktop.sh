# shellcheck shell=sh disable=SC2154 # run and lib.sh set $top and $scratch
# A private X server and a simulated laptop, and ways to look at the screen.

awkward='<b>&%{F#f00}<fc=red>'

spawn() {
	"$@" &
	started="$! $started"
}

# eventually COMMAND...
eventually() {
	deadline=$(($(date +%s) + ${PATIENCE:-40}))
	until "$@"; do
		[ "$(date +%s)" -lt $deadline ] || return 1
		sleep 0.5
	done
}

set_up() {
	started='' area=960x40+0+0
	cd "$scratch" || exit
	mkdir -m 700 bin run laptop
	export HOME="$scratch" XDG_RUNTIME_DIR="$scratch/run" XDG_CONFIG_HOME="$scratch" \
		PATH="$scratch/bin:$PATH" LC_ALL=C.UTF-8 SHELL=/bin/sh OMP_THREAD_LIMIT=1 NO_AT_BRIDGE=1
	unset WAYLAND_DISPLAY SWAYSOCK I3SOCK TMUX DBUS_SESSION_BUS_ADDRESS
	cat >bin/gpubar <<-END
		#!/bin/sh
		echo \$\$ >>"$scratch/pids"
		export UMOCKDEV_DIR="$scratch/laptop" LD_PRELOAD=libumockdev-preload.so.0
		exec "$top/gpubar" --proc "$scratch/laptop/proc" "\$@"
	END
	chmod +x bin/gpubar
	echo 42 >laptop/load
	spawn "$top/tests/laptop" "$scratch/laptop" "$awkward"
	spawn Xvfb -displayfd 3 -screen 0 1024x768x24 -nolisten tcp 3>display
	eventually test -s display -a -e laptop/ready || exit
	DISPLAY=:$(cat display)
	export DISPLAY
	# X starts afresh whenever its last client leaves, so one has to stay.
	spawn xdotool sleep 600
}

tear_down() {
	[ ! -e "$scratch/failed" ] || keep "failed-$test_name" 1024x768+0+0
	for pid in $started; do
		# dbus-run-session does not pass a signal on.
		# shellcheck disable=SC2046 # a list
		kill "$pid" $(pgrep -P "$pid") 2>/dev/null
	done
	wait
	# A copy that --poll has left is no child of the test's.
	for pid in $(pgrep -x gpubar); do
		! grep -qsF "$scratch/laptop" "/proc/$pid/cmdline" || kill "$pid"
	done
}

# keep NAME [AREA]
keep() {
	[ -z "${SCREENSHOTS:-}" ] ||
		import -window root -crop "${2:-$area}" +repage -strip "$SCREENSHOTS/$1.png"
}

# Whether the text in $area matches the pattern.
reads() {
	import -window root -crop "$area" +repage shot.png
	# A glyph that is misread at one size is mostly read at another.
	zoom=$(((${zoom:-0} + 1) % 6))
	# shellcheck disable=SC2086 # options that make the text dark
	convert shot.png -separate ${ink:--evaluate-sequence max -negate} -resize $((150 + zoom * 50))% \
		-bordercolor white -border 20 text.png
	seen=$(tesseract text.png - --psm 6 -c tessedit_do_invert=0 2>/dev/null | flat)
	echo "$seen" | grep -qE "$1"
}

shows() {
	eventually reads "$1" && seen=$1
	is "$1" "$seen"
	[ "$1" = "$seen" ] || exit
}

# The colours of the last look that a class, or the awkward name, could bring.
colors() {
	convert shot.png -depth 8 -unique-colors txt: | grep -oE '#(C77700|E5484D|FF0000|F1C40F|EB4D4B|DC322F|D7AEFB)' | sort -u | xargs
}

# follows_the_load NAME [COLOUR_AT_95]: only the color filter turns red for load
follows_the_load() {
	for step in 42: '75:#C77700' "95:${2:-#C77700}" 42:; do
		echo "${step%:*}" >laptop/load
		shows "GPU +${step%:*}%"
		is "${step#*:}" "$(colors)"
		[ "${step%:*}" != 75 ] || keep "$1"
	done
}

# warns_of_heat NAME AMBER: and of no load
warns_of_heat() {
	for step in 42:51: 95:51: "95:88:$2" 42:51:; do
		echo "${step%%:*}" >laptop/load
		celsius=${step#*:}
		echo "${celsius%:*}000" >laptop/sys/class/hwmon/hwmon0/temp1_input
		[ -n "${step##*:}" ] || shows "${step%%:*}% +51.C +0.5GiB"
		eventually has_colors "${step##*:}"
		is "${step##*:}" "$(colors)"
		[ "$step" != 95:51: ] || keep "$1"
	done
}

# alarms NAME BUSY RED: the colours of a game, and of its hot spot at the limit
alarms() {
	echo 99 >laptop/game
	shows 'dGPU +99%|99% +67'
	is "$2" "$(colors)"
	keep "$1-busy"
	echo 110000 >laptop/sys/devices/pci/0000:03:00.0/hwmon/hwmon0/temp2_input
	eventually has_colors "$3"
	is "$3" "$(colors)"
	keep "$1-hot"
}

has_colors() {
	import -window root -crop "$area" +repage shot.png
	[ "$(colors)" = "$1" ]
}

# toggles COMMAND...: the other format has the top process, which must be text
toggles() {
	"$@"
	# The % is often misread; a bar that took the tag would not show the rest.
	shows '42% (51.C )?<b>&.{1,3}F ?#f[0O@o]{2}'
	keep "${test_name#test_}-name"
	is '' "$(colors)"
	"$@"
	eventually lacks '<b>' || fail "the name stays: $seen"
}

lacks() {
	! reads "$1"
}

click() {
	xdotool mousemove "$1" 14 sleep 0.2 mousemove "$1" 15 click "${2:-1}" sleep 0.2 mousemove 500 700
}

# steps X: the wheel leads to the card and back, past the NPU that sleeps
steps() {
	for step in '5:dGPU +off' 5:42% '4:dGPU +off' 4:42%; do
		click "$1" "${step%%:*}"
		shows "${step#*:}"
	done
}

signal_gpubar() {
	kill -USR1 "$(tail -n 1 pids)"
}

has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# leaves_none_behind COMMAND...: it ends the bar, or makes it start anew
leaves_none_behind() {
	copy=$(tail -n 1 pids)
	has_ended "$copy" && fail 'gpubar ended early'
	sleep 2.5 # until it has nothing more to print
	"$@"
	eventually has_ended "$copy"
	is 0 $?
}
