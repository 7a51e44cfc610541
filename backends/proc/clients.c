/*
 * A client is one open of a device's node, and a holder is one process's fd for
 * it. dup, fork and sockets can give a client many holders. It is counted once,
 * in a slot of its own, and charged to one holder, which is called its user.
 *
 * Most clients are idle, and reading their fdinfo is costly. New work needs a
 * holder's process to run, which its CPU clock shows, so an idle client is
 * skipped until then. But a long job may be counted only when it ends, so no
 * client is skipped for more than 8 s.
 */
#include <errno.h>
#include <sys/sysmacros.h>

#include "clients.h"

#define LONGEST_SKIP_NS (8 * SECOND - 20 * MS) /* less a tick's jitter */

struct slot {
	uint64_t generation; /* when the slot was claimed; 0 if it is vacant */
	uint64_t id;         /* fdinfo's drm-client-id */
	uint64_t seen_ns;    /* when the client was last found to exist */
	uint64_t fresh_ns;   /* when its fdinfo was last read */
	uint64_t skipped_ns; /* when it was last skipped */
	struct holder *user; /* valid only while the clients are added up */
	struct client client;
};

/* The loads of some clients on one class of engines. */
struct sum {
	double all, busiest;
};

/* NULL if the holder has not been read, or its client is gone. */
static struct slot *
slot_of(const struct clients *clients, const struct holder *holder)
{
	if (!holder->generation || holder->slot >= clients->count ||
	    !device_has_number(clients->common.dev, holder->number) ||
	    clients->slots[holder->slot].generation != holder->generation)
		return NULL;
	return &clients->slots[holder->slot];
}

static struct slot *
claim_slot(struct clients *clients, struct holder *holder, uint64_t id)
{
	size_t at = 0;

	while (at < clients->count &&
	       !(clients->slots[at].generation && clients->slots[at].id == id))
		at++;
	if (at == clients->count) {
		for (at = 0;
		     at < clients->count && clients->slots[at].generation;)
			at++;
		clients->count += at == clients->count;
		clients->slots = reserve(clients->slots, &clients->room,
		                         clients->count, sizeof(struct slot));
		/* The time is the generation: no read claims a slot twice. */
		clients->slots[at] = (struct slot){ clients->now_ns, .id = id };
		clients->tally.found++;
	}
	holder->slot = at;
	holder->generation = clients->slots[at].generation;
	return &clients->slots[at];
}

/*
 * A holder's fd number may have been reused for another device, and reading its
 * fdinfo would then wake that device.
 */
static bool
might_wake_another(const struct clients *clients)
{
	const struct devices *devices = clients->scan->devices;

	for (size_t i = 0; i < devices->count; i++)
		if (devices->each[i] != clients->common.dev &&
		    devices->each[i]->driver->traits & FDINFO_WAKES)
			return true;
	return false;
}

static void
advance(struct clients *clients, struct slot *slot, const struct holder *holder,
        const struct fdinfo *info, uint64_t read_ns)
{
	/* If no holder ran, any new work is old work that was counted late. */
	bool is_late = slot->skipped_ns > slot->fresh_ns &&
	               holder->ran_ns <= slot->fresh_ns;

	client_advance(&slot->client, &clients->common, info,
	               is_late ? 0 : slot->skipped_ns, read_ns);
	clients->tally.has_late |= is_late && slot->client.busiest > 0;
	slot->fresh_ns = clients->now_ns;
}

/* Returns the holder's client, brought up to date; or NULL. */
static struct slot *
read_holder(struct clients *clients, struct holder *holder, struct slot *slot)
{
	struct holders *holders = &clients->scan->holders;
	char text[FDINFO_SIZE + 1];
	struct fdinfo info;
	uint64_t read_ns;
	int error;

	if (might_wake_another(clients) && !holder_is_open(holders, holder))
		return NULL;
	error = holder_read(holders, holder, text, &read_ns);
	fdinfo_parse(&info, text);
	/* A kept fdinfo describes whatever has the fd's number now. */
	if (error || !info.is_client || (slot && slot->id != info.client_id)) {
		holder_close_fdinfo(holders, holder);
		holder->named_ns = 0;
		if (!holder_is_open(holders, holder))
			return NULL;
		if (error)
			error = holder_read(holders, holder, text, &read_ns);
		fdinfo_parse(&info, text);
		slot = NULL;
	}
	if (error || info.too_many) {
		clients->tally.error = error ? error : E2BIG;
		return NULL;
	}
	clients->tally.answered += !info.is_client;
	if (!info.is_client)
		return NULL;
	if (!slot)
		slot = claim_slot(clients, holder, info.client_id);
	if (slot->fresh_ns != clients->now_ns)
		advance(clients, slot, holder, &info, read_ns);
	holder->worked_ns = slot->client.worked_ns;
	return slot;
}

