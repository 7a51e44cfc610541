#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "backends/fs.h"
#include "backends/trace.h"
#include "holders.h"

#define MOST_KEPT 512 /* each costs the kernel a page */
#define HOLDER_PATH_SIZE 64
#define CYCLES_KEY "drm-total-cycles-"
#define PINNED_NS (10 * SECOND)
#define SLOW_READ_NS (2 * MS)

int
holders_open(struct holders *holders, const char *proc)
{
	struct statfs filesystem;
	struct rlimit limit;

	if (holders->proc > 0 ||
	    (holders->proc = fs_open(AT_FDCWD, proc, O_DIRECTORY)) < 0)
		return holders->proc;
	holders->is_real = fstatfs(holders->proc, &filesystem) == 0 &&
	                   filesystem.f_type == PROC_SUPER_MAGIC;
	/* Only procfs keeps an open file up to date. */
	if (holders->is_real && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
	    limit.rlim_cur > 64)
		holders->kept_limit = (size_t)at_most(
			MOST_KEPT, (double)(limit.rlim_cur - 64) / 2);
	return holders->proc;
}

void
holder_close(struct holders *holders, struct holder *holder)
{
	holders->kept_count -= holder->file > 0;
	fs_close(&holder->file);
}

/* Under /proc, wherever --proc points. */
static const char *
traced_path(struct holders *holders, const struct holder *holder,
            const char *folder)
{
	PRINT(holders->traced, "/proc/%d/%s/%d", holder->pid, folder,
	      holder->fd);
	return holders->traced;
}

static void
holder_path(char path[HOLDER_PATH_SIZE], const struct holder *holder,
            const char *folder)
{
	if (holder->thread)
		print_at(path, HOLDER_PATH_SIZE, 0, "%d/task/%d/%s/%d",
		         holder->pid, holder->thread, folder, holder->fd);
	else
		print_at(path, HOLDER_PATH_SIZE, 0, "%d/%s/%d", holder->pid,
		         folder, holder->fd);
}

/* Where the holder is, or would be. */
static size_t
position(const struct holders *holders, pid_t pid, int fd)
{
	size_t low = 0, high = holders->count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct holder *holder = &holders->each[middle];

		if (holder->pid < pid ||
		    (holder->pid == pid && holder->fd < fd))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void
holders_add(struct holders *holders, const struct holder *found)
{
	size_t at = position(holders, found->pid, found->fd);
	struct holder *holder;

	holders->each = reserve(holders->each, &holders->room,
	                        holders->count + 1, sizeof(*holder));
	holder = &holders->each[at];
	if (at == holders->count || holder->pid != found->pid ||
	    holder->fd != found->fd) {
		memmove(holder + 1, holder,
		        (holders->count++ - at) * sizeof(*holder));
	} else if (holder->process.started != found->process.started ||
	           holder->thread != found->thread ||
	           holder->number != found->number) {
		holder_close(holders, holder);
	} else {
		holder->process = found->process;
		holder->gone = holder->verified = false;
		return;
	}
	*holder = *found;
	holders->finds++;
	if (trace_is_on())
		trace_note("holder", traced_path(holders, holder, "fd"),
		           " %u:%u %llu %d", major(holder->number),
		           minor(holder->number),
		           (unsigned long long)holder->process.started,
		           holder->process.is_broker);
}

void
holders_mark_gone(struct holders *holders, pid_t pid, bool gone)
{
	for (size_t i = position(holders, pid, 0);
	     i < holders->count && holders->each[i].pid == pid; i++)
		holders->each[i].gone = gone;
}

void
holders_rename(struct holders *holders, const struct request *request,
               pid_t pid)
{
	char name[PROGRAM_SIZE] = "";

	for (size_t i = position(holders, pid, 0);
	     i < holders->count && holders->each[i].pid == pid; i++) {
		if (!name[0])
			process_name(&holders->programs, request, pid,
			             holders->each[i].process.started, name);
		COPY_STRING(holders->each[i].process.name, name);
	}
}

void
holders_prune(struct holders *holders)
{
	size_t before = holders->count;

	holders->count = 0;
	for (size_t i = 0; i < before; i++) {
		struct holder *holder = &holders->each[i];

		if (!holder->gone) {
			if (holders->count++ != i)
				holders->each[holders->count - 1] = *holder;
			continue;
		}
		holder_close(holders, holder);
		if (trace_is_on())
			trace_note("fail", traced_path(holders, holder, "fd"),
			           " %d", ENOENT);
	}
}

bool
holder_check(const struct holders *holders, struct holder *holder)
{
	char link[HOLDER_PATH_SIZE];
	dev_t number;

	holder_path(link, holder, "fd");
	fs_node(holders->proc, link, &number);
	holder->gone |= number != holder->number;
	return !holder->gone;
}

void
holder_saw_work(struct holder *holder, uint64_t now_ns)
{
	holder->active_ns = now_ns;
}

static bool
is_pinned(const struct holder *holder, uint64_t now_ns)
{
	return holder->active_ns && holder->active_ns + PINNED_NS >= now_ns;
}

/* Makes room for an active holder at the cost of the least recently active. */
static bool
make_room(struct holders *holders, const struct holder *holder, uint64_t now_ns)
{
	struct holder *oldest = NULL;

	if (holders->kept_count < holders->kept_limit)
		return true;
	if (!is_pinned(holder, now_ns) || now_ns < holders->all_pinned_until_ns)
		return false;
	for (size_t i = 0; i < holders->count; i++) {
		struct holder *other = &holders->each[i];

		if (other->file &&
		    (!oldest || other->active_ns < oldest->active_ns))
			oldest = other;
	}
	if (!oldest || is_pinned(oldest, now_ns)) {
		holders->all_pinned_until_ns = now_ns + SECOND;
		return false;
	}
	holder_close(holders, oldest);
	return true;
}

static int
read_fdinfo(struct holders *holders, struct holder *holder, char *text,
            size_t size, uint64_t *read_ns)
{
	int file = holder->file, error = 0;
	ssize_t length = 0;

	if (!file) {
		char path[HOLDER_PATH_SIZE];

		holder_path(path, holder, "fdinfo");
		if ((file = fs_open(holders->proc, path, 0)) < 0)
			return file;
	}
	/*
	 * If gpubar lost the CPU meanwhile, the read's time is not known.
	 * Cycles carry their own clock, and xe's second read could block as
	 * long again.
	 */
	for (int tries = 0; tries < 2; tries++) {
		uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

		if ((length = pread(file, text, size, 0)) < 0)
			error = -errno;
		*read_ns = clock_ns(CLOCK_MONOTONIC);
		if (error || *read_ns - start_ns < SLOW_READ_NS ||
		    memmem(text, (size_t)length, CYCLES_KEY,
		           strlen(CYCLES_KEY)))
			break;
	}
	if (length == (ssize_t)size)
		error = -EFBIG;
	if (!holder->file && !error && make_room(holders, holder, *read_ns)) {
		holder->file = file;
		holders->kept_count++;
	} else if (!holder->file) {
		close(file);
	}
	text[error ? 0 : length] = '\0';
	return error;
}

int
holder_read(struct holders *holders, struct holder *holder, char *text,
            size_t size, uint64_t *read_ns)
{
	int error = read_fdinfo(holders, holder, text, size, read_ns);

	holder->verified |= !error;
	if (trace_is_on())
		trace_read(error ? clock_ns(CLOCK_MONOTONIC) : *read_ns,
		           traced_path(holders, holder, "fdinfo"), text,
		           error ? error : (ssize_t)strlen(text));
	return error;
}
