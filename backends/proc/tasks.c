#include <errno.h>
#include <unistd.h>

#include "backends/fs.h"
#include "tasks.h"

#define INITIAL_PID_NAMESPACE "pid:[4026531836]"
#define OVERLAP 8 /* a pid is taken a moment before its process exists */
#define PROBE_COST 0.08
#define ENTRY_COST 0.2

void
tasks_survey(struct tasks *tasks)
{
	const char *proc = tasks->request->proc;
	char link[PATH_SIZE], name[NAME_SIZE];
	bool is_nested = fs_link(proc, "self/ns/pid", link) == 0 &&
	                 strcmp(link, INITIAL_PID_NAMESPACE) != 0;

	/* A host's procfs, mounted in a container, shows kernel threads. */
	fs_read(NULL, proc, "2/comm", name, sizeof(name));
	tasks->is_contained = is_nested && strcmp(name, "kthreadd") != 0;
	tasks->has_own_pids = tasks->holders->is_real &&
	                      is_nested == tasks->is_contained &&
	                      fs_link(proc, "self", link) == 0 &&
	                      strtol(link, NULL, 10) == getpid();
}

/* Where the process is, or would be. */
static size_t
position(const struct tasks *tasks, pid_t pid)
{
	size_t low = 0, high = tasks->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (tasks->each[middle].pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct task *
tasks_below(const struct tasks *tasks, pid_t pid)
{
	size_t at = position(tasks, pid);

	return &tasks->each[(at ? at : tasks->count) - 1];
}

/* Only a process has a CPU clock: a thread or an unused pid is left out. */
static void
add(struct tasks *tasks, pid_t pid, bool is_listed)
{
	size_t at = position(tasks, pid);
	struct task task = { .pid = pid };

	if (at < tasks->count && tasks->each[at].pid == pid) {
		tasks->each[at].is_gone = false;
		return;
	}
	if (tasks->has_own_pids && clock_getcpuclockid(pid, &task.clock))
		task.clock = 0;
	if ((!task.clock && !is_listed) ||
	    (tasks->has_own_pids && pid == getpid()))
		return;
	tasks->each = reserve(tasks->each, &tasks->room, tasks->count + 1,
	                      sizeof(task));
	memmove(&tasks->each[at + 1], &tasks->each[at],
	        (tasks->count++ - at) * sizeof(task));
	tasks->each[at] = task;
}

void
tasks_prune(struct tasks *tasks)
{
	size_t before = tasks->count;

	tasks->count = 0;
	for (size_t i = 0; i < before; i++) {
		struct task *task = &tasks->each[i];

		if (task->is_gone) {
			holders_mark_gone(tasks->holders, task->pid, true);
			task_close(task, tasks->holders);
		} else if (tasks->count++ != i) {
			tasks->each[tasks->count - 1] = *task;
		}
	}
}

static int
list(struct tasks *tasks)
{
	DIR *dir = fs_folder(tasks->holders->proc, ".");
	bool is_empty = true;
	const char *name;
	int pid, error;

	if (!dir)
		return errno;
	for (size_t i = 0; i < tasks->count; i++)
		tasks->each[i].is_gone = true;
	for (; (pid = fs_next_number(dir, &name)) >= 0; is_empty = false)
		add(tasks, pid, true);
	/* An empty folder is no sign of an idle GPU: procfs is not mounted. */
	error = errno || !is_empty ? errno : ESRCH;
	closedir(dir);
	for (size_t i = 0; error && i < tasks->count; i++)
		tasks->each[i].is_gone = false;
	tasks_prune(tasks);
	return error;
}

static pid_t
read_last_pid(struct tasks *tasks)
{
	char text[128] = "";
	const char *last;

	/* A container's loadavg may be an imitation. */
	if (tasks->has_own_pids && !tasks->is_contained)
		fs_read(&tasks->loadavg_fd, tasks->request->proc, "loadavg",
		        text, sizeof(text));
	return (last = strrchr(text, ' ')) ? (pid_t)strtol(last, NULL, 10) : 0;
}

int
tasks_update(struct tasks *tasks, bool must_list, double *calls)
{
	pid_t before = tasks->last_pid;
	pid_t last = tasks->last_pid = read_last_pid(tasks);
	double probing = PROBE_COST * (last - before + OVERLAP);
	double listing = ENTRY_COST * (double)tasks->count;

	if (must_list || before < OVERLAP || last < before ||
	    probing > listing + 1) {
		*calls += 1 + listing;
		return list(tasks);
	}
	*calls += 1 + probing;
	for (pid_t pid = last; pid > before - OVERLAP; pid--)
		add(tasks, pid, false);
	return 0;
}
