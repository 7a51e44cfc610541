/*
 * A pass over /proc is made when a GPU has been opened, and every 10 s for fds
 * that come with no event. Reading every fd of every process is costly, so a
 * pass skips a process that has not run, or seems to have gained no GPU fd.
 * That misses an fd that has replaced another. So an open that is still
 * unexplained gets a deep pass, which reads every process that has run.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "backends/system/fs.h"
#include "backends/system/trace.h"
#include "scan.h"

#define INITIAL_PID_NAMESPACE "pid:[4026531836]"
#define INITIAL_USER_NAMESPACE "user:[4026531837]"
#define SWEEP_NS (10 * SECOND - 20 * MS) /* less a tick's jitter */
/* Reading many fds is followed by a pause, so that the cost has a bound. */
#define PAUSE_PER_FD_NS (5 * MS)
/* A process that refused inspection seldom allows it later, so retries wait. */
#define REFUSED_PAUSE_NS (60 * SECOND)

/* A process, as it was when its fds were last read. */
struct task {
	pid_t pid;
	clockid_t clock; /* of its CPU time; 0 if that is not to be had */
	uint64_t cpu_ns, read_ns;
	int fd_count, free_fd; /* the second is the lowest unused number */
	int error;
	bool is_own; /* the user's; known only if it was refused */
	bool is_listed, holds_gpu;
};

static bool
is_gone(int error)
{
	return error == ENOENT || error == ESRCH;
}

static bool
is_refusal(int error)
{
	return error == EACCES || error == EPERM;
}

static bool
is_gpu(dev_t number)
{
	return major(number) == DRM_MAJOR || major(number) == ACCEL_MAJOR ||
	       major(number) == NVIDIA_MAJOR;
}

static void
drop_holders(struct scan *scan, struct task *task)
{
	if (task->holds_gpu)
		holders_drop(&scan->holders, task->pid);
	task->holds_gpu = false;
}

/* Reads the fds of the process, or of one of its threads. Returns an errno. */
static int
read_fds(struct scan *scan, struct task *task, pid_t thread)
{
	struct holder found = { .thread = thread, .clock = task->clock };
	const char *link;
	char path[48];
	int error = 0;
	DIR *dir;

	drop_holders(scan, task);
	task->fd_count = task->free_fd = 0;
	if (thread)
		PRINT(path, "%d/task/%d/fd", task->pid, thread);
	else
		PRINT(path, "%d/fd", task->pid);
	if (!(dir = fs_folder(scan->holders.proc, path)))
		return errno;
	while ((found.fd = fs_next_number(dir, &link)) >= 0) {
		error = -fs_node(dirfd(dir), link, &found.number);
		if (error && !is_gone(error))
			break;
		task->fd_count++;
		task->free_fd += found.fd == task->free_fd;
		if (!is_gpu(found.number))
			continue;
		if (!task->holds_gpu)
			found.process = process_describe(scan->holders.request,
			                                 task->pid);
		task->holds_gpu = true;
		if (!found.process.is_gpubar)
			holders_add(&scan->holders, &found);
	}
	error = found.fd < 0 ? errno : error;
	closedir(dir);
	return error;
}

/* Another thread than the main one, or 0. */
static pid_t
other_thread(const struct scan *scan, pid_t pid)
{
	const char *name;
	char path[32];
	pid_t thread;
	DIR *dir;

	PRINT(path, "%d/task", pid);
	if (!(dir = fs_folder(scan->holders.proc, path)))
		return 0;
	while ((thread = fs_next_number(dir, &name)) == pid)
		continue;
	closedir(dir);
	return thread < 0 ? 0 : thread;
}

/* Returns 0 or an errno. */
static int
read_process(struct scan *scan, struct task *task)
{
	int error = read_fds(scan, task, 0);
	struct stat status;
	char path[16];
	pid_t thread;

	if (task->fd_count || (error && !is_refusal(error)))
		return error;
	PRINT(path, "%d", task->pid);
	task->is_own = fstatat(scan->holders.proc, path, &status, 0) == 0 &&
	               status.st_uid == getuid();
	/* A main thread that has exited shows no fds, or refuses to. */
	if ((!error || task->is_own) &&
	    (thread = other_thread(scan, task->pid)))
		return read_fds(scan, task, thread);
	return error;
}

