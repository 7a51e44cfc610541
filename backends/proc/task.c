#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "backends/device/identify.h"
#include "backends/fs.h"
#include "task.h"

#define DRM_MAJOR 226
#define ACCEL_MAJOR 261
#define SLICE 1024     /* fds */
#define HIGHEST_FDS 16 /* that are tried first in a process with more */
#define CLOCK_COST 0.15

/* One check or scan. */
struct visit {
	struct task *task;
	struct holders *holders;
	const struct request *request;
	struct holder found;
	int calls, fd_count;
};

static struct visit
begin(struct task *task, struct holders *holders, const struct request *request)
{
	return (struct visit){ task, holders, request,
		               .found = { .pid = task->pid,
		                          .clock = task->clock } };
}

static bool
means_gone(int error)
{
	return error == -ENOENT || error == -ESRCH;
}

static bool
is_fault(int error)
{
	return error && !means_gone(error) && error != -EACCES &&
	       error != -EPERM;
}

/* Adds a holder if the link leads to a GPU. Returns 0 or a negative errno. */
static int
follow(struct visit *visit, int at, const char *link, int fd)
{
	struct holder *found = &visit->found;
	int error = fs_node(at, link, &found->number);

	visit->calls++;
	if (major(found->number) != DRM_MAJOR &&
	    major(found->number) != ACCEL_MAJOR &&
	    major(found->number) != NVIDIA_MAJOR)
		return error;
	if (!found->process.name[0])
		found->process = process_describe(&visit->holders->programs,
		                                  visit->request, found->pid);
	found->fd = fd;
	holders_add(visit->holders, found);
	return 0;
}

/* Whether the fd is open. */
static bool
try_fd(struct visit *visit, int fd)
{
	char link[32];

	PRINT(link, "%d/fd/%d", visit->task->pid, fd);
	return follow(visit, visit->holders->proc, link, fd) == 0;
}

/* procfs lists fds in order, so the free numbers move up as they are met. */
static void
take_number(int free_fds[FREE_FDS], int fd)
{
	for (size_t i = 0; i < FREE_FDS; i++)
		if (free_fds[i] == fd || (i && free_fds[i] == free_fds[i - 1]))
			free_fds[i] = i + 1 < FREE_FDS ? free_fds[i + 1]
			                               : free_fds[i] + 1;
}

static int
take_fd(struct visit *visit, int folder, const char *link, int fd)
{
	int error = follow(visit, folder, link, fd);

	if (!error) {
		visit->fd_count++;
		visit->task->fd_count++;
		take_number(visit->task->free_fds, fd);
	}
	return error;
}

/* Most fds have no gap before them, and to list one costs a fifth more. */
static int
take_unbroken_run(struct visit *visit, int folder)
{
	char link[16];

	for (int fd = 0;; fd++) {
		/* Not printf: this runs for each fd of each process. */
		char *digit = link + sizeof(link) - 1;

		*digit = '\0';
		for (int rest = fd; rest || !*digit; rest /= 10)
			*--digit = (char)('0' + rest % 10);
		if (take_fd(visit, folder, digit, fd) < 0)
			return fd;
	}
}

/* Scans the fds that one thread shows; returns 0 or a negative errno. */
static int
scan_thread(struct visit *visit, int most)
{
	struct task *task = visit->task;
	int error = 0, fd = 0, run = 0;
	struct stat status;
	const char *link;
	char path[48];
	DIR *dir;

	if (visit->found.thread)
		PRINT(path, "%d/task/%d/fd", task->pid, visit->found.thread);
	else
		PRINT(path, "%d/fd", task->pid);
	visit->calls += 2;
	if (!(dir = fs_folder(visit->holders->proc, path)))
		return -errno;
	if (task->resume) {
		seekdir(dir, task->resume);
	} else {
		task->fd_count = 0;
		for (int i = 0; i < FREE_FDS; i++)
			task->free_fds[i] = i;
		/* The folder's size is its count of fds, and 0 before
		 * Linux 6.2. */
		if (most == INT_MAX &&
		    (run = take_unbroken_run(visit, dirfd(dir))) &&
		    fs_status(dirfd(dir), "", &status, AT_EMPTY_PATH) == 0 &&
		    status.st_size == run) {
			closedir(dir);
			return 0;
		}
	}
	while (!error && most-- && (fd = fs_next_number(dir, &link)) >= 0)
		if (fd >= run &&
		    means_gone(error = take_fd(visit, dirfd(dir), link, fd)))
			error = 0;
	if (fd < 0)
		error = -errno;
	task->resume = error || fd < 0 ? 0 : telldir(dir);
	closedir(dir);
	return error;
}

