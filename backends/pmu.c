/* i915's perf counters: the busy time of each engine, whoever uses it. */
#include <errno.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend.h"

#define PMUS "/sys/bus/event_source/devices"
#ifndef CAP_PERFMON
#define CAP_PERFMON 38
#endif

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

void
pmu_lower_capability(void)
{
	use_capability(false);
}

static bool
has_own_pmu(const struct device *dev, char dir[PATH_SIZE])
{
	print_at(dir, PATH_SIZE, 0, PMUS "/i915_%s", dev->gpu.id);
	for (char *colon; (colon = strchr(dir, ':'));)
		*colon = '_';
	return access(dir, F_OK) == 0;
}

/* The plain name is the integrated GPU's; on patched kernels, anyone's. */
static bool
find_pmu(const struct device *dev, char dir[PATH_SIZE])
{
	if (has_own_pmu(dev, dir))
		return true;
	for (size_t i = 0; i < device_count; i++)
		if (strcmp(dev->gpu.id, "0000:00:02.0") != 0 &&
		    devices[i] != dev && devices[i]->driver == dev->driver &&
		    !has_own_pmu(devices[i], dir))
			return false;
	copy_string(dir, PATH_SIZE, PMUS "/i915");
	return access(dir, F_OK) == 0;
}

static void
advise_setcap(struct verdict *verdict)
{
	char path[NOTE_SIZE] = "";

	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0 ||
	    strchr(path, '\''))
		APPEND(verdict->fix,
		       "sudo setcap cap_perfmon=ep \"$(command -v gpubar)\"\n");
	else
		APPEND(verdict->fix, "sudo setcap cap_perfmon=ep '%s'\n", path);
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
	paranoid = read_number(NULL, "/proc/sys/kernel", "perf_event_paranoid");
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
open_engine(struct device *dev, const char *dir, const char *event)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.read_format =
			PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED,
	};
	struct span name = { event, strlen(event) - strlen("-busy") };
	double type = read_number(NULL, dir, "type");
	char path[PATH_SIZE], config[64], cpus[16];
	size_t at = dev->pmu.count;
	int fd;

	PRINT(path, "events/%s", event);
	if (!(type >= 0) ||
	    read_text(NULL, dir, path, config, sizeof(config)) < 0 ||
	    !strchr(config, '=') ||
	    !engine_init(&dev->pmu.engines[at], name, dev->gpu.kind))
		return -EIO;
	attr.type = (uint32_t)type;
	attr.config = strtoull(strchr(config, '=') + 1, NULL, 0);
	/* Only the first CPU of the mask will do; with no mask, any. */
	read_text(NULL, dir, "cpumask", cpus, sizeof(cpus));

	use_capability(true);
	fd = (int)syscall(SYS_perf_event_open, &attr, -1,
	                  (int)strtol(cpus, NULL, 10),
	                  at ? dev->pmu.fds[0] : -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		fd = -errno;
	use_capability(false);
	if (fd < 0)
		return fd;
	dev->pmu.fds[at] = fd;
	dev->pmu.counters[at] = (struct counter){ 0 };
	dev->pmu.count++;
	return 0;
}

static int
pmu_init(struct device *dev, struct verdict *verdict)
{
	char dir[PATH_SIZE];
	glob_t events;
	int error = 0;

	if (!find_pmu(dev, dir)) {
		PRINT(verdict->why, "the kernel has no PMU for this device");
		return -ENOENT;
	}
	if (!find_paths(&events, dir, "events/*-busy")) {
		PRINT(verdict->why, "the PMU lists no engine");
		return -ENOENT;
	}
	if (events.gl_pathc > MAX_ENGINES) {
		PRINT(verdict->why, "the PMU has more than %d engines",
		      MAX_ENGINES);
		error = -E2BIG;
	}
	for (size_t i = 0; !error && i < events.gl_pathc; i++)
		if ((error = open_engine(dev, dir,
		                         basename(events.gl_pathv[i]))))
			explain_refusal(verdict, -error);
	globfree(&events);
	return error;
}

static int
pmu_sample(struct device *dev, uint64_t now_ns)
{
	struct {
		uint64_t count, enabled_ns, busy_ns[MAX_ENGINES];
	} group;
	size_t count = dev->pmu.count;
	ssize_t length = read(dev->pmu.fds[0], &group, sizeof(group));

	(void)now_ns;
	if (length != (ssize_t)((2 + count) * sizeof(uint64_t))) {
		PRINT(dev->gpu.note, "cannot read the PMU: %s",
		      strerror(length < 0 ? errno : EIO));
		return -EIO;
	}
	for (size_t i = 0; i < count; i++) {
		struct counter now = { group.busy_ns[i], group.enabled_ns };

		dev->gpu.engines[i] = dev->pmu.engines[i];
		dev->gpu.engines[i].busy =
			counter_advance(&dev->pmu.counters[i], now);
	}
	dev->gpu.engine_count = count;
	return 0;
}

static void
pmu_finish(struct device *dev)
{
	while (dev->pmu.count)
		close(dev->pmu.fds[--dev->pmu.count]);
}

const struct source pmu_source = {
	.name = "pmu",
	.about = "the kernel's counters for each engine, with all users' work",
	.init = pmu_init,
	.sample = pmu_sample,
	.finish = pmu_finish,
};
