/*
 * A client is one open of a device's node, and a holder is one fd of one
 * process on it. dup, fork and sockets can put a client behind many holders. It
 * is read and counted once, at the holder that owns it.
 *
 * Each open that inotify reports is held against the new clients that a read
 * finds, and what is left over is a cause for scan.c to search.
 *
 * Most clients are idle, and to read one is costly. Work starts with a holder
 * running, which its CPU clock tells, so an idle client is skipped until then.
 * But a long job may be counted only at its end. So a skipped client is still
 * read ever more rarely, and never not at all.
 */
#include <errno.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "backends/fs.h"
#include "backends/stall.h"
#include "backends/trace.h"
#include "clients.h"
#include "name.h"

#define MOST_KEPT 512  /* fdinfo files; each costs the kernel a page */
#define OTHER_FILES 64 /* that the rest of gpubar may have open */
#define HOLDER_PATH_SIZE 64
#define SLOW_READ_NS (2 * MS)
#define FIT 1.1 /* a job may have been counted ahead of its end */
#define WORKING_NS (10 * SECOND) /* after work, a client is always read */
#define MEMORY_NS (5 * SECOND)
#define NAME_NS (10 * SECOND)
#define LONGEST_SKIP_NS (300 * SECOND)
#define LONGEST_WARY_SKIP_NS (8 * SECOND)

struct holder {
	struct process_facts process;
	pid_t thread;
	clockid_t clock;
	struct gpu_fd at;
	char name[PROGRAM_SIZE];
	uint64_t named_ns, worked_ns;
	uint64_t cpu_ns; /* of its process, when that was last asked */
	int file;        /* its fdinfo, if that is kept open */
	uint64_t inode;  /* as its fdinfo gives it */
	/* The client's slot. A later generation means that it is gone. */
	const struct clients *table;
	uint32_t slot, generation;
	unsigned round; /* in which it was read; 0 if only sighted */
	bool owns, is_gone;
};

struct client {
	uint32_t generation;
	bool is_used;
	uint64_t id;
	unsigned round;       /* in which it was last read or skipped */
	struct holder *owner; /* only while owners are chosen */
	/* When it was read, skipped, seen to run and seen to work; or 0. */
	uint64_t read_ns, skipped_ns, ran_ns, worked_ns;
	bool is_active; /* it has buffers that the device is using */
	bool has_counters;
	bool had_no_statistics;
	double busiest; /* UNKNOWN until it has been read twice */
	double memory[MEMORY_COUNT];
	/* These two are in the order of the device's engines. */
	struct counter counters[FDINFO_ENGINES];
	double load[FDINFO_ENGINES];
};

struct census {
	const struct request *request;
	const struct devices *devices;
	struct watch *watch;
	struct scan *scan;
	const struct scope *scope; /* NULL until the first sweep */
	struct names names;
	struct holder *holders; /* in order of pid and fd */
	size_t count, room, kept_count, kept_limit;
	uint64_t now_ns, all_pinned_until_ns;
};

struct clients {
	struct search search; /* first, so that `take` can find the rest */
	struct census *census;
	const struct device *dev;
	struct client *each;
	size_t count, room;
	size_t engine_count;
	struct engine engines[FDINFO_ENGINES];
	double ticks_per_ns; /* of the clock in the counters; 0 until learnt */
	bool has_memory;

	/* What has happened since the last read. */
	struct uses uses;
	double ceiling;        /* UNKNOWN if none was read */
	double unread_percent; /* the ceilings' sum since the last full read */
	enum check check;
	uint64_t check_ns; /* the read since which the check has stood */

	/* The causes that a search has yet to settle. */
	uint64_t unfound_ns; /* of an open, or 0 */
	bool has_unseen_work;
	bool has_unlisted; /* there was an open since the holders were listed */

	unsigned round, open_round; /* the last; and the last with an open */
	uint64_t wants, read_ns, slept_ns;
	struct tally tally;
	bool is_owed; /* the last search did not explain an open */
	bool has_holder_run;
};

#define EACH_HOLDER(each, census)                                              \
	for (struct holder * (each) = (census)->holders;                       \
	     (each) < (census)->holders + (census)->count; (each)++)

