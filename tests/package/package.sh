# shellcheck shell=sh disable=SC2154 # run sets $top

unpack() {
	make -s -C "$top" dist && mv "$top"/gpubar-*.tar.gz . && tar -xzf gpubar-*.tar.gz && cd gpubar-*/ || exit
}

installs_and_uninstalls() {
	root="$scratch/a root"
	make -s -j"$(nproc)" install DESTDIR="$root" PREFIX=/usr "$@" 2>"$scratch/warnings"
	is '' "$(cat "$scratch/warnings")"
	version=$("$root/usr/bin/gpubar" -v)
	has 'gpubar 0.' "$version"
	has ".Os $version" "$(cat "$root/usr/share/man/man1/gpubar.1")"
	is 'GPU n/a' "$("$root/usr/bin/gpubar" -1 -d nothing 2>/dev/null)"
	make -s uninstall DESTDIR="$root" PREFIX=/usr
	is '' "$(find "$root" -type f)"
}

test_the_tarball_installs_with_the_packagers_flags() {
	unpack
	is '' "$(find . -name config.h -o -name '*.o')"
	installs_and_uninstalls CFLAGS='-Ofast -g -flto=auto' CPPFLAGS=-D_FORTIFY_SOURCE=2 LDFLAGS=-Wl,-z,now
	has BIND_NOW "$(readelf -d gpubar)"
}

test_a_clone_installs_and_make_run_does_the_rest() {
	git -C "$top" rev-parse HEAD >/dev/null 2>&1 || skip 'this is not a git checkout'
	git clone -q "$top" clone && cd clone || exit
	installs_and_uninstalls
	shown=$(make -s run)
	./gpubar -l || has 'SIMULATED LAPTOP' "$shown"
	has '  source  ' "$shown"
	has '"return-type": "json"' "$shown"
	is '' "$(git status --porcelain)"
}

test_a_config_h_that_lacks_newer_settings_builds() {
	unpack
	echo '#define FORMAT "mine {busy}"' >config.h
	make -s -j"$(nproc)"
	is 'mine n/a' "$(./gpubar -1 -d nothing 2>/dev/null)"
}

test_the_smallest_gpubar_reads_i915_and_needs_no_json() {
	unpack
	make -s -j"$(nproc)" SOURCES='pmu fdinfo intel' OUTPUTS=plain CFLAGS='-Os -Werror'
	is '' "$(readelf -d gpubar | grep json)"
	is '-o: plain|-b: pmu fdinfo' "$(./gpubar -h | grep '^-[ob]:' | flat)"
	has "'waybar' is not one of plain" "$(./gpubar -o waybar 2>&1)"
	has 'built without --list' "$(./gpubar -l 2>&1)"
	figure "$(size gpubar | awk 'END { print $1 }') bytes of text"
	make -s build/test/shim.so
	cp gpubar build/test
	is '1 passed, 0 failed' "$(tests/run build/test only_what_the_format_uses | tail -n 1)"
}

test_each_source_and_output_builds_alone() {
	unpack
	for choice in $(make -pq | awk '/^(SOURCES|OUTPUTS) = / { for (i = 3; i <= NF; i++) print $1 "=" $i }'); do
		rm -f gpubar
		is '' "$(make -s -j"$(nproc)" CFLAGS=-O0 "$choice" 2>&1)"
		has 'gpubar 0.' "$(./gpubar -v)"
	done
}

test_lint_refuses_a_circle_a_static_and_a_stray_open() {
	unpack
	cat >>backends/counter.c <<-'END'
		#include <fcntl.h>
		int stray(void) { static int count; return open("/", 0) + count++; }
	END
	sed -i 's/#include "client.h"/&\n#include "clients.h"/' backends/proc/client.c
	make -s config.h
	# shellcheck disable=SC2046 # a list
	said=$(scripts/structure -I. -D_GNU_SOURCE -DVERSION='""' $(pkg-config --cflags json-c libdrm) 2>&1)
	is 1 $?
	for words in 'in a circle' 'tsort: backends/proc/client' 'backends/counter U open' 'backends/counter b count'; do
		has "$words" "$said"
	done
}

# needs MANAGER GROUP: scripts/need as a user who has no jq, and only that manager
needs() {
	rm -rf bin && mkdir bin
	for program in cat tr grep sort xargs mktemp rm echo; do ln -s "$(which $program)" bin; done
	for program in "$1" sudo cc pkg-config umockdev-wrapper; do printf '#!/bin/sh\n' >"bin/$program"; done
	printf '#!/bin/sh\necho 1000\n' >bin/id
	chmod +x bin/id bin/sudo bin/cc bin/pkg-config bin/umockdev-wrapper "bin/$1"
	CC=cc PATH=$scratch/bin "$top/scripts/need" "$2" 2>&1 | flat
}

test_only_missing_packages_are_installed_and_the_command_is_shown() {
	is '' "$(needs apt-get build)"
	is 'Missing: jq|sudo apt-get update|sudo apt-get install --no-install-recommends -y jq' "$(needs apt-get test)"
	is 'Missing: jq|sudo dnf install -y jq' "$(needs dnf test)"
	is 'Missing: jq|sudo pacman -S --needed --noconfirm jq' "$(needs pacman test)"
	has 'Please install what Debian calls: jq' "$(needs none test)"
}
