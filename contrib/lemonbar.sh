#!/bin/sh
# Arguments go to lemonbar. Its default font lacks the glyphs of {graph} and {bar}.
gpubar -o lemonbar -F '{label} {busy}{? {temp}?}{? {top}?}' | lemonbar "$@"