/* Holders, and the cache of their fdinfo files. */

static void
close_fdinfo(struct census *census, struct holder *holder)
{
	census->kept_count -= holder->file > 0;
	fs_close(&holder->file);
}

/* Within procfs; or for the trace, from the root and by the process alone. */
static const char *
holder_path(char path[HOLDER_PATH_SIZE], const struct holder *holder,
            const char *folder, bool is_traced)
{
	print_at(path, HOLDER_PATH_SIZE, 0, "%s%d", is_traced ? "/proc/" : "",
	         holder->process.pid);
	if (holder->thread && !is_traced)
		print_at(path, HOLDER_PATH_SIZE, strlen(path), "/task/%d",
		         holder->thread);
	print_at(path, HOLDER_PATH_SIZE, strlen(path), "/%s/%d", folder,
	         holder->at.fd);
	return path;
}

static void
add_holder(struct census *census, const struct holder *found)
{
	char path[HOLDER_PATH_SIZE];
	struct holder *holder;
	size_t at = census->count;

	census->holders = reserve(census->holders, &census->room, at + 1,
	                          sizeof(*holder));
	while (at &&
	       (census->holders[at - 1].process.pid > found->process.pid ||
	        (census->holders[at - 1].process.pid == found->process.pid &&
	         census->holders[at - 1].at.fd >= found->at.fd)))
		at--;
	holder = &census->holders[at];
	if (at == census->count || holder->process.pid != found->process.pid ||
	    holder->at.fd != found->at.fd) {
		memmove(holder + 1, holder,
		        (census->count++ - at) * sizeof(*holder));
	} else if (holder->process.started != found->process.started ||
	           holder->thread != found->thread ||
	           holder->at.number != found->at.number) {
		close_fdinfo(census, holder);
	} else {
		holder->process = found->process;
		holder->is_gone = false;
		holder->round = 0;
		return;
	}
	*holder = *found;
	trace_note("holder", holder_path(path, holder, "fd", true),
	           " %u:%u %llu %d", major(holder->at.number),
	           minor(holder->at.number),
	           (unsigned long long)holder->process.started,
	           holder->process.is_broker);
}

static void
take_sighting(struct search *search, const struct sighting *sighting)
{
	struct census *census = ((struct clients *)search)->census;
	struct holder found = { .thread = sighting->thread,
		                .clock = sighting->clock };

	EACH_HOLDER (holder, census)
		holder->is_gone |= holder->process.pid == sighting->pid;
	if (sighting->count)
		found.process =
			process_describe(census->request, sighting->pid);
	for (size_t i = 0; i < sighting->count; i++) {
		found.at = sighting->fds[i];
		add_holder(census, &found);
	}
}

static void
prune_holders(struct census *census)
{
	char path[HOLDER_PATH_SIZE];
	size_t kept = 0;

	EACH_HOLDER (holder, census) {
		if (holder->is_gone) {
			close_fdinfo(census, holder);
			trace_note("fail",
			           holder_path(path, holder, "fd", true), " %d",
			           ENOENT);
		} else if (holder != &census->holders[kept++]) {
			census->holders[kept - 1] = *holder;
		}
	}
	census->count = kept;
}

/* Checks that the fd is still on its node, without reading its fdinfo. */
static bool
is_still_open(const struct census *census, struct holder *holder)
{
	char path[HOLDER_PATH_SIZE];
	dev_t number;

	fs_node(scan_folder(census->scan),
	        holder_path(path, holder, "fd", false), &number);
	holder->is_gone |= number != holder->at.number;
	return !holder->is_gone;
}

/* A process that has run may have changed its program or its title. */
static const char *
holder_name(struct census *census, struct holder *holder, uint64_t ran_ns)
{
	if (holder->named_ns && (ran_ns <= holder->named_ns ||
	                         census->now_ns < holder->named_ns + NAME_NS))
		return holder->name;
	if (holder->named_ns)
		holder->process =
			process_describe(census->request, holder->process.pid);
	COPY_STRING(holder->name, process_name(&census->names, census->request,
	                                       &holder->process));
	holder->named_ns = census->now_ns;
	return holder->name;
}

