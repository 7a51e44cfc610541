/*
 * Preloaded into gpubar, in front of umockdev, to stand in for the kernel.
 *
 * Time is virtual: a wait takes none, and the test is told the new time in ms
 * on fd 8 and answers with a line on fd 9 once it has changed the machine to
 * suit. The paths below are under $UMOCKDEV_DIR. The wall clock is virtual too
 * if `boot` holds its seconds at the boot.
 *
 * Each read of a file or a folder is logged in `reads`. A file that holds
 * errno=N fails so, and a deleted one is gone, as in procfs. `proc` passes for
 * a procfs, in which a process's CPU clock is the number in PID/cpu, or else
 * always moves. Reading an fdinfo takes the time in `read_ms`.
 *
 * A perf counter runs at the percentage in perf/TYPE.CONFIG, where a negative
 * one is an errno; perf/TYPE, if it exists, holds the group's whole answer.
 * gpubar has CAP_PERFMON if there is a folder `perf`.
 *
 * An Intel card's query of its memory answers from drm/NODE: the total and the
 * use in bytes, or errno=N. While there is a file drm/guarded, the use takes an
 * effective CAP_PERFMON. Each query is logged as a read of the node.
 *
 * With $REPLAY_START the clock follows a report: it starts there, the answer
 * on fd 9 sets it, and so does reading a file, to that file's time.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <libdrm/i915_drm.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define SECOND INT64_C(1000000000)
/* The first line falls on a multiple of every interval and rest. */
#define START_NS (3960 * SECOND - SECOND / 4)

#define FIRST_CPU_CLOCK 1000

static int64_t now_ns = START_NS, woken_ns; /* the second only in a replay */
static struct {
	int leader;
	unsigned type;
	uint64_t config;
	char path[256];
	uint64_t busy_ns;
} counters[64];
static size_t counter_count;
static bool has_perfmon; /* as an effective capability */

static int
elapsed_ms(void)
{
	return (int)((now_ns - START_NS) / 1000000);
}

static long
percent_in(const char *path)
{
	FILE *file = fopen(path, "r");
	char text[16] = "0";

	if (file && !fgets(text, sizeof(text), file))
		abort();
	if (file)
		fclose(file);
	return strncmp(text, "errno=", 6) ? strtol(text, NULL, 10)
	                                  : -strtol(text + 6, NULL, 10);
}

static const char *
path_of(const char *format, unsigned number)
{
	static char path[512];
	int length =
		snprintf(path, sizeof(path), "%s/", getenv("UMOCKDEV_DIR"));

	snprintf(path + length, sizeof(path) - (size_t)length, format, number);
	return path;
}

/* From seconds with nine decimals. */
static void
wake_at(const char *time)
{
	char *point;

	now_ns = strtoll(time, &point, 10) * SECOND;
	woken_ns = now_ns += strtoll(point + 1, NULL, 10);
}

__attribute__((constructor)) static void
start(void)
{
	const char *time = getenv("REPLAY_START");
	char pid[16];

	if (time)
		wake_at(time);
	snprintf(pid, sizeof(pid), "%d", getpid());
	unlink(path_of("proc/self", 0));
	if (symlink(pid, path_of("proc/self", 0)) < 0 && errno != EEXIST)
		abort();
}

int
fstatfs64(int fd, struct statfs64 *filesystem)
{
	(void)fd;
	filesystem->f_type = PROC_SUPER_MAGIC;
	return 0;
}

/* procfs gives a process's count of fds as the size of their folder. */
int
fstatat64(int at, const char *name, struct stat64 *status, int flags)
{
	int error = NEXT(fstatat64)(at, name, status, flags);
	struct dirent **entries;

	if (error || !S_ISDIR(status->st_mode) ||
	    (*name && !strstr(name, "/fd")))
		return error;
	status->st_size =
		scandirat(at, *name ? name : ".", &entries, NULL, NULL) - 2;
	for (int i = 0; i < status->st_size + 2; i++)
		free(entries[i]);
	free(entries);
	if (getenv("OLD_KERNEL"))
		status->st_size = 0;
	return 0;
}

