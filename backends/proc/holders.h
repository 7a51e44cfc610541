/* The fds that are open on GPU nodes, and a bounded cache of their fdinfo. */
#pragma once

#include "process.h"

/* What clients.c notes about a holder. It starts zeroed. */
struct claim {
	const struct clients *table;
	uint32_t slot, generation; /* names nothing once the slot is reused */
	uint64_t inode;
	uint64_t cpu_ns; /* of its process, when that was last asked */
	unsigned round;
	bool owns; /* its client is read here, and charged here */
};

/* One fd of one process, open on a GPU's node. */
struct holder {
	pid_t pid;
	pid_t thread;    /* 0, unless the main thread has exited */
	clockid_t clock; /* of its CPU time; 0 if that is not to be had */
	int fd;
	dev_t number; /* the node's */
	struct process_facts process;
	bool gone;
	bool verified; /* it was read since its process was scanned */
	int file;      /* its fdinfo, if that is kept open */
	uint64_t active_ns;
	struct claim claim;
};

/* Zeroed is empty. In order of pid and fd; adding or pruning moves them. */
struct holders {
	struct holder *each;
	size_t count, room, kept_count, kept_limit;
	size_t folder_count; /* that task.c keeps open: up to half as many */
	size_t finds;        /* how many have ever been added */
	uint64_t all_pinned_until_ns;
	struct programs programs;
	int proc;        /* the folder's fd, once it is open */
	bool is_real;    /* it is a procfs */
	char traced[48]; /* room for a path in the trace */
};

/* Returns the fd of the folder that --proc names, or a negative errno. */
int holders_open(struct holders *holders, const char *proc);
void holders_add(struct holders *holders, const struct holder *found);
void holders_mark_gone(struct holders *holders, pid_t pid, bool gone);
/* Reads the process's name again, if it is a holder. */
void holders_rename(struct holders *holders, const struct request *request,
                    pid_t pid);
/* Removes those that are gone. */
void holders_prune(struct holders *holders);

/* Checks that the fd is still on its node, without reading its fdinfo. */
bool holder_check(const struct holders *holders, struct holder *holder);
/* Gives the fdinfo and the time of reading; or returns a negative errno. */
int holder_read(struct holders *holders, struct holder *holder, char *text,
                size_t size, uint64_t *read_ns);
/* Pins its fdinfo in the cache for a while. */
void holder_saw_work(struct holder *holder, uint64_t now_ns);
void holder_close(struct holders *holders, struct holder *holder);