static void
note_own_hidden(struct scan *scan, struct task *task)
{
	struct process_facts facts =
		process_describe(scan->holders.request, task->pid);
	struct scope *scope = &scan->scope;

	task->is_own = !facts.is_zombie && !facts.is_gpubar;
	if (task->is_own && !strstr(scope->own_hidden, facts.comm))
		APPEND(scope->own_hidden, "%s%s",
		       scope->own_hidden[0] ? ", " : "", facts.comm);
}

/*
 * A cheap test for a new GPU fd. The size of /proc/PID/fd is the number of fds,
 * and a new fd takes the lowest unused number, so only that one is checked.
 */
static bool
may_have_opened(const struct scan *scan, const struct task *task)
{
	struct stat status;
	char path[32];
	dev_t number;

	PRINT(path, "%d/fd", task->pid);
	if (fstatat(scan->holders.proc, path, &status, 0) < 0)
		return true;
	if (status.st_size && status.st_size != task->fd_count + 1)
		return status.st_size != task->fd_count;
	APPEND(path, "/%d", task->free_fd);
	if (fs_node(scan->holders.proc, path, &number) < 0)
		return status.st_size;
	/* Before Linux 6.2 the size is 0, so there may be more new fds. */
	return is_gpu(number) || !status.st_size;
}

static bool
has_passing_fault(const struct task *task)
{
	return task->error && !is_gone(task->error) && !is_refusal(task->error);
}

/* Reads the process if it may have changed. Returns how many fds that took. */
static int
check_task(struct scan *scan, struct task *task, bool is_deep)
{
	uint64_t cpu_ns,
		pause_ns = is_refusal(task->error)
	                           ? REFUSED_PAUSE_NS
	                           : (uint64_t)task->fd_count * PAUSE_PER_FD_NS;

	if (!is_deep && scan->passed_ns < task->read_ns + pause_ns)
		return 0;
	/* The clock is read first, so that a change meanwhile shows later. */
	cpu_ns = task->clock ? clock_ns(task->clock) : 0;
	if (cpu_ns && task->read_ns && !has_passing_fault(task) &&
	    (cpu_ns == task->cpu_ns ||
	     (!is_deep && !task->error && !may_have_opened(scan, task))))
		return 0;
	task->read_ns = scan->passed_ns;
	task->cpu_ns = cpu_ns;
	task->error = read_process(scan, task);
	if (has_passing_fault(task))
		task->error = read_process(scan, task);
	if (is_refusal(task->error) && task->is_own)
		note_own_hidden(scan, task);
	return task->fd_count;
}

/* Finds or adds a process, and returns its place. The search starts at `at`. */
static size_t
place_task(struct scan *scan, pid_t pid, size_t at)
{
	struct task task = { .pid = pid };

	while (at < scan->count && scan->tasks[at].pid < pid)
		at++;
	while (at && scan->tasks[at - 1].pid >= pid)
		at--;
	if (at < scan->count && scan->tasks[at].pid == pid)
		return at;
	if (scan->own_pid)
		clock_getcpuclockid(pid, &task.clock);
	scan->tasks = reserve(scan->tasks, &scan->room, scan->count + 1,
	                      sizeof(task));
	memmove(&scan->tasks[at + 1], &scan->tasks[at],
	        (scan->count++ - at) * sizeof(task));
	scan->tasks[at] = task;
	return at;
}

/* Makes the tasks match the list in procfs. Returns 0 or an errno. */
static int
list_tasks(struct scan *scan)
{
	DIR *dir = fs_folder(scan->holders.proc, ".");
	size_t at = 0, kept = 0;
	const char *name;
	int error;

	if (!dir)
		return errno;
	for (pid_t pid; (pid = fs_next_number(dir, &name)) >= 0;) {
		if (pid == scan->own_pid)
			continue;
		at = place_task(scan, pid, at);
		scan->tasks[at].is_listed = true;
	}
	error = errno;
	closedir(dir);
	for (size_t i = 0; i < scan->count; i++) {
		if (scan->tasks[i].is_listed || error) {
			scan->tasks[i].is_listed = false;
			scan->tasks[kept++] = scan->tasks[i];
		} else {
			drop_holders(scan, &scan->tasks[i]);
		}
	}
	scan->count = kept;
	/* An empty folder is no sign of an idle GPU: procfs is not mounted. */
	return error || kept || scan->own_pid ? error : ESRCH;
}

