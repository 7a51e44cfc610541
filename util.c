/* Errors, memory, strings and small files. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

__attribute__((format(printf, 1, 0))) static void
report(const char *format, va_list arguments)
{
	char line[1200];

	vsnprintf(line, sizeof(line), format, arguments);
	/* An argument that is quoted back must not start a second line. */
	for (char *c = line; *c; c++)
		if ((unsigned char)*c < ' ')
			*c = '?';
	fprintf(stderr, "gpubar: %s\n", line);
}

void
complain(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(format, arguments);
	va_end(arguments);
}

void
die(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(format, arguments);
	va_end(arguments);
	exit(1);
}

void
die_usage(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report(format, arguments);
	va_end(arguments);
	exit(2);
}

void *
must(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}

void *
reserve(void *array, size_t *room, size_t count, size_t item_size)
{
	if (count <= *room)
		return array;
	*room = count + count / 2;
	return must(reallocarray(array, *room, item_size));
}

void
copy_string(char *to, size_t size, const char *from)
{
	size_t length = strnlen(from, size - 1);

	memcpy(to, from, length);
	to[length] = '\0';
}

void
print_at(char *to, size_t size, size_t at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(to + at, size - at, format, arguments);
	va_end(arguments);
}

bool
parse_u64(const char **text, uint64_t *number)
{
	const char *start = *text, *c = start;
	uint64_t sum = 0;

	for (; *c >= '0' && *c <= '9'; c++)
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *c - '0', &sum))
			return false;
	*number = sum;
	*text = c;
	return c != start;
}

void
close_kept(int *kept)
{
	if (*kept > 0)
		close(*kept);
	*kept = 0;
}

ssize_t
read_text(int *kept, const char *dir, const char *name, char *text, size_t size)
{
	int fd = kept ? *kept : 0;
	ssize_t length = -1;

	if (!fd) {
		char path[PATH_SIZE];

		PRINT(path, "%s/%s", dir, name);
		fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	}
	if (fd > 0)
		length = pread(fd, text, size - 1, 0);
	if (length < 0)
		length = -errno;
	if (length < 0 || !kept)
		close_kept(&fd);
	if (kept)
		*kept = fd;
	if (length > 0 && text[length - 1] == '\n')
		length--;
	text[length > 0 ? length : 0] = '\0';
	return length;
}

double
read_number(int *kept, const char *dir, const char *name)
{
	char text[32], *end;
	long long number;

	if (read_text(kept, dir, name, text, sizeof(text)) <= 0)
		return UNKNOWN;
	errno = 0;
	number = strtoll(text, &end, 0);
	return errno || end == text ? UNKNOWN : (double)number;
}

static void *
open_folder(const char *path)
{
	return opendir(path);
}

static struct dirent *
read_folder(void *folder)
{
	return readdir(folder);
}

static void
close_folder(void *folder)
{
	closedir(folder);
}

bool
find_paths(glob_t *found, const char *dir, const char *pattern)
{
	char path[PATH_SIZE];

	/* glob's own calls stay inside libc, out of umockdev's reach. */
	*found = (glob_t){ .gl_opendir = open_folder,
		           .gl_readdir = read_folder,
		           .gl_closedir = close_folder,
		           .gl_stat = stat,
		           .gl_lstat = lstat };
	PRINT(path, "%s/%s", dir, pattern);
	if (glob(path, GLOB_ALTDIRFUNC, NULL, found) == 0)
		return true;
	*found = (glob_t){ 0 };
	return false;
}

bool
find_path(char path[PATH_SIZE], const char *dir, const char *pattern,
          bool (*accept)(const char *path))
{
	glob_t found;

	find_paths(&found, dir, pattern);
	path[0] = '\0';
	for (size_t i = 0; i < found.gl_pathc && !path[0]; i++)
		if (!accept || accept(found.gl_pathv[i]))
			copy_string(path, PATH_SIZE, found.gl_pathv[i]);
	globfree(&found);
	return path[0];
}

uint64_t
clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now) < 0)
		return 0;
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}
