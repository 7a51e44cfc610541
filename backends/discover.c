/*
 * Which fds of which processes are open on a GPU. A look is made on cause, and
 * at a slow sweep for what sends no event. It scans only the processes that
 * have run since the last look: one that has not cannot have gained an fd.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "clients.h"

#define INITIAL_PID_NAMESPACE "pid:[4026531836]"
#define START_TIME_FIELD 22

struct task {
	pid_t pid;
	bool refused;
	clockid_t clock; /* of its CPU time; 0 if that is not to be had */
	uint64_t cpu_ns; /* when it was last scanned; 0 to scan it anyway */
};

static struct task *tasks; /* in order of pid */
static size_t task_count;
static struct sight sight;
static bool has_own_pids; /* procfs numbers processes as our system calls do */
static unsigned looks_owed;
static uint64_t looked_ns;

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

static DIR *
open_folder(const char *path)
{
	int fd = openat(proc_open(), path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);

	if (fd >= 0 && !dir)
		close(fd);
	return dir;
}

/* Fills in the process's name and age; false if it is a zombie. */
static bool
describe(struct holder *holder)
{
	static const char *const brokers[] = { "systemd", "systemd-logind",
		                               "elogind", "elogind-daemon",
		                               "seatd" };
	char path[32], text[512];
	const char *field;
	bool is_alive;

	read_process_name(holder->pid, holder->name);
	holder->is_broker = holder->pid == 1;
	for (size_t i = 0; i < LENGTH(brokers); i++)
		holder->is_broker |= !strcmp(holder->name, brokers[i]);

	/* The second field is the name, in which anything may stand. */
	PRINT(path, "%d/stat", holder->pid);
	read_text(NULL, request->proc, path, text, sizeof(text));
	field = strrchr(text, ')');
	is_alive = !field || strncmp(field, ") Z", 3) != 0;
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		if ((field = strchr(field, ' ')))
			field++;
	if (field)
		parse_u64(&field, &holder->started);
	return is_alive;
}

/* Renews the process's holders; returns 0 or a negative errno. */
static int
scan(pid_t pid)
{
	struct holder found = { .pid = pid };
	const char *link;
	char path[32];
	int error = 0;
	DIR *dir;

	holders_mark_gone(pid);
	PRINT(path, "%d/fd", pid);
	if (!(dir = open_folder(path)))
		return -errno;
	while (!error && (found.fd = next_number(dir, &link)) >= 0) {
		error = proc_node(dirfd(dir), link, &found.number);
		if (!found.number)
			continue;
		if (!found.name[0])
			describe(&found);
		holders_add(&found);
	}
	if (!error)
		error = -errno;
	closedir(dir);
	return error;
}

static void
note_own_hidden(pid_t pid)
{
	struct holder process = { .pid = pid };
	struct stat status;
	char path[16];

	PRINT(path, "%d", pid);
	if (fstatat(proc_open(), path, &status, 0) == 0 &&
	    status.st_uid == getuid() && describe(&process) &&
	    !strstr(sight.own_hidden, process.name))
		APPEND(sight.own_hidden, "%s%s",
		       sight.own_hidden[0] ? ", " : "", process.name);
}

static bool
is_fault(int error)
{
	return error && error != -ENOENT && error != -ESRCH &&
	       error != -EACCES && error != -EPERM;
}

static void
visit(struct task *task)
{
	/* Before the scan, so that what it does meanwhile shows next time. */
	uint64_t cpu_ns = task->clock ? clock_ns(task->clock) : 0;
	int error;

	if (cpu_ns && cpu_ns == task->cpu_ns)
		return;
	task->cpu_ns = cpu_ns;
	error = scan(task->pid);
	/* A passing fault: try again at once, and then at the next look. */
	if (is_fault(error) && is_fault(error = scan(task->pid)))
		task->cpu_ns = 0;
	task->refused = error && error != -ENOENT && error != -ESRCH;
	if (task->refused && request->wants & WANT_ADVICE)
		note_own_hidden(task->pid);
}

static int
by_pid(const void *a, const void *b)
{
	return ((const struct task *)a)->pid - ((const struct task *)b)->pid;
}

