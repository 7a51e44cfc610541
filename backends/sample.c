#include "monitor.h"
#include "sample.h"
#include "sources/table.h"
#include "trace.h"

struct sampler {
	struct device_list list;
	struct watch watch;
	struct holders holders;
	struct scan scan;
	size_t count;
	struct entry {
		unsigned serial;
		struct monitor *monitor;
	} entries[MAX_DEVICES]; /* for the selected devices, in their order */
	uint64_t sampled_ns;
	struct snapshot snapshot;
};

struct sampler *
sampler_create(const struct request *request)
{
	struct sampler *sampler = must(calloc(1, sizeof(*sampler)));

	scan_init(&sampler->scan, request, &sampler->watch, &sampler->holders);
	sources_start();
	if (request->wants & WANT_TRACE)
		trace_start();
	trace_note("option", "--interval", " %.15gms",
	           (double)request->interval_ns / MS);
	if (request->source)
		trace_note("option", "--backend", " %s", request->source);
	return sampler;
}

static void
follow_devices(struct sampler *sampler)
{
	const struct devices *devices = &sampler->list.devices;
	struct monitor *kept[MAX_DEVICES] = { 0 };

	for (size_t i = 0; i < sampler->count; i++) {
		const struct entry *entry = &sampler->entries[i];
		size_t at = 0;

		while (at < devices->count &&
		       devices->each[at]->is.serial != entry->serial)
			at++;
		if (at < devices->count && devices->each[at]->selected)
			kept[at] = entry->monitor;
		else
			monitor_destroy(entry->monitor);
	}
	sampler->count = 0;
	for (size_t i = 0; i < devices->count; i++) {
		const struct device *dev = devices->each[i];

		if (!dev->selected)
			continue;
		if (sampler->scan.request->selector_count && !kept[i])
			trace_note("option", "--device", " %s", dev->is.id);
		if (!kept[i])
			kept[i] = monitor_create(dev, devices, &sampler->scan);
		sampler->entries[sampler->count++] =
			(struct entry){ dev->is.serial, kept[i] };
	}
}

static void
tick(struct sampler *sampler, uint64_t now_ns)
{
	const struct request *request = sampler->scan.request;
	struct snapshot *snapshot = &sampler->snapshot;
	unsigned events;

	trace_wake(now_ns, "tick");
	if ((events = watch_read(&sampler->watch, &sampler->list.devices)))
		scan_soon(&sampler->scan,
		          events & EVENTS_LOST ? MAY_HAVE_OPENED : HAS_OPENED);
	if (list_update(&sampler->list, request, events, now_ns)) {
		follow_devices(sampler);
		list_explain(&sampler->list, request, snapshot->note,
		             sizeof(snapshot->note));
	}
	for (size_t i = 0; i < sampler->count; i++)
		meter_prepare(&sampler->entries[i].monitor->meter);
	for (size_t i = 0; i < sampler->count; i++)
		snapshot->gpus[i] =
			monitor_sample(sampler->entries[i].monitor, now_ns);
	snapshot->needs_another = false;
	for (size_t i = 0; i < sampler->count; i++)
		snapshot->needs_another |= sensors_need_another(
			&sampler->entries[i].monitor->meter.sensors);
	snapshot->count = sampler->count;
	snapshot->time = (double)clock_ns(CLOCK_REALTIME) / 1e9;
	snapshot->interval = (double)(now_ns - sampler->sampled_ns) / 1e9;
	sampler->sampled_ns = now_ns;
}

const struct snapshot *
sampler_tick(struct sampler *sampler, uint64_t now_ns)
{
	tick(sampler, now_ns);
	free(sampler->snapshot.trace);
	sampler->snapshot.trace = trace_take();
	return &sampler->snapshot;
}

void
sampler_restart(struct sampler *sampler, uint64_t now_ns)
{
	for (size_t i = 0; i < sampler->count; i++)
		meter_restart(&sampler->entries[i].monitor->meter);
	scan_soon(&sampler->scan, HAS_OPENED);
	tick(sampler, now_ns);
}

uint64_t
sampler_due(const struct sampler *sampler, uint64_t now_ns, uint64_t tick_ns)
{
	uint64_t due_ns = tick_ns;

	for (size_t i = 0; i < sampler->count; i++) {
		uint64_t end_ns = meter_due(&sampler->entries[i].monitor->meter,
		                            now_ns, tick_ns);

		if (end_ns < due_ns)
			due_ns = end_ns;
	}
	return due_ns;
}

void
sampler_end_rests(struct sampler *sampler, uint64_t due_ns, uint64_t now_ns)
{
	trace_wake(now_ns, "rest");
	for (size_t i = 0; i < sampler->count; i++) {
		struct meter *meter = &sampler->entries[i].monitor->meter;

		if (meter_due(meter, due_ns - 1, due_ns) == due_ns)
			meter_end_rest(meter, now_ns);
	}
}
