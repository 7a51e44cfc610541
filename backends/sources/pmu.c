/*
 * Intel's perf counters: the busy time of each engine, whoever uses it. i915's
 * cost nothing, and stay open. xe's keep the GPU awake, so they are open only
 * from a read until the next release.
 */
#include <errno.h>

#include "backends/fs.h"
#include "backends/trace.h"
#include "perf.h"
#include "source.h"

#define PMUS "/sys/bus/event_source/devices"
#define XE_GTS 4
#define XE_CONFIG(gt, class, instance, event)                                  \
	((gt) << 60 | (class) << 20 | (instance) << 12 | (event))

enum { XE_NO_EVENT, XE_ACTIVE_TICKS = 2, XE_TOTAL_TICKS };

static const char *const xe_classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };

struct state {
	struct perf perf;
	int error; /* of xe's last read */
	struct engine engines[MAX_ENGINES];
	struct counter counters[MAX_ENGINES]; /* at the last tick */
	struct counter latest[MAX_ENGINES];   /* xe's, at the last wake-up */
};

static bool
has_own_pmu(const struct device *dev, char dir[PATH_SIZE])
{
	print_at(dir, PATH_SIZE, 0, PMUS "/%s_%s", dev->is.driver, dev->is.id);
	for (char *colon; (colon = strchr(dir, ':'));)
		*colon = '_';
	return fs_check(dir, dev->driver->exact ? "events/engine-active-ticks"
	                                        : "type") == 0;
}

/* i915's plain name is the integrated GPU's; on patched kernels, anyone's. */
static bool
find_pmu(const struct devices *devices, const struct device *dev,
         char dir[PATH_SIZE])
{
	if (has_own_pmu(dev, dir))
		return true;
	for (size_t i = 0; i < devices->count; i++) {
		const struct device *other = devices->each[i];

		if (strcmp(dev->is.id, "0000:00:02.0") != 0 && other != dev &&
		    other->driver == dev->driver && !has_own_pmu(other, dir))
			return false;
	}
	copy_string(dir, PATH_SIZE, PMUS "/i915");
	return dev->sources[0] == PMU && fs_check(dir, "type") == 0;
}

static bool
is_unbound_intel_gpu(const char *dir)
{
	char class[16];

	return fs_check(dir, "driver") < 0 &&
	       fs_number(NULL, dir, "vendor") == 0x8086 &&
	       fs_read(NULL, dir, "class", class, sizeof(class)) > 0 &&
	       !strncmp(class, "0x03", 4);
}

bool
pmu_may_be_used(const struct devices *devices)
{
	char dir[PATH_SIZE];

	for (size_t i = 0; i < devices->count; i++)
		if (devices->each[i]->selected &&
		    find_pmu(devices, devices->each[i], dir))
			return true;
	/* A bar may start before the driver has loaded. */
	return !trace_is_on() &&
	       fs_find(dir, "/sys/bus/pci/devices", "*", is_unbound_intel_gpu);
}

static bool
start(struct state *state, const struct probe *probe, struct verdict *verdict,
      char dir[PATH_SIZE])
{
	if (find_pmu(probe->devices, probe->dev, dir))
		return perf_start(&state->perf, dir, verdict);
	PRINT(verdict->why, "the kernel has no PMU for this device");
	return false;
}

static int
add_i915_engine(struct state *state, const char *dir, const char *event)
{
	char name[PATH_SIZE], config[64];

	PRINT(name, "events/%s", event);
	fs_read(NULL, dir, name, config, sizeof(config));
	if (!strchr(config, '=') ||
	    !engine_init(&state->engines[state->perf.count], event,
	                 strlen(event) - strlen("-busy"), KIND_IGPU))
		return EIO;
	return perf_add(&state->perf,
	                strtoull(strchr(config, '=') + 1, NULL, 0));
}

static bool
init_i915(void *state, const struct probe *probe, struct verdict *verdict)
{
	char dir[PATH_SIZE];
	struct paths events;
	int error = 0;

	if (!start(state, probe, verdict, dir))
		return false;
	events = fs_list(dir, "events/*-busy");
	if (!events.count || events.count > MAX_ENGINES) {
		PRINT(verdict->why, "the PMU lists %zu engines, not 1 to %d",
		      events.count, MAX_ENGINES);
		error = ERANGE;
	}
	for (size_t i = 0; !error && i < events.count; i++)
		if ((error = add_i915_engine(state, dir,
		                             last_part(events.path[i]))))
			perf_explain(verdict, error);
	free(events.path);
	return !error;
}

