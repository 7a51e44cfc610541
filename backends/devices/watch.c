#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "backends/system/fs.h"
#include "backends/system/trace.h"
#include "watch.h"

#define CHANGES (IN_CREATE | IN_DELETE | IN_MOVE)
#define USES (IN_OPEN | IN_CLOSE)
#define READS_PER_TICK 128 /* enough for the kernel's default queue */

static int
add(struct watch *watch, const char *path, uint32_t mask)
{
	int added = inotify_add_watch(watch->inotify, path, mask);

	/* inotify refuses another user's node, but its folder reports it. */
	watch->incomplete |= added < 0 && errno != ENOENT && errno != EACCES;
	return added;
}

static void
add_watches(struct watch *watch)
{
	static const char *const folders[] = { "/dev/dri", "/dev/accel" };
	uint32_t uses = watch->counts_opens ? USES : 0;
	struct paths nodes;

	if (watch->inotify <= 0)
		watch->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if ((watch->incomplete = watch->inotify < 0))
		return;
	/* The folders come with their first node and go with their last. */
	watch->dev_watch = add(watch, "/dev", CHANGES);
	for (size_t i = 0; i < LENGTH(folders); i++) {
		if (add(watch, folders[i], CHANGES | uses) < 0 || !uses)
			continue;
		/*
		 * inotify merges equal events in a row, which loses opens. With
		 * each node watched too, its events separate the folder's.
		 */
		nodes = fs_list(folders[i], "*[0-9]");
		for (size_t j = 0; j < nodes.count; j++)
			add(watch, nodes.path[j], uses);
		free(nodes.path);
	}
	/* Watching all of /dev for opens would give too many events. */
	nodes = uses ? fs_list("/dev", "nvidia[0-9]*") : (struct paths){ 0 };
	watch->nvidia_count =
		nodes.count < MAX_DEVICES ? nodes.count : MAX_DEVICES;
	for (size_t i = 0; i < watch->nvidia_count; i++)
		watch->nvidia_watches[i] = add(watch, nodes.path[i], uses);
	free(nodes.path);
}

void
uses_add(struct uses *sum, struct uses more)
{
	sum->opens += more.opens;
	sum->closes += more.closes;
	sum->held += more.held;
}

void
watch_count_opens(struct watch *watch)
{
	watch->counts_opens = true;
	add_watches(watch);
}

/* An event from a node's own watch, or about the folder itself, has no name. */
static bool
is_about(const struct watch *watch, const struct inotify_event *event,
         const struct device *dev)
{
	for (size_t i = 0; dev->numbers[MAX_NODES] && i < watch->nvidia_count;
	     i++)
		if (event->wd == watch->nvidia_watches[i])
			return true;
	return event->len && (!strcmp(event->name, dev->is.nodes[0]) ||
	                      !strcmp(event->name, dev->is.nodes[1]));
}

static void
count_use(const struct watch *watch, const struct devices *devices,
          const struct inotify_event *event, struct uses *uses)
{
	for (size_t i = 0; i < devices->count; i++, uses++) {
		const struct device *dev = devices->each[i];

		if (!is_about(watch, event, dev))
			continue;
		if (event->mask & IN_OPEN) {
			uses->opens++;
			uses->held++;
		} else if (event->mask & IN_CLOSE_NOWRITE &&
		           dev->driver->traits & IS_INTEL_GPU &&
		           dev->is.kind == KIND_DGPU) {
			/* A gpubar's memory query: see regions.c. */
			uses->opens -= uses->opens > 0;
			uses->held -= uses->held > 0;
		} else {
			uses->closes++;
			uses->held -= uses->held > 0;
		}
	}
}

static void
trace_uses(const struct device *dev, struct uses uses)
{
	const struct identity *is = &dev->is;
	char node[PATH_SIZE] = "/dev/nvidia0";

	if (!dev->numbers[MAX_NODES])
		PRINT(node, "/dev/%s/%s",
		      is->nodes[0][0] == 'a' ? "accel" : "dri",
		      is->nodes[!is->nodes[0][0]]);
	if (uses.opens || uses.closes)
		trace_note("uses", node, " %u %d %d", uses.held, uses.opens > 0,
		           uses.closes > 0);
}

static unsigned
handle(const struct watch *watch, const struct devices *devices,
       const struct inotify_event *event, struct uses *uses)
{
	if (event->mask & IN_Q_OVERFLOW)
		return NODES_CHANGED | EVENTS_LOST;
	if (event->mask & USES)
		count_use(watch, devices, event, uses);
	if (event->mask & USES || !event->len)
		return 0;
	if (event->wd != watch->dev_watch || !strcmp(event->name, "dri") ||
	    !strcmp(event->name, "accel") ||
	    !strncmp(event->name, "nvidia", strlen("nvidia")))
		return NODES_CHANGED;
	return 0;
}

unsigned
watch_read(struct watch *watch, const struct devices *devices,
           struct uses uses[MAX_DEVICES])
{
	_Alignas(struct inotify_event) char buffer[4096];
	unsigned seen = watch->incomplete ? EVENTS_LOST : 0;

	memset(uses, 0, devices->count * sizeof(*uses));
	for (int i = 0; watch->inotify > 0; i++) {
		ssize_t length = read(watch->inotify, buffer, sizeof(buffer));

		if (length < 0 && errno == EAGAIN)
			break;
		for (ssize_t at = 0; at < length;) {
			const struct inotify_event *event =
				(const void *)(buffer + at);

			seen |= handle(watch, devices, event, uses);
			at += (ssize_t)(sizeof(*event) + event->len);
		}
		if (length <= 0 || i == READS_PER_TICK) {
			seen |= EVENTS_LOST;
			break;
		}
	}
	for (size_t i = 0; trace_is_on() && i < devices->count; i++)
		trace_uses(devices->each[i], uses[i]);
	if (!watch->inotify || seen)
		add_watches(watch);
	return seen;
}
