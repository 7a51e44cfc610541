#include <errno.h>
#include <limits.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "backends/fs.h"
#include "backends/trace.h"
#include "scan.h"

#define INITIAL_PID_NAMESPACE "pid:[4026531836]"
#define SWEEP_NS (10 * SECOND)
#define DRM_MAJOR 226
#define ACCEL_MAJOR 261

struct task {
	pid_t pid;
	bool refused;
	clockid_t clock; /* of its CPU time; 0 if that is not to be had */
	uint64_t cpu_ns; /* when it was last scanned; 0 to scan it anyway */
};

/* The next entry that is a number; -1 at the end, with errno 0 unless cut. */
static int
next_number(DIR *dir, const char **name)
{
	const struct dirent *entry;

	while (errno = 0, (entry = readdir(dir))) {
		const char *rest = *name = entry->d_name;
		uint64_t number;

		if (parse_u64(&rest, &number) && !*rest && number <= INT_MAX)
			return (int)number;
	}
	return -1;
}

static bool
is_gpu_node(dev_t number)
{
	return major(number) == DRM_MAJOR || major(number) == ACCEL_MAJOR ||
	       major(number) == NVIDIA_MAJOR;
}

/* Adds the holders that one thread shows; returns 0 or a negative errno. */
static int
scan_thread(struct scan *scan, struct holder found, bool *has_fds)
{
	const char *link;
	char path[48];
	int error = 0;
	DIR *dir;

	if (found.thread)
		PRINT(path, "%d/task/%d/fd", found.pid, found.thread);
	else
		PRINT(path, "%d/fd", found.pid);
	if (!(dir = fs_folder(scan->holders->proc, path)))
		return -errno;
	while (!error && (found.fd = next_number(dir, &link)) >= 0) {
		*has_fds = true;
		error = fs_node(dirfd(dir), link, &found.number);
		if (!is_gpu_node(found.number))
			continue;
		if (!found.process.name[0])
			found.process =
				process_describe(scan->request, found.pid);
		holders_add(scan->holders, &found);
	}
	if (!error)
		error = -errno;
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
	if (!(dir = fs_folder(scan->holders->proc, path)))
		return 0;
	while ((thread = next_number(dir, &name)) == pid)
		continue;
	closedir(dir);
	return thread < 0 ? 0 : thread;
}

static bool
is_own(const struct scan *scan, pid_t pid)
{
	struct stat status;
	char path[16];

	PRINT(path, "%d", pid);
	return fs_status(scan->holders->proc, path, &status, 0) == 0 &&
	       status.st_uid == getuid();
}

/* Renews the process's holders; returns 0 or a negative errno. */
static int
scan_fds(struct scan *scan, const struct task *task)
{
	struct holder found = { .pid = task->pid };
	bool has_fds = false;
	int error;

	holders_mark_gone(scan->holders, task->pid);
	error = scan_thread(scan, found, &has_fds);
	/* A main thread that has exited shows no fds, or refuses to. */
	if (!has_fds && !task->refused &&
	    (!error || (error == -EACCES && is_own(scan, task->pid))) &&
	    (found.thread = other_thread(scan, task->pid)))
		error = scan_thread(scan, found, &has_fds);
	return error;
}

static void
note_own_hidden(struct scan *scan, pid_t pid)
{
	struct coverage *coverage = &scan->coverage;
	struct process_facts process;

	if (!is_own(scan, pid))
		return;
	process = process_describe(scan->request, pid);
	if (!process.is_zombie && !strstr(coverage->own_hidden, process.name))
		APPEND(coverage->own_hidden, "%s%s",
		       coverage->own_hidden[0] ? ", " : "", process.name);
}

static bool
is_fault(int error)
{
	return error && error != -ENOENT && error != -ESRCH &&
	       error != -EACCES && error != -EPERM;
}