static void
add_engine(struct state *state, struct reading *reading, size_t at,
           struct counter now)
{
	state->engines[at].busy = counter_advance(&state->counters[at], now);
	reading_add_engine(reading, state->engines[at]);
}

static bool
read_i915(void *opaque, const struct probe *probe, struct reading *reading)
{
	struct state *state = opaque;
	struct perf *perf = &state->perf;
	int error = perf_read(perf);

	(void)probe;
	if (error)
		PRINT(reading->note, "cannot read the PMU: %s",
		      strerror(error));
	for (size_t i = 0; !error && i < perf->count; i++)
		add_engine(state, reading, i,
		           (struct counter){ perf->group.value[i],
		                             perf->group.enabled_ns });
	return !error;
}

/* The kernel checks the right before the event, so a bad one wakes nothing. */
static bool
init_xe(void *opaque, const struct probe *probe, struct verdict *verdict)
{
	struct state *state = opaque;
	char dir[PATH_SIZE];
	int error;

	if (!start(state, probe, verdict, dir))
		return false;
	error = perf_add(&state->perf, XE_NO_EVENT);
	perf_close(&state->perf);
	if (!error || error == ENOENT)
		return true;
	perf_explain(verdict, error);
	return false;
}

/* Only an ioctl lists the engines, so each is tried until one is refused. */
static int
add_xe_class(struct state *state, uint64_t gt, uint64_t class)
{
	char name[NAME_SIZE];
	int error = 0;

	for (uint64_t instance = 0; !error; instance++) {
		size_t at = state->perf.count / 2;

		if ((error = perf_add(
			     &state->perf,
			     XE_CONFIG(gt, class, instance, XE_ACTIVE_TICKS))))
			return error == ENOENT ? 0 : error;
		error = perf_add(&state->perf, XE_CONFIG(gt, class, instance,
		                                         XE_TOTAL_TICKS));
		PRINT(name, "%s%u", xe_classes[class], (unsigned)instance);
		engine_init(&state->engines[at], name, strlen(name), KIND_DGPU);
	}
	return error;
}

/* The counts start from 0 at the open, which is no clock for counter.c. */
static struct counter
xe_ticks(const struct state *state, size_t engine)
{
	const uint64_t *pair = &state->perf.group.value[2 * engine];

	return (struct counter){ pair[0], pair[1] + 1 };
}

static bool
open_xe(struct state *state)
{
	int error = 0;

	for (uint64_t gt = 0; gt < XE_GTS; gt++)
		for (uint64_t class = 0; !error && class < LENGTH(xe_classes);
		     class ++)
			error = add_xe_class(state, gt, class);
	if (error || !state->perf.count || perf_read(&state->perf))
		perf_close(&state->perf);
	for (size_t i = 0; i < state->perf.count / 2; i++)
		state->counters[i] = state->latest[i] = xe_ticks(state, i);
	return state->perf.count;
}

static void
hint_xe(void *opaque, const struct probe *probe, struct hints *hints)
{
	struct state *state = opaque;

	(void)probe;
	if (!state->perf.count)
		return;
	state->error = perf_read(&state->perf);
	for (size_t i = 0; !state->error && i < state->perf.count / 2; i++)
		hints->activity = known_max(
			hints->activity,
			counter_advance(&state->latest[i], xe_ticks(state, i)));
}

static bool
read_xe(void *opaque, const struct probe *probe, struct reading *reading)
{
	struct state *state = opaque;

	(void)probe;
	if (!state->perf.count)
		return open_xe(state);
	for (size_t i = 0; !state->error && i < state->perf.count / 2; i++)
		add_engine(state, reading, i, state->latest[i]);
	return !state->error;
}

static void
finish(void *state)
{
	perf_close(&((struct state *)state)->perf);
}

static void
release(void *state, const struct probe *probe)
{
	(void)probe;
	finish(state);
}

const struct source pmu_source = {
	.name = "pmu",
	.about = "the kernel's counters for each engine, with all users' work",
	.size = sizeof(struct state),
	.init = init_i915,
	.read = read_i915,
	.finish = finish,
};

const struct source ticks_source = {
	.name = "pmu",
	.about =
		"the kernel's counters, while there is work that fdinfo misses",
	.size = sizeof(struct state),
	.init = init_xe,
	.hint = hint_xe,
	.read = read_xe,
	.release = release,
	.finish = finish,
};