/* Whether an idle client can go unread this time. */
static bool
may_skip(const struct clients *clients, const struct slot *slot,
         const struct holder *holder)
{
	const struct client *client = &slot->client;
	uint64_t now_ns = clients->now_ns;

	if (client->busiest != 0 || client->had_no_statistics ||
	    client->has_fallen)
		return false;
	/*
	 * If the ceilings show next to no work and nothing was closed, a read
	 * is needless. On xe it would also wake engines that have slept.
	 */
	if (clients->unread_percent < IDLE_PERCENT / 2.0 &&
	    !clients->uses.closes)
		return true;
	return holder->ran_ns <= slot->fresh_ns && !client->is_active &&
	       !(client->worked_ns &&
	         now_ns < client->worked_ns + WORKING_NS) &&
	       now_ns < slot->fresh_ns + LONGEST_SKIP_NS;
}

/*
 * Reads or skips each holder that this read has not yet visited. A client is
 * read through its user. Other holders matter only if that one is idle or gone.
 */
static void
visit_holders(struct clients *clients, bool only_users)
{
	EACH_HOLDER (holder, &clients->scan->holders) {
		struct slot *slot = slot_of(clients, holder);

		if (holder->visited_ns == clients->now_ns ||
		    (only_users && !holder->is_user) ||
		    (slot && slot->fresh_ns == clients->now_ns) ||
		    !device_has_number(clients->common.dev, holder->number))
			continue;
		holder->visited_ns = clients->now_ns;
		if (slot && slot->client.busiest == 0)
			holder_note_run(holder, clients->now_ns);
		else
			holder->ran_ns = clients->now_ns;
		if (!slot || !may_skip(clients, slot, holder))
			slot = read_holder(clients, holder, slot);
		if (slot)
			slot->seen_ns = clients->now_ns;
		else
			holder->generation = 0;
	}
}

static unsigned
count_missing(const struct clients *clients)
{
	unsigned missing = 0;

	for (size_t i = 0; i < clients->count; i++)
		missing += clients->slots[i].generation &&
		           clients->slots[i].seen_ns != clients->now_ns;
	return missing;
}

/*
 * Reads the known holders. Asks for a deep scan of /proc if they do not explain
 * the events: an open matches no new client, or a client left with no close.
 */
static void
find_and_read(struct clients *clients)
{
	const struct uses *uses = &clients->uses;
	size_t found;

	visit_holders(clients, true);
	visit_holders(clients, false);
	found = clients->tally.found;
	if (uses->held > found ||
	    uses->opens + count_missing(clients) > uses->closes + found)
		clients->unfound_ns = clients->now_ns;
	if (clients->unfound_ns &&
	    scan_deeply(clients->scan, clients->unfound_ns, clients->now_ns)) {
		clients->unfound_ns = 0;
		visit_holders(clients, false);
	}
}

/* The user of a shared fd is the oldest process that is no broker. */
static bool
has_better_claim(const struct holder *holder, const struct holder *user)
{
	if (holder->process.is_broker != user->process.is_broker)
		return user->process.is_broker;
	return holder->process.started < user->process.started;
}

/* Vacates the slots of clients that are gone, and finds the others' users. */
static void
settle_slots(struct clients *clients)
{
	for (size_t i = 0; i < clients->count; i++) {
		struct slot *slot = &clients->slots[i];

		slot->user = NULL;
		if (slot->generation && slot->seen_ns != clients->now_ns) {
			clients->tally.has_closed = true;
			slot->generation = 0;
		}
		if (slot->fresh_ns != clients->now_ns)
			slot->skipped_ns = clients->now_ns;
	}
	EACH_HOLDER (holder, &clients->scan->holders) {
		struct slot *slot = slot_of(clients, holder);

		if (slot &&
		    (!slot->user || has_better_claim(holder, slot->user)))
			slot->user = holder;
	}
}

/*
 * Adds a client's load to `sum`, and returns the load of the busiest engine.
 * fdinfo gives one sum for `capacity` engines, such as two for video, and the
 * busiest of them has at least their mean. A client whose load fits on one
 * engine is taken to be one stream, which keeps a single engine that busy.
 */
static double
add_load(struct sum *sum, double load, double capacity)
{
	sum->all += load;
	if (load <= 100 * FIT && load > sum->busiest)
		sum->busiest = load;
	return known_max(sum->all / capacity, sum->busiest);
}

/*
 * Adds a client to its process. `sums` holds the loads of that process's
 * clients so far, which works because a process's holders are adjacent.
 */
