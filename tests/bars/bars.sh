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

# start_waybar [MODULES [STYLE]]: their config, less the bar's own keys
start_waybar() {
	start_sway
	modules=${1:-$(cat "$top/contrib/waybar.jsonc")}
	printf '{ "height": 34, "modules-left": [%s],\n%s\n}\n' \
		"$(echo "$modules" | grep -o '^"custom/[a-z0-9]*"' | paste -sd ,)" "$modules" >config
	cat - "$top/contrib/waybar.css" >style.css <<-END
		* { font-family: "DejaVu Sans Mono", FontAwesome; font-size: 20px; }
		window#waybar { background: #000000; color: #ffffff; }
		${2:-}
	END
	spawn env WAYLAND_DISPLAY=wayland-1 GDK_BACKEND=wayland dbus-run-session waybar -c config -s style.css
}

hover() {
	xdotool mousemove 50 14 sleep 0.3 mousemove 52 15
}

test_waybar() {
	start_waybar
	follows_the_load waybar
	toggles click 50
	steps 50

	area=640x560+0+0
	hover
	shows '<b>&%.F#.*mpv +12%.*dGPU +asleep'
	echo firefox >laptop/proc/812/comm
	shows firefox
	xdotool mousemove 500 700

	leaves_none_behind kill_bar waybar USR2
	shows 'GPU +42%'
	leaves_none_behind kill_bar waybar
}

test_waybar_marks_an_estimate() {
	# The device never sleeps and has raised its clock, for someone out of sight.
	gt=laptop/sys/devices/pci/0000:00:02.0/tile0/gt0
	mkdir $gt/gtidle
	for pair in gtidle/idle_residency_ms=5000 freq0/min_freq=300 freq0/cur_freq=1040 freq0/rp0_freq=1300; do
		echo "${pair#*=}" >"$gt/${pair%=*}"
	done
	echo 2 >laptop/load
	rm -r laptop/proc/1
	start_waybar
	shows 'GPU +[~-]100%'
	area=640x600+0+0
	hover
	shows 'An estimate, at most 100%: the device.*For an exact figure'
	keep waybar-estimate
}

test_waybar_gives_each_module_its_own_clicks() {
	snippet=$(cat "$top/contrib/waybar.jsonc")
	start_waybar "$snippet,
$(echo "$snippet" | sed "s/custom.gpu/&2/; s/11/14/; s/12/15/; s/13/16/; s/{label} {busy:4~}{[^']*/second/")"
	shows 'GPU +42%.*GPU +42%'
	click 180
	shows 'GPU +42% +second'
	click 50 4
	shows 'dGPU +off +second'
	click 180
	shows 'dGPU +off +iGPU +42%'
}

test_waybar_shows_a_typo() {
	start_waybar "$(sed 's/{busy/{bussy/' "$top/contrib/waybar.jsonc")"
	shows 'unknown placeholder .bussy'
	is '#E5484D' "$(colors)"
}

# looks THEME BACKGROUND TEXT: with a history, if the picture is kept
looks() {
	echo firefox >laptop/proc/812/comm
	echo 12 >laptop/load
	start_waybar '' "* { font-size: 14px; text-shadow: none; } window#waybar, tooltip { background: $2; color: $3; }
		tooltip label { color: $3; padding: 4px; }"
	[ -z "${SCREENSHOTS:-}" ] || for load in 0 0 20 35 50 45 60 70 75 90 99 99 80 60 45 55 65 75 70 50 45 60 66; do
		[ $load = 0 ] || echo $load >laptop/game
		sleep 2
	done
	echo 62 >laptop/game
	area=420x445+0+0
	hover
	shows 'Radeon.*62%.*23%.*6.2.*88.*67.C.*1450 rpm.*Cyberpunk2077.*Iris.*mpv'
	has '#C77700' "$(colors)"
	keep "tooltip-$1"
}

test_waybar_tooltip_on_dark() {
	looks dark '#1e1e2e' '#cdd6f4'
}

test_waybar_tooltip_on_light() {
	ink='-evaluate-sequence min'
	looks light '#eff1f5' '#4c4f69'
}

