#include "client.h"

#define FIT 1.1 /* a job may have been counted ahead of its end */
#define WORKING_NS (10 * SECOND)
#define MEMORY_NS (5 * SECOND)
#define LONGEST_SKIP_NS (300 * SECOND)
#define LONGEST_WARY_SKIP_NS (8 * SECOND)

bool
client_is_working(const struct client *client, uint64_t now_ns)
{
	return client->worked_ns && now_ns - client->worked_ns < WORKING_NS;
}

/*
 * Work starts with a holder running, but a long job may be counted only at its
 * end. So a client is read ever more rarely after that, and never not at all.
 */
bool
client_skip(struct client *client, struct gap gap, bool wants_memory,
            uint64_t now_ns)
{
	uint64_t unread_ns = now_ns - client->read_ns;

	if (client->busiest != 0 || client->skipped_counters ||
	    now_ns < client->read_ns)
		return false;
	if (gap.was_idle
	            ? wants_memory && client->has_run && unread_ns >= MEMORY_NS
	            : client->has_run || client->is_active ||
	                      client_is_working(client, now_ns) ||
	                      unread_ns >=
	                              3 * (client->read_ns - client->ran_ns) ||
	                      unread_ns >= (gap.has_unseen_work
	                                            ? LONGEST_WARY_SKIP_NS
	                                            : LONGEST_SKIP_NS))
		return false;
	client->skipped_ns = now_ns;
	client->has_slept |= gap.has_slept;
	return true;
}

/* Work that was found after a skip is all new, if a holder has just run. */
static void
end_skip(struct client *client, uint64_t read_ns)
{
	double scale = (double)(read_ns - client->read_ns) /
	               (double)(read_ns - client->skipped_ns);

	client->is_late = !client->has_run && client->busiest > 0;
	if (!client->has_run || read_ns <= client->skipped_ns)
		return;
	client->busiest *= scale;
	for (size_t i = 0; i < FDINFO_ENGINES; i++)
		client->load[i] *= scale;
}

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

/* Advances as if so many ticks of the counter's clock had gone by. */
static double
advance_over(struct counter *last, struct counter now, double ticks)
{
	double load;

	last->clock = 1;
	load = counter_advance(
		last, (struct counter){ now.busy, 1 + (uint64_t)ticks });
	last->clock = now.clock;
	return load;
}

/* `elapsed_ns` is 0 unless a counter with no baseline may start from zero. */
static double
advance_engine(struct counter *last, struct counter now, double capacity,
               double *ticks_per_ns, double elapsed_ns, bool has_slept)
{
	double ticks = elapsed_ns * *ticks_per_ns;

	/* More than fits is a history: to cap it would show a false 100. */
	if (!last->clock
	            ? ticks > 0 && (double)now.busy <= ticks * capacity * FIT
	            : has_slept && ticks > 0)
		return advance_over(last, now, ticks) / capacity;
	if (last->clock && now.clock > last->clock && !has_slept &&
	    elapsed_ns > 0)
		*ticks_per_ns = (double)(now.clock - last->clock) / elapsed_ns;
	return counter_advance(last, now) / capacity;
}

bool
client_advance(struct client *client, struct engine_set *engines,
               const struct device *dev, const struct fdinfo *info,
               uint64_t read_ns, struct gap gap)
{
	bool hides_idle = dev->driver->traits & HIDES_IDLE_ENGINES;
	bool fits = true, has_history = client->read_ns;
	/* amdgpu leaves an engine's key out while its total is 0. */
	bool from_zero =
		client->read_ns ? hides_idle : gap.was_opened && gap.since_ns;
	double elapsed_ns =
		(double)(read_ns -
	                 (client->read_ns ? client->read_ns : gap.since_ns));

	/* A driver that could not take its lock prints no statistics, once. */
	client->skipped_counters = client->read_ns && !info->has_statistics &&
	                           !client->skipped_counters;
	if (client->skipped_counters)
		return true;
	client->busiest =
		hides_idle && from_zero && !info->engine_count ? 0 : UNKNOWN;
	client->has_counters = hides_idle;
	for (size_t i = 0; i < FDINFO_ENGINES; i++)
		client->load[i] = UNKNOWN;
	for (size_t i = 0; i < info->engine_count; i++) {
		const struct fdinfo_entry *engine = &info->engines[i];
		struct counter now;
		int at;

		if (!fdinfo_counter(engine, read_ns, &now))
			continue;
		at = engine_index(engines, engine->name, dev->is.kind);
		fits &= at != FDINFO_ENGINES;
		if (at < 0 || at == FDINFO_ENGINES)
			continue;
		client->load[at] = advance_engine(
			&client->counters[at], now, fdinfo_capacity(engine),
			now.clock == read_ns ? &(double){ 1 }
					     : &engines->ticks_per_ns,
			client->counters[at].clock || from_zero ? elapsed_ns
								: 0,
			gap.has_slept || client->has_slept);
		client->busiest = known_max(client->busiest, client->load[at]);
		client->has_counters = true;
		has_history |= now.busy > 0;
	}
	client->is_uncounted = isnan(client->busiest) && has_history;
	client->is_active = client->is_late = false;
	for (size_t i = 0; i < info->region_count; i++)
		client->is_active |= info->regions[i].value[MEMORY_ACTIVE] > 0;
	if (client->skipped_ns)
		end_skip(client, read_ns);
	if (client->has_run || !client->read_ns)
		client->ran_ns = read_ns;
	if (client->busiest > 0)
		client->worked_ns = client->ran_ns = read_ns;
	client->read_ns = read_ns;
	client->skipped_ns = 0;
	client->has_run = client->has_slept = false;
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
