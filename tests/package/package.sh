# shellcheck shell=sh disable=SC2154 # run sets $top

unpack() {
	make -s -C "$top" dist && mv "$top"/gpubar-*.tar.gz . && tar -xzf gpubar-*.tar.gz && cd gpubar-*/ || exit
}

installs_and_uninstalls() {
	root="$scratch/a root"
	make -s -j"$(nproc)" install DESTDIR="$root" PREFIX=/usr "$@" 2>"$scratch/warnings"
	is '' "$(cat "$scratch/warnings")$(getcap "$root/usr/bin/gpubar")"
	version=$("$root/usr/bin/gpubar" -v)
	has 'gpubar 0.' "$version"
	has ".Os $version" "$(cat "$root/usr/share/man/man1/gpubar.1")"
	is 'GPU n/a' "$("$root/usr/bin/gpubar" -1 -d nothing 2>/dev/null)"
	is '' "$(cd "$root/usr/share/doc/gpubar/docs" && grep -ohE '[(][a-z/-]+[.](md|png)' ./*.md | tr -d '(' | xargs ls 2>&1 >/dev/null)"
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
	installs_and_uninstalls CFLAGS=-O0
	shown=$(make -s run)
	./gpubar -l || has 'SIMULATED LAPTOP' "$shown"
	has '  source  ' "$shown"
	has '"return-type": "json"' "$shown"
	is '' "$(git status --porcelain)"
}

marks='cap_wake_alarm=i cap_perfmon+p'

test_installing_as_root_gives_the_capability_unless_that_is_off_or_refused() {
	[ "$(id -u)" = 0 ] || skip 'only root can give it'
	install_here() { make -s -C "$top" install PREFIX="$scratch/usr" "$@" 2>&1 || echo failed; }
	has 'was given CAP_PERFMON' "$(install_here)"
	is "usr/bin/gpubar $marks" "$(getcap usr/bin/gpubar)"
	is '' "$(install_here SETCAP=)$(getcap usr/bin/gpubar)"
	is 'gpubar could not be given CAP_PERFMON.' "$(install_here SETCAP=false | grep -v Intel)"
}

test_a_config_h_in_the_form_of_0_3_builds() {
	unpack
	sed -E 's/^#define FORMAT .*/#define FORMAT "mine {busy}"/; s/^#define ([A-Z_]+) .*[^\\]$/#ifndef \1\n&\n#endif/' config.def.h >config.h
	make -s -j"$(nproc)" CFLAGS=-O0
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
	has 'ok   ' "$(tests/run build/test only_what_the_format_uses | grep ': only what the format uses')"
}

test_each_source_and_output_builds_alone() {
	unpack
	for choice in $(make -pq | awk '/^(SOURCES|OUTPUTS) = / { for (i = 3; i <= NF; i++) print $1 "=" $i }'); do
		rm -f gpubar
		is '' "$(make -s -j"$(nproc)" CFLAGS=-O0 "$choice" 2>&1)"
		has 'gpubar 0.' "$(./gpubar -v)"
		[ "$choice" != OUTPUTS=waybar ] || has '{"text":"GPU n/a"' "$(./gpubar -1 -d nothing)"
	done
}

test_lint_refuses_each_breach_of_the_layout() {
	unpack
	cat >>backends/reading.c <<-'END'
		#include <fcntl.h>
		int stray(void) { static int count; return open("/", 0) + count++; }
	END
	sed -i 's/#include "scan.h"/&\n#include "clients.h"/' backends/proc/scan.c
	echo '#include "loop/waiter.h"' >>outputs/scale.c
	cat >>backends/publish.c <<-'END'
		#include "backends/devices/drivers.h"
		uint64_t xe(void) { return clock_ns(0); }
	END
	touch outputs/a.h outputs/b.h outputs/c.h
	make -s config.h
	# shellcheck disable=SC2046 # a list
	said=$(scripts/structure -I. -D_GNU_SOURCE -DVERSION='""' -DOUTPUTS='""' $(pkg-config --cflags json-c libdrm) 2>&1)
	is 1 $?
	for words in 'in a circle' 'tsort: backends/proc/scan' 'backends/reading U open' 'backends/reading b count' \
		'outputs/scale loop/waiter' 'backends/publish backends/devices/drivers' 'names a driver' \
		'backends/publish U clock_ns' 'over a dozen'; do
		has "$words" "$said"
	done
}

# needs MANAGER GROUP: scripts/need as a user who has no jq, and only that manager
needs() {
	rm -rf bin && mkdir bin
	for program in cat tr grep sort xargs mktemp rm echo; do ln -s "$(which $program)" bin; done
	for program in "$1" sudo cc pkg-config umockdev-wrapper script; do printf '#!/bin/sh\n' >"bin/$program"; done
	printf '#!/bin/sh\necho 1000\n' >bin/id
	chmod +x bin/id bin/sudo bin/cc bin/pkg-config bin/umockdev-wrapper bin/script "bin/$1"
	CC=cc PATH=$scratch/bin "$top/scripts/need" "$2" 2>&1 | flat
}

test_only_missing_packages_are_installed_and_the_command_is_shown() {
	is '' "$(needs apt-get build)"
	is 'Missing: jq|sudo apt-get update|sudo apt-get install --no-install-recommends -y jq' "$(needs apt-get test)"
	is 'Please install what Debian calls: jq' "$(needs zypper test)"
}

