/*
 * One device's tick has four phases, which monitor_tick calls in turn:
 *
 *   1  read_device   reads the power state, and then the sources.
 *   2  decide        turns the readings into one load. It does no I/O.
 *   3  read_details  reads what depends on the load: sensors and holders.
 *   4  write_gpu     fills in the snapshot. It does no I/O.
 *
 * Some reads are touches: they restart the countdown to the device's next
 * suspend. All of those are made in `touch`, and only if rest.c allows it.
 */
#include "backends/power/pm.h"
#include "backends/sensors/sensors.h"
#include "monitor.h"
#include "publish.h"
#include "wake.h"

#define LONGEST_SEARCH_PAUSE_NS (300 * SECOND)
/* A load is marked once a total has been held for this long. */
#define LONGEST_FALL_NS (3500 * MS)

struct monitor {
	struct context ctx;
	struct choice choice;
	struct clients clients;
	struct sensors sensors;
	struct retry search; /* for better sources and for more sensors */
	struct hints hints;
	struct pm pm;
	struct rest rest;
	struct history history;
	struct wake wake;
	struct gpu gpu;

	/* The time, the wants and rest.awake_ns, as of the last tick. */
	uint64_t tick_ns, wants; /* 0 before the first */
	int64_t awake_ns;
	uint64_t restarted_ns; /* no read before this is a baseline */
	uint64_t clicked_ns;   /* when a click last allowed a touch */
	uint64_t unfallen_ns;  /* the last primary read with no fallen total */
};

/* A node appears before its PMU and its sensors do, so the search recurs. */
static void
find_what_to_read(struct monitor *monitor)
{
	const struct context *ctx = &monitor->ctx;

	if (monitor->tick_ns && monitor->wants != ctx->request->wants)
		monitor->search = (struct retry){ 0 };
	if (!retry_due(&monitor->search, ctx->now_ns, LONGEST_SEARCH_PAUSE_NS))
		return;
	choice_update(&monitor->choice, ctx);
	sensors_find(&monitor->sensors, ctx->dev, ctx->request);
}

/*
 * A bar that reruns gpubar -1 would keep an idle device awake for good. So a
 * single run that can get a load without a touch touches only a working device.
 */
static bool
touches_only_for_work(const struct monitor *monitor)
{
	return is_one_of_many_runs(monitor->ctx.request) &&
	       !monitor->choice.primary.touches;
}

/* The keeper is looked up only if a read may be a touch, or if it is shown. */
static bool
needs_keeper(const struct monitor *monitor)
{
	const struct source *primary = monitor->choice.primary.source;

	return !primary || primary->touches ||
	       sensors_touch(&monitor->sensors) ||
	       monitor->ctx.request->wants &
	               (WANT(VALUE_AWAKE) | WANT_HOLDERS | WANT_ADVICE);
}

static void
ask_source(struct monitor *monitor, struct chosen *chosen)
{
	const struct source *source = chosen->source;

	chosen->touches =
		source && source->touches && source->touches(&monitor->ctx);
	if (source && source->add_hints)
		source->add_hints(chosen->state, &monitor->ctx,
		                  &monitor->hints);
}

/*
 * Besides work, four things give the right to touch a device: gpubar's start,
 * a click that asks for more values, a program's open, and a hint of activity.
 * A click counts once between two sleeps, or clicks could keep the device up.
 */
static void
tell_rest_of_use(struct monitor *monitor)
{
	const struct context *ctx = &monitor->ctx;
	bool was_clicked = monitor->tick_ns &&
	                   ctx->request->wants & ~monitor->wants &&
	                   monitor->clicked_ns <= monitor->rest.slept_ns;

	if (ctx->is_awake && was_clicked)
		monitor->clicked_ns = ctx->now_ns;
	if (ctx->is_awake &&
	    (monitor->tick_ns ? was_clicked : !touches_only_for_work(monitor)))
		rest_start(&monitor->rest, ctx->now_ns);
	if (monitor->hints.was_opened)
		rest_saw_use(&monitor->rest, monitor->tick_ns);
	if (monitor->hints.activity > 0)
		rest_saw_use(&monitor->rest, ctx->now_ns);
}