static bool
is_recent(uint64_t worked_ns, uint64_t now_ns)
{
	return worked_ns && worked_ns + WORKING_NS > now_ns;
}

/* A working holder may take the place of the one that worked least recently. */
static bool
make_room(struct census *census, const struct holder *holder)
{
	struct holder *oldest = NULL;

	if (!scan_is_live(census->scan))
		return false;
	if (census->kept_count < census->kept_limit)
		return true;
	if (!is_recent(holder->worked_ns, census->now_ns) ||
	    census->now_ns < census->all_pinned_until_ns)
		return false;
	EACH_HOLDER (other, census)
		if (other->file &&
		    (!oldest || other->worked_ns < oldest->worked_ns))
			oldest = other;
	if (!oldest || is_recent(oldest->worked_ns, census->now_ns)) {
		census->all_pinned_until_ns = census->now_ns + SECOND;
		return false;
	}
	close_fdinfo(census, oldest);
	return true;
}

/* Gives the fdinfo and the time of reading. Returns 0 or an errno. */
static int
read_fdinfo(struct census *census, struct holder *holder,
            char text[FDINFO_SIZE + 1], uint64_t *read_ns)
{
	char path[HOLDER_PATH_SIZE];
	int file = holder->file
	                   ? holder->file
	                   : fs_open(scan_folder(census->scan),
	                             holder_path(path, holder, "fdinfo", false),
	                             0);
	ssize_t length = file;

	/*
	 * If gpubar lost the CPU meanwhile, the read's time is not known.
	 * Cycles carry their own clock, and xe's second read could block as
	 * long again.
	 */
	for (int tries = 0; tries < 2; tries++) {
		uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
		struct call call = stall_begin(holder->file ? 0 : file);

		if (file >= 0 &&
		    (length = pread(file, text, FDINFO_SIZE + 1, 0)) < 0)
			length = -errno;
		stall_end(call);
		*read_ns = clock_ns(CLOCK_MONOTONIC);
		length = length > FDINFO_SIZE ? -EFBIG : length;
		text[length < 0 ? 0 : length] = '\0';
		if (length < 0 || *read_ns - start_ns < SLOW_READ_NS ||
		    strstr(text, "drm-total-cycles-"))
			break;
	}
	if (!holder->file && length >= 0 && make_room(census, holder)) {
		holder->file = file;
		census->kept_count++;
	} else if (!holder->file) {
		fs_close(&file);
	}
	if (trace_is_on())
		trace_read(*read_ns, holder_path(path, holder, "fdinfo", true),
		           text, length);
	return length < 0 ? (int)-length : 0;
}

/* One client, from one fdinfo to the next. */

static bool
wants_memory(const struct clients *clients)
{
	return clients->census->request->wants & (WANT_MEMORY | WANT_PROCESSES);
}

/* The engine's place among the device's, or -1. */
static int
engine_index(struct clients *clients, struct span name)
{
	struct engine engine;

	for (size_t i = 0; i < clients->engine_count; i++)
		if (span_is(name, clients->engines[i].name))
			return (int)i;
	if (!engine_init(&engine, name.start, name.length,
	                 clients->dev->is.kind))
		return -1;
	if (clients->engine_count == FDINFO_ENGINES) {
		clients->tally.error = E2BIG;
		return -1;
	}
	clients->engines[clients->engine_count] = engine;
	return (int)clients->engine_count++;
}

/*
 * A counter's own clock is no use across a sleep, nor before its first read. So
 * many `ticks` then stand in for it, unless they are 0.
 */
static double
advance_counter(struct counter *last, struct counter now, double capacity,
                double ticks)
{
	double load;

	/* More than fits is a history: to cap it would show a false 100. */
	if (!(ticks > 0) ||
	    (!last->clock && (double)now.busy > ticks * capacity * FIT))
		return counter_advance(last, now) / capacity;
	last->clock = 1;
	load = counter_advance(
		last, (struct counter){ now.busy, 1 + (uint64_t)ticks });
	last->clock = now.clock;
	return load / capacity;
}

