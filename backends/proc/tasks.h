/* Which processes exist. */
#pragma once

#include "task.h"

/* Set the first two, and zero the rest. */
struct tasks {
	const struct request *request;
	struct holders *holders;
	struct task *each; /* in order of pid */
	size_t count, room;
	bool is_contained; /* procfs shows only a container's */
	bool has_own_pids; /* it numbers them as our system calls do */
	int loadavg_fd;
	pid_t last_pid; /* the newest; 0 if that is not known */
};

/* Comes first, once procfs is open. */
void tasks_survey(struct tasks *tasks);
/* Adds the new ones, and adds the cost to `*calls`. Returns 0 or an errno. */
int tasks_update(struct tasks *tasks, bool must_list, double *calls);
/* The next below a pid, and the highest after the lowest. There must be one. */
struct task *tasks_below(const struct tasks *tasks, pid_t pid);
/* Removes those that are gone. */
void tasks_prune(struct tasks *tasks);
