/*
 * Which GPUs and NPUs exist as they come and go, what they are called, and
 * which of them -d means. No node is ever opened, so none of this wakes one.
 */
#pragma once

#include <stdatomic.h>

#include "drivers.h"

#define NVIDIA_MAJOR 195

enum { NODES_CHANGED = 1 << 0, EVENTS_LOST = 1 << 1 };

/* Identity only. It is const outside device.c. */
struct device {
	struct identity is;
	const struct driver *driver;
	enum source_id sources[MAX_SOURCES]; /* as a rule its driver's */
	char dir[PATH_SIZE];                 /* in sysfs */
	char presence[PATH_SIZE]; /* a folder that an unbind removes */
	ino_t presence_inode;
	dev_t numbers[MAX_NODES + 1]; /* its nodes', then /dev/nvidiaN's */
	bool has_one_codec_queue;     /* for both encoding and decoding */
	bool selected;
};

/* Zeroed is empty. */
struct devices {
	size_t count;
	struct device *each[MAX_DEVICES]; /* selected or not, in order of id */
	/* The rest is for device.c alone. */
	struct retry listing;
	atomic_int blocked; /* as in stall.h */
	bool is_listing;    /* so a stall has cut the last listing short */
	uint64_t check_ns, wants;
	unsigned last_serial;
	int error; /* errno, if /dev/dri cannot be listed */
	bool too_many;
	char display[NAME_SIZE]; /* the driver of one that is no GPU */
};

/*
 * Follows hot-plug, and frees the devices that have left. True if the devices,
 * or the note on them, may differ.
 */
bool devices_update(struct devices *devices, const struct request *request,
                    unsigned events, uint64_t now_ns);
/* Why a device is missing; "" if none is. */
void devices_explain(const struct devices *devices,
                     const struct request *request, char *note, size_t size);
bool device_has_number(const struct device *dev, dev_t number);
bool device_is_pci(const struct device *dev);
bool device_is_wsl(const struct device *dev);
