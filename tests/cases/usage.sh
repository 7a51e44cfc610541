# shellcheck shell=sh
# The command line.

# refused WORDS OPTION...: one line that has the words, and exit 2
refused() {
	words=$1
	shift
	said=$(gpubar "$@" 2>&1)
	has "$words" "$said"
	is '2 exit 2' "$(echo "$said" | wc -l) $(echo "$said" | tail -n 1)"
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
	refused "'red' is not a colour" --color warning=red
	refused "'hot' is not one of" --color hot=#f00
	refused 'is not CLASS=#rrggbb' --color '#f00'
	refused '--format: unknown placeholder {load}; there are {busy}' -f '{load}'
	refused '--tooltip: a { is never closed' -t '{busy'
	refused 'newline' -o polybar -f "$(printf 'a\nb')"
	refused 'is not a directory' --proc /no/such
	refused 'not for -o waybar' --merge -o waybar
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
		has "Fl ${option#-}" "$(cat "$tests/../gpubar.1")"
	done
	for placeholder in $(gpubar -f '{x}' 2>&1 | sed -n 's/.*there are//p'); do
		has "$placeholder" "$(cat "$tests/../gpubar.1")"
	done
}

test_arguments_are_read_as_people_type_them() {
	steady 75
	is '%{F#aabbcc}GPU 75%%{F-}' "$(gpubar -1 -o PolyBar -b FDINFO -w 70% -c ' 90 % ' --color 'Warning=ABC')"
	is 'GPU 75%' "$(gpubar --once --output=polybar --warning 'temp = 80°C, busy=80.5')"
	is 'GPU 75%' "$(gpubar -1 -o polybar --color warning=)"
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
