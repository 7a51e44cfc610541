#include "backends/devices/listing.h"
#include "backends/system/fs.h"
#include "backends/system/privilege.h"
#include "backends/system/stall.h"
#include "backends/system/trace.h"
#include "monitor.h"
#include "sampler.h"

#define LONGEST_STALL_PAUSE_NS (30 * SECOND)

/* A selected device. */
struct entry {
	unsigned serial;
	struct monitor *monitor;
	struct uses uses;   /* that its monitor has not been told of */
	atomic_int blocked; /* calls left behind: see stall_watch */
	bool is_midway;     /* in a turn; stays set if a stall cuts it short */
	struct retry retry; /* after stalls in a row */
	struct entry *next; /* among the departed */
};

struct sampler {
	const struct request *request;
	struct devices devices;
	struct watch watch;
	struct scan scan;
	size_t count;
	/* In the order of the devices; NULL for one that is not selected. */
	struct entry *entries[MAX_DEVICES];
	struct entry *departed;
	bool is_ticking; /* after a stall, the tick goes on from `at` */
	size_t at;
	uint64_t sampled_ns;
	struct snapshot snapshot;
};

struct sampler *
sampler_create(const struct request *request)
{
	struct sampler *sampler = must(calloc(1, sizeof(*sampler)));

	sampler->request = request;
	sampler->scan = (struct scan){ &sampler->devices, &sampler->watch,
		                       .holders.request = request };
	if (request->wants & WANT_TRACE)
		trace_start(request->proc);
	trace_note("option", "--interval", " %.15gms",
	           (double)request->interval_ns / MS);
	if (request->source)
		trace_note("option", "--backend", " %s", request->source);
	return sampler;
}

static bool
is_unbound_intel_gpu(const char *dir)
{
	return fs_check(dir, "driver") < 0 &&
	       fs_says(dir, "vendor", "0x8086") &&
	       fs_says(dir, "class", "0x03*");
}

static void
keep_privilege_if_needed(const struct devices *devices)
{
	char dir[PATH_SIZE];

	for (size_t i = 0; i < devices->count; i++)
		if (devices->each[i]->selected &&
		    devices->each[i]->driver->traits & IS_INTEL_GPU)
			return;
	/* A bar may start before the driver has loaded. */
	if (privilege_set(SWITCHED_OFF) &&
	    (trace_is_on() ||
	     !fs_find(dir, "/sys/bus/pci/devices", "*", is_unbound_intel_gpu)))
		privilege_set(GIVEN_UP);
}

static void
follow_devices(struct sampler *sampler, uint64_t now_ns)
{
	const struct devices *devices = &sampler->devices;
	struct entry *kept[MAX_DEVICES] = { 0 };

	for (size_t i = 0; i < sampler->count; i++) {
		struct entry *entry = sampler->entries[i];
		size_t at = 0;

		while (entry && at < devices->count &&
		       devices->each[at]->is.serial != entry->serial)
			at++;
		if (entry && at < devices->count &&
		    devices->each[at]->selected) {
			kept[at] = entry;
		} else if (entry) {
			entry->next = sampler->departed;
			sampler->departed = entry;
		}
	}
	for (size_t i = 0; i < devices->count; i++) {
		const struct device *dev = devices->each[i];

		if (dev->selected && !kept[i]) {
			if (sampler->request->selector_count)
				trace_note("option", "--device", " %s",
				           dev->is.id);
			kept[i] = must(calloc(1, sizeof(struct entry)));
			kept[i]->serial = dev->is.serial;
			kept[i]->monitor =
				monitor_create(&sampler->scan, dev, now_ns);
		}
		sampler->entries[i] = kept[i];
	}
	sampler->count = devices->count;
}

/*
 * Frees the entries of departed devices, except while a stalled call still uses
 * one's monitor. Closing a source may itself stall.
 */
static void
destroy_departed(struct sampler *sampler)
{
	for (struct entry **link = &sampler->departed, *entry;
	     (entry = *link);) {
		if (entry->blocked) {
			link = &entry->next;
			continue;
		}
		stall_watch(&entry->blocked);
		monitor_destroy(entry->monitor);
		*link = entry->next;
		free(entry);
	}
}

/* Starts one device's reads. If one of them stalls, `is_midway` stays set. */
static struct monitor *
start_turn(struct entry *entry)
{
	entry->is_midway = true;
	stall_watch(&entry->blocked);
	return entry->monitor;
}

