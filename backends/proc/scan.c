/*
 * To read every fd of every process is costly, so a pass asks two cheaper
 * questions first. Has the process run? Its CPU clock tells. Has it gained
 * fds? Their count tells, and a new fd takes the lowest free number.
 *
 * A pass takes the processes newest first, reads the new ones and those whose
 * count has moved, and ends once its cause is explained. But one fd may have
 * replaced another. So if an open or unseen work is still unexplained, the pass
 * goes on to read all that have run, the longest unread first. The sweep is the
 * same pass with no cause, for fds that send no event.
 *
 * Passes share one budget, of which the weaker causes must leave most. So no
 * storm of opens makes gpubar costly, or blind to an open that lasts.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "backends/device.h"
#include "backends/fs.h"
#include "backends/trace.h"
#include "name.h"
#include "scan.h"

#define DRM_MAJOR 226
#define ACCEL_MAJOR 261
#define INITIAL_PID_NAMESPACE "pid:[4026531836]"
#define INITIAL_USER_NAMESPACE "user:[4026531837]"
#define SWEEP_NS (10 * SECOND - 20 * MS) /* ticks jitter */
#define LIST_NS (600 * SECOND) /* pids can come full circle unnoticed */
#define OVERLAP 8 /* a pid is taken a moment before its process exists */
#define MOST_PROBES 16
#define SWEEPS_PER_RETRY 6 /* of a process that may not be inspected */

/* Costs are in lookups in procfs, of about 5,000 instructions each. */
#define BUDGET 32000.0
#define INCOME 50           /* a second */
#define SWEEP_ALLOWANCE 100 /* a second; a dearer sweep comes less often */
#define CLOCK_COST 0.15

/* The share of the budget that each cause must leave. */
static const double reserves[] = {
	[NO_CAUSE] = 0.5,        [MAY_HAVE_FORKED] = 0.75, [UNSEEN_WORK] = 0.75,
	[MAY_HAVE_OPENED] = 0.5, [HAS_OPENED] = 0,
};

struct task {
	pid_t pid;
	clockid_t clock;
	uint64_t cpu_ns, read_ns;
	int folder;            /* of its fds, kept open if it often runs */
	int fd_count, free_fd; /* at the last read; the second is the lowest */
	int error;             /* of the last read; ENODATA before the first */
	bool has_run;          /* since then */
	bool is_own;           /* the user's; known only if it was refused */
	bool holds_gpu;
};

struct scan {
	const struct request *request;
	struct scope scope;
	struct task *tasks; /* in order of pid */
	size_t count, room;
	size_t runners; /* the tasks that have run since they were read */
	struct sighting sighting;
	size_t spare_files; /* that may still be kept open */
	int proc, loadavg;
	bool is_live, is_in_user_namespace;
	pid_t own_pid;  /* 0 if procfs is another pid namespace's */
	pid_t last_pid; /* the newest; 0 if that is not known */
	double budget;
	unsigned sweeps;
	uint64_t now_ns, sweep_due_ns, list_due_ns;
	uint64_t checked_ns; /* when a pass last got through all tasks */
};

struct scan *
scan_create(const struct request *request, size_t spare_files)
{
	struct scan *scan = must(calloc(1, sizeof(*scan)));

	scan->request = request;
	scan->spare_files = spare_files;
	scan->budget = BUDGET;
	return scan;
}

int
scan_folder(const struct scan *scan)
{
	return scan->proc;
}

bool
scan_is_live(const struct scan *scan)
{
	return scan->is_live;
}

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

/* Counts the fd, and notes it if it is on a GPU. Returns 0 or an errno. */
static int
take_fd(struct scan *scan, struct task *task, int folder, const char *link,
        int fd)
{
	struct sighting *sighting = &scan->sighting;
	dev_t number;
	int error = -fs_node(folder, link, &number);

	if (error)
		return error;
	task->fd_count++;
	task->free_fd += fd == task->free_fd;
	if (is_gpu(number)) {
		sighting->fds =
			reserve(sighting->fds, &sighting->room,
		                sighting->count + 1, sizeof(struct gpu_fd));
		sighting->fds[sighting->count++] =
			(struct gpu_fd){ fd, number };
	}
	return 0;
}

