# gpubar lists the good values when it is given a wrong one, and wakes nothing.

function __gpubar_values
    gpubar -1 -o plain $argv '?' 2>&1 | string replace -rf '.*(one of|can name) ' '' | string match -ra '[^ ,()]+'
end

complete -c gpubar -f
for line in (gpubar -h)
    set -l parts (string match -r '^ (?:-(.),|   ) --([a-z-]+) ([A-Z=#]*) +(.*)' -- $line)
    or continue
    set -l how -l $parts[-3] -d $parts[-1]
    test (count $parts) = 5 -a -n "$parts[2]"; and set -a how -s $parts[2]
    test -n "$parts[-2]"; and set -a how -x
    switch $parts[-3]
        case output backend device percentage
            set -a how -a "(__gpubar_values --$parts[-3])"
        case proc
            set -a how -a '(__fish_complete_directories)'
    end
    complete -c gpubar $how
end
