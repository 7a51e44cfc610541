/* gpubar's defaults. make copies this file to config.h: edit that one. */

/* how to print (-o) */
#define OUTPUT "plain"

/* time between samples, in ms (-i) */
#define INTERVAL_MS 1000

/* the line (-f), and the line after a click or SIGUSR1 (-F) */
#define FORMAT "{?{pin}?}{label} {busy}"
#define ALT_FORMAT "{?{pin}?}{label} {?{graph} ?}{busy}"

/* the line in one state (--format-idle, --format-asleep); NULL is FORMAT */
#define FORMAT_IDLE NULL
#define FORMAT_ASLEEP NULL

/* the line where the bar runs out of room */
#define SHORT_FORMAT "{busy}"

/* {pin}, while the wheel has pinned a device */
#define PIN_MARK "*"

/* between the devices of -a (--separator) */
#define SEPARATOR "  "

/* the tooltip (-t); NULL is {details} in waybar, which has so many processes */
#define TOOLTIP NULL
#define TOOLTIP_PROCESSES 5

/* load at which the class is "warning", in percent (-w) */
#define WARNING_PERCENT 70

/* load at which the color filter takes the critical colour, in percent (-c) */
#define CRITICAL_PERCENT 90

/* how far a value must fall below a threshold to leave its class, in points */
#define HYSTERESIS 3

/* colours of the color filter, and of the line in bars with no style sheet */
#define COLORS "warning=#c77700,critical=#e5484d,asleep=#888888"

/* the graph and the gauges of the built-in tooltip */
#define ACCENT_COLOR "#4c8fe8"

/* {graph} from low to high, and the two halves of {bar} */
#define GRAPH_GLYPHS "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"
#define BAR_FULL "█"
#define BAR_EMPTY "░"

/* length of {graph} and {bar} where the format gives none */
#define GAUGE_WIDTH 10

/* where product names are looked up */
#define PCI_IDS                                                                \
	"/usr/share/hwdata/pci.ids", "/usr/share/misc/pci.ids",                \
		"/usr/share/pci.ids"
#define AMDGPU_IDS "/usr/share/libdrm/amdgpu.ids"

/* where NVIDIA's library is looked for: as usual, under WSL, and on NixOS */
#define NVML_LIBRARIES                                                         \
	"libnvidia-ml.so.1", "/usr/lib/wsl/lib/libnvidia-ml.so.1",             \
		"/run/opengl-driver/lib/libnvidia-ml.so.1"