# example N: that block of code in the gallery
example() {
	awk -v wanted="$1" '/^```/ { inside = !inside; count += inside; next } inside && count == wanted' \
		"$top/docs/gallery.md"
}

# exhibit N NAME PATTERN
exhibit() {
	area=480x34+0+0
	start_waybar "$(example "$1")"
	shows "$3"
	keep "gallery-$2"
}

test_gallery_minimal() {
	exhibit 1 minimal 'GPU 42%'
}

test_gallery_icon() {
	echo 62 >laptop/game
	exhibit 2 icon '67.C 2.3/2.4GHz 88/100W'
}

test_gallery_colors() {
	echo 95 >laptop/game
	area=480x34+0+0
	start_polybar "$(example 3)"
	shows '95% 67.C 96.C'
	is '#C77700 #E5484D' "$(colors)"
	keep gallery-colors
}

test_gallery_memory() {
	echo 62 >laptop/game
	exhibit 4 memory 'VRAM.*6.2/8.?GiB'
}

test_gallery_awake() {
	area=480x34+0+0
	start_waybar "$(example 5)"
	shows 'iGPU +42%$'
	echo 62 >laptop/game
	shows 'iGPU +42% +dGPU +62%'
	keep gallery-awake
}

test_gallery_format_icons() {
	echo 62 >laptop/game
	exhibit 6 icons '62% high'
}

test_swaybar() {
	area=1024x40+0+0
	start_sway "$(bar_block "$(cat "$top/contrib/swaybar.conf")")"
	follows_the_load swaybar
	toggles click 970
	steps 970
	leaves_none_behind swaymsg reload
	shows 'GPU +42%'
	leaves_none_behind kill_bar swaybar
}

test_i3bar() {
	start_i3 "$(cat "$top/contrib/i3bar.conf")"
	follows_the_load i3bar
	toggles click 970
	leaves_none_behind i3-msg restart
	shows 'GPU +42%'
	leaves_none_behind kill_bar i3bar
}

test_i3status_merged() {
	mkdir i3status
	printf '%s\n' 'order += "time"' 'time {' 'format = "Friday %H:%M"' '}' >i3status/config
	start_i3 "$(cat "$top/contrib/i3status.conf")"
	follows_the_load i3status
	shows 'GPU +42%.*Friday'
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

start_polybar() {
	cat >bar.ini <<-END
		[bar/top]
		height = 34
		background = #000000
		foreground = #ffffff
		padding-left = 1
		font-0 = DejaVu Sans Mono:size=15;3
		modules-left = gpu
		$1
	END
	spawn polybar -q -c bar.ini top
}

test_polybar() {
	start_polybar "$(cat "$top/contrib/polybar.ini")"
	follows_the_load polybar
	toggles click 50
	steps 50
	leaves_none_behind kill_bar polybar USR1
	shows 'GPU +42%'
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
	steps 440
	leaves_none_behind tmux -S "$scratch/tmux" kill-server
}

test_xmobar() {
	spawn dbus-run-session xmobar -f "xft:${font% *}:size=15" -B '#000000' -F '#ffffff' -p 'TopH 34' "$top/contrib/xmobarrc"
	follows_the_load xmobar
	toggles click 50
	steps 50
	leaves_none_behind kill_bar xmobar
}

test_yambar() {
	start_sway
	{
		printf '%s\n' 'bar:' '  height: 34' '  location: top' '  background: 000000ff' '  margin: 10' \
			"  font: ${font% *}:size=15" '  left:'
		sed "s/^/    /; s,/usr/local/bin,$scratch/bin," "$top/contrib/yambar.yml"
	} >yambar.yml
	spawn env WAYLAND_DISPLAY=wayland-1 yambar -b wayland -c yambar.yml
	follows_the_load yambar
	toggles click 50
	steps 50
	leaves_none_behind kill_bar yambar
}

# It has one colour, and takes no clicks.
test_dwm() {
	spawn dwm
	spawn "$top/contrib/dwm.sh"
	area=120x18+904+0
	for load in 42 95; do
		echo $load >laptop/load
		shows "GPU +$load%"
	done
	keep dwm
}
