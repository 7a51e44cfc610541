/*
 * xe's perf counters: the busy ticks of each engine, whoever uses it. They keep
 * their GT awake, so they are open only while the count may be missing work,
 * and only on the GTs that are in use.
 */
#include <errno.h>

#include "backends/source.h"
#include "backends/system/perf.h"

#define LEAST 10 /* percent: less work than this is not measured */
/* The PMU closes once the count has matched it for this long. */
#define EXPLAINED_NS (5 * SECOND - 20 * MS)
/* No reopening for this long: other copies' open counters look like work. */
#define PAUSE_NS (8 * SECOND)
#define GLANCE_NS (2 * SECOND) /* to close in time at a longer interval */

#define CONFIG(gt, class, instance, event)                                     \
	((gt) << 60 | (class) << 20 | (instance) << 12 | (event))

enum { NO_EVENT, ACTIVE_TICKS = 2, TOTAL_TICKS };

static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };

struct state {
	struct perf perf; /* a pair of counters for each engine */
	unsigned gts;     /* a bit for each that is open */
	unsigned absent_gts;
	struct meter {
		struct engine engine;
		unsigned gt;
		struct counter at_tick, at_wake;
	} meters[MAX_ENGINES];
	uint64_t missed_ns; /* when the count last fell short */
	uint64_t pause_end_ns;
};

static const struct doubt shared_doubt = {
	"it leaves out the work of virtual machines, which share this device",
	"there is none while virtual machines share the device",
};

/* The kernel checks the right before the event, so a bad one wakes nothing. */
static bool
init(struct state *state, const struct probe *probe, struct verdict *verdict)
{
	char dir[PATH_SIZE];
	int error;

	if (!perf_start(&state->perf, probe->devices, probe->dev, dir, verdict))
		return false;
	error = perf_add(&state->perf, NO_EVENT);
	perf_close(&state->perf);
	if (!error || error == ENOENT)
		return true;
	perf_explain(verdict, error);
	return false;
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

/* The counts start at 0, which counter_advance would take for no reading. */
static struct counter
ticks(const struct state *state, size_t engine)
{
	const uint64_t *pair = &state->perf.group.value[2 * engine];

	return (struct counter){ pair[0], pair[1] + SECOND };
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

/* The next glance is due, unless the tick comes first or the PMU is closed. */
static uint64_t
next_glance(const struct state *state, const struct probe *probe)
{
	return state->gts && probe->request->interval_ns > GLANCE_NS
	               ? probe->now_ns + GLANCE_NS
	               : 0;
}

static uint64_t
glance(struct state *state, const struct probe *probe)
{
	if (!(read_lately(state) >= LEAST))
		pause_pmu(state, probe->now_ns);
	return next_glance(state, probe);
}

/* The GTs that were awake for that much of the time, or are not known. */
static unsigned
gts_awake(const struct reading *whole, double percent)
{
	unsigned gts = 0;

	for (unsigned gt = 0; gt < MAX_GTS; gt++)
		gts |= whole->gt_ceilings[gt] < percent ? 0 : 1U << gt;
	return gts;
}

static void
measure(struct state *state, const struct probe *probe, struct reading *reading)
{
	const struct reading *count = probe->count;
	unsigned closed = ~(state->gts | state->absent_gts), working = 0;
	double lately = read_lately(state), busy;

	for (size_t i = 0; !isnan(lately) && i < state->perf.count / 2; i++) {
		struct meter *meter = &state->meters[i];

		meter->engine.busy =
			counter_advance(&meter->at_tick, ticks(state, i));
		reading_add_engine(reading, meter->engine);
		if (meter->engine.busy >= IDLE_PERCENT)
			working |= 1U << meter->gt;
	}
	busy = reading->value[VALUE_BUSY];
	/* The figure holds unless a closed GT may have been busier. */
	if (busy >= 0 && !(closed & gts_awake(probe->whole, busy + 1)))
		reading->finding = CONFIRMED;
	if (count->doubt || !(count->value[VALUE_BUSY] >= busy - 2))
		state->missed_ns = probe->now_ns;
	/* A GT whose time awake is not known could not be opened again. */
	working |= (closed & gts_awake(probe->whole, LEAST)) |
	           (state->gts & gts_awake(probe->whole, INFINITY));
	if (!(lately >= LEAST) ||
	    probe->now_ns >= state->missed_ns + EXPLAINED_NS)
		pause_pmu(state, probe->now_ns);
	else if (working != state->gts)
		open_pmu(state, working);
}

static bool
has_cause(const struct reading *count, const struct reading *whole)
{
	return (count->partial || count->doubt ||
	        whole->finding == CONFIRMED) &&
	       whole->value[VALUE_BUSY] >=
	               known_max(0, count->value[VALUE_BUSY]) + LEAST;
}

static bool
read_ticks(struct state *state, const struct probe *probe,
           struct reading *reading)
{
	/* If the device has slept, no other copy has its counters open. */
	if (!probe->has_baseline)
		state->pause_end_ns = 0;
	/* Each share has a clock of its own, so their loads cannot be added. */
	if ((state->gts || probe->whole->ceiling != 0) &&
	    device_is_shared(probe->dev)) {
		close_pmu(state);
		reading->doubt = &shared_doubt;
	} else if (state->gts) {
		measure(state, probe, reading);
	} else if (probe->now_ns < state->pause_end_ns) {
		reading->finding = CLEARED;
	} else if (has_cause(probe->count, probe->whole)) {
		open_pmu(state, gts_awake(probe->whole, LEAST));
		state->missed_ns = probe->now_ns;
		reading->wants_another = state->gts;
	}
	reading->glance_ns = next_glance(state, probe);
	return true;
}

static void
peek(struct state *state, const struct probe *probe, struct signs *signs)
{
	(void)probe;
	if (state->gts)
		signs->keeper = BY_WORK;
}

static void
advise(const struct state *state, const struct probe *probe,
       struct verdict *verdict)
{
	(void)state;
	if (device_is_shared(probe->dev)) {
		verdict->use = NOT_USED;
		COPY_STRING(verdict->why, shared_doubt.why);
	}
}

const struct source ticks_source = {
	.name = "pmu",
	.about =
		"the kernel's counters, while there is work that fdinfo misses",
	.size = sizeof(struct state),
	.init = init,
	.peek = peek,
	.read = read_ticks,
	.glance = glance,
	.advise = advise,
	.release = close_pmu,
	.finish = close_pmu,
};
