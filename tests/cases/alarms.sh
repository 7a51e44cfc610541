# shellcheck shell=sh
# A card at its heat limit is told from one that is only busy.

# gaming HOT_SPOT: a Radeon at 99% and 80 °C, whose hot spot may reach 110
gaming() {
	working amdgpu 0000:03:00.0 gfx
	load=99
	put "$dev" mem_info_vram_used=$((8 << 30)) mem_info_vram_total=$((16 << 30))
	put "$dev/hwmon/hwmon0" temp1_input=80000 temp1_crit=100000 temp2_input="${1}000" temp2_crit=110000
}

# snippet FILE: one line from the command in that file of contrib/
snippet() {
	eval "$(sed -n 's/.*exec \(gpubar .*\)/\1/p' "$tests/../contrib/$1" | sed "s/\",\$//; s/) '\$//") -1"
}

test_load_alone_is_never_critical_unless_it_is_named() {
	gaming 90
	is 'warning critical' "$(gpubar -1 -o waybar | jq -r .alt) $(gpubar -1 -o waybar -c 90 | jq -r .alt)"
}

test_each_bar_is_red_only_for_heat() {
	gaming 90
	red='e5484d\|[cC]ritical'
	for row in 90:0 110:1; do
		put "$dev/hwmon/hwmon0" temp2_input="${row%:*}000"
		for output in waybar i3bar i3blocks i3status-rs polybar lemonbar tmux xmobar yambar json; do
			is "$output ${row#*:}" "$output $(gpubar -1 -o $output -t '' | grep -c "$red")"
		done
		for file in polybar.ini i3blocks.conf tmux.conf; do
			is "$file ${row#*:}" "$file $(snippet $file | grep -c "$red")"
		done
		is "${row#*:}" "$(snippet waybar.jsonc | jq -r .alt | grep -c critical)"
	done
}

test_the_snippets_are_red_at_an_nvidia_cards_own_limit() {
	nvidia 99
	put "$machine/nvml" celsius=86 threshold.3=87
	is 'critical #e5484d' "$(snippet waybar.jsonc | jq -r .alt) $(snippet i3blocks.conf | jq -r .color)"
	has '#e5484d} 86°C' "$(snippet polybar.ini)"
}

test_an_alarm_on_a_value_that_is_not_coloured_takes_the_whole_line() {
	gaming 110
	set -- -1 -f '{busy} {temp|color}'
	is '%{F#e5484d}99% 80°C%{F-}' "$(gpubar "$@" -o polybar)"
	is "<span color='#e5484d'>99% 80°C</span>" "$(gpubar "$@" -o pango)"
	is '#e5484d Critical' "$(gpubar "$@" -o i3blocks | jq -r .color) $(gpubar "$@" -o i3status-rs | jq -r .state)"
	is '99% 80°C critical dgpu amd' "$(gpubar "$@" -o waybar | jq -r '.text, .class[]' | xargs)"
	is '99% %{F#e5484d}110°C%{F-}' "$(gpubar -1 -o polybar -f '{busy} {temp_junction|color}')"
	is '%{F#e5484d}8.0GiB%{F-}' "$(gpubar -1 -o polybar -c mem=40,temp_junction=120 -f '{mem|color}')"
	# A tag of the format's own does not end the alarm's colour.
	is '%{F#e5484d}%{F#fc7}GPU%{F-}%{F#e5484d} 99%%{F-}' "$(gpubar -1 -o polybar -f '%{F#fc7}{label}%{F-} {busy}')"
	is '#[fg=#e5484d]#[bold]GPU#[default]#[fg=#e5484d] 99%#[default]' "$(gpubar -1 -o tmux -f '#[bold]{label}#[default] {busy}')"
}

test_pango_colours_its_line_when_it_is_given_a_limit_or_a_colour() {
	gaming 90
	is "GPU 99%|<span color='#e5484d'>GPU 99%</span>|<span color='#0000ff'>GPU 99%</span>" \
		"$({ gpubar -1 -o pango && gpubar -1 -o pango -c 90 && gpubar -1 -o pango --color warning=blue; } | flat)"
}

test_the_recipe_notifies_once_each_time_the_class_turns_critical() {
	gaming 90
	process 100 '<b>x&y \\n'
	sensors() { put "$dev/hwmon/hwmon0" temp2_input=$(($1 / 20000 % 2 ? 110000 : 90000)); }
	mkdir "$scratch/bin"
	printf '#!/bin/sh\nprintf "[%%s]" "$@"; echo\n' >"$scratch/bin/notify-send"
	chmod +x "$scratch/bin/notify-send"
	PATH=$scratch/bin:$PATH
	set -- -n 16
	# shellcheck source=/dev/null
	is '2 [-u][critical][--][GPU alarm: 80°C, hot spot 110°C, <b>x&y \\n]' \
		"$(unset -f jq && . "$tests/../contrib/notify.sh" | uniq -c | sed 's/^ *//')"
}