static void
visit(struct scan *scan, struct task *task)
{
	/* Before the scan, so that what it does meanwhile shows next time. */
	uint64_t cpu_ns = task->clock ? clock_ns(task->clock) : 0;
	int error;

	if (cpu_ns && cpu_ns == task->cpu_ns)
		return;
	task->cpu_ns = cpu_ns;
	error = scan_fds(scan, task);
	/* A passing fault: try again at once, and then at the next search. */
	if (is_fault(error) && is_fault(error = scan_fds(scan, task)))
		task->cpu_ns = 0;
	task->refused = error && error != -ENOENT && error != -ESRCH;
	if (task->refused && scan->request->wants & WANT_ADVICE)
		note_own_hidden(scan, task->pid);
}

static int
by_pid(const void *a, const void *b)
{
	return ((const struct task *)a)->pid - ((const struct task *)b)->pid;
}

/* Carries over what is known of the processes that are still there. */
static void
replace_tasks(struct scan *scan, struct task *listed, size_t count)
{
	struct task *tasks = scan->tasks;
	size_t old = 0;

	for (size_t i = 0; i < count; i++) {
		while (old < scan->task_count && tasks[old].pid < listed[i].pid)
			holders_mark_gone(scan->holders, tasks[old++].pid);
		if (old < scan->task_count && tasks[old].pid == listed[i].pid)
			listed[i] = tasks[old++];
		else if (scan->has_own_pids &&
		         clock_getcpuclockid(listed[i].pid, &listed[i].clock))
			listed[i].clock = 0;
	}
	while (old < scan->task_count)
		holders_mark_gone(scan->holders, tasks[old++].pid);
	free(tasks);
	scan->tasks = listed;
	scan->task_count = count;
}

static int
list_tasks(struct scan *scan)
{
	pid_t self = scan->has_own_pids ? getpid() : 0;
	struct task *listed = NULL;
	size_t count = 0, room = 0;
	DIR *dir = fs_folder(scan->holders->proc, ".");
	const char *name;
	int pid, error;

	if (!dir)
		return errno;
	while ((pid = next_number(dir, &name)) >= 0) {
		listed = reserve(listed, &room, count + 1, sizeof(*listed));
		if (pid != self)
			listed[count++] = (struct task){ .pid = pid };
	}
	/* An empty folder is no sign of an idle GPU: procfs is not mounted. */
	error = errno || listed ? errno : ESRCH;
	closedir(dir);
	if (error) {
		free(listed);
		return error;
	}
	if (count)
		qsort(listed, count, sizeof(*listed), by_pid);
	replace_tasks(scan, listed, count);
	return 0;
}

/*
 * Whether a process may have started. The last pid is taken a moment before
 * its process can be listed, so it has to stand still twice.
 */
static bool
pids_moved(struct scan *scan)
{
	char text[128] = "";
	const char *last;
	bool moved;

	if (scan->has_own_pids)
		fs_read(&scan->loadavg_fd, scan->request->proc, "loadavg", text,
		        sizeof(text));
	if (!(last = strrchr(text, ' ')))
		return true;
	moved = strcmp(last, scan->last_pids[0]) != 0 ||
	        strcmp(last, scan->last_pids[1]) != 0;
	COPY_STRING(scan->last_pids[1], scan->last_pids[0]);
	COPY_STRING(scan->last_pids[0], last);
	return moved;
}

static void
survey(struct scan *scan)
{
	const char *proc = scan->request->proc;
	char link[PATH_SIZE], name[NAME_SIZE];
	bool is_nested = fs_link(proc, "self/ns/pid", link) == 0 &&
	                 strcmp(link, INITIAL_PID_NAMESPACE) != 0;

	/* A host's procfs, mounted in a container, shows kernel threads. */
	fs_read(NULL, proc, "2/comm", name, sizeof(name));
	scan->coverage.contained = is_nested && strcmp(name, "kthreadd") != 0;
	scan->has_own_pids = scan->holders->is_real &&
	                     is_nested == scan->coverage.contained &&
	                     fs_link(proc, "self", link) == 0 &&
	                     strtol(link, NULL, 10) == getpid();
	scan->has_surveyed = true;
	watch_count_opens(scan->watch);
}

