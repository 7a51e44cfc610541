/* What a GPU or NPU is, what it is called, and whether -d means it. */
#pragma once

#include <stdatomic.h>

#include "base/snapshot.h"

#define DRM_MAJOR 226
#define CARD_MINORS 64 /* the render nodes come after these */
#define ACCEL_MAJOR 261
#define NVIDIA_MAJOR 195

enum trait {
	NOT_A_GPU = 1 << 0,    /* though it has a render node */
	IS_NPU = 1 << 1,       /* though it may have a render node */
	IS_INTEL_GPU = 1 << 2, /* its driver tells more with CAP_PERFMON */
	FDINFO_WAKES = 1 << 3, /* reading a client's fdinfo is a touch */
	HIDES_IDLE_ENGINES = 1 << 4, /* fdinfo has no key for a total of 0 */
	/* fdinfo sums an engine's rings, so its load may truly pass 100%. */
	ADDS_UP_RINGS = 1 << 5,
	TOTAL_WRAPS = 1 << 6, /* a client's total starts again from 0 */
	/* Any connected display keeps the device awake, lit or not. */
	UP_WHILE_CONNECTED = 1 << 7,
	/* Without an autosuspend delay, the device never sleeps. */
	SLEEPS_BY_DELAY = 1 << 8,
	/* A runtime_status of "error" means that the device is awake. */
	WORKS_ON_PM_ERROR = 1 << 9,
};

/* A row of drivers.c. Most need only the first three columns and `classes`. */
struct driver {
	const char *pattern; /* of its name in sysfs, as in a shell */
	const char *vendor;
	/* Each list has the best first. source.h explains the two roles. */
	const struct source *primary[MAX_SOURCES], *device_wide[MAX_SOURCES];
	/*
	 * The classes of engine that its fdinfo is known to count. With none,
	 * the load is n/a until some client has shown a counter.
	 */
	uint64_t classes;
	unsigned traits;
	const char *name; /* to show, if sysfs gives another */
	/* A label for the render class, if its engines do other work too. */
	const char *render_label;
	double noise; /* percent: a lower momentary load is no sign of work */
	/* What to write to the file `profiling` to switch statistics on. */
	const char *profiling_on;
	/* The GPU's folder in /sys, if the node is a display controller's. */
	const char *gpu_dir;
	const char *igpu_file; /* a file that only integrated GPUs have */
	/* A file with a version: from 4 on, one queue encodes and decodes. */
	const char *codec_version;
};

/* What never changes about a device. It is const outside this folder. */
struct device {
	struct identity is;
	const struct driver *driver;
	const struct source *primary[MAX_SOURCES]; /* as a rule its driver's */
	char dir[PATH_SIZE];                       /* in sysfs */
	char presence[PATH_SIZE]; /* a folder that an unbind removes */
	ino_t presence_inode;
	dev_t numbers[MAX_NODES + 1]; /* its nodes', then /dev/nvidiaN's */
	bool has_one_codec_queue;     /* for both encoding and decoding */
	bool is_pci, is_wsl;
	bool selected;
};

/* Zeroed is empty. */
struct devices {
	size_t count;
	struct device *each[MAX_DEVICES]; /* selected or not, in order of id */
	/* The other fields are private to listing.c. */
	struct retry listing;
	atomic_int blocked; /* calls left behind: see stall_watch */
	bool is_listing;    /* it stays set if a stall cuts a listing short */
	uint64_t check_ns, wants;
	unsigned last_serial;
	int error; /* errno, if /dev/dri cannot be listed */
	bool too_many;
	char display[NAME_SIZE]; /* the driver of a display-only device */
};

/* Sets each device's kind, label and name, and whether it is selected. */
void devices_identify(struct devices *devices, const struct request *request);
bool device_has_number(const struct device *dev, dev_t number);
/* Reads whether virtual machines have shares of it, as SR-IOV functions. */
bool device_is_shared(const struct device *dev);
