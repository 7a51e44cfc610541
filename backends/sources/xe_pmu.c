/*
 * xe's perf counters give the busy ticks of each engine, whoever uses it. But
 * they keep their GT (a group of engines) awake. So this device-wide source
 * goes by intel_residency's guess as a rule. It opens the counters only while
 * the guess shows work that fdinfo may miss, and only on the GTs in use.
 */
#include <errno.h>

#include "backends/devices/names.h"
#include "backends/system/perf.h"
#include "intel_residency.h"

#define LEAST 10 /* percent: less work than this is not measured */
/* The PMU closes once fdinfo has matched it for this long. */
#define EXPLAINED_NS (5 * SECOND - 20 * MS)
/* It then stays closed this long: another gpubar's open PMU looks like work. */
#define PAUSE_NS (8 * SECOND)
#define BETWEEN_NS (2 * SECOND) /* longest wait to check that work goes on */

#define CONFIG(gt, class, instance, event)                                     \
	((gt) << 60 | (class) << 20 | (instance) << 12 | (event))

enum { NO_EVENT, ACTIVE_TICKS = 2, TOTAL_TICKS };

static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };

struct state {
	void *residency;     /* the state of intel_residency */
	struct perf perf;    /* a pair of counters for each engine */
	unsigned gts;        /* a bit for each GT whose counters are open */
	unsigned absent_gts; /* likewise, for GTs found to have no engine */
	struct meter {
		struct engine engine;
		unsigned gt;
		struct counter at_tick, at_wake; /* last tick; last read */
	} meters[MAX_ENGINES];
	uint64_t missed_ns; /* when fdinfo last fell short of the PMU */
	uint64_t pause_end_ns;
};

/*
 * Tests permission with an invalid event, which the kernel refuses only after
 * it has checked the permission. So the test wakes nothing.
 */
static bool
init(struct state *state, const struct context *ctx, struct verdict *verdict)
{
	char dir[PATH_SIZE];
	int error;

	if (!perf_start(&state->perf,
	                perf_find(ctx->dev, "events/engine-active-ticks", dir)
	                        ? dir
	                        : NULL,
	                verdict))
		return false;
	error = perf_add(&state->perf, NO_EVENT);
	perf_close(&state->perf);
	if (error && error != ENOENT) {
		perf_explain(verdict, error);
		return false;
	}
	state->residency = must(calloc(1, intel_residency.size));
	return intel_residency.init(state->residency, ctx, verdict);
}

static void
close_pmu(struct state *state)
{
	perf_close(&state->perf);
	state->gts = 0;
}

/* Only an ioctl lists the engines, so each is tried until one is refused. */
static int
add_class(struct state *state, uint64_t gt, uint64_t class)
{
	char name[NAME_SIZE];
	int error = 0;

	for (uint64_t instance = 0; !error; instance++) {
		struct meter *meter = &state->meters[state->perf.count / 2];

		if ((error = perf_add(&state->perf, CONFIG(gt, class, instance,
		                                           ACTIVE_TICKS))))
			return error == ENOENT ? 0 : error;
		error = perf_add(&state->perf,
		                 CONFIG(gt, class, instance, TOTAL_TICKS));
		PRINT(name, "%s%u", classes[class], (unsigned)instance);
		engine_init(&meter->engine, name, strlen(name), KIND_DGPU);
		meter->gt = (unsigned)gt;
		state->gts |= 1U << gt;
	}
	return error;
}

static struct counter
ticks(const struct state *state, size_t engine)
{
	const uint64_t *pair = &state->perf.group.value[2 * engine];

	return (struct counter){ pair[0], pair[1], true };
}

static void
open_pmu(struct state *state, unsigned gts)
{
	int error = 0;

	close_pmu(state);
	for (uint64_t gt = 0; gt < MAX_GTS; gt++)
		for (size_t i = 0;
		     !error && gts >> gt & 1 && i < LENGTH(classes); i++)
			error = add_class(state, gt, i);
	if (error || !state->perf.count || perf_read(&state->perf))
		close_pmu(state);
	else
		state->absent_gts |= gts & ~state->gts;
	for (size_t i = 0; i < state->perf.count / 2; i++)
		state->meters[i].at_tick = state->meters[i].at_wake =
			ticks(state, i);
}

static void
pause_pmu(struct state *state, uint64_t now_ns)
{
	close_pmu(state);
	state->pause_end_ns = now_ns + PAUSE_NS;
}

/* Reads the counters, and gives the load since the last wake-up; or UNKNOWN. */
static double
read_lately(struct state *state)
{
	double busy = UNKNOWN;

	if (!state->gts || perf_read(&state->perf))
		return UNKNOWN;
	for (size_t i = 0; i < state->perf.count / 2; i++)
		busy = known_max(busy,
		                 counter_advance(&state->meters[i].at_wake,
		                                 ticks(state, i)));
	return busy;
}

