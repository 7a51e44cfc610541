#include <fnmatch.h>

#include "drivers.h"

#define R WANT(VALUE_RENDER)
#define RVC (R | WANT(VALUE_VIDEO) | WANT(VALUE_COPY))
#define ALL (RVC | WANT(VALUE_COMPUTE))

#define CODECS (WANT(VALUE_ENCODE) | WANT(VALUE_DECODE))

/* clang-format off */
static const struct driver drivers[] = {
	/* name        vendor         sources of load           of the whole device */
	{ "i915",      "Intel",       { PMU, FDINFO },          RESIDENCY, RVC, .traits = IS_INTEL_GPU },
	{ "xe",        "Intel",       { FDINFO },               RESIDENCY, ALL, .traits = FDINFO_WAKES | IS_INTEL_GPU, XE_TICKS },
	{ "intel_vpu", "Intel",       { BUSY_TIME, FDINFO }, .classes = 0 },
	{ "amdgpu",    "AMD",         { FDINFO, BUSY_PERCENT }, BUSY_MEANS, ALL | CODECS, .noise = 3,
	                              .traits = HIDES_IDLE_ENGINES | UP_WHILE_CONNECTED | ADDS_UP_RINGS | SLEEPS_BY_DELAY,
	                              .igpu_file = "hwmon/hwmon*/in1_label", /* a northbridge voltage */
	                              .codec_version = "ip_discovery/die/0/UVD/0/major" },
	{ "amdxdna*",  "AMD",         { FDINFO },               NPU_FIRMWARE, .classes = 0 },
	{ "radeon",    "AMD",         { FDINFO }, .traits = SLEEPS_BY_DELAY },
	{ "nvidia",    "NVIDIA",      { NVML },   .traits = WORKS_ON_PM_ERROR, .render_label = "3D/CUDA",
	                              .igpu_file = "gpu-gpc-0" }, /* a Jetson Thor's clock */
	{ "nouveau",   "NVIDIA",      { FDINFO }, .traits = SLEEPS_BY_DELAY },
	{ "gk20a",     "NVIDIA",      { FDINFO }, .classes = 0 },
	{ "nvgpu",     "NVIDIA",      { FDINFO }, .classes = 0 },
	{ "panfrost",  "Arm",         { FDINFO },               DEVFREQ_MOMENTS, R, .profiling_on = "1" },
	{ "panthor",   "Arm",         { FDINFO },               DEVFREQ_MOMENTS, R, .profiling_on = "2", .traits = TOTAL_WRAPS },
	{ "tyr",       "Arm",         { FDINFO }, .classes = 0 },
	{ "lima",      "Arm",         { FDINFO },               DEVFREQ_MOMENTS, .classes = 0 },
	{ "mali*",     "Arm",         { FDINFO }, .classes = 0 },
	{ "msm*",      "Qualcomm",    { FDINFO }, .classes = R, .gpu_dir = "bus/platform/drivers/adreno/*.gpu" },
	{ "adreno",    "Qualcomm",    { FDINFO }, .classes = R },
	{ "v3d",       "Broadcom",    { QUEUE_STATS, FDINFO }, .classes = 0 },
	{ "vc4*",      "Broadcom",    { FDINFO }, .classes = 0 },
	{ "asahi",     "Apple",       { FDINFO }, .classes = 0 },
	{ "etnaviv*",  "Vivante",     { FDINFO }, .classes = 0 },
	{ "powervr",   "Imagination", { FDINFO }, .classes = 0 },
	{ "RKNPU",     "Rockchip",    { FDINFO }, .traits = IS_NPU },
	{ "rknpu",     "Rockchip",    { FDINFO }, .traits = IS_NPU },
	{ "rocket",    "Rockchip",    { FDINFO }, .classes = 0 },
	{ "rknn*",     "Rockchip",    { FDINFO }, .name = "rocket" },
	{ "vmwgfx",    "VMware",      { FDINFO }, .classes = 0 },
	{ "virtio*",   NULL,          { FDINFO }, .name = "virtio_gpu" },
	/* These have a render node and no GPU. The first three are Tegra's display. */
	{ "drm",          .traits = NOT_A_GPU },
	{ "nv_platform",  .traits = NOT_A_GPU },
	{ "tegra*drm",    .traits = NOT_A_GPU },
	{ "rockchip-drm", .traits = NOT_A_GPU },
	{ "mediatek-drm", .traits = NOT_A_GPU },
	{ "exynos-drm",   .traits = NOT_A_GPU },
	{ "omapdrm",      .traits = NOT_A_GPU },
	{ "loongson",     .traits = NOT_A_GPU },
	{ "vgem",         .traits = NOT_A_GPU },
	{ "faux_driver",  .traits = NOT_A_GPU },
	{ "*",         NULL,          { FDINFO }, .classes = 0 },
};

/* Engine names less any instance number. No two drivers disagree on one. */
static const char *const class_names[] = {
	[VALUE_RENDER]  = " render rcs gfx gpu fragment vertex-tiler panthor bin ",
	[VALUE_COMPUTE] = " compute ccs csd ",
	[VALUE_VIDEO]   = " video video-enhance vcs vecs dec enc jpeg vpe ",
	[VALUE_COPY]    = " copy bcs dma tfu ",
	[VALUE_ENCODE]  = " enc ",
	[VALUE_DECODE]  = " dec ",
};
/* clang-format on */

static const char not_gpu_work[] = " cpu cache_clean ";
static const char not_gpu_memory[] = " cpu gds gws oa doorbell mmioremap ";
static const char video_memory[] = " vram local memory ";

const struct driver *
driver_find(const char *name)
{
	const struct driver *driver = drivers;

	while (fnmatch(driver->pattern, name, 0) != 0)
		driver++;
	return driver;
}

static bool
is_among(const char *words, const char *name, size_t length)
{
	char word[NAME_SIZE + 2] = " ";

	while (length && strchr("0123456789_", name[length - 1]))
		length--;
	memcpy(word + 1, name, length);
	word[length + 1] = ' ';
	return strstr(words, word);
}

bool
engine_init(struct engine *engine, const char *name, size_t length,
            enum kind kind)
{
	if (length >= NAME_SIZE || is_among(not_gpu_work, name, length))
		return false;
	*engine = (struct engine){ .busy = UNKNOWN, .class = VALUE_BUSY };
	memcpy(engine->name, name, length);
	for (enum value each = VALUE_RENDER; each <= VALUE_DECODE; each++)
		if (is_among(class_names[each], name, length))
			*(each <= VALUE_COPY ? &engine->class
			                     : &engine->direction) = each;
	if (kind == KIND_NPU)
		engine->class = VALUE_COMPUTE;
	return true;
}

bool
region_counts(const char *name, size_t length, enum kind kind)
{
	return kind == KIND_DGPU ? is_among(video_memory, name, length)
	                         : !is_among(not_gpu_memory, name, length);
}