/* Returns whether any counter has ever moved. */
static bool
advance_engines(struct clients *clients, struct client *client,
                const struct fdinfo *info, uint64_t read_ns)
{
	/* amdgpu leaves an engine's key out while its total is 0. */
	bool hides_idle = clients->dev->driver->traits & HIDES_IDLE_ENGINES;
	bool from_zero =
		client->read_ns
			? hides_idle
			: clients->read_ns && clients->open_round &&
				  clients->round - clients->open_round <= 1;
	bool has_slept = clients->slept_ns > client->read_ns,
	     has_history = false;
	double elapsed_ns =
		(double)(read_ns - (client->read_ns ? client->read_ns
	                                            : clients->read_ns));

	client->busiest =
		hides_idle && from_zero && !info->engine_count ? 0 : UNKNOWN;
	client->has_counters = hides_idle;
	for (size_t i = 0; i < FDINFO_ENGINES; i++)
		client->load[i] = UNKNOWN;
	for (const struct fdinfo_entry *engine = info->engines;
	     engine < info->engines + info->engine_count; engine++) {
		struct counter now, *last;
		double ticks = 0;
		int at;

		if (!fdinfo_counter(engine, read_ns, &now) ||
		    (at = engine_index(clients, engine->name)) < 0)
			continue;
		last = &client->counters[at];
		if (last->clock ? has_slept : from_zero)
			ticks = elapsed_ns * (now.clock == read_ns
			                              ? 1
			                              : clients->ticks_per_ns);
		else if (last->clock && now.clock > last->clock &&
		         now.clock != read_ns && elapsed_ns > 0)
			clients->ticks_per_ns =
				(double)(now.clock - last->clock) / elapsed_ns;
		client->load[at] = advance_counter(
			last, now, fdinfo_capacity(engine), ticks);
		client->busiest = known_max(client->busiest, client->load[at]);
		client->has_counters = true;
		has_history |= now.busy > 0;
	}
	return has_history;
}

static void
take_memory(const struct clients *clients, struct client *client,
            const struct fdinfo *info)
{
	client->is_active = false;
	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		client->memory[which] = UNKNOWN;
	for (const struct fdinfo_entry *region = info->regions;
	     region < info->regions + info->region_count; region++) {
		client->is_active |= region->value[MEMORY_ACTIVE] > 0;
		if (!wants_memory(clients) ||
		    !region_counts(region->name.start, region->name.length,
		                   clients->dev->is.kind))
			continue;
		for (enum memory which = 0; which < MEMORY_COUNT; which++)
			client->memory[which] =
				known_sum(client->memory[which],
			                  fdinfo_memory(region, which));
	}
}

/* Work that is found after a skip is all new, if a holder has just run. */
static void
end_skip(struct client *client, uint64_t read_ns, struct tally *tally)
{
	double scale = (double)(read_ns - client->read_ns) /
	               (double)(read_ns - client->skipped_ns);

	if (client->ran_ns <= client->read_ns) {
		tally->has_late |= client->busiest > 0;
	} else if (read_ns > client->skipped_ns) {
		client->busiest *= scale;
		for (size_t i = 0; i < FDINFO_ENGINES; i++)
			client->load[i] *= scale;
	}
}

static void
advance(struct clients *clients, struct client *client,
        const struct fdinfo *info, uint64_t read_ns)
{
	struct tally *tally = &clients->tally;
	bool has_history;

	/* A driver that could not take its lock prints no statistics, once. */
	client->had_no_statistics = client->read_ns && !info->has_statistics &&
	                            !client->had_no_statistics;
	if (client->had_no_statistics)
		return;
	has_history = advance_engines(clients, client, info, read_ns) ||
	              client->read_ns;
	take_memory(clients, client, info);
	if (client->skipped_ns > client->read_ns)
		end_skip(client, read_ns, tally);
	tally->found += !client->read_ns;
	tally->has_uncounted |= isnan(client->busiest) && has_history;
	if (client->busiest > 0)
		client->worked_ns = read_ns;
	if (client->busiest > 0 || !client->read_ns)
		client->ran_ns = read_ns;
	client->read_ns = read_ns;
}

