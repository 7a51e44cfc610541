#!/bin/sh
# Arguments go to lemonbar. Its default font lacks the glyphs of {graph} and {bar}.
gpubar -o lemonbar -f '{label} {busy:4}' -F '{label} {busy:4}{? {temp}?}{? {top}?}' | lemonbar "$@"
