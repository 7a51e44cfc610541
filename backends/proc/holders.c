#include <errno.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "backends/system/fs.h"
#include "backends/system/stall.h"
#include "backends/system/trace.h"
#include "holders.h"

#define MOST_KEPT 512  /* fdinfo files; each costs the kernel a page */
#define OTHER_FILES 64 /* that the rest of gpubar may have open */
#define SLOW_READ_NS (2 * MS)
#define RENAME_NS (10 * SECOND)

/* The path within procfs; or for the trace, from /proc and with no thread. */
static const char *
holder_path(char path[PATH_SIZE], const struct holder *holder,
            const char *folder, bool is_traced)
{
	if (holder->thread && !is_traced)
		print_at(path, PATH_SIZE, 0, "%d/task/%d/%s/%d",
		         holder->process.pid, holder->thread, folder,
		         holder->fd);
	else
		print_at(path, PATH_SIZE, 0, "%s%d/%s/%d",
		         is_traced ? "/proc/" : "", holder->process.pid, folder,
		         holder->fd);
	return path;
}

void
holder_close_fdinfo(struct holders *holders, struct holder *holder)
{
	holders->kept_count -= holder->file > 0;
	fs_close(&holder->file);
}

static void
forget(struct holders *holders, struct holder *holder)
{
	char path[PATH_SIZE];

	holder_close_fdinfo(holders, holder);
	holder->number = 0;
	trace_note("fail", holder_path(path, holder, "fd", true), " %d",
	           ENOENT);
}

void
holders_add(struct holders *holders, const struct holder *found)
{
	size_t at = holders->count++;
	char path[PATH_SIZE];

	holders->each = reserve(holders->each, &holders->room, holders->count,
	                        sizeof(*found));
	for (; at && holders->each[at - 1].process.pid > found->process.pid;
	     at--)
		holders->each[at] = holders->each[at - 1];
	holders->each[at] = *found;
	trace_note("holder", holder_path(path, found, "fd", true),
	           " %u:%u %llu %d", major(found->number), minor(found->number),
	           (unsigned long long)found->process.started,
	           found->process.is_broker);
}

void
holders_drop(struct holders *holders, pid_t pid)
{
	size_t kept = 0;

	EACH_HOLDER (holder, holders) {
		if (holder->process.pid == pid)
			forget(holders, holder);
		else if (holder != &holders->each[kept++])
			holders->each[kept - 1] = *holder;
	}
	holders->count = kept;
}

bool
holder_is_open(struct holders *holders, struct holder *holder)
{
	char path[PATH_SIZE];
	dev_t number;

	fs_node(holders->proc, holder_path(path, holder, "fd", false), &number);
	if (number != holder->number)
		forget(holders, holder);
	return holder->number;
}

/*
 * If too many fdinfo files are open, closes the one whose client worked least
 * recently. A working client never loses its file to `newest`, or all would be
 * reopened in turn. If all are working, the search pauses for half a second.
 */
static void
trim_cache(struct holders *holders, struct holder *newest, uint64_t now_ns)
{
	struct holder *victim = newest;
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	if (holders->is_live && holders->kept_count <= MOST_KEPT &&
	    2 * holders->kept_count + OTHER_FILES <= files.rlim_cur)
		return;
	if (newest->worked_ns + WORKING_NS > now_ns &&
	    now_ns >= holders->full_ns + SECOND / 2) {
		EACH_HOLDER (holder, holders)
			if (holder->file &&
			    holder->worked_ns < victim->worked_ns &&
			    holder->worked_ns + WORKING_NS <= now_ns)
				victim = holder;
		if (victim == newest)
			holders->full_ns = now_ns;
	}
	holder_close_fdinfo(holders, victim);
}

int
holder_read(struct holders *holders, struct holder *holder,
            char text[FDINFO_SIZE + 1], uint64_t *read_ns)
{
	bool was_kept = holder->file;
	char path[PATH_SIZE];
	int file = was_kept
	                   ? holder->file
	                   : fs_open(holders->proc,
	                             holder_path(path, holder, "fdinfo", false),
	                             0);
	ssize_t length = file;

	if (!was_kept && file > 0) {
		holder->file = file;
		holders->kept_count++;
	}
	/*
	 * If gpubar lost the CPU meanwhile, the read's time is not known, so it
	 * is made again. Cycles carry their own clock, and need no second read.
	 */
	for (int tries = 0; tries < 2; tries++) {
		uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);
		struct call call = stall_begin();

		if (file >= 0 &&
		    (length = pread(file, text, FDINFO_SIZE + 1, 0)) < 0)
			length = -errno;
		stall_end(call);
		*read_ns = clock_ns(CLOCK_MONOTONIC);
		length = length > FDINFO_SIZE ? -EFBIG : length;
		text[length < 0 ? 0 : length] = '\0';
		if (length < 0 || *read_ns - start_ns < SLOW_READ_NS ||
		    strstr(text, "drm-total-cycles-"))
			break;
	}
	if (!was_kept && file > 0)
		trim_cache(holders, holder, *read_ns);
	if (trace_is_on())
		trace_read(*read_ns, holder_path(path, holder, "fdinfo", true),
		           text, length);
	return length < 0 ? (int)-length : 0;
}

void
holder_note_run(struct holder *holder, uint64_t now_ns)
{
	uint64_t cpu_ns = holder->clock ? clock_ns(holder->clock) : 0;
	char path[PATH_SIZE];

	if (cpu_ns && cpu_ns == holder->cpu_ns)
		return;
	holder->cpu_ns = cpu_ns;
	holder->ran_ns = now_ns;
	if (trace_is_on()) {
		PRINT(path, "proc/%d/cpu", holder->process.pid);
		trace_numbers(path, 0, &cpu_ns, sizeof(cpu_ns), 1);
	}
}

/* A process that has run may have changed its program or its title. */
const char *
holder_name(const struct holders *holders, struct holder *holder,
            uint64_t now_ns)
{
	if (!holder->named_ns || (holder->ran_ns > holder->named_ns &&
	                          now_ns >= holder->named_ns + RENAME_NS)) {
		process_name(holder->name, holders->request,
		             holder->process.pid);
		holder->named_ns = now_ns;
	}
	return holder->name;
}

static bool
is_open_on(struct holders *holders, struct holder *holder,
           const struct device *dev, dev_t node)
{
	return (node && major(holder->number) == NVIDIA_MAJOR
	                ? holder->number == node
	                : device_has_number(dev, holder->number)) &&
	       holder_is_open(holders, holder);
}

bool
holders_any(struct holders *holders, const struct device *dev, dev_t node)
{
	EACH_HOLDER (holder, holders)
		if (is_open_on(holders, holder, dev, node))
			return true;
	return false;
}

void
holders_list(struct holders *holders, const struct device *dev, dev_t node,
             struct processes *list, uint64_t now_ns)
{
	pid_t last = 0;

	EACH_HOLDER (holder, holders) {
		if (holder->process.pid == last ||
		    !is_open_on(holders, holder, dev, node))
			continue;
		last = holder->process.pid;
		COPY_STRING(processes_add(list, last)->name,
		            holder_name(holders, holder, now_ns));
	}
}
