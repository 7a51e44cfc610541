/*
 * A device has up to three sources. The count is its source of load. Where that
 * is fdinfo, which misses work, a second one reads the whole device. xe has a
 * third, its PMU, which is exact but keeps the device awake while it is open.
 *
 * A read is free, or it touches: it restarts the countdown to the device's next
 * suspend. A tick takes six steps. The functions below come in their order, and
 * monitor_tick, which follows them, calls them.
 *
 *   1  take the sources' hints and the power state, which touch nothing
 *   2  make the free reads
 *   3  ask rest.c whether a touch is allowed
 *   4  if so, make every read that touches, in one burst; else let go
 *   5  gather the evidence, on which estimate.c decides the load, and
 *      whether xe's PMU is to be open
 *   6  write the device's part of the snapshot
 *
 * A rest that ends between two ticks takes steps 1, 3 and 4, and leaves what it
 * has read for the next tick.
 */
#include "monitor.h"
#include "pm.h"
#include "publish.h"
#include "sensors/sensors.h"
#include "sources/choice.h"
#include "wake.h"

#define LONGEST_RETRY_PAUSE_NS (300 * SECOND)
/* At a longer interval, an open PMU is checked this often for idleness. */
#define MEASURE_CHECK_NS (2 * SECOND)

/* What is known from one of the sources. */
struct input {
	const struct chosen *from;
	struct hints hints;
	struct reading reading;
	uint64_t read_ns, read_before_ns; /* its last two reads; or 0 */
	double read_share; /* of the time between them, spent awake */
	double awake_ns;   /* the monitor's, at the last read */
};

struct monitor {
	struct probe probe;
	struct retry retry;
	uint64_t sought_wants;
	struct choice choice;
	struct input count, whole, exact;
	struct sensors sensors;
	struct pm pm;
	struct rest rest;
	struct wake wake;
	struct recall recall;
	struct gpu gpu;

	bool needs_touches, is_measuring;
	double awake_ns;   /* a running total, less the waits before suspends */
	uint64_t slept_ns; /* when the device was last found to have slept */
	uint64_t void_ns;  /* the same, or a restart if that came later */
	uint64_t displays_ns; /* when the connectors were last read */
	uint64_t clicked_ns;  /* when a click last earned a touch */
	struct {
		uint64_t ns, wants; /* 0 before the first */
		double awake_ns;
	} last_tick;
};

/* Step 1. A node appears before its PMU and its sensors do, so this recurs. */
static void
find_what_to_read(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;

	if (monitor->sought_wants != probe->request->wants)
		monitor->retry = (struct retry){ 0 };
	monitor->sought_wants = probe->request->wants;
	if (!retry_due(&monitor->retry, probe->now_ns, LONGEST_RETRY_PAUSE_NS))
		return;
	choice_update(&monitor->choice, probe, monitor->count.reading.note);
	sensors_find(&monitor->sensors, probe->dev, probe->request);
}

static void
take_hints(struct input *input, const struct probe *probe)
{
	const struct source *source = input->from->source;

	input->hints = (struct hints){
		.touches = source && source->flags & READ_TOUCHES,
		.was_opened = probe->uses.held > 0,
		.is_needless = !source,
		.activity = UNKNOWN,
	};
	if (source && source->hint)
		source->hint(input->from->state, probe, &input->hints);
}

/* Such a run is one of a bar's or a script's many, unlike that of -l. */
static bool
is_plain_single_run(const struct request *request)
{
	return request->once && !(request->wants & WANT_ADVICE);
}

/* Older configs rerun -1 too often for it to touch a device that seems idle. */
static bool
touches_only_for_work(const struct monitor *monitor)
{
	return is_plain_single_run(monitor->probe.request) &&
	       !monitor->count.hints.touches;
}

