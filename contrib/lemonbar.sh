#!/bin/sh
# Arguments go to lemonbar. Its default font lacks the glyphs of {graph} and {bar}.
gpubar -o lemonbar -f '{label} {busy:~}' -F '{label} {busy:~}{? {temp}?}{? {top}?}' | lemonbar "$@"
