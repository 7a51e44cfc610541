#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

#include "fs.h"
#include "stall.h"
#include "trace.h"

int
fs_open(int at, const char *name, int flags)
{
	int fd = openat(at, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);

	return fd < 0 ? -errno : fd;
}

void
fs_close(int *kept)
{
	if (*kept > 0)
		close(*kept);
	*kept = 0;
}

ssize_t
fs_read_bytes(int *kept, const char *dir, const char *name, char *bytes,
              size_t size)
{
	struct call call = stall_begin();
	int fd = kept ? *kept : 0;
	char path[PATH_SIZE];
	ssize_t length;

	if (!fd) {
		PRINT(path, "%s/%s", dir, name);
		fd = fs_open(AT_FDCWD, path, 0);
	}
	if (fd < 0)
		length = fd;
	else if ((length = pread(fd, bytes, size - 1, 0)) < 0)
		length = -errno;
	if (length < 0 || !kept)
		fs_close(&fd);
	if (kept)
		*kept = fd;
	stall_end(call);
	bytes[length > 0 ? length : 0] = '\0';
	if ((dir = trace_folder(dir))) {
		PRINT(path, "%s/%s", dir, name);
		trace_read(clock_ns(CLOCK_MONOTONIC), path, bytes,
		           length - (length > 0 && bytes[length - 1] == '\n'));
	}
	return length;
}

ssize_t
fs_read(const char *dir, const char *name, char *text, size_t size)
{
	ssize_t length = fs_read_bytes(NULL, dir, name, text, size);

	if (length > 0 && text[length - 1] == '\n')
		text[--length] = '\0';
	return length;
}

double
fs_number(const char *dir, const char *name)
{
	char text[32];

	fs_read(dir, name, text, sizeof(text));
	return parse_integer(text);
}

bool
fs_says(const char *dir, const char *name, const char *pattern)
{
	char text[32];

	fs_read(dir, name, text, sizeof(text));
	return fnmatch(pattern, text, 0) == 0;
}

int
fs_check(const char *dir, const char *name)
{
	char path[PATH_SIZE];

	PRINT(path, "%s/%s", dir, name);
	if (access(path, R_OK) < 0)
		return -errno;
	if (trace_folder(dir))
		trace_note("has", path, "%s", "");
	return 0;
}

int
fs_link(const char *dir, const char *name, char target[PATH_SIZE])
{
	char path[PATH_SIZE];
	ssize_t length;

	PRINT(path, "%s/%s", dir, name);
	length = readlink(path, target, PATH_SIZE - 1);
	target[length < 0 ? 0 : length] = '\0';
	return length < 0 ? -errno : 0;
}

bool
fs_resolve(const char *path, char real[PATH_SIZE])
{
	char whole[PATH_MAX];

	copy_string(real, PATH_SIZE, realpath(path, whole) ? whole : "");
	return real[0];
}

int
fs_node(int at, const char *name, dev_t *number)
{
	char path[PATH_SIZE];
	struct stat status;
	ssize_t length;

	*number = 0;
	/* A plain stat would hang on a file of a dead NFS or FUSE mount. */
	if (fstatat(at, name, &status, AT_STATX_DONT_SYNC) < 0) {
		if ((length = readlinkat(at, name, path, sizeof(path) - 1)) < 0)
			return -errno;
		path[length] = '\0';
		if (strncmp(path, "/dev/", strlen("/dev/")) != 0 ||
		    stat(path, &status) < 0)
			return 0;
	}
	if (S_ISCHR(status.st_mode))
		*number = status.st_rdev;
	return 0;
}

DIR *
fs_folder(int at, const char *name)
{
	int fd = fs_open(at, name, O_DIRECTORY);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);

	if (!folder)
		fs_close(&fd);
	return folder;
}

int
fs_next_number(DIR *folder, const char **name)
{
	const struct dirent *entry;

	while (errno = 0, (entry = readdir(folder))) {
		const char *rest = *name = entry->d_name;
		uint64_t number;

		if (parse_u64(&rest, &number) && !*rest && number <= INT_MAX)
			return (int)number;
	}
	return -1;
}

static void
add_path(struct paths *found, const char *dir, const char *name)
{
	found->path =
		reserve(found->path, &found->room, found->count + 1, PATH_SIZE);
	print_at(found->path[found->count++], PATH_SIZE, 0, "%s%s%s", dir,
	         *name ? "/" : "", name);
}

static void
add_matches(struct paths *found, const char *dir, const char *pattern)
{
	const struct dirent *entry;
	char path[PATH_SIZE];
	DIR *folder;

	if (!strpbrk(pattern, "*[")) {
		PRINT(path, "%s/%s", dir, pattern);
		if (access(path, F_OK) == 0)
			add_path(found, dir, pattern);
	} else if ((folder = opendir(dir))) {
		while ((entry = readdir(folder)))
			if (fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0)
				add_path(found, dir, entry->d_name);
		closedir(folder);
	}
}

static int
by_name(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* glob(3) would take `dir` for a pattern, and umockdev cannot intercept it. */
struct paths
fs_list(const char *dir, const char *pattern)
{
	char parts[PATH_SIZE], *rest = parts;
	struct paths found = { 0 };

	COPY_STRING(parts, pattern);
	add_path(&found, dir, "");
	while (rest) {
		const char *part = strsep(&rest, "/");
		struct paths above = found;

		found = (struct paths){ 0 };
		for (size_t i = 0; i < above.count; i++)
			add_matches(&found, above.path[i], part);
		free(above.path);
	}
	if (found.count)
		qsort(found.path, found.count, PATH_SIZE, by_name);
	for (size_t i = 0; i < found.count && trace_folder(found.path[i]); i++)
		trace_note("has", found.path[i], "%s", "");
	return found;
}

bool
fs_find(char path[PATH_SIZE], const char *dir, const char *pattern,
        bool (*accept)(const char *path))
{
	struct paths found = fs_list(dir, pattern);

	path[0] = '\0';
	for (size_t i = 0; i < found.count && !path[0]; i++)
		if (!accept || accept(found.path[i]))
			copy_string(path, PATH_SIZE, found.path[i]);
	free(found.path);
	return path[0];
}
