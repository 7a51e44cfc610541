#include <errno.h>

#include "clients.h"

struct slot {
	uint32_t generation;
	bool is_used;
	unsigned round;
	uint64_t id;
	struct holder *owner; /* only while owners are chosen */
	struct client client;
};

static struct slot *
slot_of(const struct clients *clients, const struct holder *holder)
{
	const struct claim *claim = &holder->claim;

	if (claim->table != clients ||
	    clients->slots[claim->slot].generation != claim->generation)
		return NULL;
	return &clients->slots[claim->slot];
}

static struct slot *
claim_slot(struct clients *clients, struct claim *claim, uint64_t id)
{
	size_t at = 0, vacant = clients->count;

	for (; at < clients->count; at++) {
		if (clients->slots[at].is_used && clients->slots[at].id == id)
			break;
		if (!clients->slots[at].is_used && vacant == clients->count)
			vacant = at;
	}
	if (at == clients->count) {
		uint32_t generation =
			vacant < at ? clients->slots[vacant].generation : 0;

		clients->count += vacant == at;
		clients->slots = reserve(clients->slots, &clients->room,
		                         clients->count, sizeof(struct slot));
		clients->slots[at = vacant] = (struct slot){
			.generation = generation, .is_used = true, .id = id
		};
	}
	claim->table = clients;
	claim->slot = (uint32_t)at;
	claim->generation = clients->slots[at].generation;
	return &clients->slots[at];
}

static void
advance(struct clients *clients, struct holder *holder, struct client *client,
        const struct fdinfo *info, uint64_t read_ns, struct tally *tally)
{
	if (!client_advance(client, &clients->engines, clients->dev, info,
	                    read_ns, clients->gap))
		tally->error = E2BIG;
	if (clients->scan->request->wants & (WANT_MEMORY | WANT_PROCESSES))
		client_set_memory(client, clients->dev, info);
	if (client->busiest > 0)
		holder_saw_work(holder, read_ns);
	tally->has_measured |= !isnan(client->busiest);
	tally->has_uncounted |= client->is_uncounted;
}

/* A kept-open fdinfo silently describes whatever has its fd number now. */
static bool
is_same_file(const struct holder *holder, const struct slot *slot,
             const struct fdinfo *info)
{
	if (slot && (!info->is_client || info->client_id != slot->id))
		return false;
	return !holder->claim.inode || holder->claim.inode == info->inode;
}

/* Reads the holder's client; returns whether the holder has lost one. */
static bool
refresh(struct clients *clients, struct holder *holder, bool check_first,
        struct tally *tally)
{
	struct holders *holders = clients->scan->holders;
	struct slot *slot = slot_of(clients, holder);
	char text[FDINFO_SIZE + 1];
	struct fdinfo info;
	uint64_t read_ns = 0;
	bool lost = false;
	int error;

	holder->claim.round = clients->round;
	for (bool is_retry = false;; is_retry = true) {
		if ((check_first || is_retry) && !holder_check(holders, holder))
			return true;
		error = holder_read(holders, holder, text, sizeof(text),
		                    &read_ns);
		fdinfo_parse(&info, error ? "" : text);
		error = info.too_many ? -E2BIG : error;
		if (is_retry || (!error && is_same_file(holder, slot, &info)))
			break;
		lost = slot;
		slot = NULL;
		holder->claim.table = NULL;
		holder_close(holders, holder);
	}
	if (error) {
		tally->error = -error;
		return lost;
	}
	holder->claim.inode = info.inode;
	tally->answered++;
	if (!info.is_client)
		return lost;
	if (!slot)
		slot = claim_slot(clients, &holder->claim, info.client_id);
	if (slot->round != clients->round)
		advance(clients, holder, &slot->client, &info, read_ns, tally);
	slot->round = clients->round;
	tally->counted += slot->client.has_counters;
	return lost;
}

/* Any fd number may since have come to name a device that its fdinfo wakes. */
static bool
might_wake_another(const struct clients *clients)
{
	for (size_t i = 0; i < clients->devices->count; i++) {
		const struct device *dev = clients->devices->each[i];

		if (dev != clients->dev && dev->driver->traits & FDINFO_WAKES)
			return true;
	}
	return false;
}

/* Reads each client at its owner, or with `anywhere` at any fd that it has. */
static bool
refresh_all(struct clients *clients, bool anywhere, struct tally *tally)
{
	const struct holders *holders = clients->scan->holders;
	bool check_first = might_wake_another(clients), lost = false;

	for (size_t i = 0; i < holders->count; i++) {
		struct holder *holder = &holders->each[i];
		const struct slot *slot = slot_of(clients, holder);

		if (holder->gone || holder->claim.round == clients->round ||
		    !device_has_number(clients->dev, holder->number))
			continue;
		if (!slot || !holder->verified || holder->claim.owns ||
		    (anywhere && slot->round != clients->round))
			lost |= refresh(clients, holder, check_first, tally);
	}
	return lost;
}