/* The start earns a touch, and so does one click in each wake. */
static void
tell_rest_of_start(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	bool wants_more = probe->request->wants & ~monitor->last_tick.wants;

	if (!monitor->last_tick.ns && !touches_only_for_work(monitor)) {
		rest_start(&monitor->rest, probe->now_ns);
	} else if (monitor->last_tick.ns && wants_more &&
	           monitor->clicked_ns <= monitor->slept_ns) {
		rest_start(&monitor->rest, probe->now_ns);
		monitor->clicked_ns = probe->now_ns;
	}
}

/* If not, the power state is needed only to say "off", and read at idle. */
static bool
follows_power(const struct monitor *monitor)
{
	return monitor->needs_touches ||
	       monitor->probe.request->wants & WANT_WAKE;
}

static void
take_state(struct monitor *monitor)
{
	struct input *count = &monitor->count, *whole = &monitor->whole;
	struct probe *probe = &monitor->probe;
	struct rest_facts facts = { 0 };

	take_hints(count, probe);
	monitor->needs_touches = count->hints.touches || whole->from->source ||
	                         sensors_touch(&monitor->sensors);
	if (follows_power(monitor))
		facts = pm_facts(&monitor->pm, probe->dev, probe->now_ns);
	probe->is_awake = facts.awake;
	probe->can_suspend = facts.can_suspend;
	take_hints(whole, probe);
	if (monitor->is_measuring)
		take_hints(&monitor->exact, probe);
	if (facts.awake && (monitor->is_measuring || count->hints.keeper ||
	                    whole->hints.keeper))
		probe->can_suspend = facts.can_suspend = false;

	monitor->awake_ns += (double)facts.awake_ns -
	                     facts.suspends * (double)facts.longest_delay_ns;
	if (facts.has_slept) {
		monitor->slept_ns = monitor->void_ns = probe->now_ns;
		sensors_forget(&monitor->sensors);
	}
	rest_update(&monitor->rest, probe->now_ns, facts);
	if (facts.awake)
		tell_rest_of_start(monitor);
	if (count->hints.was_opened)
		rest_saw_use(&monitor->rest, monitor->last_tick.ns);
	if (whole->hints.activity > 0)
		rest_saw_use(&monitor->rest, probe->now_ns);
}

/* Steps 2 and 4. The share of the time since then that the device was awake. */
static double
share_awake(const struct monitor *monitor, uint64_t then_ns,
            double awake_then_ns)
{
	const struct probe *probe = &monitor->probe;
	double age_ns =
		probe->is_awake
			? (double)(probe->now_ns - monitor->rest.woke_ns)
			: 0;

	if (monitor->slept_ns <= then_ns)
		return 1;
	return at_most(1, known_max(age_ns, monitor->awake_ns - awake_then_ns) /
	                          (double)(probe->now_ns - then_ns));
}

static bool
is_momentary(const struct input *input)
{
	return input->from->source->flags & IS_MOMENTARY;
}

static bool
read_input(struct monitor *monitor, struct input *input)
{
	struct probe *probe = &monitor->probe;

	probe->since_ns =
		input->read_ns >= monitor->void_ns ? input->read_ns : 0;
	input->read_share =
		is_momentary(input)
			? 1
			: share_awake(monitor, input->read_ns, input->awake_ns);
	input->awake_ns = monitor->awake_ns;
	input->read_before_ns = input->read_ns;
	input->read_ns = probe->now_ns;
	reading_clear(&input->reading);
	return input->from->source->read(input->from->state, probe,
	                                 &input->reading);
}

/* Work that a read has shown earns further reads. */
static void
tell_rest_of_load(struct monitor *monitor, const struct input *input,
                  double percent)
{
	const struct probe *probe = &monitor->probe;

	if (is_momentary(input) && percent < probe->dev->driver->noise)
		percent = 0;
	rest_saw_load(&monitor->rest, input->read_before_ns, probe->now_ns,
	              percent, is_momentary(input));
	if (input->reading.wants_another && input->hints.touches)
		rest_follow_up(&monitor->rest, probe->now_ns);
}

