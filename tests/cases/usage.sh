# shellcheck shell=sh
# The command line.

# refused WORDS OPTION...: one line that has the words, and exit 2
refused() {
	words=$1
	shift
	said=$(gpubar "$@" 2>&1 | grep -v "^%{F")
	has "$words" "$said"
	is '2 exit 2' "$(printf '%s\n' "$said" | wc -l) $(echo "$said" | tail -n 1)"
}

test_bad_usage_is_one_line_that_names_the_cause() {
	refused "'dzen' is not one of plain, waybar" -o dzen
	refused "'perf' is not one of pmu" -b perf
	refused 'unknown option -x' -x
	refused '--nope' --nope
	refused '--interval needs a value' -i
	refused '--all takes no value' --all=1
	refused "unexpected argument '{busy}'" -f GPU '{busy}'
	refused "'0' is not a whole number" -n 0
	refused "'-1' is not a whole number" -n -1
	refused 'from 50ms to 1h' -i 10ms
	refused "'high' is not a percentage" -w high
	refused "'101' is not a percentage" -c 101
	refused "'176F' is not a temperature" -w temp=176F
	refused "'fan' is not one of busy, temp, mem" -w fan=1
	refused 'a decimal takes a point' -w 70,5
	refused "'redish' is not a colour" --color warning=redish
	refused "'label' is not one of busy, render" --percentage label
	refused "'99' is not a whole number from 0 to" --signal 99
	refused "the filter 'colr' of {temp} is unknown; there are color, bar:N" -f '{temp|colr}'
	refused "the steps of {temp} go wrong at '45'" -f '{temp|steps:cool,80,warm,45,hot}'
	refused "go wrong at 'cool'" -f '{temp|steps:0,cool,45,warm}'
	refused "go wrong at '45'" -f '{temp|steps:cool,45}'
	refused "go wrong at '4GiB'" -f '{temp|steps:cool,4GiB,hot}'
	refused 'no character above' -f '\Uffffffff'
	refused 'cannot go with -n, -l' --poll -l
	refused 'cannot go with -n, -l' --poll -n 2
	refused 'give only one' -a --total
	refused '--separator: this bar shows one line' -1 -o polybar --separator '\n'
	refused 'has several lines' -1 -o polybar -f '{processes}'
	refused "'hot' is not one of" --color hot=#f00
	refused 'is not CLASS=#rrggbb' --color '#f00'
	refused '--format: unknown placeholder {load}; there are {busy}' -f '{load}'
	refused '--tooltip: a { is never closed' -t '{busy'
	refused 'newline' -1 -o polybar -f "$(printf 'a\nb')"
	refused 'is not a directory' --proc /no/such
	refused 'not for -o polybar' --merge -o polybar
	refused 'the name is empty' -d ''
	refused "'a?b'" -o "$(printf 'a\nb')"
}

test_a_bare_interval_above_60_is_ambiguous() {
	refused 'write 1000ms or 1000s' -i 1000
}

test_past_a_limit_the_message_names_it() {
	refused 'over 2048 bytes' -f "$(printf %2049s .)"
	refused 'more than 64 devices' -d "$(seq -s, 65)"
	refused 'over 8192 bytes' -d "$(printf %9000s .)"
}

