#include <errno.h>

#include "backends/trace.h"
#include "clients.h"

struct slot {
	uint32_t generation;
	bool is_used;
	unsigned round; /* in which it was last read or skipped */
	bool is_skipped;
	uint64_t id;
	struct holder *owner; /* only while owners are chosen */
	struct client client;
};

/* One reading of a device's clients. */
struct round {
	struct clients *clients;
	struct tally tally;
	enum cause cause;
	bool may_have_forked;
};

static bool
wants_memory(const struct clients *clients)
{
	return clients->scan->request->wants & (WANT_MEMORY | WANT_PROCESSES);
}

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
	tally->found += !client->read_ns;
	if (!client_advance(client, &clients->engines, clients->dev, info,
	                    read_ns, clients->gap))
		tally->error = E2BIG;
	if (wants_memory(clients))
		client_set_memory(client, clients->dev, info);
	if (client->busiest > 0)
		holder_saw_work(holder, read_ns);
	tally->has_measured |= !isnan(client->busiest);
	tally->has_uncounted |= client->is_uncounted;
	tally->has_late |= client->is_late;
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

static void
refresh(struct clients *clients, struct holder *holder, bool check_first,
        struct tally *tally)
{
	struct holders *holders = clients->scan->holders;
	struct slot *slot = slot_of(clients, holder);
	char text[FDINFO_SIZE + 1];
	struct fdinfo info;
	uint64_t read_ns = 0;
	int error;

