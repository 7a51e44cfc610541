/*
 * To follow a device's tick, start at monitor_tick.
 *
 * A device has up to three sources. The count gives its load. Where that is
 * fdinfo, which misses work, a second source looks at the whole device. xe has
 * a third, its PMU, which is exact but keeps the device awake while it is open.
 *
 * A read is free, or it touches: it restarts the countdown to the device's next
 * suspend. So the reads that touch need leave from rest.c.
 */
#include "backends/power/pm.h"
#include "backends/sensors/sensors.h"
#include "monitor.h"
#include "publish.h"

#define LONGEST_RETRY_PAUSE_NS (300 * SECOND)
#define LONGEST_START_NS (5 * SECOND)
#define LONGEST_FALL_NS                                                        \
	(3500 * MS) /* of a total, before its load is marked                   \
	             */

struct monitor {
	struct probe probe;
	struct choice choice;
	struct sensors sensors;
	struct retry retry; /* of the search for both */
	struct signs signs;
	struct pm pm;
	struct rest rest;
	struct recall recall;
	struct wake wake;
	struct gpu gpu;

	uint64_t tick_ns, wants; /* of the last tick; 0 before the first */
	uint64_t restarted_ns;
	uint64_t
		sound_ns; /* when the count last had no total that had fallen */
	uint64_t clicked_ns; /* when a click last earned a touch */
	/* Time awake since the last tick, and each source's last read. */
	double awake_ns, unread_awake_ns[ROLE_COUNT];
};

/* A node appears before its PMU and its sensors do, so the search recurs. */
static void
find_what_to_read(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;

	if (monitor->tick_ns && monitor->wants != probe->request->wants)
		monitor->retry = (struct retry){ 0 };
	if (!retry_due(&monitor->retry, probe->now_ns, LONGEST_RETRY_PAUSE_NS))
		return;
	choice_update(&monitor->choice, probe);
	sensors_find(&monitor->sensors, probe->dev, probe->request);
}

/* A bar that reruns -1 would keep an idle device awake for good. */
static bool
touches_only_for_work(const struct monitor *monitor)
{
	return is_one_of_many_runs(monitor->probe.request) &&
	       !monitor->signs.count_touches;
}

/* What keeps a device awake matters only to a touch, or if it is shown. */
static bool
needs_keeper(const struct monitor *monitor)
{
	const struct source *count = monitor->choice.as[COUNT].source;

	return !count || count->flags & (READ_TOUCHES | IS_FLOOR) ||
	       sensors_touch(&monitor->sensors) ||
	       monitor->probe.request->wants &
	               (WANT(VALUE_AWAKE) | WANT_HOLDERS | WANT_ADVICE);
}

/* Reads the power state and the sources' signs, which touch nothing. */
static void
read_state(struct monitor *monitor, bool was_opened)
{
	const struct source *count = monitor->choice.as[COUNT].source;
	struct probe *probe = &monitor->probe;
	struct signs *signs = &monitor->signs;
	struct rest_facts facts = pm_update(
		&monitor->pm, probe->dev, needs_keeper(monitor), probe->now_ns);
	/* There is no work in the wait before a suspend. */
	double awake_ns = (double)facts.awake_ns -
	                  facts.suspends * (double)facts.longest_delay_ns;

	probe->is_awake = facts.awake;
	probe->can_suspend = facts.can_suspend;
	*signs = (struct signs){ count && count->flags & READ_TOUCHES,
		                 was_opened, NO_KEEPER, UNKNOWN };
	monitor->awake_ns += awake_ns;
	for (enum role role = 0; role < ROLE_COUNT; role++) {
		const struct chosen *chosen = &monitor->choice.as[role];

		monitor->unread_awake_ns[role] += awake_ns;
		if (chosen->source && chosen->source->peek)
			chosen->source->peek(chosen->state, probe, signs);
	}
	if (facts.awake && signs->keeper)
		probe->can_suspend = facts.can_suspend = false;
	if (facts.has_slept)
		sensors_forget(&monitor->sensors, true);
	rest_update(&monitor->rest, probe->now_ns, facts);
}

