# shellcheck shell=sh disable=SC2154,SC2034 # desktop.sh shares its variables

font='DejaVu Sans Mono 15'
white='-evaluate-sequence min -level 40%,90% -negate' # the ink of white text on a colour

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
	[ -n "${tile:-}" ] || ink=${ink:-$white}
	modules=${1:-$(cat "$top/contrib/waybar.jsonc")}
	printf '{ "height": 34, "modules-left": [%s],\n%s\n}\n' \
		"$(echo "$modules" | grep -o '^"custom/[a-z0-9]*"' | paste -sd ,)" "$modules" >config
	cat "${tile:-$top/contrib/waybar.css}" - >style.css <<-END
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
	warns_of_heat waybar '#F1C40F'
	toggles click 50
	steps 50

	area=640x560+0+0
	hover
	shows '<b>&%.F#.*mpv +12%.*dGPU +asleep'
	echo firefox >laptop/proc/812/comm
	shows firefox
	xdotool mousemove 500 700

	leaves_none_behind kill_bar waybar USR2
	shows 42%
	leaves_none_behind kill_bar waybar
}

test_waybar_is_red_for_heat_and_not_for_load() {
	start_waybar
	area=300x34+0+0
	alarms waybar '#D7AEFB' '#D7AEFB #EB4D4B'
}

test_waybar_marks_an_awake_card_and_names_the_culprit_first() {
	# shellcheck source=tests/machine.sh
	. "$top/tests/machine.sh"
	machine=$scratch/laptop node=/dev/dri/renderD128
	card=$machine/sys/devices/pci/0000:03:00.0
	put "$card" mem_info_vram_used=$((30 << 20))
	put "$card/hwmon/hwmon0" power1_average=14000000 temp1_input=41000 temp2_input=43000 freq1_input=500000000 fan1_input=0
	process 700 sway && holds 700 5 && fdinfo 700 5 8 'engine-gfx:5 ns'
	echo firefox >laptop/proc/812/comm
	start_waybar '' '* { font-size: 14px; text-shadow: none; } tooltip label { padding: 4px; } tooltip { background: #1e1e2e; }'
	area=420x34+0+0
	shows '42% +51'
	is '' "$(colors)"
	process 903 discord && holds 903 5 && fdinfo 903 5 9 'engine-gfx:5 ns' && opened
	put "$card" power/runtime_status=active
	eventually has_colors '#D7AEFB'
	shows '42% +51'
	is '#D7AEFB' "$(colors)"
	area=420x574+0+0
	hover
	shows 'Held open by discord .903., sway'
	keep gallery-stripe
}

# The width of what has the colour of the tile or of its stripe, in pixels.
tile_width() {
	convert shot.png -crop "x1+0+2" +repage -depth 8 txt: | grep -cE '#16A085|#D7AEFB'
}

test_gallery_tile_is_steady_in_waybars_stock_style() {
	start_sway
	area=480x30+544+0 ink=$white
	cat >config <<-END
		{ "include": "$(echo /etc/xdg/waybar/config*)", "modules-left": [], "modules-center": [],
		"modules-right": ["cpu", "memory", "custom/gpu", "clock"],
		$(cat "$top/contrib/waybar.jsonc")
		}
	END
	cat /etc/xdg/waybar/style.css "$top/contrib/waybar.css" >style.css
	spawn env WAYLAND_DISPLAY=wayland-1 GDK_BACKEND=wayland dbus-run-session waybar -c config -s style.css
	for load in 12 100 42; do
		echo $load >laptop/load
		shows "$load% +51"
		tile_width >>widths
		keep "stock-$load"
	done
	keep gallery-tile
	click 850 5
	shows 'dGPU +off'
	keep stock-pinned
	click 850 5
	echo 97 >laptop/game
	shows '97% +67'
	tile_width >>widths
	keep stock-game
	between 120 220 "$(uniq widths)"
	is 1 "$(uniq widths | wc -l)"
	click 850
	shows Cyberpunk
	keep stock-click
}

test_waybar_has_no_tile_for_a_hidden_card() {
	start_waybar "$(sed "s/--signal 11/& -d dgpu --format-asleep ''/" "$top/contrib/waybar.jsonc"),
\"custom/end\": { \"format\": \"end\" }"
	area=120x34+0+0
	eventually test -s pids && sleep 1
	shows '^end$'
	area=480x34+0+0
	echo 62 >laptop/game
	shows '62%.*end'
}

# It is waybar 0.15, as in make test-newer, that fast lines keep from opening one.
test_waybar_opens_a_tooltip_at_a_short_interval() {
	# The load wanders, so the line changes at every sample.
	rm laptop/load
	start_waybar "$(sed 's/--signal 11/& -i 250ms/; s/{busy}/{busy:.2} {graph:4}/' "$top/contrib/waybar.jsonc")"
	shows 51.C
	area=640x560+0+0
	hover
	shows 'mpv +12%'
}

