#include "meter.h"

#define LONGEST_PROBE_PAUSE_NS (300 * SECOND)

void
meter_init(struct meter *meter, const struct device *dev,
           const struct devices *devices, struct scan *scan)
{
	meter->probe = (struct probe){ scan->request, dev, devices, scan,
		                       .clients = &meter->clients };
	meter->clients = (struct clients){ .dev = dev,
		                           .devices = devices,
		                           .scan = scan };
	meter->load = (struct load){
		.probe = &meter->probe,
		.sources =
			sources_for(dev->family ? dev->family : dev->is.driver)
	};
	meter->rest =
		(struct rest){ .interval_ns = scan->request->interval_ns };
	reading_clear(&meter->reading, NULL);
	meter_restart(meter);
}

void
meter_finish(struct meter *meter)
{
	load_finish(&meter->load);
	clients_finish(&meter->clients);
	sensors_finish(&meter->sensors);
	pm_finish(&meter->pm);
	free(meter->reading.processes);
}

void
meter_restart(struct meter *meter)
{
	load_forget_baseline(&meter->load);
	sensors_forget(&meter->sensors);
	meter->is_starting = meter->has_slept = true;
}

void
meter_prepare(struct meter *meter)
{
	const struct probe *probe = &meter->probe;
	struct uses uses = watch_uses(probe->scan->watch, probe->dev);

	clients_saw_uses(&meter->clients, uses);
	meter->was_opened = load_was_opened(&meter->load, uses.held);
	/* An open of /dev/nvidiaN makes no client, so none is searched for. */
	if (meter->was_opened && probe->dev->numbers[MAX_NODES])
		scan_soon(probe->scan, HAS_OPENED);
}

static bool
is_momentary(const struct meter *meter)
{
	return meter->load.source && meter->load.source->flags & NO_BASELINE;
}

static void
read_load(struct meter *meter)
{
	uint64_t wants = meter->probe.request->wants;

	load_read(&meter->load, &meter->reading,
	          wants & WANT_PROCESSES ||
	                  (wants & WANT_MEMORY &&
	                   !sensors_give(&meter->sensors, VALUE_MEM)));
}

/* Touches hardware. Small shares add up, so that no work is put off for long.
 */
static void
note_idleness(struct meter *meter)
{
	if (!meter->needs_floor)
		return;
	meter->unread_percent +=
		load_read_awake(&meter->load, meter->has_slept);
	if (meter->unread_percent < IDLE_PERCENT / 2.0)
		clients_saw_idleness(&meter->clients);
	else
		meter->unread_percent = 0;
}

static void
estimate(struct meter *meter, struct whole whole, uint64_t since_ns)
{
	meter->is_replaced =
		load_may_estimate(&meter->load) &&
		estimate_load(&meter->estimator, &meter->reading, whole,
	                      meter->probe.now_ns - since_ns);
	load_amend(&meter->load, &meter->reading, meter->is_replaced);
}

static void
update_power(struct meter *meter)
{
	uint64_t now_ns = meter->probe.now_ns;
	struct rest_facts facts =
		pm_facts(&meter->pm, meter->probe.dev, now_ns, &meter->rest);

	if (facts.can_suspend && facts.awake &&
	    (meter->reading.is_held_awake || load_is_held_awake(&meter->load)))
		facts.can_suspend = false;
	meter->probe.can_suspend = facts.can_suspend;
	rest_update(&meter->rest, now_ns, facts);
	coast_update(&meter->coast, facts);
	if (!facts.has_slept)
		return;
	meter->has_slept = true;
	sensors_forget(&meter->sensors);
	clients_saw_sleep(&meter->clients);
	if (!meter->is_free)
		reading_clear(&meter->reading, meter->load.source->name);
}

static void
saw_moment(struct meter *meter, uint64_t since_ns, double percent)
{
	rest_saw_load(&meter->rest, since_ns, meter->probe.now_ns,
	              percent < meter->probe.dev->driver->noise ? 0 : percent,
	              true);
}