int
clock_getcpuclockid(pid_t pid, clockid_t *clock)
{
	*clock = FIRST_CPU_CLOCK + pid;
	return 0;
}

int
clock_gettime(clockid_t clock, struct timespec *time)
{
	static long moving;
	long boot = 0;

	if (clock > FIRST_CPU_CLOCK) {
		long given = percent_in(path_of(
			"proc/%u/cpu", (unsigned)clock - FIRST_CPU_CLOCK));

		*time = (struct timespec){ given ? given : ++moving, !given };
		return 0;
	}
	if (clock != CLOCK_MONOTONIC &&
	    !(boot = percent_in(path_of("boot", 0))))
		return NEXT(clock_gettime)(clock, time);
	*time = (struct timespec){ boot + now_ns / SECOND, now_ns % SECOND };
	return 0;
}

int
ppoll(struct pollfd *fds, nfds_t count, const struct timespec *delay,
      const sigset_t *mask)
{
	int ready = NEXT(ppoll)(fds, count, &(struct timespec){ 0 }, mask);
	int64_t delay_ns = delay->tv_sec * SECOND + delay->tv_nsec;
	char answer[32] = "";

	if (ready)
		return ready;
	now_ns += delay_ns;
	if (dprintf(8, "%d\n", elapsed_ms()) > 0 &&
	    NEXT(read)(9, answer, sizeof(answer) - 1) < 1)
		_exit(99);
	if (!strcmp(answer, "end\n"))
		_exit(0);
	if (woken_ns)
		wake_at(answer);
	for (size_t i = 0; i < counter_count; i++)
		if (percent_in(counters[i].path) > 0)
			counters[i].busy_ns +=
				(uint64_t)(delay_ns *
			                   percent_in(counters[i].path) / 100);
	return 0;
}

/* Returns the file's path. */
static const char *
log_read(int fd)
{
	static char path[512];
	static FILE *log;
	char link[32];
	ssize_t length;

	if (!log)
		log = fopen(path_of("reads", 0), "a");
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	length = readlink(link, path, sizeof(path) - 1);
	path[length > 0 ? length : 0] = '\0';
	if (log && *path == '/')
		dprintf(fileno(log), "%d %s\n", elapsed_ms(), path);
	return path;
}

/* libc reads a stream and a folder by itself, so their opens are logged. */
FILE *
fopen64(const char *path, const char *mode)
{
	FILE *file = NEXT(fopen64)(path, mode);

	if (file)
		log_read(fileno(file));
	return file;
}

DIR *
fdopendir(int fd)
{
	log_read(fd);
	return NEXT(fdopendir)(fd);
}

ssize_t
pread64(int fd, void *buffer, size_t size, off64_t offset)
{
	char start[16] = "";
	struct stat status = { 0 };
	int64_t read_ns;

	if (strstr(log_read(fd), "/fdinfo/"))
		now_ns += percent_in(path_of("read_ms", 0)) * 1000000;
	fstat(fd, &status);
	read_ns = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
	if (woken_ns && read_ns >= woken_ns && read_ns < woken_ns + 60 * SECOND)
		now_ns = read_ns;
	NEXT(pread64)(fd, start, sizeof(start) - 1, 0);
	if (!status.st_nlink || !strncmp(start, "errno=", 6)) {
		errno = status.st_nlink ? (int)strtol(start + 6, NULL, 10)
		                        : ENOENT;
		return -1;
	}
	return NEXT(pread64)(fd, buffer, size, offset);
}

