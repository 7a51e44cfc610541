/* The programs that use each device, and the sum of their counters. */
#pragma once

#include "backends/reading.h"
#include "backends/watch.h"
#include "fdinfo.h"
#include "scan.h"

/* The fds that are open on GPUs. All devices share it. */
struct census *census_create(const struct request *request,
                             const struct devices *devices,
                             struct watch *watch);

/* One device's part of the census. */
struct clients *clients_create(struct census *census, const struct device *dev);
/* Does not use the device, which may have been freed. */
void clients_destroy(struct clients *clients);

/* What a reading of them all came to. */
struct tally {
	size_t answered, counted; /* fds read; those that tell of load */
	size_t found;             /* new clients */
	bool has_measured, has_uncounted; /* clients with a load; without */
	bool has_closed, has_late;
	bool has_unfound; /* an open is not yet explained */
	int error;        /* errno of one that could not be read */
	size_t engine_count;
	const struct engine *engines;
	double load[FDINFO_ENGINES]; /* in the order of `engines` */
};

/* How the clients' sum compared with a figure for the whole device. */
enum check { UNCHECKED, EXPLAINED, UNEXPLAINED };

/* These three tell of what has happened since the last read. */
void clients_saw_uses(struct clients *clients, struct uses uses);
void clients_saw_ceiling(struct clients *clients, double percent);
void clients_saw_check(struct clients *clients, enum check check);
/* Keeps the census up to date. It comes before the next two in a tick. */
const struct scope *clients_sweep(struct clients *clients, uint64_t now_ns);
/* False if clients_read is sure to read no fdinfo. */
bool clients_may_exist(const struct clients *clients);
/* Gives the reading its processes and memory. */
struct tally clients_read(struct clients *clients, struct reading *reading,
                          bool has_slept);

/*
 * Whether another program than gpubar has the device open. Those that do are
 * added to `list`, unless it is NULL. No fdinfo is read. `node`, unless 0, is
 * the device's /dev/nvidiaN.
 */
bool clients_list_holders(struct clients *clients, dev_t node,
                          struct processes *list, uint64_t now_ns);
/* Names a process that a driver has listed. */
void clients_name(struct clients *clients, struct process *process);