/* One unexplained sample may be of a job that has ended, so two are needed. */
static bool
is_unexplained(const struct clients *clients)
{
	return clients->check == UNEXPLAINED &&
	       clients->check_ns < clients->read_ns;
}

static bool
may_skip(const struct clients *clients, const struct client *client,
         bool was_idle)
{
	uint64_t now_ns = clients->census->now_ns,
		 unread_ns = now_ns - client->read_ns;
	bool has_run = client->ran_ns > client->read_ns;

	if (client->busiest != 0 || client->had_no_statistics ||
	    now_ns < client->read_ns)
		return false;
	/* xe's fdinfo wakes the GT, so only memory is worth a read. */
	if (was_idle)
		return !(wants_memory(clients) && has_run &&
		         unread_ns >= MEMORY_NS);
	return !has_run && !client->is_active &&
	       !is_recent(client->worked_ns, now_ns) &&
	       unread_ns < 3 * (client->read_ns - client->ran_ns) &&
	       unread_ns <
	               (clients->check == UNCHECKED || is_unexplained(clients)
	                        ? LONGEST_WARY_SKIP_NS
	                        : LONGEST_SKIP_NS);
}

/* A device's clients. */

static struct client *
client_of(const struct clients *clients, const struct holder *holder)
{
	if (holder->table != clients ||
	    clients->each[holder->slot].generation != holder->generation)
		return NULL;
	return &clients->each[holder->slot];
}

static struct client *
claim_slot(struct clients *clients, struct holder *holder, uint64_t id)
{
	size_t at = 0, vacant = clients->count;

	for (; at < clients->count; at++) {
		if (clients->each[at].is_used && clients->each[at].id == id)
			break;
		if (!clients->each[at].is_used && vacant == clients->count)
			vacant = at;
	}
	if (at == clients->count) {
		uint32_t generation =
			vacant < at ? clients->each[vacant].generation : 0;

		clients->count += vacant == at;
		clients->each = reserve(clients->each, &clients->room,
		                        clients->count, sizeof(struct client));
		clients->each[at = vacant] =
			(struct client){ generation, .is_used = true,
			                 .id = id };
	}
	holder->table = clients;
	holder->slot = (uint32_t)at;
	holder->generation = clients->each[at].generation;
	return &clients->each[at];
}

static void
read_holder(struct clients *clients, struct holder *holder, bool check_first)
{
	struct client *client = client_of(clients, holder);
	struct tally *tally = &clients->tally;
	char text[FDINFO_SIZE + 1];
	struct fdinfo info;
	uint64_t read_ns;
	int error;

	holder->round = clients->round;
	for (bool is_retry = false;; is_retry = true) {
		if ((check_first || is_retry) &&
		    !is_still_open(clients->census, holder))
			return;
		error = read_fdinfo(clients->census, holder, text, &read_ns);
		fdinfo_parse(&info, text, wants_memory(clients));
		error = info.too_many ? E2BIG : error;
		/* A kept fdinfo describes whatever has the fd's number now. */
		if (is_retry ||
		    (!error &&
		     (!holder->inode || holder->inode == info.inode) &&
		     (!client ||
		      (info.is_client && info.client_id == client->id))))
			break;
		client = NULL;
		holder->table = NULL;
		close_fdinfo(clients->census, holder);
	}
	if (error) {
		tally->error = error;
		return;
	}
	/* An fd explains an open even if its driver lists no clients. */
	tally->found += !info.is_client && !holder->inode;
	holder->inode = info.inode;
	tally->answered++;
	if (!info.is_client)
		return;
	if (!client)
		client = claim_slot(clients, holder, info.client_id);
	if (client->round != clients->round ||
	    client->skipped_ns > client->read_ns)
		advance(clients, client, &info, read_ns);
	client->round = clients->round;
	holder->worked_ns = client->worked_ns;
	tally->counted += client->has_counters;
	tally->has_measured |= !isnan(client->busiest);
}