test_help_and_version_exit_0_and_the_manual_has_every_option() {
	has 'gpubar 0.' "$(gpubar -v | tail -n 1)"
	has 'man gpubar' "$(gpubar -h | tail -n 1)"
	for option in $(gpubar -h | grep -o -- '--[a-z-]*'); do
		is "Fl ${option#-}" "$(grep -om 1 "Fl ${option#-}" "$tests/../gpubar.1" | uniq)"
	done
	for placeholder in $(gpubar -h | grep -o '{[a-z_]*}'); do
		is "$placeholder" "$(grep -om 1 "$placeholder" "$tests/../gpubar.1" | uniq)"
	done
}

test_arguments_are_read_as_people_type_them() {
	steady 75
	is '%{F#aabbcc}GPU 75%%{F-}' "$(gpubar -1 -o PolyBar -b FDINFO -w 70% -c ' 90 % ' --color 'Warning=ABC')"
	is 'GPU 75%' "$(gpubar --once --output=polybar --warning 'temp = 80°C, busy=80.5')"
	is 'GPU 75%' "$(gpubar -1 -o polybar --color warning=)"
	is '%{F#ffa500}GPU 75%%{F-}' "$(gpubar -1 -o polybar -w busy=70, -c temp=80° -i '2s ' --color warning=Orange,)"
	is '"#ff000080"' "$(gpubar -1 -o i3blocks --color 'warning=#ff000080' | jq .color)"
	is "$(gpubar -1 -o i3bar)" "$(gpubar -1 -o swaybar -d 'igpu, ')"
	is "$(gpubar -1 -o i3status-rs)" "$(gpubar -1 -o i3status-rust)"
}

test_text_and_widths_ignore_the_locale() {
	localedef -i de_DE -f UTF-8 "$scratch/de_DE.UTF-8" || skip 'cannot build a German locale'
	name=$(printf '日本\377é') steady 40
	for locale in C de_DE.UTF-8; do
		is '[  日本�é] 40.0% ±' "$(LOCPATH=$scratch LC_ALL=$locale gpubar -1 -i 0,5 -f '[{top:8}] {busy:.1} \u00b1')"
	done
}

test_numbers_ignore_the_locale() {
	localedef -i de_DE -f ISO-8859-1 "$scratch/de_DE" || skip 'cannot build a German locale'
	steady 0
	at() { fdinfo 100 5 7 "engine-render:$(($1 * 421000)) ns"; }
	export LOCPATH="$scratch" LC_ALL=de_DE
	is , "$(locale decimal_point)"
	for interval in 0,5 0.5; do
		has '"interval":0.500,"busy":42.1,' "$(gpubar -o json -i $interval -n 2 | tail -n 1)"
	done
}

test_a_bar_shows_a_usage_error_for_ten_seconds() {
	at() { echo "$1" >"$scratch/waited"; }
	gpubar -f '{bussy}' -o waybar >"$scratch/out" 2>"$scratch/err"
	is 'gpubar: --format: unknown placeholder {bussy}|critical' "$(head -n 1 "$scratch/out" | jq -r '.text, .alt' | flat)"
	has '{busy} {engine}' "$(head -n 1 "$scratch/out" | jq -r .tooltip)"
	is 'exit 2 10000 1' "$(tail -n 1 "$scratch/out") $(cat "$scratch/waited") $(wc -l <"$scratch/err")"
	has '"full_text":"gpubar: unknown or ambiguous option --&lt;b&gt;"' "$(gpubar '--<b>' -o i3bar 2>&1)"
	has '"full_text":"gpubar: --interval: ' "$(gpubar -i x --merge 2>&1)"
	has 'text|string|gpubar: --count' "$(gpubar -n x -o yambar 2>&1)"
}

test_a_usage_error_ends_at_once_with_one_line_or_on_a_terminal() {
	at() { echo "$1" >"$scratch/waited"; }
	is '%{F#e5484d}gpubar: unknown option -x%{F-}|exit 2' "$(gpubar -x -1 -o polybar 2>/dev/null | flat)"
	is 0 "$(cat "$scratch/waited")"
	is 'gpubar: unknown option -x; see gpubar -h|2' \
		"$({ script -qec "$built/gpubar -x -o waybar" /dev/null; echo $?; } | tr -d '\r' | flat)"
}

test_a_warning_above_its_critical_limit_is_refused() {
	gpu i915 0000:00:02.0
	is 'gpubar: the warning limit for busy, 80, is above the critical one, 70|exit 2' "$(gpubar -1 -w 80 -c 70 2>&1 | flat)"
	has 'limit for temp, 95, is above' "$(gpubar -1 -c temp=85 -w 50,temp=95 2>&1)"
	for limits in '-w 80 -c 80' '-c 50' '-w 95' '-w temp=80 -c 70'; do
		# shellcheck disable=SC2086 # several words
		is 'GPU 0%' "$(gpubar -1 $limits)"
	done
}
