#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fs.h"
#include "perf.h"
#include "privilege.h"
#include "stall.h"
#include "trace.h"

#define JOULES_PER_COUNT 0x1p-32 /* in every event of the power PMU */

bool
perf_find(const struct device *dev, const char *file, char dir[PATH_SIZE])
{
	print_at(dir, PATH_SIZE, 0, PMUS "/%s_%s", dev->is.driver, dev->is.id);
	for (char *colon; (colon = strchr(dir, ':'));)
		*colon = '_';
	return fs_check(dir, file) == 0;
}

static double
read_paranoia(void)
{
	return fs_number("/proc/sys/kernel", "perf_event_paranoid");
}

void
perf_explain(struct verdict *verdict, int error)
{
	bool has_capability = privilege_set(SWITCHED_OFF);
	double paranoia;

	if (error != EACCES) {
		PRINT(verdict->why, "cannot open the counters: %s%s",
		      strerror(error),
		      error == EPERM ? " (a sandbox forbids perf events)" : "");
		return;
	}
	PRINT(verdict->why, "permission denied: %s CAP_PERFMON",
	      has_capability ? "gpubar has" : "gpubar lacks");
	privilege_advise(verdict);
	if (!has_capability) {
		if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0)
			APPEND(verdict->why,
			       " (a sandbox keeps it from gaining any)");
	} else if ((paranoia = read_paranoia()) > 2) {
		/* Debian then ignores the capability. Ubuntu does not. */
		APPEND(verdict->why,
		       ", and kernel.perf_event_paranoid is %.0f, above 2",
		       paranoia);
		APPEND(verdict->fix,
		       "sudo sysctl kernel.perf_event_paranoid=2\n"
		       "echo kernel.perf_event_paranoid=2 | "
		       "sudo tee /etc/sysctl.d/60-gpubar.conf\n");
	} else {
		APPEND(verdict->why, ", which does not count in a user "
		                     "namespace or under a security policy");
	}
}

/* Returns the fd, or -1 and errno. */
static int
open_event(unsigned type, uint64_t config, int cpu, int leader)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.read_format =
			PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED,
	};

	return (int)syscall(SYS_perf_event_open, &attr, -1, cpu, leader,
	                    PERF_FLAG_FD_CLOEXEC);
}

/* Whether seccomp kills for perf_event_open. Only a try in a child can tell. */
static bool
is_fatal(void)
{
	static int status; /* each death is logged, so there is only one try */
	pid_t child;

	if (!status && prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0) {
		signal(SIGCHLD, SIG_DFL);
		if (!(child = fork())) {
			prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
			open_event(UINT32_MAX, 0, 0, -1);
			_exit(1);
		}
		if (child > 0)
			waitpid(child, &status, 0);
	}
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
}

bool
perf_start(struct perf *perf, const char *dir, struct verdict *verdict)
{
	double type;
	char cpus[16];
	int error = 0;

	if (!dir) {
		PRINT(verdict->why, "the kernel has no PMU for this device");
		return false;
	}
	type = fs_number(dir, "type");
	/* Only the first CPU of the mask will do; with no mask, any. */
	fs_read(dir, "cpumask", cpus, sizeof(cpus));
	perf->cpu = (int)strtol(cpus, NULL, 10);
	if (!(type >= 0))
		error = EIO;
	else if (!privilege_set(SWITCHED_OFF) && !(read_paranoia() <= 0))
		error = EACCES;
	else if (is_fatal())
		error = EPERM;
	if (error)
		perf_explain(verdict, error);
	else
		perf->type = (unsigned)type;
	return !error;
}

int
perf_add_event(struct perf *perf, const char *dir, const char *event)
{
	char name[PATH_SIZE], text[64];
	const char *config;

	PRINT(name, "events/%s", event);
	fs_read(dir, name, text, sizeof(text));
	config = strchr(text, '=');
	return config ? perf_add(perf, strtoull(config + 1, NULL, 0)) : EIO;
}

int
perf_add(struct perf *perf, uint64_t config)
{
	char path[PATH_SIZE];
	struct call call;
	int fd, error;

	if (perf->count == MAX_COUNTERS)
		return E2BIG;
	call = stall_begin();
	privilege_set(SWITCHED_ON);
	fd = open_event(perf->type, config, perf->cpu,
	                perf->count ? perf->fds[0] : -1);
	error = fd < 0 ? errno : 0;
	privilege_set(SWITCHED_OFF);
	if (!error)
		perf->fds[perf->count++] = fd;
	stall_end(call);
	PRINT(path, "perf/%u.%llx", perf->type, (unsigned long long)config);
	trace_numbers(path, error, NULL, 0, 0);
	return error;
}

int
perf_read(struct perf *perf)
{
	ssize_t length = read(perf->fds[0], &perf->group, sizeof(perf->group));
	int error = length < 0 ? errno : EIO;
	char path[32];

	if (length == (ssize_t)((2 + perf->count) * sizeof(uint64_t)))
		error = 0;
	if (trace_is_on()) {
		PRINT(path, "perf/%u", perf->type);
		trace_numbers(path, error, &perf->group, sizeof(uint64_t),
		              2 + perf->count);
	}
	return error;
}

void
perf_close(struct perf *perf)
{
	while (perf->count)
		close(perf->fds[--perf->count]);
}

double
perf_read_energy(struct perf *perf, struct verdict *verdict)
{
	int error = 0;

	if (!perf->count && fs_check(PMUS "/power", "events/energy-gpu") < 0) {
		PRINT(verdict->why,
		      "the kernel has no perf event power/energy-gpu");
		return UNKNOWN;
	}
	if (!perf->count && !perf_start(perf, PMUS "/power", verdict))
		return UNKNOWN;
	if (!perf->count)
		error = perf_add_event(perf, PMUS "/power", "energy-gpu");
	if (!error && !(error = perf_read(perf)))
		return JOULES_PER_COUNT * (double)perf->group.value[0];
	perf_close(perf);
	perf_explain(verdict, error);
	return UNKNOWN;
}
