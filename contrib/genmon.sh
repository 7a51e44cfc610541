#!/bin/sh
# The command of an Xfce "Generic Monitor", with a period of 2 s.
printf '<txt>%s</txt>\n' "$(gpubar --poll -o pango -i 2 -f '{label} {busy:4|color}{? {top}?}')"
