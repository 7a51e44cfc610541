#include "load.h"
#include "monitor.h"
#include "power/pm.h"
#include "sensors.h"

#define LONGEST_PROBE_PAUSE_NS (300 * SECOND)

struct monitor {
	struct probe probe;
	struct clients clients;
	struct load load;
	void *floor;
	struct sensors sensors;
	struct pm pm;
	struct rest rest;
	struct retry retry;
	uint64_t rested_ns;     /* of the last read between two ticks */
	struct reading reading; /* stands while the device rests */
	struct gpu gpu;
	size_t process_room;
};

struct monitor *
monitor_create(const struct device *dev, const struct devices *devices,
               struct scan *scan)
{
	struct monitor *monitor = must(calloc(1, sizeof(*monitor)));
	struct sources sources = sources_for(dev->is.driver);

	monitor->probe = (struct probe){ scan->request,     dev, devices, scan,
		                         &monitor->clients, 0 };
	monitor->clients = (struct clients){ .dev = dev,
		                             .devices = devices,
		                             .scan = scan };
	monitor->load =
		(struct load){ .probe = &monitor->probe, .sources = sources };
	monitor->rest =
		(struct rest){ .interval_ns = scan->request->interval_ns };
	if (sources.floor && !scan->request->source)
		monitor->floor = must(calloc(1, sources.floor->size));
	return monitor;
}

void
monitor_destroy(struct monitor *monitor)
{
	if (monitor->floor)
		monitor->load.sources.floor->finish(monitor->floor);
	load_finish(&monitor->load);
	clients_finish(&monitor->clients);
	sensors_finish(&monitor->sensors);
	pm_finish(&monitor->pm);
	free(monitor->floor);
	free(monitor->reading.processes);
	free(monitor->gpu.processes);
	free(monitor);
}

void
monitor_restart(struct monitor *monitor)
{
	load_forget_baseline(&monitor->load);
	rest_go_cold(&monitor->rest);
	monitor->rested_ns = 0;
}

void
monitor_prepare(struct monitor *monitor)
{
	const struct probe *probe = &monitor->probe;

	pm_update(&monitor->pm, probe->dev);
	if (monitor->pm.status != PM_AWAKE ||
	    monitor->pm.status_before != PM_AWAKE)
		rest_go_cold(&monitor->rest);
	if (watch_opens(probe->scan->watch, probe->dev)) {
		scan_soon(probe->scan);
		rest_saw_open(&monitor->rest);
	}
}

static void
read_load(struct monitor *monitor, uint64_t now_ns, bool by_touch)
{
	unsigned wants = monitor->probe.request->wants;

	load_read(&monitor->load, &monitor->reading,
	          wants & WANT_PROCESSES ||
	                  (wants & WANT_MEMORY &&
	                   !sensors_have(&monitor->sensors, VALUE_MEM)));
	if (monitor->reading.value[VALUE_BUSY] > 0)
		rest_saw_work(&monitor->rest, now_ns, by_touch);
}

/* NULL unless it may raise this source's load. */
static const struct floor *
floor_of(const struct monitor *monitor)
{
	const struct source *source = monitor->load.source;

	return monitor->floor && source && source->flags & USES_CLIENTS
	               ? monitor->load.sources.floor
	               : NULL;
}

/* All the reads that touch hardware, in one burst, if the device allows. */
static void
read_hardware(struct monitor *monitor, uint64_t now_ns, bool only_for_work)
{
	const struct floor *floor = floor_of(monitor);
	const struct device *dev = monitor->probe.dev;
	bool with_load = load_touches(&monitor->load);
	bool with_floor = floor && floor->is_needed(&monitor->reading);
	struct rest_answer answer = { .forget = true };

	if (with_load || with_floor || sensors_touch(&monitor->sensors))
		answer = rest_ask(&monitor->rest, now_ns,
		                  pm_facts(&monitor->pm, dev, now_ns),
		                  only_for_work);
	else
		rest_go_cold(&monitor->rest);
	if (floor && (answer.forget || !with_floor))
		floor->forget(monitor->floor);
	if (answer.forget)
		sensors_forget(&monitor->sensors);
	if (answer.forget && with_load)
		load_forget_baseline(&monitor->load);
	if (answer.touch) {
		if (with_load)
			read_load(monitor, now_ns, true);
		if (with_floor && floor->read(monitor->floor, &monitor->probe,
		                              &monitor->reading))
			rest_saw_work(&monitor->rest, now_ns, true);
		sensors_read(&monitor->sensors, dev, true);
	}
	if (rest_is_resting(&monitor->rest, now_ns))
		load_release(&monitor->load);
}

