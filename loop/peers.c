/*
 * The last change of the switches is kept in $XDG_RUNTIME_DIR/gpubar-SIGNAL, as
 * one line: its time, 0 or 1 for the format, and the pinned device. If that
 * file cannot be written or trusted, each copy goes its own way.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "peers.h"

/*
 * A copy adopts a change only once it is this old. pkill reaches the copies one
 * by one, and one that adopted it before its own signal would switch twice.
 */
#define SETTLED_NS (150 * MS)

static bool
find_path(char path[PATH_MAX], int signal, const char *ending)
{
	const char *folder = getenv("XDG_RUNTIME_DIR");

	if (!signal || !folder || *folder != '/')
		return false;
	print_at(path, PATH_MAX, 0, "%s/gpubar-%d%s", folder, signal, ending);
	return true;
}

/* The file is renamed into place, which follows no link and is atomic. */
void
peers_tell(int signal, struct switches *switches)
{
	char path[PATH_MAX], draft[PATH_MAX];
	int fd;

	if (!switches->is_untold)
		return;
	switches->is_untold = false;
	switches->changed_ns = clock_ns(CLOCK_MONOTONIC);
	if (!find_path(path, signal, "") ||
	    !find_path(draft, signal, ".XXXXXX") || (fd = mkstemp(draft)) < 0)
		return;
	if (dprintf(fd, "%" PRIu64 " %d %s\n", switches->changed_ns,
	            switches->toggled, switches->pinned) < 0 ||
	    rename(draft, path) < 0)
		unlink(draft);
	close(fd);
}

/* Reads nothing unless the file is one that only this user can write. */
static void
read_own(const char *path, char *line, size_t size)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	ssize_t length;

	if (fd < 0)
		return;
	if (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
	    !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
	    (length = read(fd, line, size - 1)) > 0)
		line[length] = '\0';
	close(fd);
}

void
peers_follow(int signal, struct switches *switches)
{
	char path[PATH_MAX], line[ID_SIZE + 32] = "";
	const char *rest = line, *id;
	uint64_t changed_ns;

	/*
	 * While wheel steps are pending here, the other copies have already
	 * taken them, so adopting their pin would count the steps twice.
	 */
	if (!switches->steps && find_path(path, signal, ""))
		read_own(path, line, sizeof(line));
	if (!parse_u64(&rest, &changed_ns) ||
	    changed_ns <= switches->changed_ns ||
	    changed_ns > clock_ns(CLOCK_MONOTONIC) - SETTLED_NS ||
	    (strncmp(rest, " 0 ", 3) != 0 && strncmp(rest, " 1 ", 3) != 0))
		return;
	id = rest + 3;
	if (strcmp(id + strcspn(id, " \n"), "\n") != 0)
		return;
	switches->toggled = rest[1] == '1';
	switches->has_stepped |= *id != '\n';
	switches->changed_ns = changed_ns;
	PRINT(switches->pinned, "%.*s", (int)strcspn(id, "\n"), id);
}