/* Reads each client at its owner, or with `anywhere` at any fd that it has. */
static void
read_holders(struct clients *clients, bool anywhere)
{
	const struct devices *devices = clients->census->devices;
	bool check_first = false;

	/* Any fd may since have come to name a device that its fdinfo wakes. */
	for (size_t i = 0; i < devices->count; i++)
		check_first |= devices->each[i] != clients->dev &&
		               devices->each[i]->driver->traits & FDINFO_WAKES;
	EACH_HOLDER (holder, clients->census) {
		const struct client *client = client_of(clients, holder);

		if (holder->is_gone || holder->round == clients->round)
			continue;
		if (client ? !holder->round ||
		                     (client->round != clients->round &&
		                      (anywhere || holder->owns))
		           : device_has_number(clients->dev, holder->at.number))
			read_holder(clients, holder, check_first);
	}
}

/* Notes which idle clients have a holder that has run. */
static void
note_runs(struct clients *clients)
{
	uint64_t now_ns = clients->census->now_ns, cpu_ns = 0;
	char path[HOLDER_PATH_SIZE];
	pid_t pid = 0;

	clients->has_holder_run = false;
	EACH_HOLDER (holder, clients->census) {
		struct client *client = client_of(clients, holder);

		if (!client || is_recent(client->worked_ns, now_ns))
			continue;
		if (holder->process.pid != pid)
			cpu_ns = holder->clock ? clock_ns(holder->clock) : 0;
		pid = holder->process.pid;
		if (cpu_ns && cpu_ns == holder->cpu_ns)
			continue;
		client->ran_ns = now_ns;
		clients->has_holder_run |= holder->cpu_ns != 0;
		holder->cpu_ns = cpu_ns;
		if (trace_is_on()) {
			PRINT(path, "proc/%d/cpu", pid);
			trace_numbers(path, 0, &cpu_ns, sizeof(cpu_ns), 1);
		}
	}
}

static void
skip_idle(struct clients *clients)
{
	struct tally *tally = &clients->tally;
	bool was_idle;

	/* Small shares add up, so that no work is put off for long. */
	clients->unread_percent += clients->ceiling;
	if (!(was_idle = clients->unread_percent < IDLE_PERCENT / 2.0))
		clients->unread_percent = 0;
	EACH_HOLDER (holder, clients->census) {
		struct client *client = client_of(clients, holder);

		/* Only a read tells which client a close has ended. */
		if (!client || !holder->owns || holder->is_gone ||
		    !may_skip(clients, client,
		              was_idle && !clients->uses.closes))
			continue;
		client->round = clients->round;
		client->skipped_ns = clients->census->now_ns;
		tally->has_measured = true;
		tally->answered++;
		tally->counted++;
	}
}

/*
 * A client comes with an open, and goes with a close; one that has gone without
 * a close lives on in another process. But a close may be of an open that was
 * never seen, so it does not cancel an open that comes after it.
 */
static void
find_cause(struct clients *clients)
{
	const struct uses *uses = &clients->uses;
	int found = (int)clients->tally.found, lost = 0, lasting;
	struct search *search = &clients->search;

	for (size_t i = 0; i < clients->count; i++)
		lost += clients->each[i].is_used &&
		        clients->each[i].round != clients->round;
	lasting = (int)known_max(uses->held,
	                         (int)uses->opens + lost - (int)uses->closes);
	search->since_ns = clients->census->now_ns;
	search->cause =
		lost || clients->has_holder_run ? MAY_HAVE_FORKED : NO_CAUSE;
	if (lasting + (clients->unfound_ns != 0) > found) {
		search->cause = HAS_OPENED;
		search->since_ns = lasting > found ? search->since_ns
		                                   : clients->unfound_ns;
	} else if ((int)uses->opens + clients->is_owed > found ||
	           uses->were_lost) {
		search->cause = MAY_HAVE_OPENED;
	} else if (clients->has_unseen_work && is_unexplained(clients)) {
		search->cause = UNSEEN_WORK;
		search->since_ns = clients->check_ns;
	}
}

static void
take_and_read(struct search *search, const struct sighting *sighting)
{
	take_sighting(search, sighting);
	read_holders((struct clients *)search, true);
	find_cause((struct clients *)search);
}