/* Reads are earned by gpubar's start, an open, use, and one click in a wake. */
static void
tell_rest_of_signs(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	bool was_clicked = monitor->tick_ns &&
	                   probe->request->wants & ~monitor->wants &&
	                   monitor->clicked_ns <= monitor->pm.slept_ns;

	if (probe->is_awake && was_clicked)
		monitor->clicked_ns = probe->now_ns;
	if (probe->is_awake &&
	    (monitor->tick_ns ? was_clicked : !touches_only_for_work(monitor)))
		rest_start(&monitor->rest, probe->now_ns);
	if (monitor->signs.was_opened)
		rest_saw_use(&monitor->rest, monitor->tick_ns);
	if (monitor->signs.activity > 0)
		rest_saw_use(&monitor->rest, probe->now_ns);
}

/* The share of the time since then that the device was awake. */
static double
share_awake(const struct monitor *monitor, uint64_t then_ns, double awake_ns)
{
	uint64_t now_ns = monitor->probe.now_ns;

	if (monitor->pm.slept_ns <= then_ns)
		return 1;
	if (monitor->probe.is_awake)
		awake_ns = known_max(awake_ns,
		                     (double)(now_ns - monitor->rest.woke_ns));
	return at_most(1, known_max(0, awake_ns) / (double)(now_ns - then_ns));
}

/* Stamps the source's reading with its span, and fills it. */
static bool
read_source(struct monitor *monitor, enum role role)
{
	struct chosen *chosen = &monitor->choice.as[role];
	struct reading *reading = &chosen->reading;
	struct probe *probe = &monitor->probe;

	probe->has_baseline = reading->to_ns &&
	                      reading->to_ns >= monitor->pm.slept_ns &&
	                      reading->to_ns >= monitor->restarted_ns;
	reading->from_ns = reading->to_ns;
	reading->to_ns = probe->now_ns;
	reading->awake_share = share_awake(monitor, reading->from_ns,
	                                   monitor->unread_awake_ns[role]);
	monitor->unread_awake_ns[role] = 0;
	/* A moment stands for the interval that it falls in. */
	if (chosen->source->flags & IS_MOMENTARY) {
		reading->from_ns = monitor->tick_ns;
		reading->awake_share = 1;
	}
	reading_clear(reading);
	return chosen->source->read(chosen->state, probe, reading);
}

/* Work that a read has shown earns further reads. */
static void
tell_rest_of_load(struct monitor *monitor, const struct source *source,
                  uint64_t since_ns, double percent)
{
	const struct probe *probe = &monitor->probe;
	bool is_momentary = source->flags & IS_MOMENTARY;

	if (is_momentary && percent < probe->dev->driver->noise)
		percent = 0;
	rest_saw_load(&monitor->rest, since_ns, probe->now_ns, percent,
	              is_momentary);
}

static void
read_count(struct monitor *monitor)
{
	static const struct doubt fallen_doubt = {
		"a total of the driver's has fallen, which hides work until it is back",
		"restart the program whose total it is",
	};
	const struct source *source = monitor->choice.as[COUNT].source;
	struct reading *reading = &monitor->choice.as[COUNT].reading;
	const struct probe *probe = &monitor->probe;
	uint64_t since_ns = reading->to_ns, wants = probe->request->wants;
	bool has_failed = !read_source(monitor, COUNT);

	if (has_failed && !reading->note[0])
		PRINT(reading->note, "cannot read %s", source->file);
	if (!reading->has_fallen)
		monitor->sound_ns = probe->now_ns;
	else if (probe->now_ns > monitor->sound_ns + LONGEST_FALL_NS)
		reading->doubt = &fallen_doubt;
	/* The clients add their processes and memory to a bare load. */
	if (sensors_give(&monitor->sensors, VALUE_MEM))
		wants &= ~WANT_MEMORY;
	if (!(source->flags & LISTS_PROCESSES) &&
	    wants & (WANT_PROCESSES | WANT_MEMORY) &&
	    scan_update(probe->scan, probe->now_ns))
		clients_read(probe->clients, reading, !probe->has_baseline,
		             reading->doubt ? UNKNOWN
		                            : reading->value[VALUE_BUSY]);
	tell_rest_of_load(monitor, source, since_ns,
	                  reading->value[VALUE_BUSY]);
	if (reading->wants_another && monitor->signs.count_touches)
		rest_follow_up(&monitor->rest, probe->now_ns);
	choice_saw_read(&monitor->choice, probe, has_failed);
}