static long
open_counter(const struct perf_event_attr *attr, int leader)
{
	char *path = counters[counter_count].path;
	int fd;

	snprintf(path, sizeof(counters->path), "%s/perf/%u.%llx",
	         getenv("UMOCKDEV_DIR"), attr->type, attr->config);
	if (access(path, F_OK) < 0)
		return -1;
	if (percent_in(path) < 0) {
		errno = (int)-percent_in(path);
		return -1;
	}
	counters[counter_count].busy_ns = 0;
	fd = memfd_create("perf", 0);
	counters[counter_count].type = attr->type;
	counters[counter_count].config = attr->config;
	counters[counter_count++].leader = leader < 0 ? fd : leader;
	return fd;
}

static long
get_or_set(long number, cap_user_data_t high_half)
{
	static bool has_given_up;
	unsigned perfmon = CAP_TO_MASK(CAP_PERFMON);

	if (number == SYS_capset) {
		has_perfmon = high_half->effective & perfmon;
		has_given_up = !(high_half->permitted & perfmon);
	} else if (!has_given_up && access(path_of("perf", 0), F_OK) == 0) {
		high_half->permitted = perfmon;
		high_half->effective = has_perfmon ? perfmon : 0;
	}
	return 0;
}

long
syscall(long number, ...)
{
	va_list list;
	void *first;
	long rest[5];

	va_start(list, number);
	first = va_arg(list, void *);
	for (size_t i = 0; i < 5; i++)
		rest[i] = va_arg(list, long);
	va_end(list);
	if (number == SYS_perf_event_open)
		return open_counter(first, (int)rest[2]);
	if (number == SYS_capget || number == SYS_capset)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		return get_or_set(number, (cap_user_data_t)rest[0] + 1);
	return NEXT(syscall)(number, first, rest[0], rest[1], rest[2], rest[3],
	                     rest[4]);
}

int
close(int fd)
{
	size_t before = counter_count;

	counter_count = 0;
	for (size_t i = 0; i < before; i++)
		if (counters[i].leader != fd)
			counters[counter_count++] = counters[i];
	return NEXT(close)(fd);
}

/* A counter's place among all that a report has opened, by their configs. */
static size_t
recorded_place(unsigned type, uint64_t config)
{
	size_t place = 0;
	glob_t found;

	if (glob(path_of("perf/%u.*", type), 0, NULL, &found))
		abort();
	for (char **path = found.gl_pathv; *path; path++)
		place += percent_in(*path) >= 0 &&
		         strtoull(strrchr(*path, '.') + 1, NULL, 16) < config;
	globfree(&found);
	return place;
}

static ssize_t
read_recorded(int leader, const char *path, uint64_t *group)
{
	FILE *file = fopen(path, "r");
	char text[2048] = "", *at = text;
	size_t count = 0, opened = 0;

	if (!file || !fgets(text, sizeof(text), file))
		abort();
	fclose(file);
	if (percent_in(path) < 0) {
		errno = (int)-percent_in(path);
		return -1;
	}
	while (*at != '\n' && count < 2 + 64)
		group[count++] = strtoull(at, &at, 10);
	for (size_t i = 0; i < counter_count; i++)
		opened += counters[i].leader == leader;
	if (2 + opened >= count)
		return (ssize_t)(count * sizeof(*group));
	/* Up to 0.3, a report has xe's counters of idle GTs too. */
	group[0] = 0;
	for (size_t i = 0; i < counter_count; i++)
		if (counters[i].leader == leader)
			group[2 + group[0]++] =
				group[2 + recorded_place(counters[i].type,
			                                 counters[i].config)];
	return (ssize_t)((2 + opened) * sizeof(*group));
}

ssize_t
read(int fd, void *buffer, size_t size)
{
	uint64_t group[2 + 64] = { 0, (uint64_t)now_ns };

	for (size_t i = 0; size != sizeof(uint64_t) && i < counter_count; i++) {
		if (counters[i].leader != fd)
			continue;
		if (access(path_of("perf/%u", counters[i].type), F_OK) == 0)
			return read_recorded(
				fd, path_of("perf/%u", counters[i].type),
				buffer);
		if (percent_in(counters[i].path) < 0) {
			errno = (int)-percent_in(counters[i].path);
			return -1;
		}
		group[2 + group[0]++] = counters[i].busy_ns;
	}
	if (!group[0]) {
		/* A second thread reads its timer, in real time. */
		if (size != sizeof(uint64_t))
			log_read(fd);
		return NEXT(read)(fd, buffer, size);
	}
	size = (2 + group[0]) * sizeof(*group);
	memcpy(buffer, group, size);
	return (ssize_t)size;
}