/* Reads the power state and the sources' hints. Neither is a touch. */
static void
read_state(struct monitor *monitor, bool was_opened)
{
	struct context *ctx = &monitor->ctx;
	struct rest_facts facts = pm_update(&monitor->pm, ctx->dev,
	                                    needs_keeper(monitor), ctx->now_ns);

	ctx->is_awake = facts.awake;
	ctx->can_suspend = facts.can_suspend;
	monitor->hints = (struct hints){ was_opened, NO_KEEPER, UNKNOWN };
	ask_source(monitor, &monitor->choice.primary);
	ask_source(monitor, &monitor->choice.device_wide);
	if (facts.awake && monitor->hints.keeper)
		ctx->can_suspend = facts.can_suspend = false;
	if (facts.has_slept)
		sensors_forget(&monitor->sensors, true);
	rest_update(&monitor->rest, ctx->now_ns, facts);
	tell_rest_of_use(monitor);
}

/* Clears the source's reading, and gives it the span since the last one. */
static void
start_reading(struct monitor *monitor, struct chosen *chosen)
{
	struct reading *reading = &chosen->reading;
	const struct rest *rest = &monitor->rest;

	reading_clear(reading);
	reading->has_baseline =
		reading->to_ns &&
		reading->to_ns >= later(rest->slept_ns, monitor->restarted_ns);
	reading->from_ns = reading->to_ns;
	reading->to_ns = monitor->ctx.now_ns;
	reading->awake_share = rest_share_awake(
		rest, reading->from_ns, chosen->awake_ns, reading->to_ns);
	chosen->awake_ns = rest->awake_ns;
	/* A momentary load stands for the interval that it falls in. */
	if (chosen->source->flags & IS_MOMENTARY) {
		reading->from_ns = monitor->tick_ns;
		reading->awake_share = 1;
	}
}

/* Reports a load to rest.c, which allows further touches if there was work. */
static void
tell_rest_of_load(struct monitor *monitor, const struct chosen *chosen,
                  uint64_t since_ns, double percent)
{
	const struct context *ctx = &monitor->ctx;
	bool is_momentary = chosen->source->flags & IS_MOMENTARY;

	if (is_momentary && percent < ctx->dev->driver->noise)
		percent = 0;
	rest_saw_load(&monitor->rest, since_ns, ctx->now_ns, percent,
	              is_momentary);
	if (chosen->touches && chosen->reading.asks_follow_up)
		rest_follow_up(&monitor->rest, ctx->now_ns);
}

static void
read_primary(struct monitor *monitor)
{
	static const struct doubt fallen_doubt = {
		"a total of the driver's has fallen, which hides work until it is back",
		"restart the program whose total it is",
	};
	struct chosen *primary = &monitor->choice.primary;
	struct reading *reading = &primary->reading;
	const struct context *ctx = &monitor->ctx;
	uint64_t since_ns = reading->to_ns, wants = ctx->request->wants;
	bool has_failed;

	start_reading(monitor, primary);
	has_failed = !primary->source->read(primary->state, ctx, reading);
	if (has_failed && !reading->note[0])
		PRINT(reading->note, "cannot read %s", primary->source->file);
	if (!reading->has_fallen)
		monitor->unfallen_ns = ctx->now_ns;
	else if (ctx->now_ns > monitor->unfallen_ns + LONGEST_FALL_NS)
		reading->doubt = &fallen_doubt;
	/* If the source lacks processes or memory, fdinfo supplies them. */
	if (sensors_give(&monitor->sensors, VALUE_MEM))
		wants &= ~WANT_MEMORY;
	if (!(primary->source->flags & LISTS_PROCESSES) &&
	    wants & (WANT_PROCESSES | WANT_MEMORY) &&
	    scan_update(ctx->scan, ctx->now_ns))
		clients_read(ctx->clients, reading,
		             reading->doubt ? UNKNOWN
		                            : reading->value[VALUE_BUSY]);
	tell_rest_of_load(monitor, primary, since_ns,
	                  reading->value[VALUE_BUSY]);
	choice_saw_read(&monitor->choice, ctx, has_failed);
}