/* The user of a shared fd is the oldest process that is no broker. */
static bool
has_better_claim(const struct holder *holder, const struct holder *owner)
{
	if (holder->process.is_broker != owner->process.is_broker)
		return owner->process.is_broker;
	return holder->process.started < owner->process.started;
}

static void
choose_owners(struct clients *clients, struct tally *tally)
{
	struct holders *holders = clients->scan->holders;

	for (size_t i = 0; i < clients->count; i++) {
		struct slot *slot = &clients->slots[i];

		slot->owner = NULL;
		if (slot->is_used && slot->round != clients->round) {
			tally->has_closed = true;
			slot->is_used = false;
			slot->generation++;
		}
	}
	for (size_t i = 0; i < holders->count; i++) {
		struct holder *holder = &holders->each[i];
		struct slot *slot = slot_of(clients, holder);

		if (slot &&
		    (!slot->owner || has_better_claim(holder, slot->owner)))
			slot->owner = holder;
	}
}

/* `load` is that of the process's engines so far. */
static void
add_to_process(struct reading *reading, const struct holder *holder,
               const struct client *client, double *load, size_t engine_count)
{
	struct process *process;

	/* A process's holders are adjacent. */
	if (!reading->process_count ||
	    reading->processes[reading->process_count - 1].pid != holder->pid) {
		process = reading_add_process(reading, holder->pid);
		memcpy(process->name, holder->process.name, NAME_SIZE);
		memset(load, 0, engine_count * sizeof(*load));
	}
	process = &reading->processes[reading->process_count - 1];
	if (!isnan(client->busiest))
		process->busy = known_max(process->busy, 0);
	for (size_t i = 0; i < engine_count; i++) {
		if (client->load[i] > 0) {
			load[i] = at_most(100, load[i] + client->load[i]);
			process->busy = known_max(process->busy, load[i]);
		}
	}
	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		process->memory[which] = known_sum(process->memory[which],
		                                   client->memory[which]);
}

/* Returns the memory of them all. */
static double
add_up(struct clients *clients, struct reading *reading, struct tally *tally)
{
	double process_load[FDINFO_ENGINES] = { 0 }, memory = UNKNOWN;
	struct holders *holders = clients->scan->holders;

	for (size_t i = 0; i < holders->count; i++) {
		struct holder *holder = &holders->each[i];
		const struct slot *slot = slot_of(clients, holder);

		if (!slot)
			continue;
		if (!(holder->claim.owns = slot->owner == holder)) {
			holder_close(holders, holder);
			continue;
		}
		for (size_t j = 0; j < clients->engines.count; j++)
			tally->load[j] =
				known_sum(tally->load[j], slot->client.load[j]);
		memory =
			known_sum(memory, slot->client.memory[MEMORY_RESIDENT]);
		if (clients->scan->request->wants & WANT_PROCESSES)
			add_to_process(reading, holder, &slot->client,
			               process_load, clients->engines.count);
	}
	return memory;
}

void
clients_saw_uses(struct clients *clients, struct uses uses)
{
	clients->was_opened |= uses.opened;
	clients->was_closed |= uses.closed;
	clients->gap.was_opened |= uses.opened;
}

void
clients_saw_sleep(struct clients *clients)
{
	clients->gap.has_slept = true;
}

struct tally
clients_read(struct clients *clients, struct reading *reading, bool sees_all,
             uint64_t now_ns)
{
	struct tally tally = { .has_closed = clients->was_closed };
	double memory;

	clients->round++;
	/* A client that left an fd may live on in a process not yet known. */
	if (refresh_all(clients, false, &tally))
		scan_again(clients->scan, now_ns);
	if (refresh_all(clients, true, &tally)) {
		scan_soon(clients->scan);
		holders_prune(clients->scan->holders);
	}
	choose_owners(clients, &tally);
	/* An open is announced before its fd exists, so it counts once more. */
	clients->gap = (struct gap){ now_ns, clients->was_opened, false };
	clients->was_opened = clients->was_closed = false;
	memory = add_up(clients, reading, &tally);
	clients->has_memory |= !isnan(memory);
	if (clients->has_memory && (tally.answered || sees_all))
		reading->value[VALUE_MEM] = known_sum(memory, 0);
	return tally;
}

void
clients_finish(struct clients *clients)
{
	struct holders *holders = clients->scan->holders;

	for (size_t i = 0; i < holders->count; i++) {
		if (holders->each[i].claim.table == clients) {
			holder_close(holders, &holders->each[i]);
			holders->each[i].claim = (struct claim){ 0 };
		}
	}
	free(clients->slots);
}