static void
search(struct scan *scan, uint64_t now_ns)
{
	struct coverage *coverage = &scan->coverage;
	int proc = holders_open(scan->holders, scan->request->proc);

	scan->searched_ns = now_ns;
	if (proc > 0 && !scan->has_surveyed)
		survey(scan);
	if (proc < 0)
		coverage->error = -proc;
	/* A container's loadavg may be an imitation. */
	else if (pids_moved(scan) || coverage->error || coverage->contained)
		coverage->error = list_tasks(scan);
	/* hidepid refuses nothing: it leaves init out of the list. */
	coverage->whole = !coverage->contained && scan->task_count &&
	                  scan->tasks[0].pid == 1;
	for (size_t i = 0; i < scan->task_count; i++) {
		visit(scan, &scan->tasks[i]);
		coverage->whole &= !scan->tasks[i].refused;
	}
	trace_note("coverage", "/proc", " %d %d %d", coverage->error,
	           coverage->whole, coverage->contained);
	/* Its heir may have been forked after the listing. */
	if (holders_prune(scan->holders) && !scan->searches_owed)
		scan->searches_owed = 1;
}

/* An open is announced before its fd exists, so one search may be too early. */
void
scan_soon(struct scan *scan)
{
	scan->searches_owed = 2;
}

void
scan_again(struct scan *scan, uint64_t now_ns)
{
	if (scan->again_ns == now_ns)
		scan_soon(scan);
	else
		search(scan, now_ns);
	scan->again_ns = now_ns;
}

const struct coverage *
scan_update(struct scan *scan, uint64_t now_ns)
{
	/* Ticks jitter; one that is a hair early must not put a sweep off. */
	bool sweep_is_due = !scan->searched_ns ||
	                    now_ns - scan->searched_ns >= SWEEP_NS - 20 * MS;

	if (now_ns != scan->searched_ns &&
	    (scan->searches_owed || scan->coverage.error || sweep_is_due)) {
		scan->searches_owed -= scan->searches_owed > 0;
		search(scan, now_ns);
	}
	return &scan->coverage;
}

/* The next process after the last that still has the device open, or NULL. */
static const struct holder *
next_holder(struct scan *scan, const struct device *dev, dev_t node,
            const struct holder *last)
{
	const struct holders *holders = scan->holders;

	for (size_t i = last ? (size_t)(last - holders->each) : 0;
	     i < holders->count; i++) {
		struct holder *holder = &holders->each[i];
		bool is_on_it =
			node && major(holder->number) == NVIDIA_MAJOR
				? holder->number == node
				: device_has_number(dev, holder->number);

		if ((last && holder->pid == last->pid) || !is_on_it ||
		    holder->gone)
			continue;
		if (holder_check(holders, holder))
			return holder;
		scan_soon(scan);
	}
	return NULL;
}

void
scan_name_holders(struct scan *scan, const struct device *dev, dev_t node,
                  char names[NOTE_SIZE], uint64_t now_ns)
{
	const struct holder *holder = NULL;

	scan_update(scan, now_ns);
	while ((holder = next_holder(scan, dev, node, holder))) {
		size_t length = strlen(names);

		if (length + NAME_SIZE + 20 > NOTE_SIZE) {
			print_at(names, NOTE_SIZE, length, ", …");
			break;
		}
		print_at(names, NOTE_SIZE, length, "%s%s (%d)",
		         length ? ", " : "", holder->process.name, holder->pid);
	}
	holders_prune(scan->holders);
}

bool
scan_finds_holder(struct scan *scan, const struct device *dev, dev_t node,
                  uint64_t now_ns)
{
	const struct holder *holder = NULL;

	scan_update(scan, now_ns);
	do
		holder = next_holder(scan, dev, node, holder);
	while (holder && !strcmp(holder->process.name, "gpubar"));
	return holder;
}
