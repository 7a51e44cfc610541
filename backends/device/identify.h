/* What a device is and is called, and whether -d means it. Wakes nothing. */
#pragma once

#include "backends/drivers.h"

#define NVIDIA_MAJOR 195
#define WSL_PREFIX "dxg" /* of an id under WSL, before NVML's index */

/* Identity only. It is const outside this folder. */
struct device {
	struct identity is;
	const struct driver *driver;
	const char
		*family; /* picks its sources in place of the driver, or NULL */
	char dir[PATH_SIZE];      /* in sysfs */
	char presence[PATH_SIZE]; /* a folder that an unbind removes */
	ino_t presence_inode;
	dev_t numbers[MAX_NODES + 1]; /* its nodes', then /dev/nvidiaN's */
	bool has_one_codec_queue;     /* for both encoding and decoding */
	bool selected;
};

/* Every GPU and NPU, selected or not, in order of id. */
struct devices {
	size_t count;
	struct device *each[MAX_DEVICES];
};

/* Sets kinds, labels and names, and applies -d. */
void identify_devices(struct devices *devices, const struct request *request);
bool device_has_number(const struct device *dev, dev_t number);
bool device_is_pci(const struct device *dev);
bool device_is_wsl(const struct device *dev);
