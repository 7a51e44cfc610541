/*
 * i915's perf counters: the busy time of each engine, whoever uses it. They
 * cost nothing, and stay open.
 */
#include <errno.h>

#include "backends/devices/names.h"
#include "backends/source.h"
#include "backends/system/fs.h"
#include "backends/system/perf.h"

struct state {
	struct perf perf;
	struct engine engines[MAX_ENGINES];
	struct counter counters[MAX_ENGINES];
};

/*
 * Finds the device's PMU. One named just i915 belongs to the integrated GPU,
 * but on patched kernels it can belong to any GPU.
 */
static bool
find_pmu(const struct context *ctx, char dir[PATH_SIZE])
{
	const struct devices *devices = ctx->scan->devices;
	const struct device *dev = ctx->dev;

	if (perf_find(dev, "type", dir))
		return true;
	for (size_t i = 0; i < devices->count; i++) {
		const struct device *other = devices->each[i];

		if (strcmp(dev->is.id, "0000:00:02.0") != 0 && other != dev &&
		    other->driver == dev->driver &&
		    !perf_find(other, "type", dir))
			return false;
	}
	copy_string(dir, PATH_SIZE, PMUS "/i915");
	return fs_check(dir, "type") == 0;
}

static int
add_engine(struct state *state, const char *dir, const char *event)
{
	if (!engine_init(&state->engines[state->perf.count], event,
	                 strlen(event) - strlen("-busy"), KIND_IGPU))
		return EIO;
	return perf_add_event(&state->perf, dir, event);
}

static bool
init(struct state *state, const struct context *ctx, struct verdict *verdict)
{
	char dir[PATH_SIZE];
	struct paths events;
	int error = 0;

	if (!perf_start(&state->perf, find_pmu(ctx, dir) ? dir : NULL, verdict))
		return false;
	events = fs_list(dir, "events/*-busy");
	if (!events.count || events.count > MAX_ENGINES) {
		PRINT(verdict->why, "the PMU lists %zu engines, not 1 to %d",
		      events.count, MAX_ENGINES);
		error = ERANGE;
	}
	for (size_t i = 0; !error && i < events.count; i++)
		if ((error = add_engine(state, dir, last_part(events.path[i]))))
			perf_explain(verdict, error);
	free(events.path);
	return !error;
}

static bool
read_engines(struct state *state, const struct context *ctx,
             struct reading *reading)
{
	struct perf *perf = &state->perf;
	int error = perf_read(perf);

	(void)ctx;
	if (error)
		PRINT(reading->note, "cannot read the PMU: %s",
		      strerror(error));
	for (size_t i = 0; !error && i < perf->count; i++)
		reading_add_counter(
			reading, state->engines[i], &state->counters[i],
			(struct counter){ perf->group.value[i],
		                          perf->group.enabled_ns, true });
	return !error;
}

static void
finish(struct state *state)
{
	perf_close(&state->perf);
}

const struct source i915_pmu = {
	.name = "pmu",
	.about = "the kernel's counters for each engine, with all users' work",
	.size = sizeof(struct state),
	.init = init,
	.read = read_engines,
	.finish = finish,
};