/* The processes and the memory, for a source that has only the load. */
static void
add_clients(const struct probe *probe, struct reading *reading)
{
	double busy = reading->value[VALUE_BUSY], seen = 0;
	struct tally tally;

	if (clients_sweep(probe->clients, probe->now_ns)->error)
		return;
	clients_saw_ceiling(probe->clients, reading->doubt ? UNKNOWN : busy);
	tally = clients_read(probe->clients, reading, !probe->since_ns);
	for (size_t i = 0; i < tally.engine_count; i++)
		seen = known_max(seen, tally.load[i]);
	clients_saw_check(probe->clients,
	                  leaves_room(busy, seen) ? UNEXPLAINED : EXPLAINED);
}

static void
read_count(struct monitor *monitor)
{
	const struct source *source = monitor->choice.count.source;
	struct reading *reading = &monitor->count.reading;
	uint64_t wants = monitor->probe.request->wants;
	bool succeeded = read_input(monitor, &monitor->count);

	if (!succeeded && !reading->note[0])
		PRINT(reading->note, "cannot read %s", source->file);
	if (sensors_give(&monitor->sensors, VALUE_MEM))
		wants &= ~WANT_MEMORY;
	if (!(source->flags & LISTS_PROCESSES) &&
	    wants & (WANT_PROCESSES | WANT_MEMORY))
		add_clients(&monitor->probe, reading);
	tell_rest_of_load(monitor, &monitor->count, reading->value[VALUE_BUSY]);
	choice_saw_read(&monitor->choice, &monitor->probe,
	                succeeded ? NULL : reading->note);
}

/* No read can keep a device awake that cannot suspend, so all are free then. */
static bool
is_turn_of(const struct input *input, const struct probe *probe, bool touching)
{
	bool is_held_up = probe->is_awake && !probe->can_suspend;

	return !input->hints.is_needless &&
	       touching == (input->hints.touches && !is_held_up);
}

/* UNKNOWN unless xe's PMU has been open since the last tick. */
static double
measured_load(const struct monitor *monitor)
{
	return monitor->is_measuring ? monitor->exact.reading.value[VALUE_BUSY]
	                             : UNKNOWN;
}

/* The whole comes first: while it shows no work, no client need be read. */
static void
read_sources(struct monitor *monitor, bool touching)
{
	struct input *count = &monitor->count, *whole = &monitor->whole;
	const struct whole *figures = &whole->reading.whole;
	const struct probe *probe = &monitor->probe;
	bool reads_whole = is_turn_of(whole, probe, touching);

	if (reads_whole)
		read_input(monitor, whole);
	if (is_turn_of(count, probe, touching)) {
		if (reads_whole && whole->read_before_ns == count->read_ns)
			clients_saw_ceiling(probe->clients, figures->ceiling);
		read_count(monitor);
	}
	if (!reads_whole || !whole->from->source)
		return;
	/* In the pause after a close, a guess may be of another copy's PMU. */
	if (monitor->is_measuring ||
	    monitor->recall.paused_ns < monitor->recall.pause_ns)
		tell_rest_of_load(monitor, whole, measured_load(monitor));
	else if (figures->ceiling > 0 && figures->guess >= IDLE_PERCENT)
		tell_rest_of_load(monitor, whole, figures->guess);
	else
		tell_rest_of_load(monitor, whole, figures->moment);
}

/* Step 3. */
static bool
may_touch(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	bool has_shown_work = monitor->count.reading.value[VALUE_BUSY] > 0 ||
	                      monitor->whole.hints.activity > 0 ||
	                      monitor->whole.read_ns;

	if (!probe->can_suspend)
		return rest_ask(&monitor->rest, probe->now_ns);
	if (touches_only_for_work(monitor) && !has_shown_work)
		return false;
	/* The device may have fallen asleep during the free reads. */
	return rest_ask(&monitor->rest, probe->now_ns) &&
	       pm_is_awake(probe->dev);
}

