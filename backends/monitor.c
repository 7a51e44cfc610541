#include "monitor.h"
#include "proc/users.h"

struct monitor *
monitor_create(const struct device *dev, const struct devices *devices,
               struct scan *scan)
{
	struct monitor *monitor = must(calloc(1, sizeof(*monitor)));

	meter_init(&monitor->meter, dev, devices, scan);
	return monitor;
}

void
monitor_destroy(struct monitor *monitor)
{
	meter_finish(&monitor->meter);
	free(monitor->gpu.processes);
	free(monitor);
}

/* An estimate keeps the proportions of the engines and processes last read. */
static void
publish_loads(struct monitor *monitor, double busy)
{
	const struct reading *reading = &monitor->meter.reading;
	double read = reading->value[VALUE_BUSY];
	double scale = !monitor->meter.is_free && read > 0 ? busy / read : 1;
	struct gpu *gpu = &monitor->gpu;

	memcpy(gpu->value, reading->value, sizeof(gpu->value));
	gpu->value[VALUE_BUSY] = busy;
	for (enum value each = VALUE_RENDER; each <= VALUE_DECODE; each++)
		gpu->value[each] =
			gpu->state == STATE_ASLEEP && each <= VALUE_COPY
				? 0
				: at_most(100, gpu->value[each] * scale);
	gpu->engine_count = reading->engine_count;
	for (size_t i = 0; i < gpu->engine_count; i++) {
		gpu->engines[i] = reading->engines[i];
		gpu->engines[i].busy =
			at_most(100, gpu->engines[i].busy * scale);
	}
	gpu->value[VALUE_ENGINE] = UNKNOWN;
	for (size_t i = 0, most = 0; i < gpu->engine_count; i++)
		if (gpu->engines[i].busy > 0 &&
		    (isnan(gpu->value[VALUE_ENGINE]) ||
		     gpu->engines[i].busy > gpu->engines[most].busy))
			gpu->value[VALUE_ENGINE] = (double)(most = i);
	gpu->process_count = reading->process_count;
	gpu->processes = reserve(gpu->processes, &monitor->process_room,
	                         gpu->process_count, sizeof(*gpu->processes));
	for (size_t i = 0; i < gpu->process_count; i++) {
		gpu->processes[i] = reading->processes[i];
		gpu->processes[i].busy =
			at_most(100, gpu->processes[i].busy * scale);
	}
}

const struct gpu *
monitor_sample(struct monitor *monitor, uint64_t now_ns)
{
	double busy = meter_sample(&monitor->meter, now_ns);
	const struct meter *meter = &monitor->meter;
	const struct reading *reading = &meter->reading;
	const struct probe *probe = &meter->probe;
	struct gpu *gpu = &monitor->gpu;

	gpu->state =
		meter->pm.status == PM_UNKNOWN ? STATE_UNKNOWN : STATE_ACTIVE;
	if (meter->is_asleep)
		gpu->state = STATE_ASLEEP;
	publish_loads(monitor, busy);
	gpu->is = probe->dev->is;
	if (reading->name[0])
		COPY_STRING(gpu->is.name, reading->name);
	gpu->source = reading->source;
	gpu->partial = reading->partial && !meter->is_asleep;
	gpu->doubt = meter->is_asleep || isnan(busy)
	                     ? (struct doubt){ 0 }
	                     : load_doubt(&meter->load, reading->doubt);
	COPY_STRING(gpu->note, reading->note);

	gpu->holders[0] = '\0';
	if (probe->request->wants & WANT_HOLDERS && gpu->is.kind == KIND_DGPU &&
	    gpu->state == STATE_ACTIVE && busy < IDLE_PERCENT)
		users_name(probe->scan, probe->dev, reading->node, gpu->holders,
		           probe->now_ns);
	if (probe->request->wants & WANT_ADVICE)
		load_advise(&meter->load, reading, gpu->verdicts);
	return gpu;
}
