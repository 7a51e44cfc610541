/* Finds the fds that are open on GPUs. */
#pragma once

#include "snapshot.h"

/* Why a pass is made, weakest first. */
enum cause {
	NO_CAUSE,
	MAY_HAVE_FORKED, /* so only new processes matter */
	UNSEEN_WORK,     /* the device has done more than its known clients */
	MAY_HAVE_OPENED, /* events were lost, or a close followed the open */
	HAS_OPENED,
};

/* All the fds that one process has on GPUs, in order. It may have none left. */
struct sighting {
	pid_t pid;
	pid_t thread;    /* 0, unless the main thread has exited */
	clockid_t clock; /* of its CPU time; 0 if that is not to be had */
	size_t count, room;
	struct gpu_fd {
		int fd;
		dev_t number;
	} * fds;
};

struct search {
	enum cause cause;
	uint64_t since_ns; /* when the cause arose */
	/* Takes each find. It lowers the cause if the find explains that. */
	void (*take)(struct search *search, const struct sighting *sighting);
};

/* How much of the machine the last pass saw. */
struct scope {
	int error;                  /* errno, if procfs cannot be listed */
	bool is_whole;              /* every process could be inspected */
	bool is_contained;          /* procfs shows only a container's */
	bool is_shut_out;           /* of the user's other programs */
	char own_hidden[NOTE_SIZE]; /* the user's, that cannot be inspected */
};

/* The scan keeps up to `spare_files` files open. */
struct scan *scan_create(const struct request *request, size_t spare_files);
/* Makes the sweep, if that is due. It comes first in a tick. */
const struct scope *scan_sweep(struct scan *scan, struct search *search,
                               uint64_t now_ns);
/* False if the budget ran out before the cause was explained or ruled out. */
bool scan_search(struct scan *scan, struct search *search);
/* procfs as an fd, once a sweep has opened it. */
int scan_folder(const struct scan *scan);
/* Whether that is the kernel's, which keeps an open file up to date. */
bool scan_is_live(const struct scan *scan);