/* Another thread than the main one, or 0. */
static pid_t
other_thread(const struct holders *holders, pid_t pid)
{
	const char *name;
	char path[32];
	pid_t thread;
	DIR *dir;

	PRINT(path, "%d/task", pid);
	if (!(dir = fs_folder(holders->proc, path)))
		return 0;
	while ((thread = fs_next_number(dir, &name)) == pid)
		continue;
	closedir(dir);
	return thread < 0 ? 0 : thread;
}

bool
task_is_own(const struct task *task, const struct holders *holders)
{
	struct stat status;
	char path[16];

	PRINT(path, "%d", task->pid);
	return fs_status(holders->proc, path, &status, 0) == 0 &&
	       status.st_uid == getuid();
}

static int
scan_process(struct visit *visit, int most)
{
	const struct task *task = visit->task;
	int error = scan_thread(visit, most);

	/* A main thread that has exited shows no fds, or refuses to. */
	if (!visit->fd_count && !task->refusals &&
	    (!error ||
	     (error == -EACCES && task_is_own(task, visit->holders))) &&
	    (visit->found.thread = other_thread(visit->holders, task->pid)))
		error = scan_thread(visit, most);
	return error;
}

double
task_scan(struct task *task, struct holders *holders,
          const struct request *request, bool whole)
{
	struct visit visit = begin(task, holders, request);
	int error, most = whole ? INT_MAX : SLICE;
	bool is_sliced = task->resume;

	/* Before the scan, so that what it does meanwhile shows next time. */
	if (!is_sliced) {
		task->cpu_ns = task->clock ? clock_ns(task->clock) : 0;
		task->has_run = false;
	}
	holders_mark_gone(holders, task->pid, true);
	/* A passing fault: try again at once, and then at the next search. */
	if (is_fault(error = scan_process(&visit, most)))
		error = scan_process(&visit, most);
	if (is_sliced || task->resume)
		holders_mark_gone(holders, task->pid, false);
	task->is_known = !is_fault(error);
	task->is_gone = means_gone(error);
	if (!error || task->is_gone)
		task->refusals = 0;
	else if (!task->refusals)
		task->refusals = 1;
	task->has_moved = false;
	return visit.calls;
}

/* Whether the fds that a count has gained are all at numbers that were free. */
static bool
finds_new_fds(struct visit *visit, int count)
{
	const struct task *task = visit->task;
	int found = 0, gained = count ? count - task->fd_count : FREE_FDS;

	for (size_t i = 0; i < FREE_FDS && found < gained; i++)
		found += try_fd(visit, task->free_fds[i]);
	return found == gained;
}

void
task_close(struct task *task, struct holders *holders)
{
	holders->folder_count -= task->folder > 0;
	fs_close(&task->folder);
}

/* A folder that is kept open saves a lookup, which is most of the cost. */
static int
read_status(struct visit *visit, struct stat *status)
{
	struct holders *holders = visit->holders;
	struct task *task = visit->task;
	char path[32];

	if (task->folder)
		return fs_status(task->folder, "", status, AT_EMPTY_PATH);
	PRINT(path, "%d/fd", task->pid);
	visit->calls++;
	if (!task->has_run || task->refusals ||
	    holders->folder_count >= holders->kept_limit / 2 ||
	    (task->folder = fs_open(holders->proc, path, O_PATH)) < 0) {
		task->folder = 0;
		return fs_status(holders->proc, path, status, 0);
	}
	holders->folder_count++;
	return fs_status(task->folder, "", status, AT_EMPTY_PATH);
}

double
task_check(struct task *task, struct holders *holders,
           const struct request *request)
{
	uint64_t cpu_ns = task->clock ? clock_ns(task->clock) : 0;
	struct visit visit;
	struct stat status;
	int error, count;

	task->refusals += task->refusals > 0;
	if (cpu_ns && cpu_ns == task->cpu_ns)
		return CLOCK_COST;
	visit = begin(task, holders, request);
	error = read_status(&visit, &status);
	task->cpu_ns = cpu_ns;
	task->has_run = true;
	if (error) {
		task_close(task, holders);
		task->is_gone = means_gone(error);
		task->has_moved = true;
		return 1;
	}
	if (request->wants & (WANT_PROCESSES | WANT_HOLDERS))
		holders_rename(holders, request, task->pid);
	/* The folder's size is its count of fds, and 0 before Linux 6.2. */
	count = (int)status.st_size;
	if (task->refusals)
		task->has_moved = status.st_uid == getuid();
	else if (!holders->is_real || (!finds_new_fds(&visit, count) && count))
		task->has_moved = true;
	for (int i = 0; task->has_moved && count > SLICE && i < HIGHEST_FDS;
	     i++)
		try_fd(&visit, count - i);
	task->has_moved &= count <= SLICE || !holders->is_real;
	return 3 * CLOCK_COST + visit.calls;
}