/*
 * Reads the sources that touch the device, or else those that do not. A ceiling
 * comes first, since a low one spares the primary source most of its reads.
 */
static void
read_sources(struct monitor *monitor, bool touching)
{
	struct chosen *primary = &monitor->choice.primary;
	struct chosen *wide = &monitor->choice.device_wide;
	struct reading *reading = &wide->reading;
	const struct context *ctx = &monitor->ctx;
	bool reads_wide = wide->source && wide->touches == touching;
	uint64_t since_ns = reading->to_ns;

	if (reads_wide)
		start_reading(monitor, wide);
	if (reads_wide && wide->source->read_ceiling)
		wide->source->read_ceiling(wide->state, ctx, reading);
	if (primary->source && primary->touches == touching)
		read_primary(monitor);
	/* A fallback in read_primary may drop the device-wide source. */
	if (!reads_wide || !wide->source)
		return;
	wide->source->read(wide->state, ctx, reading);
	/* Work that is only suspected allows no further touches. */
	if (touching)
		tell_rest_of_load(monitor, wide, since_ns,
		                  reading->finding >= GUESSED &&
		                                  !reading->may_be_gpubars
		                          ? reading->value[VALUE_BUSY]
		                          : UNKNOWN);
}

static bool
has_touches(const struct monitor *monitor)
{
	return monitor->choice.primary.touches ||
	       monitor->choice.device_wide.touches ||
	       sensors_touch(&monitor->sensors);
}

static bool
may_touch(struct monitor *monitor)
{
	const struct context *ctx = &monitor->ctx;
	bool has_shown_work = ctx->primary->value[VALUE_BUSY] > 0 ||
	                      monitor->hints.activity > 0 ||
	                      ctx->device_wide->to_ns;

	if (!has_touches(monitor) ||
	    (ctx->can_suspend && touches_only_for_work(monitor) &&
	     !has_shown_work))
		return false;
	/* The device may have fallen asleep since its state was read. */
	return rest_ask(&monitor->rest, ctx->now_ns) &&
	       (!ctx->can_suspend || pm_is_awake(ctx->dev));
}

static void
release(struct chosen *chosen)
{
	if (chosen->source && chosen->source->release)
		chosen->source->release(chosen->state);
}

/* Makes the reads that are touches, if they are allowed now. */
static void
touch(struct monitor *monitor)
{
	const struct context *ctx = &monitor->ctx;

	if (may_touch(monitor)) {
		read_sources(monitor, true);
		sensors_read(&monitor->sensors, ctx, true,
		             known_max(ctx->primary->value[VALUE_BUSY],
		                       ctx->device_wide->value[VALUE_BUSY]));
	}
	/* A source that the next tick may not read must let the GPU go. */
	if (!rest_goes_on(&monitor->rest, ctx->now_ns) &&
	    !(ctx->primary->asks_follow_up &&
	      ctx->primary->to_ns == ctx->now_ns))
		release(&monitor->choice.primary);
}

static void
read_device(struct monitor *monitor, struct uses uses)
{
	uses_add(&monitor->clients.uses, uses);
	find_what_to_read(monitor);
	read_state(monitor, uses.held > 0);
	read_sources(monitor, false);
	touch(monitor);
}

/* Returns why no load can be given, not even an estimate; or NULL. */
static const char *
find_obstacle(const struct monitor *monitor, const struct evidence *evidence)
{
	const struct reading *primary = evidence->primary;
	enum pm_status status = monitor->pm.status;

	if (evidence->was_asleep ||
	    resting_reading(evidence)->to_ns > monitor->tick_ns)
		return NULL;
	if (!monitor->choice.primary.source)
		return primary->note;
	if (monitor->choice.primary.touches &&
	    (status == PM_UNKNOWN || !monitor->tick_ns ||
	     (status == PM_CHANGING && !primary->to_ns)))
		return "its power state is unknown or changing, so it is left alone";
	if (touches_only_for_work(monitor) && evidence->may_be_hidden &&
	    primary->value[VALUE_BUSY] == 0 && isnan(monitor->hints.activity))
		return "no work is visible, and a single run does not look for other "
		       "users' work, since that keeps the device awake";
	return NULL;
}

