#include "client.h"

/* The engine's place in the set; FDINFO_ENGINES if that is full; else -1. */
static int
engine_index(struct engine_set *engines, struct span name, enum kind kind)
{
	struct engine engine;

	for (size_t i = 0; i < engines->count; i++)
		if (span_is(name, engines->each[i].name))
			return (int)i;
	if (!engine_init(&engine, name.start, name.length, kind))
		return -1;
	if (engines->count == FDINFO_ENGINES)
		return FDINFO_ENGINES;
	engines->each[engines->count] = engine;
	return (int)engines->count++;
}

bool
client_advance(struct client *client, struct engine_set *engines,
               const struct device *dev, const struct fdinfo *info,
               uint64_t read_ns)
{
	bool hides_idle = dev->driver->traits & HIDES_IDLE_ENGINES;
	bool fits = true, has_history = client->read_ns;

	/* A driver that could not take its lock prints no statistics, once. */
	client->skipped_counters = client->read_ns && !info->engine_count &&
	                           !info->region_count &&
	                           !client->skipped_counters;
	if (client->skipped_counters)
		return true;
	client->busiest = hides_idle && client->read_ns ? 0 : UNKNOWN;
	client->has_counters = hides_idle;
	for (size_t i = 0; i < FDINFO_ENGINES; i++)
		client->load[i] = UNKNOWN;
	for (size_t i = 0; i < info->engine_count; i++) {
		const struct fdinfo_entry *engine = &info->engines[i];
		struct counter now, *last;
		int at;

		if (!fdinfo_counter(engine, read_ns, &now))
			continue;
		at = engine_index(engines, engine->name, dev->is.kind);
		fits &= at != FDINFO_ENGINES;
		if (at < 0 || at == FDINFO_ENGINES)
			continue;
		last = &client->counters[at];
		/* Its key was left out while it was 0, unless it is too big. */
		if (hides_idle && !last->clock &&
		    now.busy / 2 <= read_ns - client->read_ns)
			last->clock = client->read_ns;
		client->load[at] =
			counter_advance(last, now) / fdinfo_capacity(engine);
		client->busiest = known_max(client->busiest, client->load[at]);
		client->has_counters = true;
		has_history |= now.busy > 0;
	}
	client->is_uncounted = isnan(client->busiest) && has_history;
	client->read_ns = read_ns;
	return fits;
}

void
client_set_memory(struct client *client, const struct device *dev,
                  const struct fdinfo *info)
{
	if (client->skipped_counters)
		return;
	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		client->memory[which] = UNKNOWN;
	for (size_t i = 0; i < info->region_count; i++) {
		const struct fdinfo_entry *region = &info->regions[i];

		if (!region_counts(region->name.start, region->name.length,
		                   dev->is.kind))
			continue;
		for (enum memory which = 0; which < MEMORY_COUNT; which++)
			client->memory[which] =
				known_sum(client->memory[which],
			                  fdinfo_memory(region, which));
	}
}
