#include <fnmatch.h>

#include "backends/reading.h"
#include "backends/system/fs.h"
#include "backends/system/perf.h"
#include "rows.h"

#define HW "hwmon/hwmon*/"
#define THOR "gpu-gpc-*/devfreq/*/"
#define XE "tile*/gt*/freq0/"
#define XE_REASON XE "throttle/reason_"
#define I915_REASON "drm/card*/gt/gt*/throttle_reason_"

/* clang-format off */
/*
 * A file may exist and give nonsense, so a value comes from the first of its
 * rows that gives a possible reading. Of a row's files, the highest counts.
 * Throttle reasons are gathered from all of their rows. A row that reads no
 * file has the pattern "drm", a folder that every GPU has.
 */
const struct sensor_row sensor_rows[] = {
	{ "amdgpu",    "mem_info_vram_used",        1,                VALUE_MEM,            0, NULL },
	{ "amdgpu",    "mem_info_gtt_used",         1,                VALUE_MEM,            ON_IGPU | ADDS | IN_RAM, NULL },
	{ "amdgpu",    "mem_info_vram_total",       1,                VALUE_MEM_TOTAL,      STEADY, NULL },
	{ "amdgpu",    "mem_info_gtt_total",        1,                VALUE_MEM_TOTAL,      STEADY | ON_IGPU | ADDS | IN_RAM, NULL },
	{ "xe",        "dmem.current",              1,                VALUE_MEM,            IN_CGROUP, dmem_vram },
	{ "xe",        "dmem.capacity",             1,                VALUE_MEM_TOTAL,      IN_CGROUP | STEADY, dmem_vram },
	{ "Intel",     "drm",                       1,                VALUE_MEM,            IS_QUERY | TOUCHES, NULL },
	{ "Intel",     "drm",                       1,                VALUE_MEM_TOTAL,      IS_QUERY, NULL },
	{ "amdgpu",    "mem_busy_percent",          1,                VALUE_MEM_BUSY,       TOUCHES, NULL },
	{ "intel_vpu", "npu_memory_utilization",    1,                VALUE_MEM,            0, NULL },

	{ "i915",      "drm/card*/gt_act_freq_mhz", 1,                VALUE_FREQ,           WAKES_GT, NULL },
	{ "xe",        XE "act_freq",               1,                VALUE_FREQ,           TOUCHES, NULL },
	{ "intel_vpu", "npu_current_frequency_mhz", 1,                VALUE_FREQ,           TOUCHES, NULL },
	{ "*",         "devfreq/*/cur_freq",        1e-6,             VALUE_FREQ,           0, NULL },
	{ "nvidia",    THOR "cur_freq",             1e-6,             VALUE_FREQ,           0, NULL },
	{ "*",         HW "freq1_input",            1e-6,             VALUE_FREQ,           TOUCHES, NULL },
	{ "i915",      "drm/card*/gt_RP0_freq_mhz", 1,                VALUE_FREQ_MAX,       STEADY, NULL },
	{ "xe",        "tile0/gt0/freq0/rp0_freq",  1,                VALUE_FREQ_MAX,       TOUCHES | STEADY, NULL },
	{ "intel_vpu", "npu_max_frequency_mhz",     1,                VALUE_FREQ_MAX,       STEADY, NULL },
	{ "amdgpu",    "pp_dpm_sclk",               1,                VALUE_FREQ_MAX,       TOUCHES | STEADY, levels_highest },
	{ "*",         "devfreq/*/max_freq",        1e-6,             VALUE_FREQ_MAX,       STEADY, NULL },
	{ "nvidia",    THOR "max_freq",             1e-6,             VALUE_FREQ_MAX,       STEADY, NULL },
	{ "amdgpu",    HW "freq2_input",            1e-6,             VALUE_MEM_FREQ,       TOUCHES, NULL },
	{ "amdgpu",    "pp_dpm_mclk",               1,                VALUE_MEM_FREQ,       TOUCHES, levels_current },
	{ "amdgpu",    "pp_dpm_mclk",               1,                VALUE_MEM_FREQ_MAX,   TOUCHES | STEADY, levels_highest },

	{ "xe",        HW "temp2_input",            1e-3,             VALUE_TEMP,           TOUCHES, NULL },
	{ "*",         HW "temp1_input",            1e-3,             VALUE_TEMP,           TOUCHES, NULL },
	{ "*",         "thermal/*/temp",            1e-3,             VALUE_TEMP,           IS_ZONE, NULL },
	{ "*",         "thermal/*/temp",            1e-3,             VALUE_TEMP,           IS_ZONE | OF_PACKAGE, NULL },
	{ "Intel",     HW "temp1_input",            1e-3,             VALUE_TEMP,           OF_PACKAGE, NULL },
	{ "Intel",     "thermal/*/temp",            1e-3,             VALUE_TEMP,           OF_PACKAGE, NULL },
	{ "xe",        HW "temp2_crit",             1e-3,             VALUE_TEMP_LIMIT,     TOUCHES | STEADY, NULL },
	{ "*",         HW "temp1_crit",             1e-3,             VALUE_TEMP_LIMIT,     TOUCHES | STEADY, NULL },
	{ "Intel",     HW "temp1_crit",             1e-3,             VALUE_TEMP_LIMIT,     OF_PACKAGE | STEADY, NULL },
	{ "amdgpu",    HW "temp2_input",            1e-3,             VALUE_JUNCTION,       TOUCHES, NULL },
	{ "amdgpu",    HW "temp2_crit",             1e-3,             VALUE_JUNCTION_LIMIT, TOUCHES | STEADY, NULL },
	{ "amdgpu",    HW "temp3_input",            1e-3,             VALUE_MEM_TEMP,       TOUCHES, NULL },
	{ "xe",        HW "temp3_input",            1e-3,             VALUE_MEM_TEMP,       TOUCHES, NULL },
	{ "amdgpu",    HW "temp3_crit",             1e-3,             VALUE_MEM_TEMP_LIMIT, TOUCHES | STEADY, NULL },
	{ "xe",        HW "temp3_crit",             1e-3,             VALUE_MEM_TEMP_LIMIT, TOUCHES | STEADY, NULL },

	{ "amdgpu",    "gpu_metrics",               1e-3,             VALUE_POWER,          TOUCHES | ON_IGPU, metrics_gpu_power },
	{ "*",         HW "power1_average",         1e-6,             VALUE_POWER,          TOUCHES, NULL },
	{ "*",         HW "power1_input",           1e-6,             VALUE_POWER,          TOUCHES, NULL },
	{ "*",         HW "energy1_input",          1e-6,             VALUE_POWER,          TOUCHES | IS_TOTAL, NULL },
	{ "xe",        HW "energy2_input",          1e-6,             VALUE_POWER,          TOUCHES | IS_TOTAL, NULL },
	{ "Intel",     "drm",                       1,                VALUE_POWER,          IS_EVENT | ON_IGPU | IS_TOTAL, NULL },
	{ "amdgpu",    HW "power1_cap",             1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },
	{ "*",         HW "power1_max",             1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },
	{ "xe",        HW "power2_max",             1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },
	{ "xe",        HW "power[12]_cap",          1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },

	{ "*",         HW "fan*_input",             1,                VALUE_FAN,            TOUCHES, NULL },
	{ "*",         HW "fan*_max",               1,                VALUE_FAN_MAX,        TOUCHES | STEADY, NULL },
	{ "nouveau",   HW "pwm[0-9]",               1,                VALUE_FAN_PERCENT,    TOUCHES, NULL },
	{ "*",         HW "pwm[0-9]",               1 / 2.55,         VALUE_FAN_PERCENT,    TOUCHES, NULL },

	{ "amdgpu",    "gpu_metrics",               1,                VALUE_THROTTLE,       TOUCHES, metrics_throttle },
	{ "i915",      I915_REASON "status",        THROTTLE_SOME,    VALUE_THROTTLE,       TOUCHES, NULL },
	{ "i915",      I915_REASON "pl[0-9]",       THROTTLE_POWER,   VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "*thermal*",     THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "prochot",       THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "ratl",          THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "vr_tdc",        THROTTLE_CURRENT, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE "throttle/status",        THROTTLE_SOME,    VALUE_THROTTLE,       TOUCHES, NULL },
	{ "xe",        XE_REASON "*pl[0-9]",        THROTTLE_POWER,   VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "*thermal*",       THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "prochot",         THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "ratl",            THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "vr_tdc",          THROTTLE_CURRENT, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ 0 },
};
/* clang-format on */