/* Returns the load, and sets the gpu's state and keeper. */
static struct load
decide(struct monitor *monitor, const char **obstacle)
{
	const struct context *ctx = &monitor->ctx;
	const struct pm *pm = &monitor->pm;
	bool reads_in_sleep = !monitor->choice.primary.touches;
	struct evidence evidence = {
		.from_ns = monitor->tick_ns,
		.to_ns = ctx->now_ns,
		.awake_share =
			rest_share_awake(&monitor->rest, monitor->tick_ns,
		                         monitor->awake_ns, ctx->now_ns),
		/* Work in the counters proves that the device woke. */
		.was_asleep = pm->suspended_ns &&
		              pm->suspended_ns <= monitor->tick_ns &&
		              !(reads_in_sleep &&
		                ctx->primary->value[VALUE_BUSY] > 0),
		.may_be_hidden = ctx->primary->partial && !ctx->request->source,
		.primary = ctx->primary,
		.device_wide = ctx->device_wide,
		.only_device_wide_rests =
			reads_in_sleep && monitor->choice.device_wide.touches,
	};

	monitor->gpu.state = evidence.was_asleep        ? STATE_ASLEEP
	                     : pm->status == PM_UNKNOWN ? STATE_UNKNOWN
	                                                : STATE_ACTIVE;
	monitor->gpu.keeper = pm->keeper > monitor->hints.keeper
	                              ? pm->keeper
	                              : monitor->hints.keeper;
	*obstacle = find_obstacle(monitor, &evidence);
	return *obstacle ? NO_LOAD : estimate(&monitor->history, &evidence);
}

static void
read_details(struct monitor *monitor, struct load load)
{
	const struct context *ctx = &monitor->ctx;
	/*
	 * Some sensors are skipped on an idle GPU. fdinfo may miss work, so
	 * with that source only the device-wide ceiling proves the GPU idle.
	 */
	double most = ctx->primary->has_counters ? ctx->device_wide->ceiling
	                                         : load.busy;

	sensors_read(&monitor->sensors, ctx, false,
	             monitor->tick_ns ? most : 0);
	wake_read(&monitor->wake, &monitor->gpu, ctx, &monitor->rest,
	          load.busy);
	if (ctx->request->wants & WANT_ADVICE)
		choice_advise(&monitor->choice, ctx, monitor->gpu.verdicts);
}

static void
write_gpu(struct monitor *monitor, struct load load, const char *obstacle)
{
	struct chosen *primary = &monitor->choice.primary;

	/* What was read before a sleep says nothing of the time after it. */
	if (primary->touches && monitor->rest.slept_ns > primary->reading.to_ns)
		reading_clear(&primary->reading);
	publish_load(&monitor->gpu, &monitor->choice, &monitor->ctx, load,
	             obstacle);
	sensors_report(&monitor->sensors, &monitor->gpu);
	monitor->gpu.value[VALUE_AWAKE] = monitor->wake.seconds;
}

const struct gpu *
monitor_tick(struct monitor *monitor, struct uses uses, uint64_t now_ns)
{
	const char *obstacle;
	struct load load;

	monitor->ctx.now_ns = now_ns;
	read_device(monitor, uses);
	load = decide(monitor, &obstacle);
	read_details(monitor, load);
	write_gpu(monitor, load, obstacle);

	monitor->tick_ns = now_ns;
	monitor->wants = monitor->ctx.request->wants;
	monitor->awake_ns = monitor->rest.awake_ns;
	return &monitor->gpu;
}

