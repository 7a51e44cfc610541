/* The client table: one count for each client, however many fds it has. */
#include <errno.h>
#include <string.h>

#include "clients.h"

static struct client *clients;
static size_t client_count, client_room;

struct client *
client_of(const struct holder *holder)
{
	struct handle handle = holder->client;

	if (!handle.generation ||
	    clients[handle.slot].generation != handle.generation)
		return NULL;
	return &clients[handle.slot];
}

static void
release(struct client *client)
{
	client->dev = NULL;
	client->generation++;
}

static struct handle
find_or_add(const struct device *dev, uint64_t id)
{
	size_t slot = client_count;

	for (size_t i = 0; i < client_count; i++) {
		if (clients[i].dev == dev && clients[i].id == id)
			return (struct handle){ (uint32_t)i,
				                clients[i].generation };
		if (!clients[i].dev && slot == client_count)
			slot = i;
	}
	if (slot == client_count) {
		clients = reserve(clients, &client_room, ++client_count,
		                  sizeof(*clients));
		clients[slot].generation = 1;
	}
	clients[slot] = (struct client){ .generation = clients[slot].generation,
		                         .dev = dev,
		                         .id = id };
	return (struct handle){ (uint32_t)slot, clients[slot].generation };
}

/* The engine's place among the device's; -1 to leave it out. */
static int
engine_index(struct device *dev, struct span name, struct reading *reading)
{
	size_t count = dev->clients.engine_count;
	struct engine engine;

	for (size_t i = 0; i < count; i++)
		if (span_is(name, dev->clients.engines[i].name))
			return (int)i;
	if (!engine_init(&engine, name, dev->gpu.kind))
		return -1;
	if (count == FDINFO_ENGINES) {
		reading->error = E2BIG;
		return -1;
	}
	dev->clients.engines[count] = engine;
	return (int)dev->clients.engine_count++;
}

/* Returns the load of the client's busiest engine. */
static double
advance_engines(struct device *dev, struct client *client,
                const struct fdinfo *info, uint64_t read_ns,
                struct reading *reading)
{
	bool hides_idle = dev->driver->traits & HIDES_IDLE_ENGINES;
	double busiest = hides_idle && client->read_ns ? 0 : UNKNOWN;

	for (size_t i = 0; i < FDINFO_ENGINES; i++)
		client->load[i] = UNKNOWN;
	client->has_counters = hides_idle;
	for (size_t i = 0; i < info->engine_count; i++) {
		const struct fdinfo_entry *engine = &info->engines[i];
		struct counter now, *last;
		int at;

		if (!fdinfo_counter(engine, read_ns, &now) ||
		    (at = engine_index(dev, engine->name, reading)) < 0)
			continue;
		last = &client->counters[at];
		/* Its key was left out while it was 0, unless it is too big. */
		if (hides_idle && !last->clock &&
		    now.busy / 2 <= read_ns - client->read_ns)
			last->clock = client->read_ns;
		client->load[at] =
			counter_advance(last, now) / fdinfo_capacity(engine);
		client->has_counters = true;
		busiest = known_max(busiest, client->load[at]);
	}
	return busiest;
}

static void
advance(struct device *dev, struct holder *holder, const struct fdinfo *info,
        uint64_t read_ns, struct reading *reading)
{
	struct client *client = client_of(holder);
	double busiest;

	client->round = dev->clients.round;
	/* A driver that could not take its lock prints no statistics, once. */
	client->skipped_counters = client->read_ns && !info->engine_count &&
	                           !info->region_count &&
	                           !client->skipped_counters;
	if (client->skipped_counters)
		return;
	busiest = advance_engines(dev, client, info, read_ns, reading);
	if (busiest > 0)
		holder->active_ns = read_ns;
	client->is_measured = !isnan(busiest);
	reading->has_measured |= client->is_measured;
	/* A new client whose counters are at 0 is known to have done nothing.
	 */
	for (size_t i = 0; !client->is_measured && i < FDINFO_ENGINES; i++)
		reading->has_unmeasured |=
			client->read_ns || client->counters[i].busy;
	client->read_ns = read_ns;

	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		client->memory[which] = UNKNOWN;
	for (size_t i = 0; i < info->region_count; i++) {
		const struct fdinfo_entry *region = &info->regions[i];

		if (!(request->wants & (WANT_MEMORY | WANT_PROCESSES)) ||
		    !region_counts(region->name, dev->gpu.kind))
			continue;
		for (enum memory which = 0; which < MEMORY_COUNT; which++)
			client->memory[which] =
				known_sum(client->memory[which],
			                  fdinfo_memory(region, which));
	}
}

