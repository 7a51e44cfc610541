/*
 * From processes to load. discover.c finds the fds that are open on GPU nodes,
 * holders.c keeps and reads them, clients.c counts each client behind them
 * once, and usage.c adds the clients up.
 */
#ifndef CLIENTS_H
#define CLIENTS_H

#include "backend.h"

/* Names a client's slot. Once the slot is reused, it names nothing. */
struct handle {
	uint32_t slot, generation;
};

/* One fd of one process, open on a GPU's node. */
struct holder {
	pid_t pid;
	int fd;
	dev_t number;     /* the node's */
	uint64_t started; /* when the process did, in clock ticks */
	char name[NAME_SIZE];
	bool is_broker; /* init or a seat manager, holding it for another */
	bool gone;
	bool verified; /* its client was read since its process was scanned */
	bool owns;     /* its client is read here, and charged here */
	unsigned round;
	int file; /* its fdinfo, if that is kept open */
	uint64_t active_ns, inode;
	struct handle client;
};

struct client {
	uint32_t generation;
	const struct device *dev; /* NULL in a free slot */
	uint64_t id, read_ns;
	unsigned round;
	bool has_counters, skipped_counters;
	bool is_measured;     /* it has a load, which takes two reads */
	struct holder *owner; /* only while owners are chosen */
	double memory[MEMORY_COUNT];
	struct counter counters[FDINFO_ENGINES]; /* by the device's engines */
	double load[FDINFO_ENGINES];
};

/* How much of the machine the last look at its processes saw. */
struct sight {
	int error; /* errno, if procfs cannot be listed */
	bool whole, contained;
	char own_hidden[NOTE_SIZE]; /* the user's, that cannot be inspected */
};

/* discover.c: looks for new holders if there is cause or a sweep is due */
const struct sight *discover(uint64_t now_ns);
/* A client left its holder: look again, even if this tick already has. */
void discover_again(uint64_t now_ns);

/* holders.c: in order of pid and fd; adding or pruning moves them */
extern struct holder *holders;
extern size_t holder_count;
/* Opens procfs: a directory fd, or a negative errno. */
int proc_open(void);
bool proc_is_real(void);
/* The GPU node that an fd's link leads to, or 0; else a negative errno. */
int proc_node(int dir, const char *link, dev_t *number);
void holders_add(const struct holder *found);
void holders_mark_gone(pid_t pid);
/* Removes those that are gone; true if there were any. */
bool holders_prune(void);
/* Checks that the fd is still on its node, without reading its fdinfo. */
bool holder_check(struct holder *holder);
/* Returns 0 or a negative errno. `info` is valid until the next call. */
int holder_read(struct holder *holder, struct fdinfo *info, uint64_t *read_ns);
void holder_close(struct holder *holder);

/* What the reading of a device's holders came to. */
struct reading {
	size_t answered, counted; /* fds read; those that tell of load */
	bool has_measured, has_unmeasured; /* clients with a load; without */
	int error; /* errno of one that could not be read */
};

/* clients.c */
struct reading clients_read(struct device *dev, uint64_t now_ns);
struct client *client_of(const struct holder *holder);
void clients_finish(const struct device *dev);

#endif