/*
 * A source's read between ticks is a touch too. It costs the device no sleep if
 * the next tick will touch it anyway, or if the source itself is keeping it up.
 */
uint64_t
monitor_due(const struct monitor *monitor, uint64_t tick_ns)
{
	const struct context *ctx = &monitor->ctx;
	const struct reading *wide = ctx->device_wide;

	if (wide->between_ns &&
	    (wide->began_measuring || rest_is_due(&monitor->rest, tick_ns)))
		return wide->between_ns;
	return has_touches(monitor) && !ctx->request->once
	               ? rest_end(&monitor->rest, ctx->now_ns, tick_ns)
	               : NEVER;
}

void
monitor_between_ticks(struct monitor *monitor, uint64_t tick_ns,
                      uint64_t now_ns)
{
	struct chosen *wide = &monitor->choice.device_wide;
	bool ends_rest =
		monitor_due(monitor, tick_ns) != wide->reading.between_ns;

	monitor->ctx.now_ns = now_ns;
	if (ends_rest) {
		/* What is read now is shown at the next tick. */
		read_state(monitor, false);
		touch(monitor);
	} else if (pm_is_awake(monitor->ctx.dev)) {
		wide->reading.between_ns = wide->source->read_between_ticks(
			wide->state, &monitor->ctx);
	} else {
		wide->reading.between_ns = 0;
	}
}

const struct gpu *
monitor_give_up(struct monitor *monitor, uint64_t now_ns)
{
	const struct reading *primary = monitor->ctx.primary;
	struct gpu *gpu = &monitor->gpu;

	monitor->tick_ns = monitor->restarted_ns = now_ns;
	monitor->wants = monitor->ctx.request->wants;
	if (!gpu->is.serial) {
		gpu->is = monitor->ctx.dev->is;
	} else if (now_ns < primary->patient_until_ns &&
	           !isnan(gpu->value[VALUE_BUSY])) {
		gpu->doubt = *primary->patient_doubt;
		return gpu;
	}
	publish_nothing(gpu, "a call into its driver has not returned in time");
	return gpu;
}

void
monitor_let_go(struct monitor *monitor)
{
	release(&monitor->choice.device_wide);
	release(&monitor->choice.primary);
}

bool
monitor_needs_another(const struct monitor *monitor)
{
	const struct context *ctx = &monitor->ctx;

	return ctx->request->once &&
	       monitor->rest.touched_ns == monitor->tick_ns &&
	       (ctx->device_wide->began_measuring ||
	        (ctx->primary->asks_follow_up &&
	         monitor->choice.primary.touches) ||
	        sensors_need_another(&monitor->sensors));
}

void
monitor_restart(struct monitor *monitor, uint64_t now_ns)
{
	monitor->restarted_ns = now_ns;
	release(&monitor->choice.device_wide);
	sensors_forget(&monitor->sensors, false);
}

struct monitor *
monitor_create(struct scan *scan, const struct device *dev, uint64_t now_ns)
{
	struct monitor *monitor = must(calloc(1, sizeof(*monitor)));

	monitor->ctx = (struct context){
		.request = scan->holders.request,
		.dev = dev,
		.scan = scan,
		.clients = &monitor->clients,
		.primary = &monitor->choice.primary.reading,
		.device_wide = &monitor->choice.device_wide.reading,
		.now_ns = now_ns,
	};
	monitor->clients = (struct clients){ scan, .common.dev = dev };
	monitor->rest.interval_ns = monitor->ctx.request->interval_ns;
	/* A source's init may fork, so it runs before stall.c's thread. */
	find_what_to_read(monitor);
	return monitor;
}

void
monitor_destroy(struct monitor *monitor)
{
	choice_finish(&monitor->choice);
	pm_finish(&monitor->pm);
	sensors_finish(&monitor->sensors);
	free(monitor->clients.slots);
	free(monitor->gpu.processes.each);
	free(monitor->gpu.holders.each);
	free(monitor->wake.holders.each);
	free(monitor->wake.before.each);
	free(monitor);
}
