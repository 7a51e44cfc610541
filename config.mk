VERSION = 0.5.0

# What is built. The smallest gpubar for i915 has "pmu fdinfo intel" and "plain".
# intel and amdgpu estimate what fdinfo misses. sysfs is for intel_vpu and v3d,
# xdna for AMD's NPU, and devfreq for Jetson and the vendor's Mali driver.
SOURCES = pmu fdinfo intel amdgpu sysfs nvml xdna devfreq
# The names that -o takes, then the options --merge, --list and --report.
OUTPUTS = plain waybar i3bar i3blocks i3status-rs polybar lemonbar tmux xmobar \
	yambar pango json merge list report

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANPREFIX ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/gpubar
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
FISHDIR ?= $(PREFIX)/share/fish/vendor_completions.d

# make install, as root and with no DESTDIR, lets gpubar read Intel's counters.
# SETCAP= turns that off.
SETCAP ?= setcap

# CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS are yours; these are added to them.
CFLAGS ?= -O2
PKG_CONFIG ?= pkg-config
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes
GPUBAR_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DVERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
# An unknown value is a NaN, which -Ofast would make a number.
GPUBAR_CFLAGS = -std=c11 $(WARNINGS) $(CFLAGS) -fno-finite-math-only
GPUBAR_LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -ldl -pthread