const char *
row_folder(const struct sensor_row *row, const struct device *dev)
{
	if (row->flags & IN_CGROUP)
		return "/sys/fs/cgroup";
	return row->flags & (IS_ZONE | OF_PACKAGE) ? "/sys/class" : dev->dir;
}

/* The alarm for heat needs a temperature only if it has a limit beside it. */
static bool
is_for_alarm(const struct sensor_row *row, const struct device *dev)
{
	char pattern[PATH_SIZE], path[PATH_SIZE];

	if (values[row->value].type != DEGREES ||
	    row->flags & (IS_ZONE | OF_PACKAGE))
		return false;
	PRINT(pattern, "%.*s_crit", (int)strcspn(row->pattern, "_"),
	      row->pattern);
	return fs_find(path, dev->dir, pattern, NULL);
}

/* Of the GPUs on an SoC, only NVIDIA's appear as PCI devices. */
static bool
is_on_soc(const struct device *dev)
{
	return !dev->is_pci || !strcmp(dev->is.driver, "nvidia");
}

static bool
applies(const struct sensor_row *row, const struct device *dev)
{
	if (row->flags & (ON_IGPU | IS_ZONE | OF_PACKAGE) &&
	    dev->is.kind != KIND_IGPU)
		return false;
	if (row->flags & (IN_CGROUP | IS_QUERY) && dev->is.kind != KIND_DGPU)
		return false;
	if ((row->flags & IS_ZONE && !is_on_soc(dev)) ||
	    (row->flags & IS_EVENT && !perf_read_energy))
		return false;
	return fnmatch(row->driver, dev->is.driver, 0) == 0 ||
	       (dev->is.vendor && !strcmp(row->driver, dev->is.vendor));
}