/* Carries over what is known of the processes that are still there. */
static void
replace_tasks(struct task *listed, size_t count)
{
	size_t old = 0;

	for (size_t i = 0; i < count; i++) {
		while (old < task_count && tasks[old].pid < listed[i].pid)
			holders_mark_gone(tasks[old++].pid);
		if (old < task_count && tasks[old].pid == listed[i].pid)
			listed[i] = tasks[old++];
		else if (has_own_pids &&
		         clock_getcpuclockid(listed[i].pid, &listed[i].clock))
			listed[i].clock = 0;
	}
	while (old < task_count)
		holders_mark_gone(tasks[old++].pid);
	free(tasks);
	tasks = listed;
	task_count = count;
}

static int
list_tasks(void)
{
	pid_t self = has_own_pids ? getpid() : 0;
	struct task *listed = NULL;
	size_t count = 0, room = 0;
	DIR *dir = open_folder(".");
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
	replace_tasks(listed, count);
	return 0;
}

/*
 * Whether a process may have started. The last pid is taken a moment before
 * its process can be listed, so it has to stand still twice.
 */
static bool
pids_moved(void)
{
	static char before[2][16];
	static int file;
	char text[128];
	const char *last;
	bool moved;

	if (!has_own_pids ||
	    read_text(&file, request->proc, "loadavg", text, sizeof(text)) <
	            0 ||
	    !(last = strrchr(text, ' ')))
		return true;
	moved = strcmp(last, before[0]) != 0 || strcmp(last, before[1]) != 0;
	COPY_STRING(before[1], before[0]);
	COPY_STRING(before[0], last);
	return moved;
}

static void
survey(int proc)
{
	char self[16] = "", space[32] = "", name[NAME_SIZE];
	bool is_nested =
		readlinkat(proc, "self/ns/pid", space, sizeof(space) - 1) > 0 &&
		strcmp(space, INITIAL_PID_NAMESPACE) != 0;

	/* A host's procfs, mounted in a container, shows kernel threads. */
	read_text(NULL, request->proc, "2/comm", name, sizeof(name));
	sight.contained = is_nested && strcmp(name, "kthreadd") != 0;
	has_own_pids = proc_is_real() && is_nested == sight.contained &&
	               readlinkat(proc, "self", self, sizeof(self) - 1) > 0 &&
	               strtol(self, NULL, 10) == getpid();
	watch_opens();
}

static void
look(uint64_t now_ns)
{
	static bool has_surveyed;
	int proc = proc_open();

	looked_ns = now_ns;
	if (proc > 0 && !has_surveyed)
		survey(proc);
	has_surveyed = proc > 0;
	if (proc < 0)
		sight.error = -proc;
	/* A container's loadavg may be an imitation. */
	else if (pids_moved() || sight.error || sight.contained)
		sight.error = list_tasks();
	/* hidepid refuses nothing: it leaves init out of the list. */
	sight.whole = !sight.contained && task_count && tasks[0].pid == 1;
	for (size_t i = 0; i < task_count; i++) {
		visit(&tasks[i]);
		sight.whole &= !tasks[i].refused;
	}
	/* Its heir may have been forked after the listing. */
	if (holders_prune() && !looks_owed)
		looks_owed = 1;
}

/* An open is announced before its fd exists, so one look may be too early. */
void
discover_soon(void)
{
	looks_owed = 2;
}

void
discover_again(uint64_t now_ns)
{
	static uint64_t again_ns;

	if (again_ns == now_ns)
		discover_soon();
	else
		look(now_ns);
	again_ns = now_ns;
}

const struct sight *
discover(uint64_t now_ns)
{
	/* Ticks jitter; one that is a hair early must not put a sweep off. */
	bool sweep_is_due = now_ns - looked_ns >= SWEEP_NS - 20 * MS;

	if (now_ns != looked_ns &&
	    (looks_owed || sight.error || !looked_ns || sweep_is_due)) {
		if (looks_owed)
			looks_owed--;
		look(now_ns);
	}
	return &sight;
}
