#include "backends/devices/names.h"
#include "client.h"

/* The engine's place among the device's, or -1. */
static int
find_engine(struct common *common, struct span name)
{
	struct engine engine;

	for (size_t i = 0; i < common->engine_count; i++)
		if (span_is(name, common->engines[i].name))
			return (int)i;
	if (!engine_init(&engine, name.start, name.length,
	                 common->dev->is.kind))
		return -1;
	if (common->engine_count == FDINFO_ENGINES) {
		common->has_too_many = true;
		return -1;
	}
	engine.busy = 0; /* until a client adds to it */
	common->engines[common->engine_count] = engine;
	return (int)common->engine_count++;
}

/*
 * A counter has no usable baseline before its first read, nor after a sleep.
 * This makes one, `ticks` of the counter's own clock before now. A first total
 * that is too large for that time gets none: it holds older work, which would
 * show as a false 100%.
 */
static void
set_baseline(struct counter *last, struct counter now, double capacity,
             double ticks)
{
	if (ticks > 0 &&
	    (last->is_set || (double)now.busy <= ticks * capacity * FIT))
		*last = (struct counter){ last->busy,
			                  now.clock - (uint64_t)ticks, true };
}

static void
advance_engines(struct client *client, struct common *common,
                const struct fdinfo *info, uint64_t idle_until_ns,
                uint64_t read_ns)
{
	/* amdgpu leaves an engine's key out while its total is 0. */
	bool hides_idle = common->dev->driver->traits & HIDES_IDLE_ENGINES;
	/* Whether a counter that is new to gpubar has just started from 0. */
	bool from_zero = client->read_ns ? hides_idle : common->opened_ns != 0;
	bool has_slept = common->slept_ns > client->read_ns;
	bool has_history = client->read_ns;
	double elapsed_ns =
		(double)(read_ns - (client->read_ns ? client->read_ns
	                                            : common->opened_ns));
	/* A skipped client was idle, so its work came after the last skip. */
	double scale =
		idle_until_ns > client->read_ns && read_ns > idle_until_ns
			? elapsed_ns / (double)(read_ns - idle_until_ns)
			: 1;

	client->busiest =
		hides_idle && from_zero && !info->engine_count ? 0 : UNKNOWN;
	client->has_counters = hides_idle;
	client->has_fallen = client->has_wrapped = false;
	for (size_t i = 0; i < FDINFO_ENGINES; i++)
		client->load[i] = UNKNOWN;
	for (const struct fdinfo_entry *engine = info->engines;
	     engine < info->engines + info->engine_count; engine++) {
		struct counter now = fdinfo_counter(engine, read_ns), *last;
		double ticks = 0;
		bool has_wrapped;
		int at;

		if (!now.is_set || (at = find_engine(common, engine->name)) < 0)
			continue;
		last = &client->counters[at];
		has_wrapped = common->dev->driver->traits & TOTAL_WRAPS &&
		              now.busy < last->busy;
		if (has_wrapped)
			*last = (struct counter){ 0 };
		if (last->is_set ? has_slept : from_zero || has_wrapped)
			ticks = elapsed_ns * (now.clock == read_ns
			                              ? 1
			                              : common->ticks_per_ns);
		else if (last->is_set && now.clock > last->clock &&
		         now.clock != read_ns && elapsed_ns > 0)
			common->ticks_per_ns =
				(double)(now.clock - last->clock) / elapsed_ns;
		common->capacity[at] = fdinfo_capacity(engine);
		set_baseline(last, now, common->capacity[at], ticks);
		client->load[at] = scale * counter_advance(last, now);
		client->busiest = known_max(client->busiest, client->load[at]);
		client->has_counters = true;
		client->has_fallen |= last->busy != now.busy;
		client->has_wrapped |= has_wrapped;
		has_history |= now.busy > 0;
	}
	client->is_uncounted = isnan(client->busiest) && has_history;
}

static void
take_memory(struct client *client, enum kind kind, const struct fdinfo *info)
{
	client->is_active = false;
	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		client->memory[which] = UNKNOWN;
	for (const struct fdinfo_entry *region = info->regions;
	     region < info->regions + info->region_count; region++) {
		client->is_active |= region->value[MEMORY_ACTIVE] > 0;
		if (!region_counts(region->name.start, region->name.length,
		                   kind))
			continue;
		for (enum memory which = 0; which < MEMORY_COUNT; which++)
			client->memory[which] =
				known_sum(client->memory[which],
			                  fdinfo_memory(region, which));
	}
}

void
client_advance(struct client *client, struct common *common,
               const struct fdinfo *info, uint64_t idle_until_ns,
               uint64_t read_ns)
{
	/* A driver that could not take its lock prints no statistics, once. */
	client->had_no_statistics = client->read_ns && !info->has_statistics &&
	                            !client->had_no_statistics;
	if (client->had_no_statistics)
		return;
	advance_engines(client, common, info, idle_until_ns, read_ns);
	take_memory(client, common->dev->is.kind, info);
	if (client->busiest > 0)
		client->worked_ns = read_ns;
	client->read_ns = read_ns;
}
