#include <fnmatch.h>

#include "drivers.h"

#define R WANT(VALUE_RENDER)
#define RVC (R | WANT(VALUE_VIDEO) | WANT(VALUE_COPY))
#define ALL (RVC | WANT(VALUE_COMPUTE))
#define CODECS (WANT(VALUE_ENCODE) | WANT(VALUE_DECODE))

/* clang-format off */
/* The first row whose name matches holds. device.h explains the columns. */
static const struct driver drivers[] = {
	/* name        vendor         primary sources                             device-wide sources */
	{ "i915",      "Intel",       .primary = { &i915_pmu, &drm_fdinfo },      { &intel_residency },
	                              .classes = RVC, .traits = IS_INTEL_GPU },
	{ "xe",        "Intel",       .primary = { &drm_fdinfo },                 { &xe_pmu, &intel_residency },
	                              .classes = ALL, .traits = FDINFO_WAKES | IS_INTEL_GPU },
	{ "intel_vpu", "Intel",       .primary = { &ivpu_busy_time, &drm_fdinfo } },
	{ "amdgpu",    "AMD",         .primary = { &drm_fdinfo, &amdgpu_firmware_alone }, { &amdgpu_firmware },
	                              .classes = ALL | CODECS, .noise = 3,
	                              .traits = HIDES_IDLE_ENGINES | UP_WHILE_CONNECTED | ADDS_UP_RINGS | SLEEPS_BY_DELAY,
	                              .igpu_file = "hwmon/hwmon*/in1_label", /* a northbridge voltage */
	                              .codec_version = "ip_discovery/die/0/UVD/0/major" },
	{ "amdxdna*",  "AMD",         .primary = { &drm_fdinfo },                 { &amdxdna_firmware } },
	{ "radeon",    "AMD",         .primary = { &drm_fdinfo }, .traits = SLEEPS_BY_DELAY },
	{ "nvidia",    "NVIDIA",      .primary = { &nvidia_nvml }, .traits = WORKS_ON_PM_ERROR, .render_label = "3D/CUDA",
	                              .igpu_file = "gpu-gpc-0" }, /* a Jetson Thor's clock */
	{ "nouveau",   "NVIDIA",      .primary = { &drm_fdinfo }, .traits = SLEEPS_BY_DELAY },
	{ "gk20a",     "NVIDIA",      .primary = { &drm_fdinfo } },
	{ "nvgpu",     "NVIDIA",      .primary = { &drm_fdinfo } },
	{ "panfrost",  "Arm",         .primary = { &drm_fdinfo },                 { &mali_devfreq },
	                              .classes = R, .profiling_on = "1" },
	{ "panthor",   "Arm",         .primary = { &drm_fdinfo },                 { &mali_devfreq },
	                              .classes = R, .profiling_on = "2", .traits = TOTAL_WRAPS },
	{ "lima",      "Arm",         .primary = { &drm_fdinfo },                 { &mali_devfreq } },
	{ "tyr",       "Arm",         .primary = { &drm_fdinfo } },
	{ "mali*",     "Arm",         .primary = { &drm_fdinfo } },
	{ "msm*",      "Qualcomm",    .primary = { &drm_fdinfo }, .classes = R, .gpu_dir = "bus/platform/drivers/adreno/*.gpu" },
	{ "adreno",    "Qualcomm",    .primary = { &drm_fdinfo }, .classes = R },
	{ "v3d",       "Broadcom",    .primary = { &v3d_queues, &drm_fdinfo } },
	{ "vc4*",      "Broadcom",    .primary = { &drm_fdinfo } },
	{ "asahi",     "Apple",       .primary = { &drm_fdinfo } },
	{ "etnaviv*",  "Vivante",     .primary = { &drm_fdinfo } },
	{ "powervr",   "Imagination", .primary = { &drm_fdinfo } },
	{ "RKNPU",     "Rockchip",    .primary = { &drm_fdinfo }, .traits = IS_NPU },
	{ "rknpu",     "Rockchip",    .primary = { &drm_fdinfo }, .traits = IS_NPU },
	{ "rocket",    "Rockchip",    .primary = { &drm_fdinfo } },
	{ "rknn*",     "Rockchip",    .primary = { &drm_fdinfo }, .name = "rocket" },
	{ "vmwgfx",    "VMware",      .primary = { &drm_fdinfo } },
	{ "virtio*",   NULL,          .primary = { &drm_fdinfo }, .name = "virtio_gpu" },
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
	{ "*",         NULL,          .primary = { &drm_fdinfo } },
};
/* clang-format on */

const struct driver *
driver_find(const char *name)
{
	const struct driver *driver = drivers;

	while (fnmatch(driver->pattern, name, 0) != 0)
		driver++;
	return driver;
}

void
drivers_source_names(const char *names[MAX_SOURCE_NAMES])
{
	/*
	 * A primary source for each word of config.mk's SOURCES. Sources of the
	 * same name must be adjacent.
	 */
	static const struct source *const sources[] = {
		&i915_pmu,       &drm_fdinfo,
		&v3d_queues,     &amdgpu_firmware_alone,
		&jetson_devfreq, &nvidia_nvml,
	};
	size_t count = 0;

	for (size_t i = 0; i < LENGTH(sources); i++)
		if (sources[i] &&
		    (!count || strcmp(names[count - 1], sources[i]->name) != 0))
			names[count++] = sources[i]->name;
	names[count] = NULL;
}
