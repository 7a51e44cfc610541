/*
 * Events on /dev: nodes that come and go, and opens. They are read at ticks
 * and never waited for, so no storm of them can make gpubar spin.
 */
#include <errno.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "backend.h"

#define CHANGES (IN_CREATE | IN_DELETE | IN_MOVE)
#define USES (IN_OPEN | IN_CLOSE)
#define READS_PER_TICK 128 /* enough for the kernel's default queue */

static int inotify;
static int dev_watch;
static uint32_t uses;
static bool incomplete;

static int
add(const char *path, uint32_t mask)
{
	int watch = inotify_add_watch(inotify, path, mask);

	incomplete |= watch < 0 && errno != ENOENT;
	return watch;
}

static void
add_watches(void)
{
	static const char *const folders[] = { "/dev/dri", "/dev/accel" };

	if (inotify <= 0)
		inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	incomplete = inotify < 0;
	if (incomplete)
		return;
	/* The folders come with their first node and go with their last. */
	dev_watch = add("/dev", CHANGES);
	for (size_t i = 0; i < LENGTH(folders); i++) {
		glob_t nodes;

		if (add(folders[i], CHANGES | uses) < 0 || !uses)
			continue;
		/*
		 * inotify merges an event with an equal one before it. With
		 * the nodes watched too, no two of a folder's are adjacent.
		 */
		find_paths(&nodes, folders[i], "*[0-9]");
		for (size_t j = 0; j < nodes.gl_pathc; j++)
			add(nodes.gl_pathv[j], uses);
		globfree(&nodes);
	}
}

void
watch_opens(void)
{
	uses = USES;
	add_watches();
}

static void
count_use(const struct inotify_event *event)
{
	for (size_t i = 0; i < device_count; i++) {
		struct device *dev = devices[i];

		if (strcmp(event->name, dev->gpu.nodes[0]) != 0 &&
		    strcmp(event->name, dev->gpu.nodes[1]) != 0)
			continue;
		if (event->mask & IN_OPEN)
			dev->opens++;
		else if (dev->opens)
			dev->opens--;
	}
}

static unsigned
handle(const struct inotify_event *event)
{
	if (event->mask & IN_Q_OVERFLOW)
		return NODES_CHANGED | EVENTS_LOST;
	/* A node's own event, or a listing of the folder, has no name. */
	if (!event->len)
		return 0;
	if (event->mask & USES) {
		count_use(event);
		return 0;
	}
	if (event->wd != dev_watch || !strcmp(event->name, "dri") ||
	    !strcmp(event->name, "accel") ||
	    !strncmp(event->name, "nvidia", strlen("nvidia")))
		return NODES_CHANGED;
	return 0;
}

unsigned
watch_read(void)
{
	_Alignas(struct inotify_event) char buffer[4096];
	unsigned seen = 0;

	for (size_t i = 0; i < device_count; i++)
		devices[i]->opens = 0;
	for (int i = 0; inotify > 0; i++) {
		ssize_t length = read(inotify, buffer, sizeof(buffer));

		if (length < 0 && errno == EAGAIN)
			break;
		for (ssize_t at = 0; at < length;) {
			const struct inotify_event *event =
				(const void *)(buffer + at);

			seen |= handle(event);
			at += (ssize_t)(sizeof(*event) + event->len);
		}
		if (length <= 0 || i == READS_PER_TICK) {
			seen |= EVENTS_LOST;
			break;
		}
	}
	if (incomplete)
		seen |= EVENTS_LOST;
	if (!inotify || seen)
		add_watches();
	return seen;
}