test_missing_packages_are_named_as_the_distribution_names_them() {
	for row in 'pacman:sudo pacman -S --needed json-c libdrm' 'dnf:sudo dnf install json-c-devel libdrm-devel' \
		'nix-shell:nix-shell -p json_c libdrm'; do
		is "Some packages are missing. Run this, and try again: ${row#*:}" "$(PKG_CONFIG=false needs "${row%%:*}" build)"
	done
	has 'Please install what Debian calls: clang' "$(needs pacman fuzz)"
}

test_the_debian_package_passes_lintian_and_runs_once_installed() {
	unpack
	make -s deb >log 2>&1 || cat log
	is "gpubar_$(sed -n 's/^VERSION = //p' config.mk)" "$(echo gpubar_*.deb | cut -d _ -f 1,2)"
	tar -xzf gpubar-*.tar.gz && (cd gpubar-*/ && cp -r contrib/debian .) && dpkg-source -b gpubar-*/ >log
	is '0' "$(lintian --allow-root --fail-on error,warning gpubar_*.deb gpubar_*.dsc 2>&1; echo $?)"
	[ "$(id -u)" = 0 ] || skip 'only root can install it'
	! dpkg -s gpubar >/dev/null 2>&1 || skip 'a gpubar package is installed already'
	has 'was given CAP_PERFMON' "$(dpkg -i gpubar_*.deb)"
	is "/usr/bin/gpubar $marks" "$(getcap /usr/bin/gpubar)"
	is 'GPU n/a' "$(cd / && /usr/bin/gpubar -1 -d nothing 2>/dev/null)"
	has 'gpubar 0.' "$(/usr/bin/gpubar -v)"
	has 'To upgrade' "$(cat /usr/share/doc/gpubar/CHANGELOG)"
	dpkg -P gpubar >log
}

test_makepkg_builds_the_tree_that_it_is_run_in() {
	unpack
	cd contrib || exit
	echo '#error this is not the default' >../config.h
	# makepkg does not run as root, and there is no pacman to ask.
	[ "$(id -u)" != 0 ] || { chown -R 65534 "$scratch" && set -- setpriv --reuid=65534 --regid=65534 --clear-groups; }
	CASES=nvml HOME=$scratch PACMAN=true PKGEXT=.pkg.tar "$@" makepkg -sf >"$scratch/made" 2>&1 || cat "$scratch/made"
	# What it leaves behind goes into no installation and no tarball.
	is '' "$(make -n -C .. install | grep -E 'contrib/(src|pkg|gpubar-)')"
	is '' "$(make -s -C .. dist && tar -tzf ../gpubar-*.tar.gz | grep -E 'contrib/(src|pkg|gpubar-)')"
	mv gpubar-*.pkg.tar "$scratch" && cd "$scratch" || exit
	has ' passed, 0 failed' "$(cat made)"
	has 'was given CAP_PERFMON' "$(cat made)"
	has 'xattr.security.capability' "$(grep -ao 'xattr[.a-z]*' gpubar-*.pkg.tar)"
	tar -xf gpubar-*.pkg.tar usr 2>/dev/null
	is "$("$top/gpubar" -v)" "$(usr/bin/gpubar -v)"
	is 'usr/share/zsh/site-functions/_gpubar' "$(find usr -name _gpubar)"
}

test_the_nix_expression_parses() {
	has "version = \"$(sed -n 's/^VERSION = //p' "$top/config.mk")\"" \
		"$(nix-instantiate --store dummy:// --parse "$top/contrib/gpubar.nix" 2>&1)"
}

screen_has() {
	tmux -S tmux capture-pane -p | grep -qF -- "$1"
}

# completes TYPED COMPLETED: in the shell that tmux runs
completes() {
	tmux -S tmux send-keys C-e C-u "gpubar $1" Tab
	for _ in $(seq 600); do screen_has "gpubar $2" && break; sleep 0.1; done
	has "gpubar $2" "$(tmux -S tmux capture-pane -p)"
}

test_each_shell_completes_options_outputs_and_devices() {
	# shellcheck source=tests/machine.sh
	. "$top/tests/machine.sh"
	machine_new "$scratch/machine"
	gpu amdgpu 0000:03:00.0
	make -s -C "$top" install PREFIX="$scratch/usr" BINDIR="$scratch/real" SETCAP=
	mkdir bin
	printf '#!/bin/sh\nUMOCKDEV_DIR=%s exec umockdev-wrapper %s "$@"\n' "$machine" "$scratch/real/gpubar" >bin/gpubar
	chmod +x bin/gpubar
	echo '. /usr/share/bash-completion/bash_completion' >.bashrc
	# shellcheck disable=SC2016 # for zsh
	echo 'fpath=(~/usr/share/zsh/site-functions $fpath); autoload compinit; compinit -u' >.zshrc
	mkdir -p .config/fish .local/share/fish/generated_completions
	echo 'set fish_autosuggestion_enabled 0' >.config/fish/config.fish
	for shell in bash zsh fish; do
		HOME=$scratch XDG_DATA_DIRS=$scratch/usr/share PATH=$scratch/bin:$PATH \
			tmux -S tmux -f /dev/null new -d -x 200 -s $shell "$shell"
		completes --perc --percentage
		completes '-o xm' '-o xmobar'
		completes '--output=ya' '--output=yambar'
		completes '-d amd' '-d amdgpu'
		completes '--device 0000:0' '--device 0000:03:00.0'
		tmux -S tmux kill-server
		rm -f tmux
	done
}
