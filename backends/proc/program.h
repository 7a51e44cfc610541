/* The name that people know a program by. No I/O. */
#pragma once

#include "snapshot.h"

/*
 * `words` is a process's command line, with a NUL after its `length` bytes; it
 * is cut up. `file` is what the process runs, or "", and `comm` the kernel's
 * name for it, which is the last resort.
 */
void program_name(char name[PROGRAM_SIZE], char *words, size_t length,
                  const char *file, const char *comm);
