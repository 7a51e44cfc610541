VERSION = 0.1.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANPREFIX ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/gpubar

# CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS are yours; these are added to them.
CFLAGS ?= -O2
PKG_CONFIG ?= pkg-config
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes
GPUBAR_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DVERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags json-c libdrm))
# An unknown value is a NaN, which -Ofast would make a number.
GPUBAR_CFLAGS = -std=c11 $(WARNINGS) $(CFLAGS) -fno-finite-math-only
GPUBAR_LIBS = $(shell $(PKG_CONFIG) --libs json-c libdrm) -ldl