/* The load of a device that has no free figure and is not awake to be asked. */
static void
lose_load(struct monitor *monitor)
{
	struct reading *reading = &monitor->reading;

	/* An idle device that has just gone to sleep has ended its rest. */
	if (monitor->pm.status_before == PM_AWAKE &&
	    reading->value[VALUE_BUSY] == 0)
		return;
	reading_clear(reading, monitor->load.source->name);
	PRINT(reading->note, "%s",
	      monitor->pm.status == PM_UNKNOWN
	              ? "its power state is unknown, so it is left alone"
	              : "it was awake, but went to sleep before it was read");
}

static enum power_state
settle_state(struct monitor *monitor)
{
	struct reading *reading = &monitor->reading;

	if (!monitor->pm.slept || reading->value[VALUE_BUSY] > 0)
		return monitor->pm.status == PM_UNKNOWN ? STATE_UNKNOWN
		                                        : STATE_ACTIVE;
	for (enum value each = VALUE_RENDER; each <= VALUE_COPY; each++)
		reading->value[each] = 0;
	reading_set_loads(reading, 0);
	reading->partial = false;
	reading->note[0] = '\0';
	return STATE_ASLEEP;
}

static void
publish(struct monitor *monitor, uint64_t now_ns)
{
	const struct reading *reading = &monitor->reading;
	const struct probe *probe = &monitor->probe;
	struct gpu *gpu = &monitor->gpu;

	gpu->state = settle_state(monitor);
	gpu->is = probe->dev->is;
	if (reading->name[0])
		COPY_STRING(gpu->is.name, reading->name);
	gpu->source = reading->source;
	gpu->partial = reading->partial;
	COPY_STRING(gpu->note, reading->note);
	memcpy(gpu->value, reading->value, sizeof(gpu->value));
	gpu->engine_count = reading->engine_count;
	memcpy(gpu->engines, reading->engines,
	       gpu->engine_count * sizeof(*gpu->engines));
	gpu->process_count = reading->process_count;
	gpu->processes = reserve(gpu->processes, &monitor->process_room,
	                         gpu->process_count, sizeof(*gpu->processes));
	for (size_t i = 0; i < gpu->process_count; i++)
		gpu->processes[i] = reading->processes[i];

	gpu->holders[0] = '\0';
	if (probe->request->wants & WANT_HOLDERS && gpu->is.kind == KIND_DGPU &&
	    gpu->state == STATE_ACTIVE && gpu->value[VALUE_BUSY] < IDLE_PERCENT)
		scan_name_holders(probe->scan, probe->dev, reading->node,
		                  gpu->holders, now_ns);
	if (probe->request->wants & WANT_ADVICE)
		load_advise(&monitor->load, reading, gpu->verdicts);
}

const struct gpu *
monitor_sample(struct monitor *monitor, uint64_t now_ns)
{
	const struct request *request = monitor->probe.request;
	const struct device *dev = monitor->probe.dev;
	struct reading *reading = &monitor->reading;
	bool is_free, only_for_work = false;

	monitor->probe.now_ns = now_ns;
	/* A node appears before its PMU and its sensors do. */
	if (retry_due(&monitor->retry, now_ns, LONGEST_PROBE_PAUSE_NS)) {
		load_choose(&monitor->load);
		sensors_find(&monitor->sensors, dev, request->wants);
	}
	if ((is_free = !load_touches(&monitor->load))) {
		bool had_baseline = monitor->load.has_baseline;

		read_load(monitor, now_ns, false);
		/* Bars rerun -1 too often for it to touch an idle device. */
		only_for_work =
			request->once && monitor->load.source &&
			(!had_baseline || reading->value[VALUE_BUSY] == 0);
	}
	sensors_read(&monitor->sensors, dev, false);
	if (!monitor->rested_ns ||
	    now_ns - monitor->rested_ns >= request->interval_ns / 2)
		read_hardware(monitor, now_ns, only_for_work);
	if (!is_free && !monitor->rest.warm)
		lose_load(monitor);
	if (is_free && floor_of(monitor))
		floor_of(monitor)->raise(monitor->floor, reading);
	sensors_report(&monitor->sensors, reading);
	publish(monitor, now_ns);
	return &monitor->gpu;
}

uint64_t
monitor_due(const struct monitor *monitor, uint64_t now_ns, uint64_t tick_ns)
{
	return rest_end(&monitor->rest, now_ns, tick_ns);
}

void
monitor_end_rest(struct monitor *monitor, uint64_t now_ns)
{
	monitor->probe.now_ns = now_ns;
	read_hardware(monitor, now_ns, false);
	if (monitor->rest.warm)
		monitor->rested_ns = now_ns;
}
