#compdef gpubar
# gpubar lists the good values when it is given a wrong one, and wakes nothing.

_gpubar_values() {
	compadd -- $(gpubar -1 -o plain $1 '?' 2>&1 | sed -nE 's/.*(one of|can name) //p' | tr -d ',()')
}

local line flag action
local -a specs match mbegin mend
for line in ${(f)"$(gpubar -h)"}; do
	[[ $line =~ '^ (-.)?,? +(--[a-z-]+) ([A-Z=#]*) +(.*)' ]] || continue
	case $match[2] in
	--output | --backend | --device | --percentage) action="{_gpubar_values $match[2]}" ;;
	--proc) action=_directories ;;
	*) action=' ' ;;
	esac
	for flag in $match[1] $match[2]${match[3]:+=}; do
		specs+="*${flag}[${match[4]//:/\\:}]${match[3]:+:${(L)match[3]}:$action}"
	done
done
_arguments $specs
