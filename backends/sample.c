#include "monitor.h"
#include "sample.h"
#include "trace.h"

struct sampler {
	struct machine machine;
	size_t count;
	struct entry {
		unsigned serial;
		struct monitor
			*monitor; /* NULL unless the device is selected */
		struct uses uses;
	} entries[MAX_DEVICES]; /* in the order of the devices */
	uint64_t sampled_ns;
	struct snapshot snapshot;
};

struct sampler *
sampler_create(const struct request *request)
{
	struct sampler *sampler = must(calloc(1, sizeof(*sampler)));
	struct machine *machine = &sampler->machine;

	machine->request = request;
	machine->census =
		census_create(request, &machine->devices, &machine->watch);
	if (request->wants & WANT_TRACE)
		trace_start(request->proc);
	trace_note("option", "--interval", " %.15gms",
	           (double)request->interval_ns / MS);
	if (request->source)
		trace_note("option", "--backend", " %s", request->source);
	return sampler;
}

static void
follow_devices(struct sampler *sampler)
{
	const struct devices *devices = &sampler->machine.devices;
	struct entry kept[MAX_DEVICES] = { 0 };

	for (size_t i = 0; i < sampler->count; i++) {
		const struct entry *entry = &sampler->entries[i];
		size_t at = 0;

		while (at < devices->count &&
		       devices->each[at]->is.serial != entry->serial)
			at++;
		if (at < devices->count && devices->each[at]->selected)
			kept[at] = *entry;
		else if (entry->monitor)
			monitor_destroy(entry->monitor);
	}
	for (size_t i = 0; i < devices->count; i++) {
		const struct device *dev = devices->each[i];

		if (dev->selected && !kept[i].monitor) {
			if (sampler->machine.request->selector_count)
				trace_note("option", "--device", " %s",
				           dev->is.id);
			kept[i].serial = dev->is.serial;
			kept[i].monitor =
				monitor_create(&sampler->machine, dev);
		}
		sampler->entries[i] = kept[i];
	}
	sampler->count = devices->count;
}

static void
tick(struct sampler *sampler, uint64_t now_ns)
{
	struct machine *machine = &sampler->machine;
	struct snapshot *snapshot = &sampler->snapshot;
	struct uses uses[MAX_DEVICES];
	unsigned events;

	trace_wake(now_ns, "tick");
	events = watch_read(&machine->watch, &machine->devices, uses);
	for (size_t i = 0; i < sampler->count; i++)
		sampler->entries[i].uses = uses[i];
	if (devices_update(&machine->devices, machine->request, events,
	                   now_ns)) {
		follow_devices(sampler);
		devices_explain(&machine->devices, machine->request,
		                snapshot->note, sizeof(snapshot->note));
	}
	snapshot->count = 0;
	snapshot->needs_another = false;
	for (size_t i = 0; i < sampler->count; i++) {
		const struct entry *entry = &sampler->entries[i];

		if (!entry->monitor)
			continue;
		snapshot->gpus[snapshot->count++] =
			monitor_tick(entry->monitor, entry->uses, now_ns);
		snapshot->needs_another |=
			monitor_needs_another(entry->monitor);
	}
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
		if (sampler->entries[i].monitor)
			monitor_restart(sampler->entries[i].monitor, now_ns);
	tick(sampler, now_ns);
}

uint64_t
sampler_due(const struct sampler *sampler, uint64_t now_ns, uint64_t tick_ns)
{
	uint64_t due_ns = tick_ns;

	for (size_t i = 0; i < sampler->count; i++) {
		const struct monitor *monitor = sampler->entries[i].monitor;
		uint64_t end_ns =
			monitor ? monitor_due(monitor, now_ns, tick_ns) : NEVER;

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
		struct monitor *monitor = sampler->entries[i].monitor;

		if (monitor &&
		    monitor_due(monitor, due_ns - 1, due_ns) == due_ns)
			monitor_end_rest(monitor, now_ns);
	}
}