/* Step 4. */
static void
touch_or_let_go(struct monitor *monitor)
{
	const struct chosen *count = &monitor->choice.count;
	const struct probe *probe = &monitor->probe;

	if (may_touch(monitor)) {
		read_sources(monitor, true);
		sensors_read(&monitor->sensors, probe->dev, true,
		             known_max(monitor->count.reading.value[VALUE_BUSY],
		                       monitor->whole.reading.whole.guess));
	}
	if (count->source && count->source->release &&
	    !rest_goes_on(&monitor->rest, probe->now_ns))
		count->source->release(count->state, probe);
}

/* Step 5. */
static enum coverage
coverage_of(const struct monitor *monitor, const struct input *input)
{
	uint64_t tick_ns = monitor->last_tick.ns;

	if (input->hints.is_needless)
		return THIS_INTERVAL;
	if (input->read_ns <= tick_ns)
		return UNREAD;
	if (input->read_ns < monitor->probe.now_ns)
		return OTHER_SPAN;
	return input->read_before_ns == tick_ns || is_momentary(input)
	               ? THIS_INTERVAL
	               : OTHER_SPAN;
}

static void
add_count(struct evidence *evidence, const struct monitor *monitor)
{
	const struct input *count = &monitor->count, *whole = &monitor->whole;
	const double *value = count->reading.value;

	evidence->count = known_max(value[VALUE_BUSY], count->reading.booked);
	evidence->shader_count =
		known_max(value[VALUE_RENDER], value[VALUE_COMPUTE]);
	evidence->doubt = count->reading.doubt;
	evidence->is_count_free = !count->hints.touches;
	evidence->may_be_hidden =
		count->reading.partial && !monitor->probe.request->source;
	evidence->measured = measured_load(monitor);
	evidence->whole = NO_WHOLE;
	if (whole->hints.is_needless || coverage_of(monitor, whole) == UNREAD)
		return;
	evidence->whole = whole->reading.whole;
	if (whole->reading.doubt && isnan(evidence->count))
		evidence->doubt = whole->reading.doubt;
	/* A ceiling holds only for the span that it was read over. */
	if (whole->read_ns != count->read_ns ||
	    whole->read_before_ns != count->read_before_ns)
		evidence->whole.ceiling = UNKNOWN;
}

static void
add_power(struct evidence *evidence, const struct monitor *monitor)
{
	const struct input *touched =
		evidence->is_count_free ? &monitor->whole : &monitor->count;
	uint64_t now_ns = monitor->probe.now_ns,
		 tick_ns = monitor->last_tick.ns;
	uint64_t suspended_ns = monitor->pm.suspended_ns;
	/* A mere wake, with no work, keeps the device up until then. */
	double idle_until_ns = (double)(monitor->rest.woke_ns +
	                                monitor->rest.facts.longest_delay_ns);

	evidence->interval_ns = now_ns - tick_ns;
	/* The status is of an instant, so a free count has the last word. */
	evidence->was_asleep =
		suspended_ns && suspended_ns <= tick_ns &&
		!(evidence->is_count_free && evidence->count > 0);
	evidence->coverage = coverage_of(monitor, touched);
	evidence->has_slept =
		monitor->slept_ns > (evidence->coverage == UNREAD
	                                     ? touched->read_ns
	                                     : touched->read_before_ns);
	evidence->has_outlasted =
		monitor->rest.has_rested && !evidence->has_slept;
	evidence->read_share = touched->read_share;
	evidence->awake_share = evidence->unexplained_share =
		share_awake(monitor, tick_ns, monitor->last_tick.awake_ns);
	if (monitor->probe.is_awake)
		evidence->unexplained_share =
			at_most(evidence->awake_share,
		                known_max(0, (double)now_ns - idle_until_ns) /
		                        (double)evidence->interval_ns);
}

