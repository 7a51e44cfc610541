/* What is known of each driver. One that is not here is read through fdinfo. */
#include <fnmatch.h>
#include <string.h>

#include "backend.h"

#define R WANT(RENDER)
#define RVC (WANT(RENDER) | WANT(VIDEO) | WANT(COPY))
#define ALL (RVC | WANT(COMPUTE))
#define ADRENO "bus/platform/drivers/adreno/*.gpu"
#define HW "hwmon/hwmon*/"

/* clang-format off */
static const struct driver drivers[] = {
	/* name         sources                                  classes  traits  profiling  GPU's folder */
	{ "i915",       { &pmu_source, &fdinfo_source },         RVC, 0,            NULL, NULL },
	{ "xe",         { &fdinfo_source },                      ALL, FDINFO_WAKES, NULL, NULL },
	{ "amdgpu",     { &fdinfo_source, &percent_source },     ALL, HIDES_IDLE_ENGINES | UP_WHILE_CONNECTED, NULL, NULL },
	{ "nvidia",     { &nvml_source },                        0,   0,            NULL, NULL },
	{ "intel_vpu",  { &busy_time_source, &fdinfo_source },   0,   0,            NULL, NULL },
	{ "v3d",        { &queue_stats_source, &fdinfo_source }, 0,   0,            NULL, NULL },
	{ "panfrost",   { &fdinfo_source },                      R,   0,            "1",  NULL },
	{ "panthor",    { &fdinfo_source },                      R,   0,            "2",  NULL },
	{ "msm*",       { &fdinfo_source },                      R,   0,            NULL, ADRENO },
	{ "adreno",     { &fdinfo_source },                      R,   0,            NULL, NULL },
	/* These have a render node and no GPU. */
	{ "vgem",       { NULL },                                0,   NOT_A_GPU,    NULL, NULL },
	{ "exynos-drm", { NULL },                                0,   NOT_A_GPU,    NULL, NULL },
	{ "omapdrm",    { NULL },                                0,   NOT_A_GPU,    NULL, NULL },
	{ "loongson",   { NULL },                                0,   NOT_A_GPU,    NULL, NULL },
	{ "*",          { &fdinfo_source },                      0,   0,            NULL, NULL },
};

/* For each value, the first row whose file exists is used. */
const struct sensor_file sensor_files[] = {
	/* driver      value      file under the device          scale */
	{ "amdgpu",    MEM,       "mem_info_vram_used",          1,    0 },
	{ "amdgpu",    MEM_TOTAL, "mem_info_vram_total",         1,    0 },
	{ "amdgpu",    GTT_USED,  "mem_info_gtt_used",           1,    IGPU_ONLY },
	{ "amdgpu",    GTT_TOTAL, "mem_info_gtt_total",          1,    IGPU_ONLY },
	{ "i915",      FREQ,      "drm/card*/gt_act_freq_mhz",   1,    0 },
	{ "xe",        FREQ,      "tile0/gt0/freq0/act_freq",    1,    TOUCHES },
	{ "xe",        TEMP,      HW "temp2_input",              1e-3, TOUCHES },
	{ "intel_vpu", MEM,       "npu_memory_utilization",      1,    0 },
	{ "intel_vpu", FREQ,      "npu_current_frequency_mhz",   1,    TOUCHES },
	{ "*",         FREQ,      "devfreq/*/cur_freq",          1e-6, 0 },
	{ "*",         FREQ,      HW "freq1_input",              1e-6, TOUCHES },
	{ "*",         TEMP,      HW "temp1_input",              1e-3, TOUCHES },
	{ "*",         POWER,     HW "power1_average",           1e-6, TOUCHES },
	{ "*",         POWER,     HW "power1_input",             1e-6, TOUCHES },
	{ "*",         POWER,     HW "energy1_input",            1e-6, TOUCHES | IS_TOTAL },
	{ "xe",        POWER,     HW "energy2_input",            1e-6, TOUCHES | IS_TOTAL },
	{ "*",         FAN,       HW "fan1_input",               1,    TOUCHES },
	{ 0 },
};

/* Engine names less any instance number. No two drivers disagree on one. */
static const char *const class_names[] = {
	[RENDER]  = " render rcs gfx gpu fragment vertex-tiler panthor bin ",
	[COMPUTE] = " compute ccs csd ",
	[VIDEO]   = " video video-enhance vcs vecs dec enc jpeg vpe ",
	[COPY]    = " copy bcs dma tfu ",
};
/* clang-format on */

static const char not_gpu_work[] = " cpu cache_clean ";
static const char not_gpu_memory[] = " cpu gds gws oa doorbell mmioremap ";
static const char video_memory[] = " vram local ";

const struct driver *
driver_find(const char *name)
{
	const struct driver *driver = drivers;

	while (fnmatch(driver->pattern, name, 0) != 0)
		driver++;
	return driver;
}

static bool
is_among(const char *words, struct span name)
{
	char word[NAME_SIZE + 2] = " ";

	while (name.length &&
	       strchr("0123456789_", name.start[name.length - 1]))
		name.length--;
	memcpy(word + 1, name.start, name.length);
	word[name.length + 1] = ' ';
	return strstr(words, word);
}

bool
engine_init(struct engine *engine, struct span name, enum kind kind)
{
	if (name.length >= NAME_SIZE || is_among(not_gpu_work, name))
		return false;
	*engine = (struct engine){ .busy = UNKNOWN,
		                   .class = kind == NPU ? COMPUTE : BUSY };
	memcpy(engine->name, name.start, name.length);
	for (enum value each = RENDER; kind != NPU && each <= COPY; each++)
		if (is_among(class_names[each], name))
			engine->class = each;
	return true;
}

bool
region_counts(struct span name, enum kind kind)
{
	return kind == DGPU ? is_among(video_memory, name)
	                    : !is_among(not_gpu_memory, name);
}
