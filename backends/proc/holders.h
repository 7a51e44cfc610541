/* The fds that programs have open on GPUs, and a cache of their fdinfo. */
#pragma once

#include "backends/devices/device.h"
#include "fdinfo.h"
#include "name.h"

/* For this long after its last work, a client counts as working. */
#define WORKING_NS (10 * SECOND)

/* One fd of one process. */
struct holder {
	struct process_facts process;
	pid_t thread;    /* 0, unless the main thread has exited */
	clockid_t clock; /* of the process's CPU time; 0 if there is none */
	int fd;
	dev_t number; /* of its node; 0 once it is found to be closed */

	char name[PROGRAM_SIZE];
	uint64_t named_ns;
	uint64_t cpu_ns, ran_ns; /* that CPU time, and when it last moved */
	int file;                /* its fdinfo, if that is kept open */

	/* Its client's slot. If the generations differ, the client is gone. */
	size_t slot;
	uint64_t generation;
	uint64_t visited_ns, worked_ns; /* last visit; its client's last work */
	bool is_user; /* the one that its client is charged to */
};

struct holders {
	const struct request *request;
	int proc;     /* procfs, once it is open */
	bool is_live; /* procfs is real, so an open file stays up to date */
	struct holder *each; /* in order of pid */
	size_t count, room;
	size_t kept_count; /* of open fdinfo files */
	uint64_t full_ns;  /* when all their clients were last found working */
};

#define EACH_HOLDER(holder, holders)                                           \
	for (struct holder * (holder) = (holders)->each;                       \
	     (holder) != (holders)->each + (holders)->count; (holder)++)

void holders_add(struct holders *holders, const struct holder *found);
void holders_drop(struct holders *holders, pid_t pid);
/* The programs that hold the device. `node` is its /dev/nvidiaN. */
void holders_list(struct holders *holders, const struct device *dev, dev_t node,
                  struct processes *list, uint64_t now_ns);
/* Whether holders_list would list any program. */
bool holders_any(struct holders *holders, const struct device *dev, dev_t node);

/* Checks that the fd is still on its node, without reading its fdinfo. */
bool holder_is_open(struct holders *holders, struct holder *holder);
/* Gives the fdinfo and the time of reading. Returns 0 or an errno. */
int holder_read(struct holders *holders, struct holder *holder,
                char text[FDINFO_SIZE + 1], uint64_t *read_ns);
void holder_close_fdinfo(struct holders *holders, struct holder *holder);
/* Brings `ran_ns` up to date. */
void holder_note_run(struct holder *holder, uint64_t now_ns);
const char *holder_name(const struct holders *holders, struct holder *holder,
                        uint64_t now_ns);
