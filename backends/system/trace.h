/*
 * The log of what was read, for --report. docs/report.md gives its format.
 * Until trace_start, these functions do nothing.
 */
#pragma once

#include <sys/types.h>

#include "base/util.h"

/* `proc` is where procfs is mounted. */
void trace_start(const char *proc);
/* While it is on, withhold process names, and paths that may name the user. */
bool trace_is_on(void);
/* What the log calls a folder; NULL if its files may be private. */
const char *trace_folder(const char *dir);
/* The records that follow are of one wake-up. */
void trace_wake(uint64_t now_ns, const char *cause);
/* One record, of a kind other than "read". Its text starts with a space. */
void trace_note(const char *kind, const char *path, const char *format, ...)
	PRINTF(3);
/* `length` is the text's, or a negative errno. */
void trace_read(uint64_t at_ns, const char *path, const char *text,
                ssize_t length);
/* The answer of a call: `count` numbers of `size` bytes each, or an error. */
void trace_numbers(const char *path, int error, const void *numbers,
                   size_t size, size_t count);
/* A link leads to a device, whose long path is shortened from now on. */
void trace_device(const char *link, const char *dir);
/* The records since the last call, or NULL. The caller frees them. */
char *trace_take(void);
