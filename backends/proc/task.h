/*
 * Finds one process's fds on GPUs. A scan asks about each of its fds, so a
 * check tries to do without: a process that has not run has no new fd, one
 * whose count of fds stands has probably none, and a new fd takes the lowest
 * free number. Both return their cost, in system calls on procfs.
 */
#pragma once

#include "holders.h"

#define FREE_FDS 4

/* Set the first two, and zero the rest. */
struct task {
	pid_t pid;
	clockid_t clock; /* of its CPU time; 0 if that is not to be had */
	uint64_t cpu_ns; /* when it was last checked or scanned */
	int folder;      /* of its fds, kept open if it often runs */
	long resume;     /* where an unfinished scan goes on */
	int fd_count;    /* at the last scan, as are the lowest free numbers */
	int free_fds[FREE_FDS];
	unsigned refusals; /* checks since it was found closed to us, plus 1 */
	bool is_known;     /* it has had a scan */
	bool has_run;      /* since the last scan began */
	bool has_moved;    /* its count of fds, in a way that wants a scan */
	bool is_gone;
};

double task_check(struct task *task, struct holders *holders,
                  const struct request *request);
/* Of a process with very many fds it scans the next slice, unless `whole`. */
double task_scan(struct task *task, struct holders *holders,
                 const struct request *request, bool whole);
void task_close(struct task *task, struct holders *holders);
/* Whether the process is the user's. */
bool task_is_own(const struct task *task, const struct holders *holders);
