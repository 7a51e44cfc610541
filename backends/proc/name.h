/* What a process is called, and how old it is. */
#pragma once

#include "base/snapshot.h"

struct process_facts {
	pid_t pid;
	char comm[NAME_SIZE]; /* the kernel's name for it */
	uint64_t started;     /* in clock ticks */
	bool is_broker; /* init or a seat manager: it holds fds for others */
	bool is_zombie, is_gpubar, is_kthreadd;
};

/* The pid stands in for a name that cannot be read, and in a report. */
struct process_facts process_describe(const struct request *request, pid_t pid);
/* Gives the name that people know its program by. */
void process_name(char name[PROGRAM_SIZE], const struct request *request,
                  pid_t pid);
/*
 * The same with no I/O, or "". `words` is a command line, with a NUL after its
 * `length` bytes; it is cut up. `file` is what the process runs, or "".
 */
void program_name(char name[PROGRAM_SIZE], char *words, size_t length,
                  const char *file);