static void
touch(struct meter *meter)
{
	uint64_t since_ns = meter->touched_ns, now_ns = meter->probe.now_ns;
	struct whole *whole = &meter->whole;
	const double *busy = &meter->reading.value[VALUE_BUSY];
	bool had_baseline = meter->load.has_baseline, is_rate;

	if (!meter->is_free) {
		note_idleness(meter);
		read_load(meter);
	}
	*whole = meter->needs_floor
	                 ? load_read_floor(&meter->load, &meter->reading,
	                                   meter->has_slept)
	                 : NO_WHOLE;
	if (meter->needs_floor)
		clients_suspect(&meter->clients,
		                estimate_exceeds(*whole, *busy));
	sensors_read(&meter->sensors, meter->probe.dev, true,
	             known_max(*busy, whole->estimate));
	meter->touched_before_ns = since_ns;
	meter->touched_ns = now_ns;
	meter->has_slept = false;

	if (is_momentary(meter))
		saw_moment(meter, since_ns, *busy);
	else if (!meter->is_free)
		rest_saw_load(&meter->rest, since_ns, now_ns, *busy, false);
	if (whole->is_bound && whole->estimate >= IDLE_PERCENT)
		rest_saw_load(&meter->rest, since_ns, now_ns, whole->estimate,
		              false);
	saw_moment(meter, since_ns, whole->now);
	if (meter->is_free)
		return;
	if (!had_baseline && !is_momentary(meter) && !meter->is_starting)
		rest_saw_use(&meter->rest, now_ns);
	estimate(meter, *whole, since_ns);
	is_rate = meter->is_replaced || is_momentary(meter);
	coast_saw_load(&meter->coast, *busy, is_rate ? 0 : now_ns - since_ns);
}

static void
ask_and_touch(struct meter *meter)
{
	if (rest_ask(&meter->rest, meter->probe.now_ns))
		touch(meter);
	if (!rest_goes_on(&meter->rest, meter->probe.now_ns) &&
	    !meter->reading.is_held_awake)
		load_release(&meter->load);
}

static void
read_hardware(struct meter *meter)
{
	uint64_t since_ns = meter->ticked_ns, now_ns = meter->probe.now_ns;
	double busy = meter->reading.value[VALUE_BUSY], peeked = UNKNOWN;
	/* Bars rerun -1 too often for it to touch a device that seems idle. */
	bool only_for_work = meter->probe.request->once && meter->is_free;

	update_power(meter);
	if (meter->is_starting && !only_for_work && meter->rest.facts.awake)
		rest_start(&meter->rest, now_ns);
	if (meter->was_opened)
		rest_saw_use(&meter->rest, since_ns);
	if (meter->is_free && !meter->is_starting)
		rest_saw_load(&meter->rest, since_ns, now_ns, busy, false);
	if (meter->needs_floor && meter->rest.facts.awake &&
	    !rest_goes_on(&meter->rest, now_ns))
		peeked = load_peek(&meter->load);
	meter->has_peeked = !isnan(peeked);
	if (peeked > 0)
		rest_saw_use(&meter->rest, now_ns);
	if (!only_for_work || !meter->probe.can_suspend || busy > 0 ||
	    peeked > 0)
		ask_and_touch(meter);
}

/* Returns the load that the line shows, given fdinfo's of this interval. */
static double
settle_free_load(struct meter *meter, uint64_t interval_ns)
{
	struct reading *reading = &meter->reading;
	bool is_fresh =
		meter->needs_floor && meter->touched_ns > meter->ticked_ns;
	struct whole whole = is_fresh ? meter->whole : NO_WHOLE;
	double *busy = &reading->value[VALUE_BUSY], hidden;

	/* A ceiling holds only for the interval that it was read over. */
	if (meter->touched_before_ns != meter->ticked_ns ||
	    meter->touched_ns != meter->probe.now_ns) {
		whole.ceiling = UNKNOWN;
		whole.is_bound = false;
	}
	estimate(meter, whole, meter->ticked_ns);
	if (!meter->needs_floor)
		return *busy;
	/* Visible work explains a wake. */
	if (is_fresh || (*busy > 0 && meter->coast.has_slept))
		coast_saw_load(&meter->coast, meter->is_replaced ? *busy : 0,
		               0);
	hidden = coast_line(&meter->coast, interval_ns);
	if (is_fresh || isnan(*busy))
		return *busy;
	if (hidden > *busy ||
	    (reading->doubt && *busy < 10 && meter->probe.can_suspend))
		reading->doubt = &resting_doubt;
	if (meter->probe.request->once && *busy == 0 && !meter->has_peeked &&
	    reading->doubt) {
		reading_set_loads(reading, UNKNOWN);
		PRINT(reading->note,
		      "no work is visible, and a single run does not look for "
		      "other users' work, since that keeps the device awake");
		return UNKNOWN;
	}
	return known_max(*busy, hidden);
}