test_waybar_keeps_a_new_monitor_in_step() {
	start_waybar
	shows '42% +51'
	click 50 5
	shows 'dGPU +off'
	swaymsg create_output
	# The new monitor's window covers the first.
	eventually has_copies 2 && sleep 2
	shows 'dGPU +off'
}

has_copies() {
	[ "$(wc -l <pids)" -ge "$1" ]
}

test_waybar_as_the_readme_has_it() {
	tile=/dev/null
	start_waybar "$(sed -n '/^    "custom/,/^    }/s/^    //p' "$top/README")"
	shows 'GPU +42%'
}

test_waybar_with_an_interval() {
	start_waybar "$(cat "$top/contrib/waybar-interval.jsonc")"
	shows 'GPU +42%'
	echo 60 >laptop/load
	shows 'GPU +60%'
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
	shows '[~-]100%'
	area=640x600+0+0
	hover
	shows 'An estimate, at most 100%: the device.*For an exact figure'
	keep waybar-estimate
}

test_waybar_gives_each_module_its_own_clicks() {
	snippet=$(cat "$top/contrib/waybar.jsonc")
	start_waybar "$snippet,
$(echo "$snippet" | sed "s/custom.gpu/&2/; s/11/14/; s/12/15/; s/13/16/; s/-F '[^']*/-F 'second/")"
	shows '42%.*42%'
	click 290
	shows '42%.*second'
	click 50 4
	shows 'dGPU +off.*second'
	click 290
	shows 'dGPU +off.*42%'
}

test_waybar_shows_a_typo() {
	start_waybar "$(sed 's/{busy/{bussy/' "$top/contrib/waybar.jsonc")"
	shows 'unknown placeholder .bussy'
	is '#EB4D4B' "$(colors)"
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
	area=420x600+0+0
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
	area=480x34+0+0 tile=/dev/null
	start_waybar "$(example "$1")" '#custom-gpu { padding: 0 10px; }'
	shows "$3"
	keep "gallery-$2"
}

# with_tooltip N
with_tooltip() {
	tile=/dev/null
	start_waybar "$(example "$1")" '#custom-gpu { padding: 0 10px; } * { font-size: 14px; text-shadow: none; } tooltip label { padding: 4px; }
		window#waybar, tooltip { background: #1e1e2e; }'
	area=420x34+0+0
}

test_gallery_who_holds_my_memory() {
	echo firefox >laptop/proc/812/comm
	: >laptop/models
	eventually test -e laptop/proc/1500/fdinfo/5
	with_tooltip 1
	shows '46% +12.2GiB free.*ama-server'
	area=420x600+0+0
	hover
	shows 'total.*35.8.*ama-server +92% +21.6.*comfyui +0% +14.0'
	keep gallery-models 420x566+0+0
}

test_gallery_what_woke_my_card() {
	# shellcheck source=tests/machine.sh
	. "$top/tests/machine.sh"
	machine=$scratch/laptop node=/dev/dri/renderD128
	card=$machine/sys/devices/pci/0000:03:00.0
	put "$card" mem_info_vram_used=$((30 << 20)) gpu_busy_percent=0
	put "$card/hwmon/hwmon0" power1_average=14000000 temp1_input=41000 temp2_input=43000 freq1_input=500000000 fan1_input=0
	with_tooltip 2
	area=120x34+0+0
	shows 'dGPU +off'
	process 903 discord && holds 903 5 && fdinfo 903 5 9 'engine-gfx:5 ns' && opened
	put "$card" power/runtime_status=active
	area=260x34+0+0
	shows 'awake.*discord'
	rm -r laptop/proc/903 && exec 7<&-
	area=420x290+0+0
	hover
	shows 'Awake for.*Last opened by discord'
	keep gallery-woke
}

test_gallery_icon() {
	echo 62 >laptop/game
	exhibit 3 icon '67.C 2.3/2.4GHz 88/100W'
}

test_polybar_gives_each_value_its_own_colour() {
	echo 95 >laptop/game
	area=480x34+0+0
	start_polybar "$(sed "s/ -w .*/ -f '{busy|color} {temp|color} {temp_junction|color}'/" "$top/contrib/polybar.ini")"
	shows '95% 67.C 96.C'
	is '#C77700 #E5484D' "$(colors)"
}

test_gallery_memory() {
	echo 62 >laptop/game
	exhibit 4 memory 'VRAM.*6.2/8.?GiB'
}