/* Why not even an estimate would be honest; or NULL. */
static const char *
find_obstacle(const struct monitor *monitor, const struct evidence *evidence)
{
	enum pm_status status = monitor->pm.status;

	if (evidence->was_asleep || evidence->coverage != UNREAD)
		return NULL;
	if (!evidence->is_count_free &&
	    (status == PM_UNKNOWN || !monitor->last_tick.ns ||
	     (status == PM_CHANGING && !monitor->count.read_ns)))
		return "its power state is unknown or changing, so it is left alone";
	if (touches_only_for_work(monitor) && evidence->count == 0 &&
	    evidence->may_be_hidden && isnan(monitor->whole.hints.activity))
		return "no work is visible, and a single run does not look for other "
		       "users' work, since that keeps the device awake";
	return NULL;
}

/* A count that leaves room for more is a cause to search for clients. */
static void
check_clients(const struct monitor *monitor, const struct evidence *evidence,
              struct load load)
{
	const struct whole *whole = &evidence->whole;
	enum check check = EXPLAINED;

	if (load.basis == MEASURED)
		check = leaves_room(load.busy, evidence->count) ? UNEXPLAINED
		                                                : EXPLAINED;
	else if (isnan(whole->ceiling) && isnan(whole->moment))
		check = UNCHECKED;
	else if (load.basis == GUESSED ||
	         leaves_room(whole->wary_guess, load.busy))
		check = UNEXPLAINED;
	clients_saw_check(monitor->probe.clients, check);
}

void
monitor_let_go(struct monitor *monitor)
{
	const struct chosen *exact = &monitor->choice.exact;

	if (exact->source)
		exact->source->release(exact->state, &monitor->probe);
	monitor->is_measuring = false;
}

/* An open touches, so it comes only just after a read of the whole device. */
static void
open_or_close_pmu(struct monitor *monitor, bool is_wanted)
{
	struct input *exact = &monitor->exact;

	if (!is_wanted || (monitor->is_measuring &&
	                   !(exact->hints.activity >= LEAST_MEASURED)))
		monitor_let_go(monitor);
	else if (!monitor->is_measuring &&
	         monitor->whole.read_ns == monitor->probe.now_ns)
		monitor->is_measuring = read_input(monitor, exact);
}

/* The source that the load is from. */
static const struct input *
input_of(const struct monitor *monitor, struct load load)
{
	if (load.basis == MEASURED)
		return &monitor->exact;
	return load.basis == GUESSED ? &monitor->whole : &monitor->count;
}

/* Step 6. The load comes first: some sensors are not read at idle. */
static void
write_values(struct monitor *monitor, const struct evidence *evidence,
             struct load load)
{
	struct input *count = &monitor->count;
	double ceiling =
		count->from->source && count->from->source->flags & IS_FLOOR
			? evidence->whole.ceiling
			: evidence->count;

	/* What was read before a sleep says nothing of the time after it. */
	if (count->hints.touches && monitor->slept_ns > count->read_ns)
		reading_clear(&count->reading);
	publish_load(&monitor->gpu, &count->reading,
	             &input_of(monitor, load)->reading, load);
	if (monitor->whole.hints.keeper == BY_WORK)
		publish_others(&monitor->gpu, &monitor->whole.reading.processes,
		               load);
	sensors_read(&monitor->sensors, monitor->probe.dev, false,
	             monitor->last_tick.ns ? ceiling : 0);
	sensors_report(&monitor->sensors, &monitor->gpu);
	publish_derived(&monitor->gpu);
}

