# shellcheck shell=bash
# gpubar lists the good values when it is given a wrong one, and wakes nothing.

_gpubar() {
	local cur prev words
	_init_completion -s -n : || return
	case $prev in
	-[obd] | --output | --backend | --device | --percentage)
		words=$("$1" -1 -o plain "$prev" '?' 2>&1 | sed -nE 's/.*(one of|can name) //p' | tr -d ',()')
		;;
	--proc) _filedir -d && return ;;
	-[infFtwc] | --interval | --count | --*format* | --tooltip | --warning | --critical | --color | --separator | --signal) return ;;
	*) words=$("$1" -h | grep -oE -- '--[a-z-]+') ;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$cur")
	__ltrim_colon_completions "$cur"
}

complete -F _gpubar gpubar