/* Returns 0 or an errno. */
static int
read_folder(struct scan *scan, struct task *task, const char *path)
{
	DIR *dir = fs_folder(scan->proc, path);
	int error = 0, fd = 0;
	const char *link;

	task->fd_count = task->free_fd = 0;
	scan->sighting.count = 0;
	if (!dir)
		return errno;
	while (!error && (fd = fs_next_number(dir, &link)) >= 0)
		if (is_gone(error = take_fd(scan, task, dirfd(dir), link, fd)))
			error = 0;
	error = fd < 0 ? errno : error;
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
	if (!(dir = fs_folder(scan->proc, path)))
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
	pid_t *thread = &scan->sighting.thread;
	struct stat status;
	char path[48];
	int error;

	*thread = 0;
	PRINT(path, "%d/fd", task->pid);
	error = read_folder(scan, task, path);
	if (task->fd_count || (error && !is_refusal(error)))
		return error;
	PRINT(path, "%d", task->pid);
	task->is_own = fs_status(scan->proc, path, &status, 0) == 0 &&
	               status.st_uid == getuid();
	/* A main thread that has exited shows no fds, or refuses to. */
	if ((error && !task->is_own) ||
	    !(*thread = other_thread(scan, task->pid)))
		return error;
	PRINT(path, "%d/task/%d/fd", task->pid, *thread);
	return read_folder(scan, task, path);
}

static void
note_own_hidden(struct scan *scan, struct task *task)
{
	struct process_facts facts = process_describe(scan->request, task->pid);
	struct scope *scope = &scan->scope;

	task->is_own = !facts.is_zombie && !facts.is_gpubar;
	if (task->is_own && !strstr(scope->own_hidden, facts.comm))
		APPEND(scope->own_hidden, "%s%s",
		       scope->own_hidden[0] ? ", " : "", facts.comm);
}

static void
read_task(struct scan *scan, struct task *task, struct search *search)
{
	struct sighting *sighting = &scan->sighting;

	/* The clock is read first, so that a change meanwhile shows later. */
	task->cpu_ns = task->clock ? clock_ns(task->clock) : 0;
	task->read_ns = scan->now_ns;
	task->has_run = false;
	/* A passing fault is tried again at once, and then at the next pass. */
	for (int tries = 0; tries < 2; tries++) {
		task->error = read_process(scan, task);
		if (!task->error || is_gone(task->error) ||
		    is_refusal(task->error))
			break;
		task->error = ENODATA;
	}
	if (is_refusal(task->error) && task->is_own)
		note_own_hidden(scan, task);
	if (task->error == ENODATA || !(sighting->count || task->holds_gpu))
		return;
	task->holds_gpu = sighting->count;
	sighting->pid = task->pid;
	sighting->clock = task->clock;
	search->take(search, sighting);
}

/* A lasting open may run into debt, so that no process is too large for it. */
static bool
affords(const struct scan *scan, enum cause cause, int cost)
{
	return scan->budget - (cause == HAS_OPENED ? 0 : cost) >
	       reserves[cause] * BUDGET;
}

static void
pay_and_read(struct scan *scan, struct task *task, struct search *search)
{
	read_task(scan, task, search);
	scan->budget -= at_most(BUDGET / 4, task->fd_count + 2);
}

static void
close_folder(struct scan *scan, struct task *task)
{
	scan->spare_files += task->folder > 0;
	fs_close(&task->folder);
}

/* The size of a process's fd folder, which is its count of fds; or -1. */
static off_t
count_fds(struct scan *scan, struct task *task, double *cost)
{
	struct stat status;
	char path[32] = "";

	/* A kept folder saves a lookup, which is most of the cost. */
	if (!task->folder) {
		PRINT(path, "%d/fd", task->pid);
		*cost += 1;
	}
	if (!task->folder && task->has_run && scan->spare_files) {
		int folder = fs_open(scan->proc, path, O_PATH);

		task->folder = folder > 0 ? folder : 0;
		scan->spare_files -= folder > 0;
	}
	*cost += 2 * CLOCK_COST;
	if (fs_status(task->folder ? task->folder : scan->proc,
	              task->folder ? "" : path, &status, AT_EMPTY_PATH) == 0)
		return status.st_size;
	close_folder(scan, task);
	return -1;
}

enum change { UNCHANGED, MOVED, MUST_READ };

/* What a process has done to its fds, as far as that is cheap to ask. */
static enum change
check_fds(struct scan *scan, struct task *task, double *cost)
{
	off_t count = count_fds(scan, task, cost);
	/* Before Linux 6.2 the count is 0: try the lowest free number. */
	int gained = count ? (int)count - task->fd_count : 1;
	char path[32];
	dev_t number;

	if (count < 0 || !scan->is_live)
		return MUST_READ;
	if (gained < 0 ||
	    gained > (task->free_fd == task->fd_count ? MOST_PROBES : 1))
		return MOVED;
	for (int i = 0; i < gained; i++) {
		PRINT(path, "%d/fd/%d", task->pid, task->free_fd + i);
		*cost += 1;
		if (fs_node(scan->proc, path, &number) < 0)
			return count ? MOVED : UNCHANGED;
		if (is_gpu(number))
			return MUST_READ;
	}
	return count ? UNCHANGED : MOVED;
}

