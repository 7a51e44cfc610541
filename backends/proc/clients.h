/*
 * A device's clients. A client is one open of a node, which dup, fork and
 * sockets can put behind many holders. It is read and counted once, at the
 * holder that owns it. Each open is held against the clients that are found,
 * and what is left over is searched for.
 */
#pragma once

#include "backends/reading.h"
#include "client.h"
#include "scan.h"

/* Set the first three, and zero the rest. */
struct clients {
	const struct device *dev;
	const struct devices *devices;
	struct scan *scan;
	struct slot *slots;
	size_t count, room;
	unsigned round;
	uint64_t wants;
	bool has_memory;
	struct engine_set engines;
	struct gap gap;
	struct uses uses; /* since the last read */
	unsigned owed;    /* opens that the last read could not explain */
	bool was_suspected;
	uint64_t searched_ns;
};

/* What a reading of them all came to. */
struct tally {
	size_t answered, counted; /* fds read; those that tell of load */
	bool has_measured, has_uncounted; /* clients with a load; without */
	bool has_closed, has_late;
	unsigned found;              /* new clients */
	int error;                   /* errno of one that could not be read */
	double load[FDINFO_ENGINES]; /* in the order of `engines` */
};

/* These three tell of what has happened since the last read. */
void clients_saw_uses(struct clients *clients, struct uses uses);
void clients_saw_sleep(struct clients *clients);
void clients_saw_idleness(struct clients *clients);
/* Whether the device may be doing work that they do not explain. */
void clients_suspect(struct clients *clients, bool has_unseen_work);
/* Whether there is any. It reads no fdinfo. */
bool clients_exist(struct clients *clients, uint64_t now_ns);
/*
 * Gives the reading its processes and memory. With `sees_all`, no client at all
 * means no memory in use.
 */
struct tally clients_read(struct clients *clients, struct reading *reading,
                          bool sees_all, uint64_t now_ns);
/* Does not use `dev`, which may have been freed. */
void clients_finish(struct clients *clients);