static bool
is_nested(const char *proc, const char *name, const char *initial)
{
	char link[PATH_SIZE];

	return fs_link(proc, name, link) == 0 && strcmp(link, initial) != 0;
}

/* Opens procfs, and learns which namespaces it shows. Returns 0 or an errno. */
static int
survey(struct scan *scan)
{
	struct holders *holders = &scan->holders;
	const char *proc = holders->request->proc;
	bool has_nested_pids =
		is_nested(proc, "self/ns/pid", INITIAL_PID_NAMESPACE);
	struct statfs filesystem;
	char text[PATH_SIZE];

	if ((holders->proc = fs_open(AT_FDCWD, proc, O_DIRECTORY)) < 0)
		return -holders->proc;
	watch_count_opens(scan->watch);
	holders->is_live = fstatfs(holders->proc, &filesystem) == 0 &&
	                   filesystem.f_type == PROC_SUPER_MAGIC;
	/* A host's procfs, mounted in a container, shows kernel threads. */
	scan->scope.is_contained =
		has_nested_pids &&
		!process_describe(holders->request, 2).is_kthreadd;
	scan->is_in_user_namespace =
		!scan->scope.is_contained &&
		is_nested(proc, "self/ns/user", INITIAL_USER_NAMESPACE);
	if (holders->is_live && has_nested_pids == scan->scope.is_contained &&
	    fs_link(proc, "self", text) == 0 &&
	    strtol(text, NULL, 10) == getpid())
		scan->own_pid = getpid();
	return 0;
}

/* Returns how many fds it has read. */
static uint64_t
make_pass(struct scan *scan, bool is_deep, uint64_t now_ns)
{
	size_t present = 0, inspected = 0, own_refused = 0;
	struct scope *scope = &scan->scope;
	uint64_t fds = 0;

	scan->passed_ns = now_ns;
	if (scan->holders.proc > 0 || !(scope->error = survey(scan)))
		scope->error = list_tasks(scan);
	for (size_t i = 0; i < scan->count; i++) {
		struct task *task = &scan->tasks[i];

		fds += (uint64_t)check_task(scan, task, is_deep);
		present += !is_gone(task->error);
		inspected += !task->error;
		own_refused += is_refusal(task->error) && task->is_own;
	}
	scan->is_stale = scope->error;
	/* With hidepid nothing is refused, but pid 1 is not listed. */
	scope->is_whole = !scope->is_contained && present &&
	                  inspected == present && scan->tasks[0].pid == 1;
	/* A user namespace shows gpubar only what was started inside it. */
	scope->is_shut_out = scan->is_in_user_namespace
	                             ? inspected < present
	                             : own_refused && !inspected;
	trace_note("coverage", "/proc", " %d %d %d %d", scope->error,
	           scope->is_whole, scope->is_contained, scope->is_shut_out);
	return fds;
}

bool
scan_update(struct scan *scan, uint64_t now_ns)
{
	if (!scan->passed_ns || now_ns >= scan->passed_ns + SWEEP_NS ||
	    (scan->is_stale && now_ns > scan->passed_ns))
		make_pass(scan, false, now_ns);
	return !scan->scope.error;
}

bool
scan_finds_holder(struct scan *scan, const struct device *dev, dev_t node,
                  uint64_t now_ns)
{
	return scan_update(scan, now_ns) &&
	       holders_any(&scan->holders, dev, node);
}

bool
scan_deeply(struct scan *scan, uint64_t since_ns, uint64_t now_ns)
{
	if (scan->deep_ns < since_ns && now_ns >= scan->deep_due_ns) {
		scan->deep_due_ns = now_ns + make_pass(scan, true, now_ns) *
		                                     PAUSE_PER_FD_NS;
		scan->deep_ns = now_ns;
	}
	return scan->deep_ns >= since_ns;
}
