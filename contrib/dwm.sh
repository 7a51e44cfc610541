#!/bin/sh
# Run this in the background, before dwm. When X is gone, so is gpubar.
gpubar -f '{label} {busy:4}' | while IFS= read -r line; do xsetroot -name "$line" || exit; done