/* A kept-open fdinfo silently describes whatever has its fd number now. */
static bool
is_same_file(const struct holder *holder, const struct fdinfo *info)
{
	const struct client *client = client_of(holder);

	if (client && (!info->is_client || info->client_id != client->id))
		return false;
	return !holder->inode || holder->inode == info->inode;
}

/* Reads the holder's client; returns whether the holder has lost one. */
static bool
refresh(struct device *dev, struct holder *holder, bool check_first,
        struct reading *reading)
{
	struct fdinfo info;
	uint64_t read_ns;
	bool lost = false;
	int error;

	holder->round = dev->clients.round;
	if (check_first && !holder_check(holder))
		return true;
	error = holder_read(holder, &info, &read_ns);
	if (error || !is_same_file(holder, &info)) {
		lost = client_of(holder);
		holder_close(holder);
		holder->client = (struct handle){ 0 };
		if (!holder_check(holder))
			return true;
		error = holder_read(holder, &info, &read_ns);
	}
	if (error) {
		reading->error = -error;
		return lost;
	}
	holder->inode = info.inode;
	holder->verified = true;
	reading->answered++;
	if (!info.is_client)
		return lost;
	if (!client_of(holder))
		holder->client = find_or_add(dev, info.client_id);
	if (client_of(holder)->round != dev->clients.round)
		advance(dev, holder, &info, read_ns, reading);
	reading->counted += client_of(holder)->has_counters;
	return lost;
}

/* Any fd number may since have come to name a device that its fdinfo wakes. */
static bool
might_wake_another(const struct device *dev)
{
	for (size_t i = 0; i < device_count; i++)
		if (devices[i] != dev &&
		    devices[i]->driver->traits & FDINFO_WAKES)
			return true;
	return false;
}

/* Reads each client at its owner, or with `anywhere` at any fd that it has. */
static bool
refresh_all(struct device *dev, bool anywhere, struct reading *reading)
{
	bool check_first = might_wake_another(dev), lost = false;

	for (size_t i = 0; i < holder_count; i++) {
		struct holder *holder = &holders[i];
		const struct client *client = client_of(holder);

		if (holder->gone || holder->round == dev->clients.round ||
		    !device_has_number(dev, holder->number))
			continue;
		if (!client || !holder->verified || holder->owns ||
		    (anywhere && client->round != dev->clients.round))
			lost |= refresh(dev, holder, check_first, reading);
	}
	return lost;
}

/* The user of a shared fd is the oldest process that is no broker. */
static bool
has_better_claim(const struct holder *holder, const struct holder *owner)
{
	if (holder->is_broker != owner->is_broker)
		return owner->is_broker;
	return holder->started < owner->started;
}

static void
choose_owners(const struct device *dev)
{
	for (size_t i = 0; i < client_count; i++) {
		clients[i].owner = NULL;
		if (clients[i].dev == dev &&
		    clients[i].round != dev->clients.round)
			release(&clients[i]);
	}
	for (size_t i = 0; i < holder_count; i++) {
		struct holder *holder = &holders[i];
		struct client *client = client_of(holder);

		if (client && client->dev == dev &&
		    (!client->owner || has_better_claim(holder, client->owner)))
			client->owner = holder;
	}
	for (size_t i = 0; i < holder_count; i++) {
		struct holder *holder = &holders[i];
		const struct client *client = client_of(holder);

		if (!device_has_number(dev, holder->number))
			continue;
		holder->owns = client && client->owner == holder;
		if (client && !holder->owns)
			holder_close(holder);
	}
}

struct reading
clients_read(struct device *dev, uint64_t now_ns)
{
	static unsigned round;
	struct reading reading = { 0 };

	dev->clients.round = ++round;
	/* A client that left an fd may live on in a process not yet known. */
	if (refresh_all(dev, false, &reading))
		discover_again(now_ns);
	if (refresh_all(dev, true, &reading)) {
		discover_soon();
		holders_prune();
	}
	choose_owners(dev);
	return reading;
}

void
clients_finish(const struct device *dev)
{
	for (size_t i = 0; i < client_count; i++)
		if (clients[i].dev == dev)
			release(&clients[i]);
	for (size_t i = 0; i < holder_count; i++)
		if (device_has_number(dev, holders[i].number))
			holder_close(&holders[i]);
}