/* The same where the load is had only by touching. */
static double
settle_touched_load(struct meter *meter, uint64_t interval_ns)
{
	struct reading *reading = &meter->reading;
	double busy = reading->value[VALUE_BUSY];
	double coasted = coast_line(&meter->coast, interval_ns);

	if (meter->touched_ns == meter->probe.now_ns &&
	    (meter->touched_before_ns == meter->ticked_ns ||
	     is_momentary(meter)))
		return busy;
	if (isnan(busy) && reading->note[0])
		return UNKNOWN;
	if (meter->pm.status == PM_UNKNOWN || meter->is_starting ||
	    (meter->pm.status == PM_CHANGING && !meter->touched_ns)) {
		PRINT(reading->note,
		      "its power state is unknown or changing, so it is left alone");
		return UNKNOWN;
	}
	reading->doubt = reading->doubt && meter->is_replaced ? reading->doubt
	                                                      : &resting_doubt;
	return coasted;
}

double
meter_sample(struct meter *meter, uint64_t now_ns)
{
	const struct device *dev = meter->probe.dev;
	uint64_t interval_ns = now_ns - meter->ticked_ns;
	double busy;

	meter->probe.now_ns = now_ns;
	if (meter->wants != meter->probe.request->wants)
		meter->retry = (struct retry){ 0 };
	meter->wants = meter->probe.request->wants;
	/* A node appears before its PMU and its sensors do. */
	if (retry_due(&meter->retry, now_ns, LONGEST_PROBE_PAUSE_NS)) {
		load_choose(&meter->load);
		sensors_find(&meter->sensors, dev, meter->probe.request);
	}
	meter->is_free = !load_touches(&meter->load);
	/* A device that cannot suspend is going to be touched in any case. */
	if (meter->is_free && meter->needs_floor && !meter->probe.can_suspend &&
	    meter->reading.value[VALUE_BUSY] == 0 &&
	    pm_is_still_awake(&meter->pm, dev))
		note_idleness(meter);
	sensors_read(&meter->sensors, dev, false, UNKNOWN);
	if (meter->is_free)
		read_load(meter);
	meter->needs_floor = load_needs_floor(&meter->load, &meter->reading);
	if (!meter->needs_floor && meter->load.source &&
	    meter->load.source->flags & USES_CLIENTS)
		clients_suspect(&meter->clients, true);
	meter->needs_touches = !meter->is_free || meter->needs_floor ||
	                       sensors_touch(&meter->sensors);
	pm_update(&meter->pm, dev,
	          !meter->needs_touches &&
	                  meter->reading.value[VALUE_BUSY] > 0);
	if (meter->needs_touches)
		read_hardware(meter);
	meter->has_slept |= !meter->needs_floor;
	busy = meter->is_free ? settle_free_load(meter, interval_ns)
	                      : settle_touched_load(meter, interval_ns);
	sensors_report(&meter->sensors, &meter->reading);
	reading_settle(&meter->reading, busy);
	meter->ticked_ns = now_ns;
	meter->is_starting = false;
	meter->is_asleep =
		meter->pm.slept &&
		!(meter->is_free && meter->reading.value[VALUE_BUSY] > 0);
	if (!meter->is_asleep)
		return busy;
	reading_set_loads(&meter->reading, 0);
	meter->reading.note[0] = '\0';
	return 0;
}

uint64_t
meter_due(const struct meter *meter, uint64_t now_ns, uint64_t tick_ns)
{
	return meter->needs_touches && !meter->probe.request->once
	               ? rest_end(&meter->rest, now_ns, tick_ns)
	               : NEVER;
}

void
meter_end_rest(struct meter *meter, uint64_t now_ns)
{
	meter->probe.now_ns = now_ns;
	update_power(meter);
	ask_and_touch(meter);
}