/* A reply has the system's memory, and then a region for each of two tiles. */
#define REGIONS 3
#define REPLY_SIZE(header)                                                     \
	((header) + REGIONS * sizeof(struct drm_i915_memory_region_info))
#define XE_QUERY _IOWR('d', 0x40, uint64_t[5])

static void *
pointer(uint64_t address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (void *)(uintptr_t)address;
}

static void
answer_i915(struct drm_i915_query_item *item, uint64_t total, uint64_t used)
{
	struct drm_i915_query_memory_regions *reply = pointer(item->data_ptr);
	int size = REPLY_SIZE(sizeof(*reply));

	if (item->query_id != DRM_I915_QUERY_MEMORY_REGIONS || item->flags ||
	    item->length < size || reply->rsvd[0] || reply->rsvd[1] ||
	    reply->rsvd[2] || !total) {
		item->length = -EINVAL;
		return;
	}
	item->length = size;
	reply->num_regions = REGIONS;
	for (size_t i = 0; i < REGIONS; i++)
		reply->regions[i] = (struct drm_i915_memory_region_info){
			.region.memory_class = i ? I915_MEMORY_CLASS_DEVICE
			                         : I915_MEMORY_CLASS_SYSTEM,
			.probed_size = total / 2,
			.unallocated_size = (total - used) / 2,
		};
}

/* In words, at the offsets of the kernel's xe_drm.h. Returns an errno. */
static int
answer_xe(uint64_t query[5], uint64_t total, uint64_t used)
{
	uint64_t *reply = pointer(query[2]);
	uint64_t exact = 1 | (uint64_t)REPLY_SIZE(8) << 32;

	if (query[0] || query[3] || query[4] ||
	    (query[1] != 1 && query[1] != exact))
		return EINVAL;
	if (query[1] == 1) {
		query[1] = exact;
		return 0;
	}
	memset(reply, 0, REPLY_SIZE(8));
	*reply++ = REGIONS;
	for (uint64_t i = 0; i < REGIONS; i++, reply += 11) {
		reply[0] = (i > 0) | i << 16 | UINT64_C(4096) << 32;
		reply[1] = total / 2;
		reply[2] = used / 2;
	}
	return 0;
}

int
ioctl(int fd, unsigned long request, ...)
{
	char name[32], text[64] = "", *rest;
	uint64_t total, used;
	void *argument;
	va_list list;
	FILE *file;

	va_start(list, request);
	argument = va_arg(list, void *);
	va_end(list);
	if (request != DRM_IOCTL_I915_QUERY && request != XE_QUERY)
		return NEXT(ioctl)(fd, request, argument);
	snprintf(name, sizeof(name), "drm%s", strrchr(log_read(fd), '/'));
	if (!(file = fopen(path_of(name, 0), "r")))
		return -1;
	if (!fgets(text, sizeof(text), file))
		abort();
	fclose(file);
	total = strtoull(text, &rest, 10);
	used = has_perfmon || access(path_of("drm/guarded", 0), F_OK) < 0
	               ? strtoull(rest, NULL, 10)
	               : 0;
	errno = strncmp(text, "errno=", 6) ? 0
	                                   : (int)strtol(text + 6, NULL, 10);
	if (!errno && request == XE_QUERY)
		errno = answer_xe(argument, total, used);
	else if (!errno)
		answer_i915(
			pointer(((struct drm_i915_query *)argument)->items_ptr),
			total, used);
	return errno ? -1 : 0;
}