/* Holds the whole device against the count, and measures if there is cause. */
static void
weigh_whole(struct monitor *monitor, uint64_t since_ns)
{
	struct chosen *whole = &monitor->choice.as[WHOLE];
	struct chosen *exact = &monitor->choice.as[EXACT];
	const struct reading *best = &whole->reading;

	if (whole->source->weigh)
		whole->source->weigh(whole->state, &monitor->probe,
		                     &whole->reading);
	if (exact->source && read_source(monitor, EXACT) &&
	    exact->reading.finding)
		best = &exact->reading;
	/* Only confirmed work earns reads. A suspicion gets one more. */
	tell_rest_of_load(monitor, whole->source, since_ns,
	                  best->finding == CONFIRMED ? best->value[VALUE_BUSY]
	                                             : UNKNOWN);
	if (whole->reading.wants_another)
		rest_follow_up(&monitor->rest, monitor->probe.now_ns);
}

static bool
whole_touches(const struct monitor *monitor)
{
	const struct source *whole = monitor->choice.as[WHOLE].source;

	return whole && whole->flags & READ_TOUCHES;
}

/* Reads the sources that do not touch the device. */
static void
read_freely(struct monitor *monitor)
{
	if (monitor->choice.as[COUNT].source && !monitor->signs.count_touches)
		read_count(monitor);
	if (monitor->choice.as[WHOLE].source && !whole_touches(monitor))
		read_source(monitor, WHOLE);
}

static bool
has_touches(const struct monitor *monitor)
{
	return monitor->signs.count_touches || whole_touches(monitor) ||
	       sensors_touch(&monitor->sensors);
}

static bool
may_touch(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	bool has_shown_work = probe->count->value[VALUE_BUSY] > 0 ||
	                      monitor->signs.activity > 0 ||
	                      probe->whole->to_ns;

	if (!has_touches(monitor) ||
	    (probe->can_suspend && touches_only_for_work(monitor) &&
	     !has_shown_work))
		return false;
	/* The device may have fallen asleep during the free reads. */
	return rest_ask(&monitor->rest, probe->now_ns) &&
	       (!probe->can_suspend || pm_is_awake(probe->dev));
}

/* The whole comes first: while it shows no work, no client need be read. */
static void
touch(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	uint64_t since_ns = probe->whole->to_ns;

	if (whole_touches(monitor))
		read_source(monitor, WHOLE);
	if (monitor->signs.count_touches)
		read_count(monitor);
	if (whole_touches(monitor) && probe->whole->to_ns == probe->now_ns)
		weigh_whole(monitor, since_ns);
	sensors_read(&monitor->sensors, probe, true,
	             known_max(probe->count->value[VALUE_BUSY],
	                       probe->whole->value[VALUE_BUSY]));
}

static void
release(struct monitor *monitor, enum role role)
{
	struct chosen *chosen = &monitor->choice.as[role];

	if (chosen->source && chosen->source->release)
		chosen->source->release(chosen->state);
}

/* A source that will not be read at the next tick must not hold the device. */
static void
touch_or_let_go(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;

	if (may_touch(monitor))
		touch(monitor);
	if (!rest_goes_on(&monitor->rest, probe->now_ns) &&
	    !(probe->count->wants_another &&
	      probe->count->to_ns == probe->now_ns))
		release(monitor, COUNT);
}

