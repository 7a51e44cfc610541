/*
 * When to look for fds on GPUs, in which processes, and at what cost.
 *
 * A search is made on cause, and ends once that is explained. It takes the
 * processes newest first: it checks each, and scans those that are new or whose
 * count of fds has moved. With a strong cause it goes on to scan the others
 * that have run. Searches share a budget, of which a weak cause may spend only
 * the top, so no storm of opens makes gpubar costly, or blind to a real one.
 *
 * A sweep checks every process, for fds that send no event. Its scans have a
 * budget of their own, and it comes less often where the checks are many.
 */
#pragma once

#include "backends/device/watch.h"
#include "tasks.h"

enum cause {
	NO_CAUSE,
	MAY_HAVE_FORKED, /* so only new processes matter */
	MAY_HAVE_OPENED, /* events were lost, or a close followed the open */
	UNSEEN_WORK,     /* acted on no more often than a sweep */
	HAS_OPENED,
};

/* How much of the machine the last search saw. */
struct coverage {
	int error; /* errno, if procfs cannot be listed */
	bool whole, contained;
	char own_hidden[NOTE_SIZE]; /* the user's, that cannot be inspected */
};

struct scan {
	const struct request *request;
	struct watch *watch;
	struct holders *holders;
	struct tasks tasks;
	struct coverage coverage;
	enum cause cause;
	double search_budget, sweep_budget; /* in system calls on procfs */
	uint64_t updated_ns, unseen_due_ns, sweep_due_ns, list_due_ns,
		stale_due_ns;
	pid_t swept_pid, stale_pid; /* where the scans go on */
	bool has_surveyed, has_scanned_all;
};

void scan_init(struct scan *scan, const struct request *request,
               struct watch *watch, struct holders *holders);
/* Searches and sweeps if either is due, and at most once a tick. */
const struct coverage *scan_update(struct scan *scan, uint64_t now_ns);
/* Gives the next update a cause. */
void scan_soon(struct scan *scan, enum cause cause);
/* Searches now. `ask` gives the cause, and again after each find. */
void scan_search(struct scan *scan, enum cause (*ask)(void *), void *asker);
/* Names a process that a driver has listed. */
void scan_name(const struct scan *scan, struct process *process);
