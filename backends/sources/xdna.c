/*
 * The Ryzen AI NPU. Mainline kernels count none of its work, but the firmware
 * of the GPU beside it does, and asking that does not wake the NPU.
 */
#include "backends/fs.h"
#include "backends/power/pm.h"
#include "backends/sensors/metrics.h"
#include "source.h"

#define METRICS "gpu_metrics"

struct state {
	int fd;
	bool is_absent;
};

static const struct doubt firmware_doubt = {
	"the firmware's figure describes one moment",
	"use a driver that counts each program's work",
};

static const struct device *
find_gpu(const struct probe *probe)
{
	for (size_t i = 0; i < probe->devices->count; i++) {
		const struct device *dev = probe->devices->each[i];

		if (dev->is.kind == KIND_IGPU &&
		    !strcmp(dev->is.driver, "amdgpu"))
			return dev;
	}
	return NULL;
}

static bool
init(void *state, const struct probe *probe)
{
	(void)state;
	return find_gpu(probe) && fs_check(find_gpu(probe)->dir, METRICS) == 0;
}

/* A read would keep awake a GPU that can suspend. An APU's hardly ever can. */
static bool
may_read(const struct device *gpu)
{
	char control[16];

	if (!gpu || !pm_is_awake(gpu))
		return false;
	fs_read(NULL, gpu->dir, "power/control", control, sizeof(control));
	return strcmp(control, "auto") != 0 ||
	       !(fs_number(NULL, gpu->dir, "power/runtime_suspended_time") > 0);
}

static void
add_load(void *opaque, const struct probe *probe, struct reading *reading,
         bool is_replaced)
{
	struct state *state = opaque;
	const struct device *gpu = find_gpu(probe);
	char bytes[1024];
	ssize_t length;
	double load;

	(void)is_replaced;
	if (reading->has_counters || state->is_absent ||
	    !pm_is_awake(probe->dev))
		return;
	if (!may_read(gpu)) {
		PRINT(reading->note,
		      "its load is had from the GPU, which is left to sleep");
		return;
	}
	length = fs_read_bytes(&state->fd, gpu->dir, METRICS, bytes,
	                       sizeof(bytes));
	load = metrics_npu_load(bytes, length > 0 ? (size_t)length : 0, NULL);
	if ((state->is_absent = isinf(load)) || isnan(load))
		return;
	estimate_replace(reading,
	                 (struct engine){ "npu", VALUE_COMPUTE, .busy = load });
	reading_sum_up(reading);
	reading->doubt = &firmware_doubt;
}

static void
finish(void *state)
{
	fs_close(&((struct state *)state)->fd);
}

const struct floor xdna_floor = {
	.about = "the GPU firmware's figure for the NPU, where fdinfo has none",
	.size = sizeof(struct state),
	.init = init,
	.amend = add_load,
	.finish = finish,
};