static void
write_words(struct monitor *monitor, struct load load, const char *obstacle)
{
	const struct input *count = &monitor->count, *whole = &monitor->whole;
	const struct source *source = input_of(monitor, load)->from->source;
	const char *cure = choice_cure(&monitor->choice,
	                               whole->read_ns == monitor->probe.now_ns);
	const struct probe *probe = &monitor->probe;
	struct gpu *gpu = &monitor->gpu;

	gpu->is = probe->dev->is;
	if (count->reading.name[0])
		COPY_STRING(gpu->is.name, count->reading.name);
	gpu->source = source ? source->name : NULL;
	gpu->state =
		monitor->pm.status == PM_UNKNOWN ? STATE_UNKNOWN : STATE_ACTIVE;
	if (load.basis == ASLEEP)
		gpu->state = STATE_ASLEEP;

	if (!obstacle && !whole->hints.is_needless && whole->reading.note[0])
		obstacle = whole->reading.note;
	if (isnan(load.busy) && (obstacle || !gpu->note[0])) {
		COPY_STRING(gpu->note,
		            obstacle ? obstacle
		                     : "waiting for a second reading");
		if (is_plain_single_run(probe->request))
			APPEND(gpu->note,
			       "; --poll goes on measuring between runs");
	}
	if (load.doubt && cure)
		gpu->doubt.cure = cure;
	if (probe->request->wants & WANT_ADVICE)
		choice_advise(&monitor->choice, gpu->verdicts);
}

static void
write_wake(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	enum keeper by_source = monitor->count.hints.keeper;
	struct wake_facts facts = {
		.now_ns = probe->now_ns,
		.woke_ns = monitor->rest.woke_ns,
		.keeper = monitor->pm.keeper > by_source ? monitor->pm.keeper
		                                         : by_source,
		.is_awake = probe->is_awake,
		.has_slept = monitor->slept_ns > monitor->last_tick.ns,
		.clients = probe->request->wants & WANT_HOLDERS ? probe->clients
		                                                : NULL,
		.node = monitor->count.reading.node,
	};

	if (probe->request->wants & WANT_WAKE)
		wake_describe(&monitor->wake, &monitor->gpu, &facts);
}

/* A display only decides which of several idle devices leads. */
static void
write_display(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;
	struct gpu *gpu = &monitor->gpu;

	if (probe->devices->count < 2 || gpu->state == STATE_ASLEEP ||
	    !(gpu->value[VALUE_BUSY] < IDLE_PERCENT) ||
	    (monitor->displays_ns &&
	     probe->now_ns < monitor->displays_ns + STEADY_NS))
		return;
	monitor->displays_ns = probe->now_ns;
	gpu->has_display = monitor->count.reading.has_display ||
	                   pm_has_lit_display(probe->dev);
}

const struct gpu *
monitor_tick(struct monitor *monitor, struct uses uses, uint64_t now_ns)
{
	struct probe *probe = &monitor->probe;
	struct load load = { UNKNOWN, UNKNOWN, NULL, COUNTED };
	struct evidence evidence;
	const char *obstacle;

	probe->now_ns = now_ns;
	probe->uses = uses;
	clients_saw_uses(probe->clients, uses);
	find_what_to_read(monitor);
	take_state(monitor);

	if (monitor->is_measuring)
		read_input(monitor, &monitor->exact);
	read_sources(monitor, false);
	if (monitor->needs_touches)
		touch_or_let_go(monitor);
	else if (!follows_power(monitor))
		pm_update(&monitor->pm, probe->dev, now_ns,
		          monitor->count.reading.value[VALUE_BUSY] > 0);

	add_count(&evidence, monitor);
	add_power(&evidence, monitor);
	if (!(obstacle = find_obstacle(monitor, &evidence)))
		load = estimate(&monitor->recall, &evidence);
	if (monitor->choice.whole.source && evidence.coverage != UNREAD)
		check_clients(monitor, &evidence, load);
	if (monitor->choice.exact.source)
		open_or_close_pmu(monitor, is_worth_measuring(&monitor->recall,
		                                              &evidence, load));

	write_values(monitor, &evidence, load);
	write_words(monitor, load, obstacle);
	write_wake(monitor);
	write_display(monitor);
	monitor->last_tick.ns = now_ns;
	monitor->last_tick.wants = probe->request->wants;
	monitor->last_tick.awake_ns = monitor->awake_ns;
	return &monitor->gpu;
}