/* When to check that the work goes on; 0 if the next tick will do. */
static uint64_t
next_between(const struct state *state, const struct context *ctx)
{
	return state->gts && ctx->request->interval_ns > BETWEEN_NS
	               ? ctx->now_ns + BETWEEN_NS
	               : 0;
}

static uint64_t
read_between_ticks(struct state *state, const struct context *ctx)
{
	if (!(read_lately(state) >= LEAST))
		pause_pmu(state, ctx->now_ns);
	return next_between(state, ctx);
}

/* Reads the open counters, and then opens or closes them to suit the work. */
static void
measure(struct state *state, const struct context *ctx, struct reading *reading)
{
	unsigned closed = ~(state->gts | state->absent_gts), working = 0;
	double lately = read_lately(state), busy = UNKNOWN;
	size_t count = isnan(lately) ? 0 : state->perf.count / 2;

	for (size_t i = 0; i < count; i++) {
		struct meter *meter = &state->meters[i];

		meter->engine.busy = at_most(
			100, counter_advance(&meter->at_tick, ticks(state, i)));
		busy = known_max(busy, meter->engine.busy);
		if (meter->engine.busy >= IDLE_PERCENT)
			working |= 1U << meter->gt;
	}
	/* This load replaces the guess, unless a closed GT may be busier. */
	if (busy >= 0 &&
	    !(closed & intel_gts_awake(state->residency, busy + 1))) {
		reading->finding = MEASURED;
		reading->engine_count = 0;
		values_clear(reading->value);
		for (size_t i = 0; i < count; i++)
			reading_add_engine(reading, state->meters[i].engine);
	}
	if (ctx->primary->doubt ||
	    !(ctx->primary->value[VALUE_BUSY] >= busy - 2))
		state->missed_ns = ctx->now_ns;
	/* A GT with unknown time awake stays open: nothing would reopen it. */
	working |= (closed & intel_gts_awake(state->residency, LEAST)) |
	           (state->gts & intel_gts_awake(state->residency, INFINITY));
	if (!(lately >= LEAST) ||
	    ctx->now_ns >= state->missed_ns + EXPLAINED_NS)
		pause_pmu(state, ctx->now_ns);
	else if (working != state->gts)
		open_pmu(state, working);
}

/* Whether the guess shows enough work that fdinfo may have missed. */
static bool
has_cause(const struct reading *primary, const struct reading *guess)
{
	return (primary->partial || primary->doubt ||
	        guess->finding == GUESSED) &&
	       guess->value[VALUE_BUSY] >=
	               known_max(0, primary->value[VALUE_BUSY]) + LEAST;
}

static void
read_ceiling(struct state *state, const struct context *ctx,
             struct reading *reading)
{
	intel_residency.read_ceiling(state->residency, ctx, reading);
}

static bool
read_load(struct state *state, const struct context *ctx,
          struct reading *reading)
{
	intel_residency.read(state->residency, ctx, reading);
	reading->cure =
		"wait: such work is measured while it lasts, from 10% on";
	/* If the device has slept, no other gpubar has its counters open. */
	if (!reading->has_baseline)
		state->pause_end_ns = 0;
	/* Each virtual machine has its own clock, so loads do not add up. */
	if ((state->gts || reading->ceiling != 0) &&
	    device_is_shared(ctx->dev)) {
		close_pmu(state);
		reading->cure =
			"there is none while virtual machines share the device";
	} else if (state->gts) {
		measure(state, ctx, reading);
	} else if (ctx->now_ns < state->pause_end_ns) {
		reading->may_be_gpubars = true;
	} else if (has_cause(ctx->primary, reading)) {
		open_pmu(state, intel_gts_awake(state->residency, LEAST));
		state->missed_ns = ctx->now_ns;
		reading->began_measuring = state->gts;
	}
	reading->between_ns = next_between(state, ctx);
	return true;
}

static void
add_hints(struct state *state, const struct context *ctx, struct hints *hints)
{
	(void)ctx;
	if (state->gts)
		hints->keeper = BY_WORK;
}

static void
advise(const struct state *state, const struct context *ctx,
       struct verdict *verdict)
{
	(void)state;
	if (device_is_shared(ctx->dev)) {
		verdict->use = NOT_USED;
		COPY_STRING(
			verdict->why,
			"it leaves out the work of virtual machines, which share this device");
	}
}

static void
finish(struct state *state)
{
	close_pmu(state);
	free(state->residency);
}

const struct source xe_pmu = {
	.name = "pmu",
	.about =
		"the kernel's counters, while there is work that fdinfo misses",
	.not_alone =
		"its PMU keeps it awake, so that is used only beside fdinfo: leave -b out",
	.size = sizeof(struct state),
	.init = init,
	.touches = always_touches,
	.add_hints = add_hints,
	.read_ceiling = read_ceiling,
	.read = read_load,
	.read_between_ticks = read_between_ticks,
	.advise = advise,
	.release = close_pmu,
	.finish = finish,
};