bool
row_is_wanted(const struct sensor_row *row, const struct device *dev,
              uint64_t wants)
{
	/* --list tries what may need the capability, to say why it fails. */
	bool is_listed = wants & WANT_ADVICE &&
	                 row->flags & (IN_CGROUP | IS_QUERY | IS_EVENT);

	return applies(row, dev) &&
	       (reading_needs(wants) & WANT(row->value) || is_listed ||
	        (wants & WANT_HEAT && is_for_alarm(row, dev)));
}

/*
 * i915 has a hwmon for each of its parts, and an SoC has a thermal zone for
 * each of its parts. Their names tell which one is wanted.
 */
bool
row_takes(const struct sensor_row *row, const char *path)
{
	char dir[PATH_SIZE];

	copy_string(dir, (size_t)(last_part(path) - path), path);
	if (strstr(row->pattern, "hwmon"))
		return row->flags & OF_PACKAGE
		               ? fs_says(dir, "name", "coretemp")
		               : !fs_says(dir, "name", "*_gt*");
	if (row->flags & IS_ZONE && row->flags & OF_PACKAGE)
		return fs_says(dir, "type", "[cC][pP][uU]*therm*") ||
		       fs_says(dir, "type", "[sS][oO][cC]*therm*");
	if (row->flags & IS_ZONE)
		return fs_says(dir, "type", "[gG][pP][uU]*");
	return !(row->flags & OF_PACKAGE) ||
	       fs_says(dir, "type", "x86_pkg_temp");
}