/* Asks the two cheap questions, and acts on them. Returns what they cost. */
static double
check_task(struct scan *scan, struct task *task, struct search *search)
{
	uint64_t cpu_ns = task->clock ? clock_ns(task->clock) : 0;
	enum change change = cpu_ns ? UNCHANGED : MUST_READ;
	double cost = CLOCK_COST;

	if (cpu_ns && cpu_ns == task->cpu_ns)
		return cost;
	task->cpu_ns = cpu_ns;
	if (!task->error)
		change = check_fds(scan, task, &cost);
	task->has_run = true;
	/* Processes that have run are also read in turn, at one fd a second. */
	if (change == MUST_READ ||
	    (!search->cause &&
	     (scan->now_ns - task->read_ns) / SECOND >
	             (scan->runners + 1) * (size_t)(task->fd_count + 1)))
		read_task(scan, task, search);
	else if (change == MOVED &&
	         affords(scan, search->cause, task->fd_count))
		pay_and_read(scan, task, search);
	return cost;
}

/* Where the process is, or would be. The search starts from `at`. */
static size_t
position(const struct scan *scan, pid_t pid, size_t at)
{
	while (at < scan->count && scan->tasks[at].pid < pid)
		at++;
	while (at && scan->tasks[at - 1].pid >= pid)
		at--;
	return at;
}

/* Only a process has a CPU clock, so a thread or an unused pid is left out. */
static size_t
add_task(struct scan *scan, pid_t pid, size_t at, bool is_listed)
{
	struct task task = { pid, .error = ENODATA };

	at = position(scan, pid, at);
	if ((at < scan->count && scan->tasks[at].pid == pid) ||
	    (scan->own_pid &&
	     (pid == scan->own_pid ||
	      (clock_getcpuclockid(pid, &task.clock) && !is_listed))))
		return at;
	scan->tasks = reserve(scan->tasks, &scan->room, scan->count + 1,
	                      sizeof(task));
	memmove(&scan->tasks[at + 1], &scan->tasks[at],
	        (scan->count++ - at) * sizeof(task));
	scan->tasks[at] = task;
	return at;
}

/* loadavg has the newest pid, so procfs is seldom listed. Returns errno. */
static int
add_new_tasks(struct scan *scan)
{
	pid_t before = scan->last_pid, pid;
	size_t at = scan->count;
	char text[128] = "";
	bool is_empty = true;
	const char *name;
	DIR *dir;
	int error;

	if (scan->loadavg > 0 &&
	    pread(scan->loadavg, text, sizeof(text) - 1, 0) < 0)
		text[0] = '\0';
	name = strrchr(text, ' ');
	scan->last_pid = name ? (pid_t)strtol(name, NULL, 10) : 0;
	if (!scan->scope.error && scan->now_ns < scan->list_due_ns &&
	    before > OVERLAP &&
	    (size_t)(scan->last_pid - before) < 2 * scan->count) {
		for (pid = before - OVERLAP; pid <= scan->last_pid; pid++)
			at = add_task(scan, pid, at, false);
		return 0;
	}
	if (!(dir = fs_folder(scan->proc, ".")))
		return errno;
	scan->list_due_ns = scan->now_ns + LIST_NS;
	for (; (pid = fs_next_number(dir, &name)) >= 0; is_empty = false)
		at = add_task(scan, pid, at, true);
	/* An empty folder is no sign of an idle GPU: procfs is not mounted. */
	error = errno || !is_empty ? errno : ESRCH;
	closedir(dir);
	return error;
}

/* The first half of a pass. Returns what its checks cost. */
static double
check_tasks(struct scan *scan, struct search *search, bool only_new)
{
	enum cause cause = search->cause;
	/* Another user's process seldom becomes the user's own. */
	bool skips_refused = !cause && scan->sweeps++ % SWEEPS_PER_RETRY;
	size_t left, at;
	double cost = 1;

	scan->scope.error = add_new_tasks(scan);
	at = position(scan, scan->last_pid + 1, scan->count);
	for (left = scan->count; left && (search->cause || !cause); left--) {
		struct task *task =
			&scan->tasks[at = (at ? at : scan->count) - 1];

		if (task->error == ENODATA)
			read_task(scan, task, search);
		else if (!only_new && search->cause != MAY_HAVE_FORKED &&
		         !(skips_refused && is_refusal(task->error)))
			cost += check_task(scan, task, search);
	}
	if (!left && !only_new && !skips_refused &&
	    search->cause != MAY_HAVE_FORKED)
		scan->checked_ns = scan->now_ns;
	return cost;
}

