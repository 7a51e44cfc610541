/* i915's perf counters: the busy time of each engine, whoever uses it. */
#include <errno.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backends/fs.h"
#include "backends/trace.h"
#include "source.h"

#define PMUS "/sys/bus/event_source/devices"
#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

struct state {
	char traced[32];
	size_t count;
	int fds[MAX_ENGINES];
	struct engine engines[MAX_ENGINES];
	struct counter counters[MAX_ENGINES];
};

/* Switches CAP_PERFMON on or off; false if gpubar was not given it. */
static bool
use_capability(bool on)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3,
		                                   0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(CAP_PERFMON)];
	uint32_t bit = CAP_TO_MASK(CAP_PERFMON);

	if (syscall(SYS_capget, &header, sets) < 0 || !(set->permitted & bit))
		return false;
	set->effective = on ? set->effective | bit : set->effective & ~bit;
	/* NVIDIA's library may run a helper, which must not inherit it. */
	set->inheritable &= ~bit;
	return syscall(SYS_capset, &header, sets) == 0;
}

/* Before main, so that nothing else ever runs with the capability on. */
__attribute__((constructor)) static void
lower_capability(void)
{
	use_capability(false);
}

static bool
has_own_pmu(const struct device *dev, char dir[PATH_SIZE])
{
	print_at(dir, PATH_SIZE, 0, PMUS "/i915_%s", dev->is.id);
	for (char *colon; (colon = strchr(dir, ':'));)
		*colon = '_';
	return fs_check(dir, "type") == 0;
}

/* The plain name is the integrated GPU's; on patched kernels, anyone's. */
static bool
find_pmu(const struct probe *probe, char dir[PATH_SIZE])
{
	const struct device *dev = probe->dev;

	if (has_own_pmu(dev, dir))
		return true;
	for (size_t i = 0; i < probe->devices->count; i++) {
		const struct device *other = probe->devices->each[i];

		if (strcmp(dev->is.id, "0000:00:02.0") != 0 && other != dev &&
		    other->driver == dev->driver && !has_own_pmu(other, dir))
			return false;
	}
	copy_string(dir, PATH_SIZE, PMUS "/i915");
	return fs_check(dir, "type") == 0;
}

/* A login may hold the second, and without it gpubar could not see into it. */
#define CAPABILITIES "'cap_perfmon=ep cap_wake_alarm=ei'"

static void
advise_setcap(struct verdict *verdict)
{
	char path[PATH_SIZE];

	if (trace_is_on() || fs_link("/proc/self", "exe", path) < 0 ||
	    strlen(path) >= NOTE_SIZE || strchr(path, '\''))
		APPEND(verdict->fix, "sudo setcap " CAPABILITIES
		                     " \"$(command -v gpubar)\"\n");
	else
		APPEND(verdict->fix, "sudo setcap " CAPABILITIES " '%s'\n",
		       path);
}

static void
explain_refusal(struct verdict *verdict, int error)
{
	bool has_capability = use_capability(false);
	double paranoid;

	if (error != EACCES) {
		PRINT(verdict->why, "cannot open the counters: %s%s",
		      strerror(error),
		      error == EPERM ? " (a sandbox forbids perf events)" : "");
		return;
	}
	paranoid = fs_number(NULL, "/proc/sys/kernel", "perf_event_paranoid");
	PRINT(verdict->why, "permission denied: %s CAP_PERFMON",
	      has_capability ? "gpubar has" : "gpubar lacks");
	if (!has_capability)
		advise_setcap(verdict);
	/* Above 2, Debian's and Ubuntu's kernels ignore the capability. */
	if (paranoid > 2) {
		APPEND(verdict->why,
		       ", and kernel.perf_event_paranoid is %.0f, above 2",
		       paranoid);
		APPEND(verdict->fix,
		       "sudo sysctl kernel.perf_event_paranoid=2\n"
		       "echo kernel.perf_event_paranoid=2 | "
		       "sudo tee /etc/sysctl.d/60-gpubar.conf\n");
	} else if (has_capability) {
		APPEND(verdict->why, ", which does not count in a user "
		                     "namespace or under a security policy");
	}
}

static int
open_engine(struct state *state, const struct device *dev, const char *dir,
            const char *event)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.read_format =
			PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED,
	};
	double type = fs_number(NULL, dir, "type");
	char path[PATH_SIZE], config[64], cpus[16];
	size_t at = state->count;
	int fd;

	PRINT(path, "events/%s", event);
	fs_read(NULL, dir, path, config, sizeof(config));
	if (!(type >= 0) || !strchr(config, '=') ||
	    !engine_init(&state->engines[at], event,
	                 strlen(event) - strlen("-busy"), dev->is.kind))
		return -EIO;
	attr.type = (uint32_t)type;
	attr.config = strtoull(strchr(config, '=') + 1, NULL, 0);
	/* Only the first CPU of the mask will do; with no mask, any. */
	fs_read(NULL, dir, "cpumask", cpus, sizeof(cpus));

	use_capability(true);
	fd = (int)syscall(SYS_perf_event_open, &attr, -1,
	                  (int)strtol(cpus, NULL, 10), at ? state->fds[0] : -1,
	                  PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		fd = -errno;
	use_capability(false);
	PRINT(state->traced, "perf/%u", attr.type);
	PRINT(path, "%s.%llx", state->traced, (unsigned long long)attr.config);
	trace_numbers(path, fd < 0 ? -fd : 0, NULL, 0, 0);
	if (fd < 0)
		return fd;
	state->fds[state->count++] = fd;
	return 0;
}

static bool
init(void *state, const struct probe *probe, struct verdict *verdict)
{
	char dir[PATH_SIZE];
	struct paths events;
	int error = 0;

	if (!find_pmu(probe, dir)) {
		PRINT(verdict->why, "the kernel has no PMU for this device");
		return false;
	}
	events = fs_list(dir, "events/*-busy");
	if (!events.count || events.count > MAX_ENGINES) {
		PRINT(verdict->why, "the PMU lists %zu engines, not 1 to %d",
		      events.count, MAX_ENGINES);
		error = -ERANGE;
	}
	for (size_t i = 0; !error && i < events.count; i++)
		if ((error = open_engine(state, probe->dev, dir,
		                         last_part(events.path[i]))))
			explain_refusal(verdict, -error);
	free(events.path);
	return !error;
}

static bool
read_group(void *opaque, const struct probe *probe, struct reading *reading)
{
	struct state *state = opaque;
	struct {
		uint64_t count, enabled_ns, busy_ns[MAX_ENGINES];
	} group;
	ssize_t length = read(state->fds[0], &group, sizeof(group));
	int error = length < 0 ? errno : EIO;

	(void)probe;
	if (length == (ssize_t)((2 + state->count) * sizeof(uint64_t)))
		error = 0;
	trace_numbers(state->traced, error, &group, sizeof(uint64_t),
	              2 + state->count);
	if (error) {
		PRINT(reading->note, "cannot read the PMU: %s",
		      strerror(error));
		return false;
	}
	for (size_t i = 0; i < state->count; i++) {
		struct counter now = { group.busy_ns[i], group.enabled_ns };

		state->engines[i].busy =
			counter_advance(&state->counters[i], now);
		reading_add_engine(reading, state->engines[i]);
	}
	return true;
}

static void
finish(void *opaque)
{
	struct state *state = opaque;

	while (state->count)
		close(state->fds[--state->count]);
}

const struct source pmu_source = {
	.name = "pmu",
	.about = "the kernel's counters for each engine, with all users' work",
	.size = sizeof(struct state),
	.init = init,
	.read = read_group,
	.finish = finish,
};