static void
add_to_process(struct clients *clients, struct processes *list,
               const struct slot *slot, struct sum sums[FDINFO_ENGINES])
{
	const struct client *client = &slot->client;
	pid_t pid = slot->user->process.pid;
	struct process *process;

	if (!list->count || list->each[list->count - 1].pid != pid) {
		COPY_STRING(processes_add(list, pid)->name,
		            holder_name(&clients->scan->holders, slot->user,
		                        clients->now_ns));
		memset(sums, 0, clients->common.engine_count * sizeof(*sums));
	}
	process = &list->each[list->count - 1];
	if (!isnan(client->busiest))
		process->busy = known_max(process->busy, 0);
	for (size_t i = 0; i < clients->common.engine_count; i++)
		if (client->load[i] > 0)
			process->busy = known_max(
				process->busy,
				add_load(&sums[i], client->load[i],
			                 clients->common.capacity[i]));
	process->busy = at_most(100, process->busy);
	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		process->memory[which] = known_sum(process->memory[which],
		                                   client->memory[which]);
}

/*
 * Sums the memory of all clients. Programs share their windows with the
 * compositor, which is known by its holding a card node. If the compositor is
 * visible, shared memory would count twice, so only the largest amount that one
 * process shares is counted.
 */
static double
sum_memory(const struct clients *clients)
{
	double all = UNKNOWN, shared = 0, largest = 0;
	bool sees_compositor = false;
	struct sharer {
		pid_t pid;
		double shared;
		bool holds_card, holds_device;
	} process = { 0 };

	EACH_HOLDER (holder, &clients->scan->holders) {
		const struct slot *slot = slot_of(clients, holder);
		const double *memory;
		double share;

		if (holder->process.pid != process.pid)
			process = (struct sharer){ .pid = holder->process.pid };
		process.holds_card |= major(holder->number) == DRM_MAJOR &&
		                      minor(holder->number) < CARD_MINORS;
		process.holds_device |=
			device_has_number(clients->common.dev, holder->number);
		sees_compositor |= process.holds_card && process.holds_device;
		if (!slot || slot->user != holder)
			continue;
		memory = slot->client.memory;
		share = at_most(known_max(memory[MEMORY_RESIDENT], 0),
		                known_max(memory[MEMORY_SHARED], 0));
		all = known_sum(all, memory[MEMORY_RESIDENT]);
		shared += share;
		process.shared += share;
		largest = known_max(largest, process.shared);
	}
	return sees_compositor ? all - shared + largest : all;
}

static void
add_up(struct clients *clients, struct reading *reading)
{
	struct sum sums[FDINFO_ENGINES] = { 0 }, of_process[FDINFO_ENGINES];
	const struct common *common = &clients->common;
	struct tally *tally = &clients->tally;
	double memory = clients->scan->holders.request->wants & WANT_MEMORY
	                        ? sum_memory(clients)
	                        : UNKNOWN;

	tally->engine_count = common->engine_count;
	memcpy(tally->engines, common->engines, sizeof(tally->engines));
	EACH_HOLDER (holder, &clients->scan->holders) {
		const struct slot *slot = slot_of(clients, holder);
		const struct client *client;

		if (!slot || !(holder->is_user = slot->user == holder))
			continue;
		client = &slot->client;
		tally->answered++;
		tally->counted += client->has_counters;
		tally->has_measured |= !isnan(client->busiest);
		tally->has_uncounted |= client->is_uncounted;
		tally->has_wrapped |= client->has_wrapped;
		reading->has_fallen |= client->has_fallen;
		for (size_t i = 0; i < common->engine_count; i++)
			if (!isnan(client->load[i]))
				tally->engines[i].busy =
					add_load(&sums[i], client->load[i],
				                 common->capacity[i]);
		if (clients->scan->holders.request->wants & WANT_PROCESSES)
			add_to_process(clients, &reading->processes, slot,
			               of_process);
	}
	clients->has_memory |= !isnan(memory);
	if (clients->has_memory &&
	    (tally->answered || clients->scan->scope.is_whole))
		reading->value[VALUE_MEM] = known_sum(memory, 0);
}

struct tally
clients_read(struct clients *clients, struct reading *reading, double ceiling)
{
	struct common *common = &clients->common;
	struct tally *tally = &clients->tally;

	*tally = (struct tally){ .has_closed = clients->uses.closes };
	common->opened_ns = clients->uses.opens ? clients->now_ns : 0;
	common->has_too_many = false;
	clients->now_ns = reading->to_ns;
	if (!reading->has_baseline)
		common->slept_ns = clients->now_ns;
	/* Ceilings are summed, so that even slight work is read in the end. */
	clients->unread_percent += ceiling;

	find_and_read(clients);
	settle_slots(clients);
	add_up(clients, reading);

	if (!(clients->unread_percent < IDLE_PERCENT / 2.0))
		clients->unread_percent = 0;
	clients->uses = (struct uses){ 0 };
	tally->has_unfound = clients->unfound_ns;
	if (common->has_too_many)
		tally->error = E2BIG;
	return *tally;
}

bool
clients_may_exist(const struct clients *clients)
{
	for (size_t i = 0; i < clients->count; i++)
		if (clients->slots[i].generation)
			return true;
	/* After an open, a read searches, and reads what it finds. */
	return clients->uses.opens || clients->unfound_ns ||
	       holders_any(&clients->scan->holders, clients->common.dev, 0);
}