test_gallery_awake() {
	area=480x34+0+0 tile=/dev/null
	start_waybar "$(example 5),
\"custom/end\": { \"format\": \"end\" }" '#custom-gpu { padding: 0 10px; }'
	shows '^end$'
	echo 62 >laptop/game
	shows 'AMD +62%'
	keep gallery-awake 100x34+0+0
	rm laptop/sys/class/drm/card0 laptop/dev/dri/card0 laptop/sys/class/drm/renderD128 laptop/dev/dri/renderD128
	shows '^end$'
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
	warns_of_heat i3blocks '#C77700'
	# Debian's 1.4 gives a persistent block no clicks.
	toggles signal_gpubar
	leaves_none_behind kill_bar i3blocks
}

test_i3blocks_is_red_for_heat_and_not_for_load() {
	start_i3 "status_command exec i3blocks -c $top/contrib/i3blocks.conf"
	alarms i3blocks '' '#E5484D'
}

# The block is that of 0.2.0, which warns of the load.
test_i3blocks_one_shot() {
	cat >blocks.conf <<-END
		[gpu]
		command=exec gpubar -1 -o i3blocks -f '{label} {busy:4~}'
		interval=2
		format=json
	END
	start_i3 "status_command exec i3blocks -c $scratch/blocks.conf"
	follows_the_load i3blocks-once
}

