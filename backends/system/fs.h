/* File reads, logged for --report and watched for stalls. Errors are -errno. */
#pragma once

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/util.h"

struct paths {
	size_t count, room;
	char (*path)[PATH_SIZE];
};

/* Reads the small file dir/name less its last newline; returns the length. */
ssize_t fs_read(const char *dir, const char *name, char *text, size_t size);
/* The same for a file that holds a number; UNKNOWN on failure. */
double fs_number(const char *dir, const char *name);
/* Whether the text of such a file matches a shell pattern. */
bool fs_says(const char *dir, const char *name, const char *pattern);
/*
 * Reads any bytes, and puts a NUL after them. If `kept` is given, the fd stays
 * open in it for the next call. 0 there means closed: no file of ours is fd 0.
 */
ssize_t fs_read_bytes(int *kept, const char *dir, const char *name, char *bytes,
                      size_t size);
void fs_close(int *kept);
/* 0 if the file may be read. It is not opened, so this wakes nothing. */
int fs_check(const char *dir, const char *name);
/* Where a link points; "" on failure. */
int fs_link(const char *dir, const char *name, char target[PATH_SIZE]);
/* The path with no link left in it. */
bool fs_resolve(const char *path, char real[PATH_SIZE]);
/* The paths that match a shell pattern, sorted. The caller frees `path`. */
struct paths fs_list(const char *dir, const char *pattern);
/* The first of them that `accept`, if given, takes; "" if none. */
bool fs_find(char path[PATH_SIZE], const char *dir, const char *pattern,
             bool (*accept)(const char *path));

/* For procfs. `at` is a folder's fd, or AT_FDCWD. */
int fs_open(int at, const char *name, int flags);
/* The character device that a path leads to, or 0. */
int fs_node(int at, const char *name, dev_t *number);
/* NULL and errno on failure. */
DIR *fs_folder(int at, const char *name);
/* The next entry that is a number; or -1, with errno 0 at the folder's end. */
int fs_next_number(DIR *folder, const char **name);
