/* The programs that use one device, and the sum of their counters. */
#pragma once

#include "client.h"
#include "scan.h"

/* The result of reading all of a device's clients. */
struct tally {
	size_t answered, counted; /* fds read; clients that have counters */
	size_t found;             /* new clients */
	/* Some client has a load; some client may have worked but has none. */
	bool has_measured, has_uncounted;
	bool has_closed;  /* a client has gone, with its last work unread */
	bool has_late;    /* a skipped client had worked */
	bool has_wrapped; /* a total has started anew */
	bool has_unfound; /* an open is not yet explained */
	int error;        /* errno, if a client could not be read */
	size_t engine_count;
	struct engine engines[FDINFO_ENGINES]; /* a load may be above 100 */
};

/* Set `scan` and `common.dev`, zero all else, and free `slots` in the end. */
struct clients {
	struct scan *scan;
	struct common common;
	struct uses uses; /* the caller adds opens and closes to this */
	/* The other fields are private to clients.c. */
	struct slot *slots;
	size_t count, room;
	uint64_t now_ns;       /* of the last read */
	uint64_t unfound_ns;   /* of an open that is unexplained; or 0 */
	double unread_percent; /* the most work that skips may have hidden */
	bool has_memory;       /* some client has shown a figure for memory */
	struct tally tally;
};

/* False if clients_read is sure to read no fdinfo. */
bool clients_may_exist(const struct clients *clients);
/*
 * Gives the reading its processes and memory. It follows a scan_update.
 * `ceiling` is the most that the load can have been since the last read.
 */
struct tally clients_read(struct clients *clients, struct reading *reading,
                          double ceiling);
