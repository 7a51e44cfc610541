/*
 * Preloaded into gpubar, in front of umockdev, to stand in for the kernel.
 *
 * Time is virtual: a wait takes none, and the test is told the new time in ms
 * on fd 8 and answers on fd 9 once it has changed the machine to suit. Each
 * pread is logged in $UMOCKDEV_DIR/reads. A perf counter runs at the percentage
 * in $UMOCKDEV_DIR/perf/TYPE.CONFIG; a negative one is an errno.
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define SECOND INT64_C(1000000000)
/* The first line falls on a multiple of every interval and rest in the tests.
 */
#define START_NS (3960 * SECOND - SECOND / 4)

static int64_t now_ns = START_NS;
static struct {
	int leader;
	char path[256];
	uint64_t busy_ns;
} counters[64];
static size_t counter_count;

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
	return strtol(text, NULL, 10);
}

int
clock_gettime(clockid_t clock, struct timespec *time)
{
	if (clock != CLOCK_MONOTONIC)
		return NEXT(clock_gettime)(clock, time);
	*time = (struct timespec){ now_ns / SECOND, now_ns % SECOND };
	return 0;
}

int
ppoll(struct pollfd *fds, nfds_t count, const struct timespec *delay,
      const sigset_t *mask)
{
	int ready = NEXT(ppoll)(fds, count, &(struct timespec){ 0 }, mask);
	int64_t delay_ns = delay->tv_sec * SECOND + delay->tv_nsec;
	char answer;

	if (ready)
		return ready;
	now_ns += delay_ns;
	if (dprintf(8, "%d\n", elapsed_ms()) > 0 &&
	    NEXT(read)(9, &answer, 1) != 1)
		_exit(99);
	for (size_t i = 0; i < counter_count; i++)
		if (percent_in(counters[i].path) > 0)
			counters[i].busy_ns +=
				(uint64_t)(delay_ns *
			                   percent_in(counters[i].path) / 100);
	return 0;
}

ssize_t
pread64(int fd, void *buffer, size_t size, off64_t offset)
{
	static FILE *log;
	char link[256], path[512] = "";

	if (!log) {
		snprintf(link, sizeof(link), "%s/reads",
		         getenv("UMOCKDEV_DIR"));
		log = fopen(link, "a");
	}
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (log && readlink(link, path, sizeof(path) - 1) > 0)
		dprintf(fileno(log), "%d %s\n", elapsed_ms(), path);
	return NEXT(pread64)(fd, buffer, size, offset);
}

static long
open_counter(const struct perf_event_attr *attr, int leader)
{
	char *path = counters[counter_count].path;
	int fd;

	snprintf(path, sizeof(counters->path), "%s/perf/%u.%llx",
	         getenv("UMOCKDEV_DIR"), attr->type, attr->config);
	if (percent_in(path) < 0) {
		errno = (int)-percent_in(path);
		return -1;
	}
	fd = memfd_create("perf", 0);
	counters[counter_count++].leader = leader < 0 ? fd : leader;
	return fd;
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
	return NEXT(syscall)(number, first, rest[0], rest[1], rest[2], rest[3],
	                     rest[4]);
}

int
close(int fd)
{
	for (size_t i = 0; i < counter_count; i++)
		if (counters[i].leader == fd)
			counters[i].leader = -1;
	return NEXT(close)(fd);
}

ssize_t
read(int fd, void *buffer, size_t size)
{
	uint64_t group[2 + 64] = { 0, (uint64_t)now_ns };

	for (size_t i = 0; i < counter_count; i++) {
		if (counters[i].leader != fd)
			continue;
		if (percent_in(counters[i].path) < 0) {
			errno = (int)-percent_in(counters[i].path);
			return -1;
		}
		group[2 + group[0]++] = counters[i].busy_ns;
	}
	if (!group[0])
		return NEXT(read)(fd, buffer, size);
	size = (2 + group[0]) * sizeof(*group);
	memcpy(buffer, group, size);
	return (ssize_t)size;
}
