/*
 * Which fds of which processes are open on a GPU. A search is made on cause,
 * and at a slow sweep for what sends no event. It scans only the processes that
 * have run since the last search: one that has not cannot have gained an fd.
 */
#pragma once

#include "backends/device/watch.h"
#include "holders.h"

/* How much of the machine the last search saw. */
struct coverage {
	int error; /* errno, if procfs cannot be listed */
	bool whole, contained;
	char own_hidden[NOTE_SIZE]; /* the user's, that cannot be inspected */
};

/* Set the first three, and zero the rest. */
struct scan {
	const struct request *request;
	struct watch *watch;
	struct holders *holders;
	struct coverage coverage;
	struct task *tasks; /* in order of pid */
	size_t task_count;
	bool has_surveyed;
	bool has_own_pids; /* procfs numbers processes as our system calls do */
	unsigned searches_owed;
	uint64_t searched_ns, again_ns;
	int loadavg_fd;
	char last_pids[2][16];
};

/* Searches if there is cause or a sweep is due, and at most once a tick. */
const struct coverage *scan_update(struct scan *scan, uint64_t now_ns);
/* There is cause to search. */
void scan_soon(struct scan *scan);
/* A client left its holder: search again, even if this tick already has. */
void scan_again(struct scan *scan, uint64_t now_ns);
/* Lists who has the device open; `node`, unless 0, is its /dev/nvidiaN. */
void scan_name_holders(struct scan *scan, const struct device *dev, dev_t node,
                       char names[NOTE_SIZE], uint64_t now_ns);
/* Whether there is any, other than a copy of gpubar. */
bool scan_finds_holder(struct scan *scan, const struct device *dev, dev_t node,
                       uint64_t now_ns);