/* The second half. False if the budget ran out first. */
static bool
read_runners(struct scan *scan, struct search *search, bool has_budget)
{
	for (; search->cause == HAS_OPENED || search->cause == UNSEEN_WORK;
	     has_budget = affords(scan, search->cause, 0)) {
		struct task *next = NULL;

		if (!has_budget)
			return false;
		for (struct task *task = scan->tasks;
		     task < scan->tasks + scan->count; task++)
			if (task->has_run && task->read_ns < search->since_ns &&
			    (search->cause == HAS_OPENED ||
			     task->fd_count < BUDGET / 4) &&
			    (!next || task->read_ns <= next->read_ns))
				next = task;
		if (!next)
			break;
		pay_and_read(scan, next, search);
	}
	return true;
}

/* Drops the tasks that are gone, and sums up what could be seen of the rest. */
static void
conclude(struct scan *scan)
{
	size_t before = scan->count, inspected = 0, own_refused = 0;
	struct scope *scope = &scan->scope;

	scan->count = scan->runners = 0;
	for (struct task *task = scan->tasks; task < scan->tasks + before;
	     task++) {
		if (is_gone(task->error)) {
			close_folder(scan, task);
			continue;
		}
		inspected += !task->error;
		own_refused += is_refusal(task->error) && task->is_own;
		scan->runners += task->has_run;
		if (task != &scan->tasks[scan->count++])
			scan->tasks[scan->count - 1] = *task;
	}
	/* hidepid refuses nothing: it leaves init out of the list. */
	scope->is_whole = !scope->is_contained && scan->count &&
	                  inspected == scan->count && scan->tasks[0].pid == 1;
	/* A user namespace shows gpubar only what was started inside it. */
	scope->is_shut_out = scan->is_in_user_namespace
	                             ? inspected < scan->count
	                             : own_refused && !inspected;
	trace_note("coverage", "/proc", " %d %d %d %d", scope->error,
	           scope->is_whole, scope->is_contained, scope->is_shut_out);
}

static bool
is_nested(const char *proc, const char *name, const char *initial)
{
	char link[PATH_SIZE];

	return fs_link(proc, name, link) == 0 && strcmp(link, initial) != 0;
}

/* Opens procfs, and learns whose it is. Returns 0 or an errno. */
static int
survey(struct scan *scan)
{
	const char *proc = scan->request->proc;
	bool has_nested_pids =
		is_nested(proc, "self/ns/pid", INITIAL_PID_NAMESPACE);
	struct statfs filesystem;
	char text[PATH_SIZE];

	if ((scan->proc = fs_open(AT_FDCWD, proc, O_DIRECTORY)) < 0)
		return -scan->proc;
	scan->is_live = fstatfs(scan->proc, &filesystem) == 0 &&
	                filesystem.f_type == PROC_SUPER_MAGIC;
	/* A host's procfs, mounted in a container, shows kernel threads. */
	scan->scope.is_contained =
		has_nested_pids &&
		!process_describe(scan->request, 2).is_kthreadd;
	scan->is_in_user_namespace =
		!scan->scope.is_contained &&
		is_nested(proc, "self/ns/user", INITIAL_USER_NAMESPACE);
	if (scan->is_live && has_nested_pids == scan->scope.is_contained &&
	    fs_link(proc, "self", text) == 0 &&
	    strtol(text, NULL, 10) == getpid())
		scan->own_pid = getpid();
	/* A container's loadavg may be an imitation. */
	if (scan->own_pid && !scan->scope.is_contained)
		scan->loadavg = fs_open(scan->proc, "loadavg", 0);
	return 0;
}

const struct scope *
scan_sweep(struct scan *scan, struct search *search, uint64_t now_ns)
{
	double cost = 0;

	scan->budget = at_most(
		BUDGET, scan->budget + INCOME *
					       (double)(now_ns - scan->now_ns) /
					       SECOND);
	scan->now_ns = now_ns;
	if (now_ns < scan->sweep_due_ns && !scan->scope.error)
		return &scan->scope;
	if (scan->proc > 0 || !(scan->scope.error = survey(scan)))
		cost = check_tasks(scan, search, false);
	scan->sweep_due_ns =
		now_ns +
		(uint64_t)known_max(SWEEP_NS, cost * SECOND / SWEEP_ALLOWANCE);
	conclude(scan);
	return &scan->scope;
}

bool
scan_search(struct scan *scan, struct search *search)
{
	bool has_budget = affords(scan, search->cause, 0), is_done;

	/* Most opens are by new processes, which are read in any case. */
	if (scan->scope.error || (!has_budget && search->cause != HAS_OPENED))
		return false;
	if (scan->checked_ns < search->since_ns)
		scan->budget -= check_tasks(scan, search, !has_budget);
	is_done = read_runners(scan, search, has_budget);
	conclude(scan);
	return is_done;
}
