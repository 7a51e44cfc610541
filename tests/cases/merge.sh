# shellcheck shell=sh
# --merge, on streams as each producer writes them.

# merged PRINTF_FORMAT: the upstream blocks of the last line
merged() {
	input=$scratch/input
	# shellcheck disable=SC2059 # it is the format
	printf "$1" >"$input"
	gpubar --merge | tail -n 1 | sed 's/,$//' | jq -c '.[1:]'
}

header='{"version":1}\n'
good='[{"full_text":"a"}]'

test_every_producers_commas_and_newlines_are_read() {
	for stream in "${header}[\n[]\n,$good\n" "${header}[\n[],\n$good,\n" \
		"${header}[[]\n,$good\n" "{\"version\":1}[$good" "\357\273\277{\"version\":1}\r\n[\r\n$good,\r\n" \
		"\n{\n \"version\": 1\n}\n[\n[\n {\n  \"full_text\": \"a\"\n },\n],\n" "${header}[\n$good\n]\n" \
		"${header}[\n,$good\n" "${header}[[],[],$good,"; do
		is "$good" "$(merged "$stream")"
	done
}

test_blocks_and_the_header_pass_through_unchanged() {
	blocks='[{"name":"x","full_text":"[\\"é\\" ]} <b>","urgent":true,"_own":{"n":[1.5,null,[2]]},"min_width":30}]'
	# shellcheck disable=SC2059 # it is the format
	is "$(printf "$blocks")" "$(merged "{\"version\":1,\"stop_signal\":10}\n[\n$blocks")"
	is '{"version":1,"stop_signal":10}' "$(input=$scratch/input gpubar --merge | head -n 1)"
}

test_a_malformed_line_is_dropped_and_the_next_is_read() {
	for bad in '[{"full_text":"cut' '[{"full_text":"x"' '[{"full_text":}]' '[1]' 'warning: [oops' \
		'[{"a":NaN}]' '}]]' '[{"a":1e999}]'; do
		is "$good" "$(merged "${header}[\n$good\n,$bad\n")"
		is "$good" "$(merged "${header}[\n$bad\n,$good\n")"
	done
	is '[{"full_text":"a�"}]' "$(merged "${header}[\n[{\"full_text\":\"a\305\"}]")"
}

test_plain_text_becomes_one_literal_block() {
	is '[{"full_text":"[vol] <b> | 12:00"}]' "$(merged 'old\n[vol] <b> | 12:00\r\n')"
	is '[{"full_text":"{a} b"}]' "$(merged '{a} b')"
	is '[{"full_text":"a b"}]' "$(merged 'a\tb\r\n')"
	is '[{"full_text":"12"}]' "$(merged '{"x":1}\n12\n')"
	is '[]' "$(merged 'a\n\n')"
}

test_an_endless_line_is_a_message() {
	is '[{"full_text":"gpubar: an input line is over 1 MiB"}]' "$(merged '.%1100000s\n')"
	is '[{"full_text":"next"}]' "$(merged '.%1100000s\nnext\n')"
}

test_a_slow_upstream_holds_up_the_block_for_two_seconds_at_most() {
	gpu i915 0000:00:02.0
	mkfifo "$scratch/upstream"
	exec 6<>"$scratch/upstream"
	input=$scratch/upstream
	at() { [ "$1" != 3250 ] || printf '{"version":1}\n[\n%s\n' "$good" >&6; }
	is '{"version":1,"stop_signal":20}' "$(gpubar --merge -n 1 | head -n 1)"
	is 'GPU 0%|GPU 0% a' "$(gpubar --merge -n 5 | sed '1,2d; s/,$//' | jq -r '[.[].full_text] | join(" ")' | uniq | flat)"
}

test_a_late_header_is_waited_for_and_may_follow_a_warning() {
	steady 40
	mkfifo "$scratch/stream"
	for warning in '' 'no config file\r\n\r\n'; do
		{
			printf '%b' "$warning"
			sleep 0.4
			printf '{"version":1,"click_events":true}\r\n[\r\n[{"full_text":"theirs"}]\r\n'
		} >"$scratch/stream" &
		(start --merge -f ours <"$scratch/stream") >"$scratch/out"
		is '{"version":1,"click_events":true,"stop_signal":20}' "$(head -n 1 "$scratch/out")"
		is 'ours theirs' "$(tail -n 1 "$scratch/out" | sed 's/,$//' | jq -r '.[].full_text' | xargs)"
	done
}

test_the_producers_own_stop_signal_does_not_end_it() {
	steady 40
	mkfifo "$scratch/stream" "$scratch/lines"
	start --merge -f ours <"$scratch/stream" >"$scratch/lines" &
	pid_to_end=$!
	exec 4>"$scratch/stream" 5<"$scratch/lines"
	printf '{"version":1,"stop_signal":12,"cont_signal":14}\n[\n' >&4
	read -r _ <&5
	kill -USR2 $pid_to_end
	kill -ALRM $pid_to_end
	echo '[{"full_text":"later"}]' >&4
	has later "$(grep -m 1 later <&5)"
}

test_any_line_ending_will_do() {
	gpu i915 0000:00:02.0
	input=$scratch/stream
	for stream in 'one\rtwo\r' '\357\273\277one\r\n\r\ntwo\r\n' \
		'\r{"version":1}\r\r[\r[{"full_text":"one"}]\r\r,[{"full_text":"two"}]\r'; do
		# shellcheck disable=SC2059 # it has escapes
		printf "$stream" >"$input"
		is '"two"' "$(gpubar --merge | tail -n 1 | sed 's/,$//' | jq '.[1].full_text')"
	done
}
