#include <sys/sysmacros.h>

#include "users.h"

/* The next process after the last that still has the device open, or NULL. */
static const struct holder *
next_holder(struct scan *scan, const struct device *dev, dev_t node,
            const struct holder *last)
{
	const struct holders *holders = scan->holders;

	for (size_t i = last ? (size_t)(last - holders->each) : 0;
	     i < holders->count; i++) {
		struct holder *holder = &holders->each[i];
		bool is_on_it =
			node && major(holder->number) == NVIDIA_MAJOR
				? holder->number == node
				: device_has_number(dev, holder->number);

		if ((last && holder->pid == last->pid) || !is_on_it ||
		    holder->gone)
			continue;
		if (holder_check(holders, holder))
			return holder;
		scan_soon(scan, MAY_HAVE_FORKED);
	}
	return NULL;
}

void
users_name(struct scan *scan, const struct device *dev, dev_t node,
           char names[NOTE_SIZE], uint64_t now_ns)
{
	const struct holder *holder = NULL;

	scan_update(scan, now_ns);
	while ((holder = next_holder(scan, dev, node, holder))) {
		size_t length = strlen(names);

		if (length + strlen(holder->process.name) + 24 > NOTE_SIZE) {
			print_at(names, NOTE_SIZE, length, ", …");
			break;
		}
		print_at(names, NOTE_SIZE, length, "%s%s (%d)",
		         length ? ", " : "", holder->process.name, holder->pid);
	}
	holders_prune(scan->holders);
}

bool
users_exist(struct scan *scan, const struct device *dev, dev_t node,
            uint64_t now_ns)
{
	const struct holder *holder = NULL;

	scan_update(scan, now_ns);
	do
		holder = next_holder(scan, dev, node, holder);
	while (holder && !strcmp(holder->process.name, "gpubar"));
	return holder;
}