const struct gpu *
monitor_give_up(struct monitor *monitor, const char *reason)
{
	struct load load = { UNKNOWN, UNKNOWN, NULL, COUNTED };
	struct reading nothing = { 0 };
	struct gpu *gpu = &monitor->gpu;

	reading_clear(&nothing);
	COPY_STRING(nothing.note, reason);
	publish_load(gpu, &nothing, &nothing, load);
	if (!gpu->is.serial)
		gpu->is = monitor->probe.dev->is;
	gpu->state = STATE_UNKNOWN;
	gpu->can_sleep = false;
	gpu->holders.count = 0;
	gpu->opener.pid = 0;
	return gpu;
}

void
monitor_end_rest(struct monitor *monitor, uint64_t now_ns)
{
	monitor->probe.now_ns = now_ns;
	monitor->probe.uses = (struct uses){ 0 };
	if (monitor->is_measuring) {
		take_hints(&monitor->exact, &monitor->probe);
		open_or_close_pmu(monitor, true);
	} else {
		take_state(monitor);
		touch_or_let_go(monitor);
	}
}

uint64_t
monitor_due(const struct monitor *monitor, uint64_t now_ns, uint64_t tick_ns)
{
	uint64_t check_ns = monitor->probe.now_ns + MEASURE_CHECK_NS;

	if (monitor->is_measuring)
		return check_ns > now_ns && check_ns <= tick_ns &&
		                       monitor->probe.request->interval_ns >
		                               MEASURE_CHECK_NS
		               ? check_ns
		               : NEVER;
	return monitor->needs_touches && !monitor->probe.request->once
	               ? rest_end(&monitor->rest, now_ns, tick_ns)
	               : NEVER;
}

bool
monitor_may_hold_awake(const struct monitor *monitor)
{
	return monitor->choice.exact.source;
}

bool
monitor_needs_another(const struct monitor *monitor)
{
	return monitor->probe.request->once &&
	       (monitor->is_measuring ||
	        sensors_need_another(&monitor->sensors));
}

void
monitor_restart(struct monitor *monitor, uint64_t now_ns)
{
	monitor->void_ns = now_ns;
	monitor_let_go(monitor);
	sensors_forget(&monitor->sensors);
}

struct monitor *
monitor_create(struct machine *machine, const struct device *dev,
               uint64_t now_ns)
{
	struct monitor *monitor = must(calloc(1, sizeof(*monitor)));

	monitor->probe = (struct probe){ machine->request,
		                         dev,
		                         &machine->devices,
		                         &machine->watch,
		                         clients_create(machine->census, dev),
		                         &monitor->count.reading,
		                         .now_ns = now_ns };
	monitor->count.from = &monitor->choice.count;
	monitor->whole.from = &monitor->choice.whole;
	monitor->exact.from = &monitor->choice.exact;
	monitor->rest.interval_ns = machine->request->interval_ns;
	reading_clear(&monitor->count.reading);
	reading_clear(&monitor->whole.reading);
	/* Sources start here, while CAP_PERFMON can still be given up. */
	find_what_to_read(monitor);
	return monitor;
}

void
monitor_destroy(struct monitor *monitor)
{
	choice_finish(&monitor->choice);
	clients_destroy(monitor->probe.clients);
	sensors_finish(&monitor->sensors);
	pm_finish(&monitor->pm);
	free(monitor->count.reading.processes.each);
	free(monitor->whole.reading.processes.each);
	free(monitor->gpu.processes.each);
	free(monitor->gpu.holders.each);
	free(monitor->wake.before.each);
	free(monitor);
}
