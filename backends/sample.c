/* A tick: reads what may be read of each device, and fills the snapshot. */
#include <time.h>

#include "backend.h"
#include "sample.h"

#define LONGEST_PROBE_PAUSE_NS (300 * SECOND)

const struct request *request;

static struct snapshot snapshot;
static uint64_t sampled_ns;

static void
finish_device(struct device *dev)
{
	source_finish(dev);
	close_kept(&dev->sysfs.fd);
	usage_finish(dev);
	sensors_finish(dev);
	power_finish(dev);
}

/* All the reads that touch hardware, in one burst, if the device allows. */
static void
read_hardware(struct device *dev, uint64_t now_ns, bool frugal)
{
	bool with_load = source_touches_hardware(dev, now_ns);
	bool with_floor = floor_is_needed(dev), may_touch;

	if (!with_floor)
		floor_forget(dev);
	if (!with_load && !with_floor && !sensors_touch_hardware(dev)) {
		dev->power.dozed = true; /* so that no rest is waited for */
		return;
	}
	may_touch = power_may_touch(dev, now_ns, frugal);
	if (dev->power.woke || dev->power.dozed) {
		sensors_forget(dev);
		floor_forget(dev);
		dev->has_baseline &= !with_load;
	}
	if (may_touch) {
		if (with_load)
			source_read(dev, now_ns);
		if (with_load && dev->gpu.value[BUSY] > 0)
			power_saw_work(dev, now_ns, true);
		if (with_floor)
			floor_read(dev, now_ns);
		sensors_read(dev, true);
	}
	if (dev->source && dev->source->release &&
	    power_is_resting(dev, now_ns))
		dev->source->release(dev);
}

/* The load of a device that has no free figure and is not awake to be asked. */
static void
lose_load(struct device *dev)
{
	bool was_idle =
		dev->power.status_before == AWAKE && dev->gpu.value[BUSY] == 0;

	/* An idle device that has just gone to sleep has ended its rest. */
	if (was_idle)
		return;
	source_forget(dev);
	PRINT(dev->gpu.note, "%s",
	      dev->power.status == POWER_UNKNOWN
	              ? "its power state is unknown, so it is left alone"
	              : "it was awake, but went to sleep before it was read");
}

static void
set_state(struct device *dev)
{
	struct gpu *gpu = &dev->gpu;

	gpu->state = dev->power.status == POWER_UNKNOWN ? STATE_UNKNOWN
	                                                : STATE_ACTIVE;
	if (!dev->power.slept || gpu->value[BUSY] > 0)
		return;
	gpu->state = STATE_ASLEEP;
	gpu->partial = false;
	source_set_loads(gpu, 0);
	for (enum value each = RENDER; each <= COPY; each++)
		gpu->value[each] = 0;
	gpu->note[0] = '\0';
}

static void
sample_device(struct device *dev, uint64_t now_ns)
{
	struct gpu *gpu = &dev->gpu;
	bool is_free, frugal = false;

	/* A node appears before its PMU and its sensors do. */
	if (retry_due(&dev->probe, now_ns, LONGEST_PROBE_PAUSE_NS)) {
		source_choose(dev, 0);
		sensors_find(dev);
	}
	is_free = !source_touches_hardware(dev, now_ns);
	if (is_free) {
		bool had_baseline = dev->has_baseline;

		source_read(dev, now_ns);
		if (gpu->value[BUSY] > 0)
			power_saw_work(dev, now_ns, false);
		/* Bars rerun -1 too often for it to touch an idle device. */
		frugal = request->once && dev->source &&
		         (!had_baseline || gpu->value[BUSY] == 0);
	}
	sensors_read(dev, false);
	if (!dev->rested_ns ||
	    now_ns - dev->rested_ns >= request->interval_ns / 2)
		read_hardware(dev, now_ns, frugal);
	if (!is_free && dev->power.dozed)
		lose_load(dev);
	if (is_free && dev->source == &fdinfo_source)
		floor_apply(dev);
	sensors_report(dev);
	set_state(dev);

	gpu->holders[0] = '\0';
	if (request->wants & WANT_HOLDERS && gpu->kind == DGPU &&
	    gpu->state == STATE_ACTIVE && gpu->value[BUSY] < IDLE_PERCENT)
		usage_name_holders(dev, now_ns);
	for (size_t i = 0; request->wants & WANT_ADVICE && i < MAX_SOURCES; i++)
		if (dev->source == &fdinfo_source &&
		    dev->driver->sources[i] == dev->source)
			usage_advise(dev, &gpu->verdicts[i], now_ns);
}

const struct snapshot *
sample_take(uint64_t now_ns)
{
	unsigned events = watch_read();

	if (events)
		discover_soon();
	if (devices_update(events, now_ns, finish_device))
		devices_explain(snapshot.note, sizeof(snapshot.note));
	snapshot.count = 0;
	for (size_t i = 0; i < device_count; i++) {
		struct device *dev = devices[i];

		if (!dev->selected)
			continue;
		snapshot.gpus[snapshot.count++] = &dev->gpu;
		power_read(dev);
		if (dev->opens) {
			discover_soon();
			power_saw_open(dev);
		}
	}
	for (size_t i = 0; i < device_count; i++)
		if (devices[i]->selected)
			sample_device(devices[i], now_ns);
	snapshot.time = (double)clock_ns(CLOCK_REALTIME) / 1e9;
	snapshot.interval = (double)(now_ns - sampled_ns) / 1e9;
	sampled_ns = now_ns;
	return &snapshot;
}

void
sample_restart(uint64_t now_ns)
{
	for (size_t i = 0; i < device_count; i++) {
		devices[i]->has_baseline = false;
		devices[i]->rested_ns = 0;
		devices[i]->power.dozed = true;
	}
	discover_soon();
	sample_take(now_ns);
}

uint64_t
sample_due(uint64_t now_ns, uint64_t tick_ns)
{
	uint64_t due_ns = tick_ns;

	for (size_t i = 0; i < device_count; i++) {
		uint64_t end_ns = power_rest_end(devices[i], now_ns, tick_ns);

		if (devices[i]->selected && end_ns < due_ns)
			due_ns = end_ns;
	}
	return due_ns;
}

void
sample_rested(uint64_t due_ns, uint64_t now_ns)
{
	for (size_t i = 0; i < device_count; i++) {
		struct device *dev = devices[i];

		if (!dev->selected ||
		    power_rest_end(dev, due_ns - 1, due_ns) != due_ns)
			continue;
		read_hardware(dev, now_ns, false);
		if (!dev->power.dozed)
			dev->rested_ns = now_ns;
	}
}

void
sample_init(const struct request *wanted)
{
	request = wanted;
	pmu_lower_capability();
}
