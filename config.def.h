/*
 * gpubar's defaults. make copies this file to config.h: edit that one. What
 * config.h leaves out is taken from here, so an old one goes on building.
 */

/* how to print (-o) */
#ifndef OUTPUT
#define OUTPUT "plain"
#endif

/* time between samples, in ms (-i) */
#ifndef INTERVAL_MS
#define INTERVAL_MS 1000
#endif

/*
 * the line (-f), and the line after a click or SIGUSR1 (-F). While one is left
 * as it is here, bars mark an estimate in it, as if it had {busy:~}, and a
 * pinned device.
 */
#ifndef FORMAT
#define FORMAT "{label} {busy}"
#endif
#ifndef ALT_FORMAT
#define ALT_FORMAT "{label} {?{graph} ?}{busy}"
#endif

/* the line in one state (--format-idle, --format-asleep); NULL is FORMAT */
#ifndef FORMAT_IDLE
#define FORMAT_IDLE NULL
#endif
#ifndef FORMAT_ASLEEP
#define FORMAT_ASLEEP NULL
#endif

/* the line where the bar runs out of room */
#ifndef SHORT_FORMAT
#define SHORT_FORMAT "{busy:~}"
#endif

/* {pin}, while the wheel has pinned a device */
#ifndef PIN_MARK
#define PIN_MARK "*"
#endif

/* between the devices of -a (--separator) */
#ifndef SEPARATOR
#define SEPARATOR "  "
#endif

/* waybar's tooltip (-t); NULL is the built-in one, with so many processes */
#ifndef TOOLTIP
#define TOOLTIP NULL
#endif
#ifndef TOOLTIP_PROCESSES
#define TOOLTIP_PROCESSES 5
#endif

/* load at which the class changes, in percent (-w, -c) */
#ifndef WARNING_PERCENT
#define WARNING_PERCENT 70
#endif
#ifndef CRITICAL_PERCENT
#define CRITICAL_PERCENT 90
#endif

/* how far a value must fall below a threshold to leave its class, in points */
#ifndef HYSTERESIS
#define HYSTERESIS 3
#endif

/* colours of the color filter, and of the line in bars with no style sheet */
#ifndef COLORS
#define COLORS "warning=#c77700,critical=#e5484d,asleep=#888888"
#endif

/* the graph and the gauges of the built-in tooltip */
#ifndef ACCENT_COLOR
#define ACCENT_COLOR "#4c8fe8"
#endif

/* {graph} from low to high, and the two halves of {bar} */
#ifndef GRAPH_GLYPHS
#define GRAPH_GLYPHS "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"
#endif
#ifndef BAR_FULL
#define BAR_FULL "█"
#endif
#ifndef BAR_EMPTY
#define BAR_EMPTY "░"
#endif

/* length of {graph} and {bar} where the format gives none */
#ifndef GAUGE_WIDTH
#define GAUGE_WIDTH 10
#endif

/* where product names are looked up */
#ifndef PCI_IDS
#define PCI_IDS                                                                \
	"/usr/share/hwdata/pci.ids", "/usr/share/misc/pci.ids",                \
		"/usr/share/pci.ids"
#endif
#ifndef AMDGPU_IDS
#define AMDGPU_IDS "/usr/share/libdrm/amdgpu.ids"
#endif

/* where NVIDIA's library is looked for: as usual, under WSL, and on NixOS */
#ifndef NVML_LIBRARIES
#define NVML_LIBRARIES                                                         \
	"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1",             \
		"/run/opengl-driver/lib/libnvidia-ml.so.1"
#endif
