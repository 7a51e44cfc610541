/* What a process is called, and how old it is. */
#pragma once

#include "snapshot.h"

struct process_facts {
	char name[PROGRAM_SIZE];
	uint64_t started; /* in clock ticks */
	bool is_broker;   /* init or a seat manager: it holds fds for others */
	bool is_zombie;
};

/* The names worked out so far. Zeroed is empty. */
struct programs {
	struct program *each;
	size_t count, room, oldest;
};

/* The pid stands in for a name that cannot be read, and in a report. */
void process_name(struct programs *programs, const struct request *request,
                  pid_t pid, uint64_t started, char name[PROGRAM_SIZE]);
struct process_facts process_describe(struct programs *programs,
                                      const struct request *request, pid_t pid);
