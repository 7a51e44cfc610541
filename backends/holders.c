/* The fds that are open on GPU nodes, and a bounded cache of their fdinfo. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "clients.h"

#define DRM_MAJOR 226
#define ACCEL_MAJOR 261
#define MOST_KEPT 512 /* each costs the kernel a page */
#define PINNED_NS (10 * SECOND)
#define SLOW_READ_NS (2 * MS)

struct holder *holders;
size_t holder_count;

static size_t holder_room, kept_count, kept_limit;
static int proc;
static bool is_real;

int
proc_open(void)
{
	struct statfs filesystem;
	struct rlimit limit;

	if (proc > 0)
		return proc;
	proc = open(request->proc, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (proc < 0)
		return -errno;
	is_real = fstatfs(proc, &filesystem) == 0 &&
	          filesystem.f_type == PROC_SUPER_MAGIC;
	/* Only procfs keeps an open file up to date. */
	if (is_real && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
	    limit.rlim_cur > 64)
		kept_limit = (size_t)at_most(MOST_KEPT,
		                             (double)(limit.rlim_cur - 64) / 2);
	return proc;
}

bool
proc_is_real(void)
{
	return is_real;
}

int
proc_node(int dir, const char *link, dev_t *number)
{
	struct statx through;
	struct stat named;
	char path[PATH_SIZE] = "";

	/* A plain stat would hang on a file of a dead NFS or FUSE mount. */
	*number = 0;
	if (statx(dir, link, AT_STATX_DONT_SYNC, STATX_TYPE, &through) == 0) {
		if (S_ISCHR(through.stx_mode))
			*number = makedev(through.stx_rdev_major,
			                  through.stx_rdev_minor);
	} else if (readlinkat(dir, link, path, sizeof(path) - 1) < 0) {
		return errno == ENOENT || errno == ESRCH ? 0 : -errno;
	} else if (!strncmp(path, "/dev/", strlen("/dev/")) &&
	           stat(path, &named) == 0 && S_ISCHR(named.st_mode)) {
		*number = named.st_rdev;
	}
	if (major(*number) != DRM_MAJOR && major(*number) != ACCEL_MAJOR &&
	    major(*number) != NVIDIA_MAJOR)
		*number = 0;
	return 0;
}

void
holder_close(struct holder *holder)
{
	if (holder->file)
		kept_count--;
	close_kept(&holder->file);
}

/* Where the holder is, or would be. */
static size_t
position(pid_t pid, int fd)
{
	size_t low = 0, high = holder_count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct holder *holder = &holders[middle];

		if (holder->pid < pid ||
		    (holder->pid == pid && holder->fd < fd))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void
holders_add(const struct holder *found)
{
	size_t at = position(found->pid, found->fd);
	struct holder *holder;

	holders = reserve(holders, &holder_room, holder_count + 1,
	                  sizeof(*holders));
	holder = &holders[at];
	if (at == holder_count || holder->pid != found->pid ||
	    holder->fd != found->fd) {
		memmove(holder + 1, holder,
		        (holder_count++ - at) * sizeof(*holder));
		*holder = *found;
	} else if (holder->started != found->started ||
	           holder->number != found->number) {
		holder_close(holder);
		*holder = *found;
	} else {
		COPY_STRING(holder->name, found->name);
		holder->is_broker = found->is_broker;
		holder->gone = holder->verified = false;
	}
}

void
holders_mark_gone(pid_t pid)
{
	for (size_t i = position(pid, 0);
	     i < holder_count && holders[i].pid == pid; i++)
		holders[i].gone = true;
}

bool
holders_prune(void)
{
	size_t before = holder_count;

	holder_count = 0;
	for (size_t i = 0; i < before; i++) {
		if (holders[i].gone)
			holder_close(&holders[i]);
		else
			holders[holder_count++] = holders[i];
	}
	return holder_count < before;
}

bool
holder_check(struct holder *holder)
{
	char link[48];
	dev_t number;

	PRINT(link, "%d/fd/%d", holder->pid, holder->fd);
	if (proc_node(proc, link, &number) < 0 || number != holder->number)
		holder->gone = true;
	return !holder->gone;
}

static bool
is_pinned(const struct holder *holder, uint64_t now_ns)
{
	return holder->active_ns && holder->active_ns + PINNED_NS >= now_ns;
}

/* Makes room for an active holder at the cost of the least recently active. */
static bool
make_room(const struct holder *holder, uint64_t now_ns)
{
	static uint64_t all_pinned_until_ns;
	struct holder *oldest = NULL;

	if (kept_count < kept_limit)
		return true;
	if (!is_pinned(holder, now_ns) || now_ns < all_pinned_until_ns)
		return false;
	for (size_t i = 0; i < holder_count; i++)
		if (holders[i].file &&
		    (!oldest || holders[i].active_ns < oldest->active_ns))
			oldest = &holders[i];
	if (!oldest || is_pinned(oldest, now_ns)) {
		all_pinned_until_ns = now_ns + SECOND;
		return false;
	}
	holder_close(oldest);
	return true;
}

int
holder_read(struct holder *holder, struct fdinfo *info, uint64_t *read_ns)
{
	static char text[FDINFO_SIZE + 2];
	int file = holder->file, error = 0;
	ssize_t length = 0;

	if (!file) {
		char path[48];

		PRINT(path, "%d/fdinfo/%d", holder->pid, holder->fd);
		file = openat(proc, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		if (file < 0)
			return -errno;
	}
	/* If gpubar lost the CPU meanwhile, the read's time is not known. */
	for (int tries = 0; tries < 2; tries++) {
		uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

		length = pread(file, text, sizeof(text) - 1, 0);
		if (length < 0)
			error = -errno;
		*read_ns = clock_ns(CLOCK_MONOTONIC);
		if (error || *read_ns - start_ns < SLOW_READ_NS)
			break;
	}
	if (length > FDINFO_SIZE)
		error = -EFBIG;
	if (!holder->file && !error && make_room(holder, *read_ns)) {
		holder->file = file;
		kept_count++;
	} else if (!holder->file) {
		close(file);
	}
	if (error)
		return error;
	text[length] = '\0';
	fdinfo_parse(info, text);
	return info->too_many ? -E2BIG : 0;
}
