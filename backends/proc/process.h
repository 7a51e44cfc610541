/* What a process is called, and how old it is. */
#pragma once

#include "snapshot.h"

struct process_facts {
	char name[NAME_SIZE];
	uint64_t started; /* in clock ticks */
	bool is_broker;   /* init or a seat manager: it holds fds for others */
	bool is_zombie;
};

/* The pid stands in for a name that cannot be read, and in a report. */
void process_name(const struct request *request, pid_t pid,
                  char name[NAME_SIZE]);
struct process_facts process_describe(const struct request *request, pid_t pid);
