# all, install, uninstall, dist and check install no package. run, deb and the
# test targets offer to install what they lack.
include config.mk

# The files behind each word of SOURCES.
SOURCE_pmu = system/perf sources/i915_pmu $(if $(filter intel,$(SOURCES)),sources/xe_pmu)
SOURCE_fdinfo = sources/drm_fdinfo
SOURCE_intel = sources/intel_residency
SOURCE_amdgpu = sources/amdgpu_firmware sources/amdgpu_gap
SOURCE_sysfs = sources/ivpu_busy_time sources/v3d_queues
SOURCE_nvml = sources/nvidia_nvml sources/nvml_calls sources/nvml_values
SOURCE_xdna = sources/amdxdna_firmware
SOURCE_devfreq = sources/jetson_devfreq sources/mali_devfreq
# The same for OUTPUTS. The other words are only rows in outputs/table.c.
OUTPUT_waybar = bars/waybar encode
OUTPUT_i3bar = bars/i3bar bars/block encode
OUTPUT_i3blocks = bars/i3blocks bars/block encode
OUTPUT_i3status-rs = bars/i3status-rs bars/block encode
OUTPUT_merge = bars/merge bars/block bars/upstream encode
OUTPUT_yambar = bars/yambar
OUTPUT_json = dumps/json encode
OUTPUT_list = dumps/list
OUTPUT_report = dumps/report dumps/list dumps/json encode
ROWS = plain pango polybar lemonbar tmux xmobar
GPUBAR_CPPFLAGS += -DOUTPUTS='" $(OUTPUTS) "'

# FILES is every file of gpubar, and CHOSEN those that config.mk asks for.
FOLDERS = base backends cli loop outputs
FILES = $(sort gpubar.c $(wildcard $(FOLDERS:=/*.c) $(FOLDERS:=/*/*.c)))
OPTIONAL = backends/sources/% backends/system/perf.c outputs/bars/% outputs/dumps/% outputs/encode.c
files_of = $(or $($(1)_$(2)),$(error $(1)S has an unknown word: $(2)))
CHOSEN = $(sort $(filter-out $(OPTIONAL),$(FILES)) \
	$(foreach name,$(SOURCES),$(patsubst %,backends/%.c,$(call files_of,SOURCE,$(name)))) \
	$(foreach name,$(filter-out $(ROWS),$(OUTPUTS)),$(patsubst %,outputs/%.c,$(call files_of,OUTPUT,$(name)))))
PACKAGES = libdrm $(if $(filter outputs/encode.c,$(CHOSEN)),json-c)
HEADERS = config.h $(wildcard $(FOLDERS:=/*.h) $(FOLDERS:=/*/*.h))
COMPILE = $(CC) $(GPUBAR_CPPFLAGS) $(CPPFLAGS) $(GPUBAR_CFLAGS)
DIST = gpubar-$(VERSION)
TARBALL = $(DIST).tar.gz
# What makepkg leaves beside PKGBUILD.
LEFT_BY_MAKEPKG = $(wildcard contrib/src contrib/pkg contrib/gpubar-*)
DOCS = README CHANGELOG $(wildcard docs/*.md docs/pictures/*) \
	$(filter-out %/PKGBUILD %.nix %/completions %/debian $(LEFT_BY_MAKEPKG),$(wildcard contrib/*))

all: gpubar

config.h:
	cp config.def.h $@

build/%.o: %.c $(HEADERS) config.mk
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

# The table is compiled at each link, so that it follows OUTPUTS.
gpubar: outputs/table.c $(filter-out %/table.o,$(CHOSEN:%.c=build/%.o))
	$(COMPILE) $(LDFLAGS) -o $@ $^ $(GPUBAR_LIBS) $(LDLIBS)

install: gpubar
	install -D -m 755 gpubar "$(DESTDIR)$(BINDIR)/gpubar"
	$(if $(DESTDIR),,$(if $(SETCAP),@SETCAP='$(SETCAP)' scripts/grant "$(BINDIR)/gpubar"))
	install -d "$(DESTDIR)$(MANPREFIX)/man1"
	sed 's/VERSION/$(VERSION)/' gpubar.1 >"$(DESTDIR)$(MANPREFIX)/man1/gpubar.1"
	chmod 644 "$(DESTDIR)$(MANPREFIX)/man1/gpubar.1"
	for file in $(DOCS); do install -D -m 644 $$file "$(DESTDIR)$(DOCDIR)/$$file"; done
	install -D -m 644 contrib/completions/gpubar.bash "$(DESTDIR)$(BASHDIR)/gpubar"
	install -D -m 644 contrib/completions/gpubar.zsh "$(DESTDIR)$(ZSHDIR)/_gpubar"
	install -D -m 644 contrib/completions/gpubar.fish "$(DESTDIR)$(FISHDIR)/gpubar.fish"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/gpubar" "$(DESTDIR)$(MANPREFIX)/man1/gpubar.1" \
		"$(DESTDIR)$(BASHDIR)/gpubar" "$(DESTDIR)$(ZSHDIR)/_gpubar" \
		"$(DESTDIR)$(FISHDIR)/gpubar.fish"
	for file in $(DOCS); do rm -f "$(DESTDIR)$(DOCDIR)/$$file"; done
	for dir in contrib docs/pictures docs ''; do \
		rmdir "$(DESTDIR)$(DOCDIR)/$$dir" 2>/dev/null || :; done

dist:
	tar -czf "$(TARBALL)" --transform 's,^,$(DIST)/,' --sort=name \
		--owner=0 --group=0 --numeric-owner --exclude=config.h $(LEFT_BY_MAKEPKG:%=--exclude=%) \
		.ci .clang-format .clang-tidy CHANGELOG LICENSE Makefile README config.mk \
		gpubar.1 gpubar.c config.def.h $(FOLDERS) contrib docs scripts tests

# From the tarball, so it has the defaults and not your config.h.
deb: dist
	@scripts/need build deb
	rm -rf build/deb && mkdir -p build/deb
	tar -xzf "$(TARBALL)" -C build/deb
	cd build/deb/$(DIST) && cp -r contrib/debian . && MAKEFLAGS= dpkg-buildpackage -b -us -uc
	mv build/deb/gpubar_*.deb .

clean:
	rm -rf build gpubar $(DIST).tar.gz gpubar_*.deb $(LEFT_BY_MAKEPKG)

run:
	@scripts/need build
	@$(MAKE) -s gpubar
	@scripts/demo

include tests/tests.mk

.PHONY: all install uninstall dist deb clean run