static void
search_for_clients(struct clients *clients)
{
	struct search *search = &clients->search;
	bool is_done;

	find_cause(clients);
	search->take = take_and_read;
	is_done = !search->cause || scan_search(clients->census->scan, search);
	clients->unfound_ns =
		search->cause == HAS_OPENED && !is_done ? search->since_ns : 0;
	if (search->cause == UNSEEN_WORK && is_done)
		clients->has_unseen_work = false;
	/* An open is announced before its fd exists, so it counts once more. */
	clients->is_owed = search->cause == HAS_OPENED;
	clients->tally.has_unfound = clients->unfound_ns;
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
choose_owners(struct clients *clients)
{
	for (struct client *client = clients->each;
	     client < clients->each + clients->count; client++) {
		client->owner = NULL;
		if (client->is_used && client->round != clients->round) {
			clients->tally.has_closed = true;
			client->is_used = false;
			client->generation++;
		}
	}
	EACH_HOLDER (holder, clients->census) {
		struct client *client = client_of(clients, holder);

		if (client &&
		    (!client->owner || has_better_claim(holder, client->owner)))
			client->owner = holder;
	}
}

/* `load` is that of the process's engines so far. */
static void
add_to_process(const struct clients *clients, struct reading *reading,
               const struct client *client, double load[FDINFO_ENGINES])
{
	pid_t pid = client->owner->process.pid;
	struct process *process;

	/* A process's holders are adjacent. */
	if (!reading->processes.count ||
	    reading->processes.each[reading->processes.count - 1].pid != pid) {
		COPY_STRING(processes_add(&reading->processes, pid)->name,
		            holder_name(clients->census, client->owner,
		                        client->ran_ns));
		memset(load, 0, clients->engine_count * sizeof(*load));
	}
	process = &reading->processes.each[reading->processes.count - 1];
	if (!isnan(client->busiest))
		process->busy = known_max(process->busy, 0);
	for (size_t i = 0; i < clients->engine_count; i++) {
		if (client->load[i] > 0) {
			load[i] = at_most(100, load[i] + client->load[i]);
			process->busy = known_max(process->busy, load[i]);
		}
	}
	for (enum memory which = 0; which < MEMORY_COUNT; which++)
		process->memory[which] = known_sum(process->memory[which],
		                                   client->memory[which]);
}

static void
add_up(struct clients *clients, struct reading *reading)
{
	double process_load[FDINFO_ENGINES] = { 0 }, memory = UNKNOWN;
	struct census *census = clients->census;
	struct tally *tally = &clients->tally;

	EACH_HOLDER (holder, census) {
		const struct client *client = client_of(clients, holder);

		if (!client)
			continue;
		if (!(holder->owns = client->owner == holder)) {
			close_fdinfo(census, holder);
			continue;
		}
		for (size_t i = 0; i < clients->engine_count; i++)
			tally->load[i] =
				known_sum(tally->load[i], client->load[i]);
		memory = known_sum(memory, client->memory[MEMORY_RESIDENT]);
		if (census->request->wants & WANT_PROCESSES)
			add_to_process(clients, reading, client, process_load);
	}
	tally->engine_count = clients->engine_count;
	clients->has_memory |= !isnan(memory);
	if (clients->has_memory && (tally->answered || census->scope->is_whole))
		reading->value[VALUE_MEM] = known_sum(memory, 0);
}

struct tally
clients_read(struct clients *clients, struct reading *reading, bool has_slept)
{
	struct census *census = clients->census;

	clients->round++;
	clients->open_round =
		clients->uses.opens ? clients->round : clients->open_round;
	clients->slept_ns = has_slept ? census->now_ns : clients->slept_ns;
	clients->tally = (struct tally){ .has_closed = clients->uses.closes,
		                         .engines = clients->engines };
	note_runs(clients);
	/* A toggle may want more of each client than its last read took. */
	if (clients->wants == census->request->wants)
		skip_idle(clients);
	read_holders(clients, false);
	read_holders(clients, true);
	search_for_clients(clients);
	prune_holders(census);
	choose_owners(clients);
	add_up(clients, reading);

	clients->wants = census->request->wants;
	clients->read_ns = census->now_ns;
	clients->uses = (struct uses){ 0 };
	clients->ceiling = UNKNOWN;
	return clients->tally;
}

void
clients_saw_uses(struct clients *clients, struct uses uses)
{
	uses_add(&clients->uses, uses);
	clients->has_unlisted |= uses.opens > 0;
}

void
clients_saw_ceiling(struct clients *clients, double percent)
{
	clients->ceiling = percent;
}

void
clients_saw_check(struct clients *clients, enum check check)
{
	if (check == clients->check)
		return;
	clients->check = check;
	clients->check_ns = clients->read_ns;
	clients->has_unseen_work = check == UNEXPLAINED;
}

const struct scope *
clients_sweep(struct clients *clients, uint64_t now_ns)
{
	struct census *census = clients->census;

	if (!census->scope)
		watch_count_opens(census->watch);
	else if (now_ns == census->now_ns)
		return census->scope;
	census->now_ns = now_ns;
	clients->search = (struct search){ NO_CAUSE, now_ns, take_sighting };
	census->scope = scan_sweep(census->scan, &clients->search, now_ns);
	prune_holders(census);
	return census->scope;
}

bool
clients_may_exist(const struct clients *clients)
{
	EACH_HOLDER (holder, clients->census)
		if (device_has_number(clients->dev, holder->at.number))
			return true;
	for (size_t i = 0; i < clients->count; i++)
		if (clients->each[i].is_used)
			return true;
	/* With a cause, a read searches, and reads what it finds. */
	return clients->uses.opens || clients->uses.were_lost ||
	       clients->is_owed || clients->has_unseen_work;
}

bool
clients_list_holders(struct clients *clients, dev_t node,
                     struct processes *list, uint64_t now_ns)
{
	struct census *census = clients->census;
	bool has_other = false;
	pid_t last = 0;

	clients_sweep(clients, now_ns);
	/* A read of the clients would have searched already. */
	if (clients->has_unlisted && clients->read_ns != now_ns) {
		clients->search = (struct search){ MAY_HAVE_OPENED, now_ns,
			                           take_sighting };
		scan_search(census->scan, &clients->search);
	}
	clients->has_unlisted = false;
	EACH_HOLDER (holder, census) {
		bool is_on_it = node && major(holder->at.number) == NVIDIA_MAJOR
		                        ? holder->at.number == node
		                        : device_has_number(clients->dev,
		                                            holder->at.number);

		if (holder->process.pid == last || !is_on_it ||
		    !is_still_open(census, holder))
			continue;
		last = holder->process.pid;
		has_other |= !holder->process.is_gpubar;
		if (list && !holder->process.is_gpubar)
			COPY_STRING(processes_add(list, last)->name,
			            holder_name(census, holder, 0));
	}
	return has_other;
}

void
clients_name(struct clients *clients, struct process *process)
{
	struct census *census = clients->census;
	struct process_facts facts =
		process_describe(census->request, process->pid);

	COPY_STRING(process->name,
	            process_name(&census->names, census->request, &facts));
}

struct census *
census_create(const struct request *request, const struct devices *devices,
              struct watch *watch)
{
	struct census *census = must(calloc(1, sizeof(*census)));
	struct rlimit limit = { 0 };
	size_t kept_limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	kept_limit = (size_t)at_most(
		MOST_KEPT,
		known_max(0, (double)limit.rlim_cur - OTHER_FILES) / 2);
	*census = (struct census){ request, devices, watch,
		                   scan_create(request, kept_limit / 2),
		                   .kept_limit = kept_limit };
	return census;
}

struct clients *
clients_create(struct census *census, const struct device *dev)
{
	struct clients *clients = must(calloc(1, sizeof(*clients)));

	clients->census = census;
	clients->dev = dev;
	clients->ceiling = UNKNOWN;
	return clients;
}

void
clients_destroy(struct clients *clients)
{
	EACH_HOLDER (holder, clients->census) {
		if (holder->table == clients) {
			close_fdinfo(clients->census, holder);
			holder->table = NULL;
			holder->inode = holder->round = 0;
		}
	}
	free(clients->each);
	free(clients);
}
