# shellcheck shell=sh
# {details} in each output, and JSON for a shell.

# Two cards with a model server on each.
workstation() {
	for slot in 3 4; do
		gpu amdgpu "0000:0$slot:00.0"
		put "$dev" vbnv="Radeon $slot" mem_info_vram_used=$((slot * 6 - 6 << 30)) mem_info_vram_total=$((24 << 30))
		put "$dev/hwmon/hwmon0" temp1_input=${slot}5000 power1_input=${slot}0000000 power1_cap=300000000
		process "${slot}00" "<b>x&y$slot" && holds "${slot}00" 5
	done
	at() {
		fdinfo 300 5 1 "engine-compute:$(busy 50 "$1")" 'resident-vram:11 GiB'
		fdinfo 400 5 2 'engine-compute:5 ns' 'resident-vram:17 GiB'
	}
}

test_one_command_shows_every_card_in_a_terminal() {
	workstation
	is "$(cat <<-'END'
		Radeon 3 dGPU0                            50%
		                                            ▅
		Compute  ██████████░░░░░░░░░░             50%
		VRAM     ██████████░░░░░░░░░░ 12.0 / 24.0 GiB
		Power    ██░░░░░░░░░░░░░░░░░░      30 / 300 W
		Temp     35°C
		Process                       Load       VRAM
		<b>x&y3                        50%   11.0 GiB

		Radeon 4 dGPU1                             0%
		                                            ▁
		VRAM     ███████████████░░░░░ 18.0 / 24.0 GiB
		Power    ███░░░░░░░░░░░░░░░░░      40 / 300 W
		Temp     45°C
		Process                       Load       VRAM
		<b>x&y4                         0%   17.0 GiB
		Held open by <b>x&y4 (400)
		Kept awake by power/control, which is on
	END
	)" "$(gpubar -1 -a -f '{details}')"
	has '<b>x&y4                         0%   17.0 GiB' "$(gpubar -1 --total -f '{details}')"
}

test_the_details_are_in_each_outputs_markup() {
	workstation
	has '&lt;b&gt;x&amp;y3' "$(gpubar -1 -o pango -f '{processes}')"
	is "$(gpubar -1 -d 0 -o waybar | jq -r .tooltip)" "$(gpubar -1 -d 0 -o waybar -t '' -f '{details}' | jq -r .text)"
	has 'VRAM</span>&#10;&lt;b&gt;x' "$(gpubar -1 -o i3blocks -f '{processes}' | jq -r .full_text)"
	has '{details} has several lines' "$(gpubar -1 -o polybar -f '{details}' 2>&1)"
}

test_devices_of_several_lines_each_begin_a_new_one() {
	workstation
	is 'dGPU0|50%|dGPU1|0%' "$(gpubar -1 -a -f '{label}\n{busy}' | flat)"
	is 'dGPU0|50% / dGPU1|0%' "$(gpubar -1 -a -f '{label}\n{busy}' --separator ' / ' | flat)"
	is 'dGPU0 50%  dGPU1 0%' "$(gpubar -1 -a)"
}

test_json_has_the_line_its_class_and_a_tooltip_as_plain_text() {
	workstation
	shell() { gpubar -1 -o json "$@" | jq -c '[.text, .class, .tooltip, .percentage]'; }
	is '["dGPU0 50%","normal",null,null]' "$(shell)"
	is '["<b>x&y3 50%","critical","35°C\n45°C",50]' "$(shell -f '{top} {busy|color}' -t '{temp}' -c 40 --percentage mem)"
	is '["dGPU0 50%,zz","warning","",null]' "$(shell -a --separator , --format-idle zz -w 40 -t '')"
	is '[["dGPU0","normal",12884901888],["dGPU1","idle",6442450944]]' \
		"$(gpubar -1 -o json | jq -c '[.devices[] | [.label, .class, .memory_free_bytes]]')"
	at() { [ "$1" != 1250 ] || kill -USR1 "$(readlink "$machine/proc/self")"; }
	is 'main|other' "$(gpubar -n 3 -o json -f main -F other | jq -r .text | uniq | flat)"
}

test_jsons_details_are_the_built_in_tooltip() {
	workstation
	words() { jq -r .tooltip | sed 's/<[^>]*>//g; s/━//g; s/█//g; s/░//g; s/▁//g' | tr -s ' \n' ' '; }
	process 300 llama && process 400 comfy
	is "$(gpubar -1 -o waybar -w temp=40 | words)" "$(gpubar -1 -o json -t '{details}' -w temp=40 | words)"
	is 'gpubar' "$(gpubar -1 -o json -t '{details}' -d none 2>/dev/null | head -n 1 | jq -r .tooltip | head -n 1)"
}

test_the_manuals_table_has_memory_and_power() {
	workstation
	cd "$scratch" || exit
	gpubar -1 -o json >gpu.jsonl
	is '"0000:03:00.0",50,12884901888,35,30|"0000:04:00.0",0,19327352832,45,40' \
		"$(eval "$(sed -n 's/^    \(jq .*@csv.*\)/\1/p' "$tests/../docs/json.md")" | cut -d , -f 2- | flat)"
}

test_each_shells_command_in_the_manual_works_and_keeps_names_as_text() {
	workstation
	# shellcheck disable=SC2016 # Markdown's backquotes
	sed -n '/^## Desktop shells/,/^## My/s/^| \([^|]*\) | `\(gpubar[^`]*\)`.*/\1|\2/p' "$tests/../docs/bars.md" >"$scratch/rows"
	is 9 "$(wc -l <"$scratch/rows")"
	while IFS='|' read -r shell command; do
		line=$(eval "$(echo "$command" | sed 's/ --poll//') -1")
		has 50% "$line"
		case $shell in Noctalia\ 4 | Dank* | ashell | ironbar)
			is "$shell 0" "$shell $({ printf '%s\n' "$line" | jq -r '.text, .tooltip' 2>/dev/null || echo "$line"; } | grep -c 'x&')" ;;
		esac
	done <"$scratch/rows"
}