static const struct gpu *
tick_entry(struct entry *entry, uint64_t now_ns)
{
	bool had_stalled = entry->is_midway;
	struct uses uses = entry->uses;
	const struct gpu *gpu;

	if (had_stalled &&
	    (entry->blocked ||
	     !retry_due(&entry->retry, now_ns, LONGEST_STALL_PAUSE_NS)))
		return monitor_give_up(entry->monitor, now_ns);
	if (had_stalled)
		monitor_restart(entry->monitor, now_ns);
	else
		entry->retry = (struct retry){ 0 };
	entry->uses = (struct uses){ 0 };
	gpu = monitor_tick(start_turn(entry), uses, now_ns);
	entry->is_midway = false;
	return gpu;
}

static void
start_tick(struct sampler *sampler, uint64_t now_ns)
{
	struct snapshot *snapshot = &sampler->snapshot;
	struct uses uses[MAX_DEVICES];
	unsigned events;

	trace_wake(now_ns, "tick");
	events = watch_read(&sampler->watch, &sampler->devices, uses);
	for (size_t i = 0; i < sampler->count; i++) {
		if (!sampler->entries[i])
			continue;
		uses_add(&sampler->entries[i]->uses, uses[i]);
		sampler->scan.is_stale |= uses[i].opens || events;
	}
	if (devices_update(&sampler->devices, sampler->request, events,
	                   now_ns)) {
		if (!sampler->sampled_ns)
			keep_privilege_if_needed(&sampler->devices);
		follow_devices(sampler, now_ns);
		devices_explain(&sampler->devices, sampler->request, snapshot);
	}
	snapshot->count = sampler->at = 0;
	snapshot->needs_another = false;
	snapshot->interval = (double)(now_ns - sampler->sampled_ns) / 1e9;
	sampler->sampled_ns = now_ns;
}

static void
tick(struct sampler *sampler, uint64_t now_ns)
{
	struct snapshot *snapshot = &sampler->snapshot;

	if (!sampler->is_ticking)
		start_tick(sampler, now_ns);
	sampler->is_ticking = true;
	destroy_departed(sampler);
	for (; sampler->at < sampler->count; sampler->at++) {
		struct entry *entry = sampler->entries[sampler->at];

		if (!entry)
			continue;
		/* The call may stall, so `count` is raised only after it. */
		snapshot->gpus[snapshot->count] = tick_entry(entry, now_ns);
		snapshot->count++;
		snapshot->needs_another |=
			!entry->is_midway &&
			monitor_needs_another(entry->monitor);
	}
	stall_disarm();
	snapshot->time = (double)clock_ns(CLOCK_REALTIME) / 1e9;
	sampler->is_ticking = false;
}

const struct snapshot *
sampler_tick(struct sampler *sampler, uint64_t now_ns)
{
	tick(sampler, now_ns);
	free(sampler->snapshot.trace);
	sampler->snapshot.trace = trace_take();
	return &sampler->snapshot;
}

/* NULL if the device is not selected, or has stalled. */
static struct monitor *
working_monitor(const struct sampler *sampler, size_t at)
{
	const struct entry *entry = sampler->entries[at];

	return entry && !entry->is_midway ? entry->monitor : NULL;
}

void
sampler_restart(struct sampler *sampler, uint64_t now_ns)
{
	for (size_t i = 0; !sampler->is_ticking && i < sampler->count; i++)
		if (working_monitor(sampler, i))
			monitor_restart(sampler->entries[i]->monitor, now_ns);
	tick(sampler, now_ns);
}

void
sampler_let_go(struct sampler *sampler)
{
	for (size_t i = 0; sampler && i < sampler->count; i++) {
		if (!working_monitor(sampler, i))
			continue;
		monitor_let_go(start_turn(sampler->entries[i]));
		sampler->entries[i]->is_midway = false;
	}
	stall_disarm();
}

uint64_t
sampler_due(const struct sampler *sampler, uint64_t tick_ns)
{
	uint64_t due_ns = tick_ns;

	for (size_t i = 0; i < sampler->count; i++) {
		const struct monitor *monitor = working_monitor(sampler, i);

		if (monitor)
			due_ns = sooner(due_ns, monitor_due(monitor, tick_ns));
	}
	return due_ns;
}

void
sampler_between_ticks(struct sampler *sampler, uint64_t tick_ns,
                      uint64_t now_ns)
{
	trace_wake(now_ns, "extra");
	for (size_t i = 0; i < sampler->count; i++) {
		const struct monitor *monitor = working_monitor(sampler, i);

		if (!monitor || monitor_due(monitor, tick_ns) > now_ns)
			continue;
		monitor_between_ticks(start_turn(sampler->entries[i]), tick_ns,
		                      now_ns);
		sampler->entries[i]->is_midway = false;
	}
	stall_disarm();
}
