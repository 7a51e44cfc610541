#!/bin/sh
# Sends one desktop notification each time that the class turns critical.
# Arguments go to gpubar. The text is the summary, since a body may hold markup.
gpubar -o json -i 5 -f '{label} alarm:{? {temp}?}{?, hot spot {temp_junction}?}{?, {top}?}' "$@" |
	jq --unbuffered -r '.class + " " + .text' |
	while read -r class text; do
		if [ "$class" = critical ] && [ "${last:-}" != critical ]; then
			notify-send -u critical -- "$text"
		fi
		last=$class
	done
