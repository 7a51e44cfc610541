# shellcheck shell=sh disable=SC2154,SC2034 # desktop.sh shares its variables

font='DejaVu Sans Mono 15'

# start_sway [LINE...]: in a window that fills the X screen, so that it has a pointer
start_sway() {
	printf '%s\n' 'xwayland disable' 'swaybg_command -' "$@" >sway.conf
	spawn env WLR_BACKENDS=x11 WLR_RENDERER=pixman sway -c sway.conf
	SWAYSOCK=$XDG_RUNTIME_DIR/sway-ipc.$(id -u).$!.sock
	export SWAYSOCK
	eventually test -S run/wayland-1 || exit
}

bar_block() {
	printf '%s\n' 'bar {' 'position top' "font pango:$font" 'workspace_buttons no' \
		'tray_output none' "$1" '}'
}

start_i3() {
	area=1024x40+0+0
	{ echo '# i3 config file (v4)' && echo "font pango:$font" && bar_block "$1"; } >i3.conf
	spawn i3 -c i3.conf
}

# The bar is the parent of the last gpubar, or further up.
kill_bar() {
	pid=$(tail -n 1 pids)
	while [ "$(cat "/proc/$pid/comm")" != "$1" ]; do
		pid=$(awk '/^PPid/ { print $2 }' "/proc/$pid/status")
		[ "${pid:-0}" -gt 1 ] || { fail "no $1 above gpubar" && return; }
	done
	kill "-${2:-KILL}" "$pid"
}

start_waybar() {
	start_sway
	printf '{ "height": 34, "modules-left": ["custom/gpu"],\n%s\n}\n' "$(cat "$top/contrib/waybar.jsonc")" >config
	cat - "$top/contrib/waybar.css" >style.css <<-END
		* { font-family: "DejaVu Sans Mono"; font-size: 20px; }
		window#waybar { background: #000000; color: #ffffff; }
	END
	spawn env WAYLAND_DISPLAY=wayland-1 GDK_BACKEND=wayland dbus-run-session waybar -c config -s style.css
}

test_waybar() {
	start_waybar
	follows_the_load waybar
	toggles click 50

	area=640x360+0+0
	xdotool mousemove 50 14 sleep 0.3 mousemove 52 15
	shows '<b>&%.F#.*mpv +12%.*dGPU off'
	echo firefox >laptop/proc/812/comm
	shows firefox
	keep waybar-tooltip
	xdotool mousemove 500 700

	leaves_none_behind kill_bar waybar USR2
	shows 'GPU 42%'
	leaves_none_behind kill_bar waybar
}

test_waybar_marks_an_estimate() {
	# The device never sleeps and runs at 80% of its clock, for someone out of sight.
	gt=laptop/sys/devices/pci/0000:00:02.0/tile0/gt0
	mkdir $gt/gtidle
	for pair in gtidle/idle_residency_ms=0 freq0/min_freq=300 freq0/cur_freq=1040 freq0/rp0_freq=1300; do
		echo "${pair#*=}" >"$gt/${pair%=*}"
	done
	echo 2 >laptop/load
	rm -r laptop/proc/1
	start_waybar
	shows 'GPU [~-]80%'
	area=1024x400+0+0
	xdotool mousemove 50 14 sleep 0.3 mousemove 52 15
	shows 'An estimate: the device did more.*For an exact figure'
	keep waybar-estimate
}

test_swaybar() {
	area=1024x40+0+0
	start_sway "$(bar_block "$(cat "$top/contrib/swaybar.conf")")"
	follows_the_load swaybar
	toggles click 970
	leaves_none_behind swaymsg reload
	shows 'GPU 42%'
	leaves_none_behind kill_bar swaybar
}

test_i3bar() {
	start_i3 "$(cat "$top/contrib/i3bar.conf")"
	follows_the_load i3bar
	toggles click 970
	leaves_none_behind i3-msg restart
	shows 'GPU 42%'
	leaves_none_behind kill_bar i3bar
}

test_i3status_merged() {
	mkdir i3status
	printf '%s\n' 'order += "time"' 'time {' 'format = "Friday %H:%M"' '}' >i3status/config
	start_i3 "$(cat "$top/contrib/i3status.conf")"
	follows_the_load i3status
	shows 'GPU 42%.*Friday'
	leaves_none_behind kill_bar i3bar
}

test_i3blocks() {
	start_i3 "status_command exec i3blocks -c $top/contrib/i3blocks.conf"
	follows_the_load i3blocks
	# Debian's 1.4 gives a persistent block no clicks.
	toggles signal_gpubar
	leaves_none_behind kill_bar i3blocks
}

test_i3blocks_one_shot() {
	sed 's/exec gpubar/& -1/; s/persist/2/' "$top/contrib/i3blocks.conf" >blocks.conf
	start_i3 "status_command exec i3blocks -c $scratch/blocks.conf"
	follows_the_load i3blocks
}

test_polybar() {
	cat - "$top/contrib/polybar.ini" >bar.ini <<-END
		[bar/top]
		height = 34
		background = #000000
		foreground = #ffffff
		padding-left = 1
		font-0 = DejaVu Sans Mono:size=15;3
		modules-left = gpu
	END
	spawn polybar -q -c bar.ini top
	follows_the_load polybar
	toggles click 50
	leaves_none_behind kill_bar polybar USR1
	shows 'GPU 42%'
	leaves_none_behind kill_bar polybar
}

test_lemonbar() {
	spawn "$top/contrib/lemonbar.sh" -g 1024x34 -B '#000000' -F '#ffffff' -f 10x20
	script=$!
	follows_the_load lemonbar
	toggles signal_gpubar
	leaves_none_behind kill -KILL "$(pgrep -P $script -x lemonbar)"
}

test_tmux() {
	{ printf 'set -g %s\n' 'mouse on' 'status-position top' 'status-left ""' 'window-status-current-format ""' \
		'status-style bg=black' 'terminal-features *:RGB' 'destroy-unattached on' &&
		cat "$top/contrib/tmux.conf"; } >tmux.conf
	spawn xterm -fa "${font% *}" -fs 15 -bg black -fg white -geometry 40x3+0+0 \
		-e tmux -u -S "$scratch/tmux" -f tmux.conf new cat
	area=520x28+0+0
	follows_the_load tmux
	toggles click 440
	leaves_none_behind tmux -S "$scratch/tmux" kill-server
}
