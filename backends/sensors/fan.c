/*
 * The driver averages the pulses since anyone's last read, so a read just after
 * another fails or gives nonsense. Each copy of gpubar therefore posts what it
 * read as a lock on the file, whose offset is the time and the speed. A lock
 * needs no right to write, and goes when its owner does.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "backends/fs.h"
#include "fan.h"

#define SPEEDS 65536
#define FRESH_MS 500
#define USABLE_MS 30000

/* The speed that another copy has posted since then, or UNKNOWN. */
static double
posted(int fd, off_t since_ms)
{
	struct flock lock = { .l_type = F_WRLCK,
		              .l_start = since_ms > 0 ? since_ms * SPEEDS : 0 };

	return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK
	               ? (double)(lock.l_start % SPEEDS)
	               : UNKNOWN;
}

static void
post(int fd, off_t now_ms, double speed)
{
	struct flock none = { .l_type = F_UNLCK };
	struct flock lock = { .l_type = F_RDLCK,
		              .l_start = now_ms * SPEEDS + (off_t)speed,
		              .l_len = 1 };

	fcntl(fd, F_OFD_SETLK, &none);
	fcntl(fd, F_OFD_SETLK, &lock);
}

double
fan_read(int *fd, const char *dir, const char *name, double last)
{
	off_t now_ms = (off_t)(clock_ns(CLOCK_MONOTONIC) / MS);
	char path[PATH_SIZE];
	double speed;

	if (*fd <= 0) {
		PRINT(path, "%s/%s", dir, name);
		*fd = fs_open(AT_FDCWD, path, 0);
	}
	/* Another copy is reading at this instant. */
	if (flock(*fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) {
		speed = posted(*fd, now_ms - USABLE_MS);
		return isnan(speed) ? last : speed;
	}
	if (isnan(speed = posted(*fd, now_ms - FRESH_MS))) {
		errno = 0;
		speed = fs_number(fd, dir, name);
		if (speed >= 0 && speed < SPEEDS)
			post(*fd, now_ms, speed);
		else if (errno == EAGAIN)
			speed = last;
	}
	if (*fd > 0)
		flock(*fd, LOCK_UN);
	return speed;
}
