/* The search of all processes for fds on GPUs. All devices share it. */
#pragma once

#include "backends/devices/watch.h"
#include "holders.h"

/* How much of the machine the last pass saw. */
struct scope {
	int error;                  /* errno, if procfs cannot be listed */
	bool is_whole;              /* every process could be inspected */
	bool is_contained;          /* procfs shows only a container's */
	bool is_shut_out;           /* the user's other programs are hidden */
	char own_hidden[NOTE_SIZE]; /* names of the user's hidden programs */
};

/* Set `devices`, `watch` and `holders.request`, and zero the other fields. */
struct scan {
	const struct devices *devices;
	struct watch *watch;
	struct holders holders;
	struct scope scope;
	bool is_stale; /* set this when a GPU has been opened */
	/* The other fields are private to scan.c. */
	struct task *tasks; /* in order of pid */
	size_t count, room;
	bool is_in_user_namespace;
	pid_t own_pid; /* 0 if procfs is another pid namespace's */
	/* The last pass, the last deep pass, and the earliest next deep one. */
	uint64_t passed_ns, deep_ns, deep_due_ns;
};

/* Makes a pass if one is due. False if procfs cannot be listed. */
bool scan_update(struct scan *scan, uint64_t now_ns);
/* Makes that pass, and says whether a visible program has the device open. */
bool scan_finds_holder(struct scan *scan, const struct device *dev, dev_t node,
                       uint64_t now_ns);
/* Makes a deep pass unless one came since `since_ns`. False if it must wait. */
bool scan_deeply(struct scan *scan, uint64_t since_ns, uint64_t now_ns);