test_i3blocks_polled() {
	sed 's/exec gpubar/& --poll/; s/persist/2/' "$top/contrib/i3blocks.conf" >blocks.conf
	start_i3 "status_command exec i3blocks -c $scratch/blocks.conf"
	shows 'GPU +42%'
	echo 60 >laptop/load
	shows 'GPU +60%'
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

test_i3status_rust() {
	command -v i3status-rs >/dev/null || skip 'i3status-rust is not installed, and Debian has no package of it'
	start_i3 "status_command exec i3status-rs $top/contrib/i3status-rust.toml"
	shows '^[^G]*GPU.? +42% +51.C +0.5GiB'
	keep i3status-rust
	toggles click 900
	steps 900
	alarms i3status-rust '' '#DC322F'
	leaves_none_behind kill_bar i3status-rs
}

test_polybar() {
	start_polybar "$(cat "$top/contrib/polybar.ini")"
	warns_of_heat polybar '#C77700'
	toggles click 50
	steps 50
	leaves_none_behind kill_bar polybar USR1
	shows 'GPU +42%'
	leaves_none_behind kill_bar polybar
}

test_polybar_is_red_for_heat_and_not_for_load() {
	start_polybar "$(cat "$top/contrib/polybar.ini")"
	area=300x34+0+0
	alarms polybar '' '#E5484D'
}

test_lemonbar() {
	spawn "$top/contrib/lemonbar.sh" -g 1024x34 -B '#000000' -F '#ffffff' -f 10x20
	script=$!
	follows_the_load lemonbar
	toggles signal_gpubar
	leaves_none_behind kill -KILL "$(pgrep -P $script -x lemonbar)"
}

# start_tmux COLUMNS SNIPPET [ROWS]
start_tmux() {
	{ printf 'set -g %s\n' 'mouse on' 'status-position top' 'status-left ""' 'window-status-current-format ""' \
		'status-style bg=black' 'terminal-features *:RGB' 'destroy-unattached on' &&
		printf '%s\n' "$2"; } >tmux.conf
	spawn xterm -fa "${font% *}" -fs "${font##* }" -bg black -fg white -geometry "$1x${3:-3}+0+0" \
		-e tmux -u -S "$scratch/tmux" -f tmux.conf new cat
}

test_tmux_has_room_for_every_device() {
	start_tmux 76 "$(sed 's/--signal 20/& -a/; s/-f "[^"]*/& {vendor}/' "$top/contrib/tmux.conf")"
	area=1024x28+0+0
	shows 'iGPU +42% Intel.*dGPU +off AMD'
	tmux -S "$scratch/tmux" kill-server
}

test_tmux() {
	start_tmux 40 "$(cat "$top/contrib/tmux.conf")"
	area=520x28+0+0
	follows_the_load tmux
	toggles click 440
	steps 440
	alarms tmux '#C77700' '#E5484D'
	leaves_none_behind tmux -S "$scratch/tmux" kill-server
}

test_tmux_has_a_popup_with_every_device() {
	: >laptop/models
	eventually test -e laptop/proc/1500/fdinfo/5
	font='DejaVu Sans Mono 10'
	start_tmux 60 "$(cat "$top/contrib/tmux.conf")" 44
	area=540x28+0+0
	shows '92%'
	xdotool mousemove 200 300 key ctrl+b g
	area=540x768+0+0
	shows '<b>&%.F#.*Power.*281.*ama-server +92% +21.6.*comfyui +0% +14.0'
	echo firefox >laptop/proc/812/comm
	xdotool key Escape sleep 1 key ctrl+b g
	shows 'firefox.*comfyui'
	keep gallery-popup 480x600+30+0
	tmux -S "$scratch/tmux" kill-server
}

test_the_notification_of_an_alarm_keeps_a_name_as_text() {
	mkdir dunst
	printf '%s\n' '[global]' "font = $font" 'origin = top-left' 'offset = 0x0' 'width = 900' \
		'frame_width = 0' 'markup = full' '[urgency_critical]' 'background = "#000000"' >dunst/dunstrc
	echo 110000 >laptop/sys/devices/pci/0000:03:00.0/hwmon/hwmon0/temp2_input
	echo 99 >laptop/game
	eventually test -e laptop/proc/1200/fdinfo/5
	rm laptop/proc/1200/cmdline && echo '<b>x&y' >laptop/proc/1200/comm
	# The bus starts dunst.
	spawn dbus-run-session "$top/contrib/notify.sh" -i 1
	shows 'alarm: 67.C, hot spot 110.C, <b>x&y'
	keep notification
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

test_conky() {
	cat - "$top/contrib/conky.conf" >conky.conf <<-END
		conky.config = { own_window = true, alignment = 'top_left', gap_x = 8, gap_y = 8, use_xft = true,
		    font = '${font% *}:size=15', default_color = 'white', minimum_width = 900, update_interval = 1 }
	END
	spawn conky -q -c conky.conf
	shows 'GPU +42% 51.C <b>&'
	keep conky
	echo 60 >laptop/load
	shows 'GPU +60%'
}

test_tint2() {
	cat - "$top/contrib/tint2rc" >tint2rc <<-END
		rounded = 0
		background_color = #000000 100
		panel_items = E
		panel_size = 100% 34
		panel_position = top left horizontal
		panel_background_id = 1
	END
	printf '%s\n' "execp_font = $font" 'execp_font_color = #ffffff 100' 'execp_padding = 8 0' >>tint2rc
	# Without a window manager that counts desktops, tint2 waits for 15 s.
	echo '# i3 config file (v4)' >i3.conf
	spawn i3 -c i3.conf
	area=1024x34+0+0
	spawn tint2 -c tint2rc
	follows_the_load tint2 '#E5484D'
	toggles click 50
	steps 50
	leaves_none_behind kill_bar tint2
}

test_genmon() {
	mkdir -p xfce4/panel xfce4/xfconf/xfce-perchannel-xml gtk-3.0
	printf '%s\n' "Command=$top/contrib/genmon.sh" UseLabel=0 UpdatePeriod=2000 "Font=$font" >xfce4/panel/genmon-1.rc
	echo '* { background: #000000; color: #ffffff; }' >gtk-3.0/gtk.css
	property() { echo "<property name='$1' type='$2' value='$3'/>"; }
	list() { echo "<property name='$1' type='array'><value type='int' value='1'/>${2:-}</property>"; }
	# Version 4.1 reads the file above, and later ones these properties.
	cat >xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml <<-END
		<channel name="xfce4-panel" version="1.0">$(property configver int 2)
		$(list panels "<property name='panel-1' type='empty'>$(property position string 'p=6;x=0;y=0')
			$(property length uint 100) $(property size uint 34) $(list plugin-ids)</property>")
		<property name="plugins" type="empty"><property name="plugin-1" type="string" value="genmon">
			$(property command string "$top/contrib/genmon.sh") $(property use-label bool false)
			$(property update-period int 2000) $(property font string "$font")
		</property></property></channel>
	END
	spawn dbus-run-session xfce4-panel --disable-wm-check --sm-client-disable
	follows_the_load genmon '#E5484D'
	shows '42% <b>&'
}

test_quickshell() {
	command -v quickshell >/dev/null || skip 'Quickshell is not installed; make test-newer has it'
	start_sway
	cp "$top/contrib/Gpu.qml" .
	cat >shell.qml <<-END
		import Quickshell
		PanelWindow {
		    anchors { top: true; left: true; right: true }
		    implicitHeight: 34
		    color: "black"
		    Gpu { x: 8; y: 4; font.family: "${font% *}"; font.pixelSize: 20 }
		}
	END
	spawn env WAYLAND_DISPLAY=wayland-1 QT_QPA_PLATFORM=wayland QT_QUICK_BACKEND=software quickshell -p shell.qml
	follows_the_load quickshell
	toggles click 50
	steps 50

	echo '<b>x&y' >laptop/proc/812/comm
	area=480x320+0+0
	hover
	shows '42%.*<b>x&y +42%.*mpv +12%.*asleep'
	keep gallery-quickshell
	xdotool mousemove 500 700

	area=960x40+0+0
	kill "$(tail -n 1 pids)"
	echo 60 >laptop/load
	shows 'GPU +60%'
	alarms quickshell '#C77700' '#E5484D'
	leaves_none_behind kill_bar quickshell
}