	holder->claim.round = clients->round;
	for (bool is_retry = false;; is_retry = true) {
		if ((check_first || is_retry) && !holder_check(holders, holder))
			return;
		error = holder_read(holders, holder, text, sizeof(text),
		                    &read_ns);
		fdinfo_parse(&info, error ? "" : text, wants_memory(clients));
		error = info.too_many ? -E2BIG : error;
		if (is_retry || (!error && is_same_file(holder, slot, &info)))
			break;
		slot = NULL;
		holder->claim.table = NULL;
		holder_close(holders, holder);
	}
	if (error) {
		tally->error = -error;
		return;
	}
	holder->claim.inode = info.inode;
	tally->answered++;
	if (!info.is_client)
		return;
	if (!slot)
		slot = claim_slot(clients, &holder->claim, info.client_id);
	if (slot->round != clients->round || slot->is_skipped)
		advance(clients, holder, &slot->client, &info, read_ns, tally);
	slot->round = clients->round;
	slot->is_skipped = false;
	tally->counted += slot->client.has_counters;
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
static void
refresh_all(struct clients *clients, bool anywhere, struct tally *tally)
{
	const struct holders *holders = clients->scan->holders;
	bool check_first = might_wake_another(clients);

	for (size_t i = 0; i < holders->count; i++) {
		struct holder *holder = &holders->each[i];
		const struct slot *slot = slot_of(clients, holder);

		if (holder->gone || holder->claim.round == clients->round ||
		    (!slot && !device_has_number(clients->dev, holder->number)))
			continue;
		if (!slot || !holder->verified ||
		    (slot->round != clients->round &&
		     (anywhere || holder->claim.owns)))
			refresh(clients, holder, check_first, tally);
	}
}

/* Notes which idle clients have a holder that has run; true if any has. */
static bool
note_runs(struct clients *clients, uint64_t now_ns)
{
	const struct holders *holders = clients->scan->holders;
	bool has_any = false;
	uint64_t cpu_ns = 0;
	pid_t pid = 0;

	for (size_t i = 0; i < holders->count; i++) {
		struct holder *holder = &holders->each[i];
		struct slot *slot = slot_of(clients, holder);

		if (!slot || client_is_working(&slot->client, now_ns))
			continue;
		if (holder->pid != pid)
			cpu_ns = holder->clock ? clock_ns(holder->clock) : 0;
		pid = holder->pid;
		if (!cpu_ns || cpu_ns != holder->claim.cpu_ns)
			slot->client.has_run = true;
		has_any |=
			cpu_ns != holder->claim.cpu_ns && holder->claim.cpu_ns;
		holder->claim.cpu_ns = cpu_ns;
	}
	return has_any;
}

static void
skip_idle(struct clients *clients, struct tally *tally, uint64_t now_ns)
{
	const struct holders *holders = clients->scan->holders;

	/* Only a read tells which client a close has ended. */
	clients->gap.was_idle &= !clients->uses.closes;
	for (size_t i = 0; i < holders->count; i++) {
		const struct holder *holder = &holders->each[i];
		struct slot *slot = slot_of(clients, holder);

		if (!slot || !holder->claim.owns || holder->gone ||
		    !client_skip(&slot->client, clients->gap,
		                 wants_memory(clients), now_ns))
			continue;
		slot->round = clients->round;
		slot->is_skipped = tally->has_measured = true;
		tally->answered++;
		tally->counted++;
	}
}

/*
 * A client comes with an open, and goes with a close; one that has gone
 * without a close lives on in another process. But a close may be of an open
 * that was never seen, so it only weakens the cause.
 */
static enum cause
find_cause(const struct clients *clients, int found, int lost)
{
	int opens = (int)clients->uses.opens,
	    closes = (int)clients->uses.closes;

	if ((int)clients->uses.held > found || opens + lost - closes > found)
		return HAS_OPENED;
	if (opens + (int)clients->owed > found)
		return MAY_HAVE_OPENED;
	return lost ? MAY_HAVE_FORKED : NO_CAUSE;
}

static enum cause
read_finds(void *opaque)
{
	struct round *round = opaque;
	struct clients *clients = round->clients;
	int lost = 0;

	refresh_all(clients, true, &round->tally);
	for (size_t i = 0; i < clients->count; i++)
		lost += clients->slots[i].is_used &&
		        clients->slots[i].round != clients->round;
	round->cause = find_cause(clients, (int)round->tally.found, lost);
	return round->cause || !round->may_have_forked ? round->cause
	                                               : MAY_HAVE_FORKED;
}

static bool
has_holder(const struct clients *clients)
{
	const struct holders *holders = clients->scan->holders;

	for (size_t i = 0; i < holders->count; i++)
		if (device_has_number(clients->dev, holders->each[i].number))
			return true;
	return false;
}

static enum cause
lacks_holder(void *clients)
{
	return has_holder(clients) ? NO_CAUSE : find_cause(clients, 0, 0);
}

bool
clients_exist(struct clients *clients, uint64_t now_ns)
{
	scan_update(clients->scan, now_ns);
	scan_search(clients->scan, lacks_holder, clients);
	if (has_holder(clients))
		return true;
	/* So that a read which was taken to be free finds none after all. */
	clients->searched_ns = now_ns;
	return false;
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
		memcpy(process->name, holder->process.name, PROGRAM_SIZE);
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
	clients->uses.opens += uses.opens;
	clients->uses.closes += uses.closes;
	clients->uses.held += uses.held;
	clients->gap.was_opened |= uses.opens > 0;
}

void
clients_saw_sleep(struct clients *clients)
{
	clients->gap.has_slept = true;
}

void
clients_saw_idleness(struct clients *clients)
{
	clients->gap.was_idle = true;
}

/* One sample may be of a job that has ended, so it takes two. */
void
clients_suspect(struct clients *clients, bool has_unseen_work)
{
	clients->gap.has_unseen_work =
		has_unseen_work && clients->was_suspected;
	clients->was_suspected = has_unseen_work;
	if (clients->gap.has_unseen_work)
		scan_soon(clients->scan, UNSEEN_WORK);
}

struct tally
clients_read(struct clients *clients, struct reading *reading, bool sees_all,
             uint64_t now_ns)
{
	struct round round = { clients,
		               .tally.has_closed = clients->uses.closes };
	struct tally *tally = &round.tally;
	double memory;

	clients->round++;
	round.may_have_forked = note_runs(clients, now_ns);
	/* A report shows every client, and a toggle may want more of each. */
	if (!trace_is_on() && clients->wants == clients->scan->request->wants)
		skip_idle(clients, tally, now_ns);
	clients->wants = clients->scan->request->wants;
	refresh_all(clients, false, tally);
	if (read_finds(&round) && clients->searched_ns != now_ns)
		scan_search(clients->scan, read_finds, &round);
	/* A new client may have taken the number of an fd that was known. */
	if (round.cause == HAS_OPENED)
		read_finds(&round);
	/* An open is announced before its fd exists, so it counts once more. */
	clients->owed = round.cause == HAS_OPENED;
	holders_prune(clients->scan->holders);
	choose_owners(clients, tally);
	clients->gap =
		(struct gap){ now_ns, clients->uses.opens,
		              .has_unseen_work = clients->gap.has_unseen_work };
	clients->uses = (struct uses){ 0 };
	memory = add_up(clients, reading, tally);
	clients->has_memory |= !isnan(memory);
	if (clients->has_memory && (tally->answered || sees_all))
		reading->value[VALUE_MEM] = known_sum(memory, 0);
	return *tally;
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