static struct evidence
gather(const struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	bool is_count_free = !monitor->signs.count_touches;
	uint64_t suspended_ns = monitor->pm.suspended_ns;

	return (struct evidence){
		.from_ns = monitor->tick_ns,
		.to_ns = probe->now_ns,
		.awake_share = share_awake(monitor, monitor->tick_ns,
		                           monitor->awake_ns),
		/* A free count has the last word on whether there was work. */
		.was_asleep =
			suspended_ns && suspended_ns <= monitor->tick_ns &&
			!(is_count_free && probe->count->value[VALUE_BUSY] > 0),
		.may_be_hidden =
			probe->count->partial && !probe->request->source,
		.count = probe->count,
		.whole = probe->whole,
		.exact = &monitor->choice.as[EXACT].reading,
		.resting = is_count_free && whole_touches(monitor)
		                   ? probe->whole
		                   : probe->count,
	};
}

/* Why not even an estimate would be honest; or NULL. */
static const char *
find_obstacle(const struct monitor *monitor, const struct evidence *evidence)
{
	enum pm_status status = monitor->pm.status;

	if (evidence->was_asleep || evidence->resting->to_ns > monitor->tick_ns)
		return NULL;
	if (!monitor->choice.as[COUNT].source)
		return evidence->count->note;
	if (monitor->signs.count_touches &&
	    (status == PM_UNKNOWN || !monitor->tick_ns ||
	     (status == PM_CHANGING && !evidence->count->to_ns)))
		return "its power state is unknown or changing, so it is left alone";
	if (touches_only_for_work(monitor) && evidence->may_be_hidden &&
	    evidence->count->value[VALUE_BUSY] == 0 &&
	    isnan(monitor->signs.activity))
		return "no work is visible, and a single run does not look for other "
		       "users' work, since that keeps the device awake";
	return NULL;
}

/* The load is written first, since an idle GPU skips some sensors. */
static void
write_gpu(struct monitor *monitor, struct load load, const char *obstacle)
{
	const struct probe *probe = &monitor->probe;
	struct reading *count = &monitor->choice.as[COUNT].reading;
	double ceiling =
		count->has_counters ? probe->whole->ceiling : load.busy;
	struct gpu *gpu = &monitor->gpu;

	/* What was read before a sleep says nothing of the time after it. */
	if (monitor->signs.count_touches && monitor->pm.slept_ns > count->to_ns)
		reading_clear(count);
	publish_load(gpu, &monitor->choice, load, probe->now_ns);
	sensors_read(&monitor->sensors, probe, false,
	             monitor->tick_ns ? ceiling : 0);
	sensors_report(&monitor->sensors, probe->request, gpu);
	publish_derived(gpu);
	publish_words(gpu, &monitor->choice, probe, load, obstacle);
	gpu->state = load.basis == ASLEEP               ? STATE_ASLEEP
	             : monitor->pm.status == PM_UNKNOWN ? STATE_UNKNOWN
	                                                : STATE_ACTIVE;
	gpu->keeper = monitor->pm.keeper > monitor->signs.keeper
	                      ? monitor->pm.keeper
	                      : monitor->signs.keeper;
	publish_wake(&monitor->wake, gpu, probe, monitor->rest.woke_ns,
	             monitor->pm.slept_ns > monitor->tick_ns);
}

const struct gpu *
monitor_tick(struct monitor *monitor, struct uses uses, uint64_t now_ns)
{
	struct evidence evidence;
	const char *obstacle;

	monitor->probe.now_ns = now_ns;
	clients_saw_uses(monitor->probe.clients, uses);
	find_what_to_read(monitor);

	read_state(monitor, uses.held > 0);
	tell_rest_of_signs(monitor);
	read_freely(monitor);
	touch_or_let_go(monitor);

	evidence = gather(monitor);
	obstacle = find_obstacle(monitor, &evidence);
	write_gpu(monitor,
	          obstacle ? NO_LOAD : estimate(&monitor->recall, &evidence),
	          obstacle);

	monitor->tick_ns = now_ns;
	monitor->wants = monitor->probe.request->wants;
	monitor->awake_ns = 0;
	return &monitor->gpu;
}

/*
 * A glance at the whole device touches it. That costs it no sleep if the next
 * tick is to touch it anyway. A glance at an open PMU can only close that.
 */
