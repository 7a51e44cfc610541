/*
 * The Ryzen AI NPU. Mainline kernels count none of its work, but the firmware
 * of the GPU beside it does. Asking that wakes no NPU, but it is a touch of the
 * GPU, so it is done only where the GPU cannot suspend, as is usual on an APU.
 */
#include "backends/power/pm.h"
#include "backends/sensors/parsers.h"
#include "backends/source.h"
#include "backends/system/fs.h"

#define METRICS "gpu_metrics"

struct state {
	bool is_absent;
	struct pm gpu_pm;
};

static const struct doubt firmware_doubt = {
	"the firmware's figure describes one moment",
	"use a driver that counts each program's work",
};

static const struct device *
find_gpu(const struct context *ctx)
{
	for (size_t i = 0; i < ctx->scan->devices->count; i++) {
		const struct device *dev = ctx->scan->devices->each[i];

		if (dev->is.kind == KIND_IGPU &&
		    !strcmp(dev->is.driver, "amdgpu"))
			return dev;
	}
	return NULL;
}

static bool
init(struct state *state, const struct context *ctx, struct verdict *verdict)
{
	(void)state, (void)verdict;
	return find_gpu(ctx) && fs_check(find_gpu(ctx)->dir, METRICS) == 0;
}

static bool
read_firmware(struct state *state, const struct context *ctx,
              struct reading *reading)
{
	const struct device *gpu = find_gpu(ctx);
	struct rest_facts facts;
	char bytes[1024];
	struct contents file = { .bytes = bytes };
	double load;

	if (ctx->primary->has_counters || state->is_absent || !ctx->is_awake ||
	    !gpu)
		return true;
	facts = pm_update(&state->gpu_pm, gpu, true, ctx->now_ns);
	if (!facts.awake || facts.can_suspend) {
		PRINT(reading->note,
		      "its load is had from the GPU, which is left to sleep");
		return false;
	}
	file.length =
		fs_read_bytes(NULL, gpu->dir, METRICS, bytes, sizeof(bytes));
	load = metrics_npu_load(&file);
	if ((state->is_absent = isinf(load)))
		return false;
	reading->finding = isnan(load) ? UNCHECKED : GUESSED;
	reading->doubt = &firmware_doubt;
	reading_add_engine(
		reading, (struct engine){ "npu", VALUE_COMPUTE, .busy = load });
	return true;
}

static void
finish(struct state *state)
{
	pm_finish(&state->gpu_pm);
}

const struct source amdxdna_firmware = {
	.name = "sysfs",
	.about = "the GPU firmware's figure for the NPU, where fdinfo has none",
	.flags = IS_MOMENTARY,
	.size = sizeof(struct state),
	.init = init,
	.read = read_firmware,
	.finish = finish,
};
