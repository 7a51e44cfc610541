/* What a GPU or NPU is, what it is called, and whether -d means it. */
#pragma once

#include <stdatomic.h>

#include "drivers.h"

#define DRM_MAJOR 226
#define CARD_MINORS 64 /* the render nodes come after these */
#define ACCEL_MAJOR 261
#define NVIDIA_MAJOR 195
#define WSL_PREFIX "dxg" /* of an id under WSL, before NVML's index */

/* Identity only. It is const outside this folder. */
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
	/* The rest is for listing.c alone. */
	struct retry listing;
	atomic_int blocked; /* as in stall.h */
	bool is_listing;    /* it stays set if a stall cuts a listing short */
	uint64_t check_ns, wants;
	unsigned last_serial;
	int error; /* errno, if /dev/dri cannot be listed */
	bool too_many;
	char display[NAME_SIZE]; /* the driver of one that is no GPU */
};

/* Sets each one's kind, label and name, and whether it is selected. */
void devices_identify(struct devices *devices, const struct request *request);
bool device_has_number(const struct device *dev, dev_t number);
bool device_is_pci(const struct device *dev);
bool device_is_wsl(const struct device *dev);
/* Reads whether virtual machines have shares of it, as SR-IOV functions. */
bool device_is_shared(const struct device *dev);