uint64_t
monitor_due(const struct monitor *monitor, uint64_t tick_ns)
{
	const struct probe *probe = &monitor->probe;
	uint64_t glance_ns = monitor->choice.as[EXACT].reading.glance_ns;

	if (!glance_ns && rest_is_due(&monitor->rest, tick_ns))
		glance_ns = probe->whole->glance_ns;
	if (glance_ns)
		return glance_ns;
	return has_touches(monitor) && !probe->request->once
	               ? rest_end(&monitor->rest, probe->now_ns, tick_ns)
	               : NEVER;
}

void
monitor_wake(struct monitor *monitor, uint64_t tick_ns, uint64_t now_ns)
{
	struct chosen *exact = &monitor->choice.as[EXACT];
	struct chosen *glancing =
		exact->reading.glance_ns ? exact : &monitor->choice.as[WHOLE];
	struct probe *probe = &monitor->probe;
	bool is_glance =
		monitor_due(monitor, tick_ns) == glancing->reading.glance_ns;

	probe->now_ns = now_ns;
	if (is_glance) {
		glancing->reading.glance_ns =
			pm_is_awake(probe->dev)
				? glancing->source->glance(glancing->state,
		                                           probe)
				: 0;
		return;
	}
	/* A rest has ended. What is read now is shown at the next tick. */
	read_state(monitor, false);
	tell_rest_of_signs(monitor);
	touch_or_let_go(monitor);
}

const struct gpu *
monitor_give_up(struct monitor *monitor, uint64_t now_ns)
{
	static const struct doubt starting_doubt = {
		"the driver is starting, so these are the last figures",
		"wait a few seconds",
	};
	const struct reading *count = monitor->probe.count;
	struct gpu *gpu = &monitor->gpu;

	monitor->tick_ns = monitor->restarted_ns = now_ns;
	monitor->wants = monitor->probe.request->wants;
	if (!gpu->is.serial)
		gpu->is = monitor->probe.dev->is;
	else if (count->is_starting && !isnan(gpu->value[VALUE_BUSY]) &&
	         now_ns < count->to_ns + LONGEST_START_NS) {
		gpu->doubt = starting_doubt;
		return gpu;
	}
	publish_nothing(gpu, "a call into its driver has not returned in time");
	return gpu;
}

void
monitor_let_go(struct monitor *monitor)
{
	release(monitor, EXACT);
	release(monitor, COUNT);
}

bool
monitor_needs_another(const struct monitor *monitor)
{
	return monitor->probe.request->once &&
	       monitor->rest.touched_ns == monitor->tick_ns &&
	       (monitor->choice.as[EXACT].reading.wants_another ||
	        (monitor->probe.count->wants_another &&
	         monitor->signs.count_touches) ||
	        sensors_need_another(&monitor->sensors));
}

void
monitor_restart(struct monitor *monitor, uint64_t now_ns)
{
	monitor->restarted_ns = now_ns;
	release(monitor, EXACT);
	sensors_forget(&monitor->sensors, false);
}

struct monitor *
monitor_create(struct scan *scan, const struct device *dev, uint64_t now_ns)
{
	struct monitor *monitor = must(calloc(1, sizeof(*monitor)));

	monitor->probe = (struct probe){
		.request = scan->holders.request,
		.dev = dev,
		.devices = scan->devices,
		.scan = scan,
		.clients = clients_create(scan, dev),
		.count = &monitor->choice.as[COUNT].reading,
		.whole = &monitor->choice.as[WHOLE].reading,
		.now_ns = now_ns,
	};
	monitor->rest.interval_ns = monitor->probe.request->interval_ns;
	/* Sources start here, before any call is watched by a second thread. */
	find_what_to_read(monitor);
	return monitor;
}

void
monitor_destroy(struct monitor *monitor)
{
	choice_finish(&monitor->choice);
	clients_destroy(monitor->probe.clients);
	pm_finish(&monitor->pm);
	sensors_finish(&monitor->sensors);
	free(monitor->gpu.processes.each);
	free(monitor->gpu.holders.each);
	free(monitor->wake.before.each);
	free(monitor);
}
