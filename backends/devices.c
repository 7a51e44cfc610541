/* Which GPUs and NPUs exist, as they come and go. No node is ever opened. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <xf86drm.h>

#include "backend.h"

#define LONGEST_PAUSE_NS (300 * SECOND)

struct device *devices[MAX_DEVICES];
size_t device_count;

static int listing_error;
static bool too_many;

bool
retry_due(struct retry *retry, uint64_t now_ns, uint64_t longest_ns)
{
	if (now_ns < retry->due_ns)
		return false;
	retry->pause_ns = retry->pause_ns ? 8 * retry->pause_ns : 200 * MS;
	if (retry->pause_ns > longest_ns)
		retry->pause_ns = longest_ns;
	retry->due_ns = now_ns + retry->pause_ns;
	return true;
}

bool
device_has_number(const struct device *dev, dev_t number)
{
	for (size_t i = 0; i < LENGTH(dev->numbers); i++)
		if (dev->numbers[i] == number)
			return number != 0;
	return false;
}

bool
device_is_pci(const struct device *dev)
{
	const char *colon = strchr(dev->gpu.id, ':');

	return colon && strlen(colon) == strlen(":00:02.0") && colon[3] == ':';
}

struct process *
device_add_process(struct device *dev, pid_t pid)
{
	struct gpu *gpu = &dev->gpu;

	gpu->processes =
		reserve(gpu->processes, &dev->process_room,
	                gpu->process_count + 1, sizeof(*gpu->processes));
	gpu->processes[gpu->process_count] = (struct process){
		.pid = pid,
		.busy = UNKNOWN,
		.memory = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
	};
	return &gpu->processes[gpu->process_count++];
}

void
read_process_name(pid_t pid, char name[NAME_SIZE])
{
	char path[32];

	PRINT(path, "%d/comm", pid);
	if (read_text(NULL, request->proc, path, name, NAME_SIZE) <= 0)
		print_at(name, NAME_SIZE, 0, "%d", pid);
}

static bool
read_driver(const char *dir, char name[NAME_SIZE])
{
	char path[PATH_SIZE], target[PATH_SIZE] = "";

	PRINT(path, "%s/driver", dir);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		return false;
	copy_string(name, NAME_SIZE, basename(target));
	return true;
}

static struct device *
create(const char *dir, const char *presence)
{
	static unsigned serial;
	char name[NAME_SIZE], gpu_dir[PATH_SIZE];
	const struct driver *driver;
	struct device *dev;
	struct stat status;

	if (!read_driver(dir, name) || lstat(presence, &status) < 0)
		return NULL;
	driver = driver_find(name);
	if (driver->traits & NOT_A_GPU)
		return NULL;
	dev = must(calloc(1, sizeof(*dev)));
	dev->driver = driver;
	dev->gpu.serial = ++serial;
	dev->presence_inode = status.st_ino;
	COPY_STRING(dev->presence, presence);
	COPY_STRING(dev->gpu.id, basename(dir));
	COPY_STRING(dev->gpu.driver, name);
	if (dev->driver->gpu_dir &&
	    find_path(gpu_dir, "/sys", dev->driver->gpu_dir, NULL))
		dir = gpu_dir;
	COPY_STRING(dev->dir, dir);
	return dev;
}

/* The device that `link` leads to, which is added if it is new. */
static struct device *
find_or_add(const char *link, const char *presence)
{
	char *dir = realpath(link, NULL);
	struct device *dev = NULL;
	size_t at = 0;

	if (!dir)
		return NULL;
	while (at < device_count &&
	       strcmp(devices[at]->gpu.id, basename(dir)) < 0)
		at++;
	if (at < device_count && !strcmp(devices[at]->gpu.id, basename(dir))) {
		dev = devices[at];
	} else if (device_count == MAX_DEVICES) {
		too_many = true;
	} else if ((dev = create(dir, presence))) {
		for (size_t i = device_count++; i > at; i--)
			devices[i] = devices[i - 1];
		devices[at] = dev;
	}
	free(dir);
	return dev;
}

static void
add_node(const char *class, const char *path, size_t slot)
{
	char dir[PATH_SIZE], link[PATH_SIZE], text[32], *end;
	struct device *dev;
	unsigned long major;

	PRINT(dir, "/sys/class/%s/%s", class, basename(path));
	PRINT(link, "%s/device", dir);
	if (read_text(NULL, dir, "dev", text, sizeof(text)) < 0)
		return;
	major = strtoul(text, &end, 10);
	if (*end != ':' || !(dev = find_or_add(link, dir)))
		return;
	dev->numbers[slot] =
		makedev((unsigned)major, (unsigned)strtoul(end + 1, NULL, 10));
	COPY_STRING(dev->gpu.nodes[slot], basename(path));
}

/* With no render node it is a display, unless a container withholds that. */
static bool
can_render(const drmDevice *drm)
{
	char path[PATH_SIZE], dir[PATH_SIZE];

	if (drm->available_nodes & 1 << DRM_NODE_RENDER)
		return true;
	PRINT(dir, "/sys/class/drm/%s", basename(drm->nodes[DRM_NODE_PRIMARY]));
	return find_path(path, dir, "device/drm/renderD*", NULL);
}

static void
add_drm_devices(void)
{
	drmDevicePtr found[256]; /* libdrm's own limit */
	int count = drmGetDevices2(0, found, LENGTH(found));

	listing_error = count < 0 && count != -ENOENT ? -count : 0;
	for (int i = 0; i < count; i++) {
		const drmDevice *drm = found[i];

		if (drm->available_nodes & 1 << DRM_NODE_PRIMARY &&
		    can_render(drm))
			add_node("drm", drm->nodes[DRM_NODE_PRIMARY], 0);
		if (drm->available_nodes & 1 << DRM_NODE_RENDER)
			add_node("drm", drm->nodes[DRM_NODE_RENDER], 1);
	}
	if (count > 0)
		drmFreeDevices(found, count);
}

/* libdrm lists neither NPUs, nor NVIDIA's GPUs without nvidia-drm. */
static void
add_other_devices(void)
{
	glob_t found;

	find_paths(&found, "/sys/class/accel", "accel*");
	for (size_t i = 0; i < found.gl_pathc; i++)
		add_node("accel", found.gl_pathv[i], 0);
	globfree(&found);

	find_paths(&found, "/sys/bus/pci/drivers/nvidia", "*:*");
	for (unsigned i = 0; i < found.gl_pathc; i++) {
		struct device *dev =
			find_or_add(found.gl_pathv[i], found.gl_pathv[i]);

		/* The usual order; NVML says for sure once it is up. */
		if (dev && !dev->numbers[MAX_NODES])
			dev->numbers[MAX_NODES] = makedev(NVIDIA_MAJOR, i);
	}
	globfree(&found);
}

/* A rebind leaves the same paths, but sysfs gives them new inodes. */
static bool
remove_departed(void (*finish)(struct device *dev))
{
	size_t before = device_count;

	device_count = 0;
	for (size_t i = 0; i < before; i++) {
		struct device *dev = devices[i];
		struct stat status;

		if (lstat(dev->presence, &status) == 0
		            ? status.st_ino == dev->presence_inode
		            : errno != ENOENT) {
			devices[device_count++] = dev;
			continue;
		}
		finish(dev);
		free(dev->gpu.processes);
		free(dev);
	}
	return device_count < before;
}

bool
devices_update(unsigned events, uint64_t now_ns,
               void (*finish)(struct device *dev))
{
	static struct retry listing;
	static uint64_t check_ns;
	bool changed = events & NODES_CHANGED, any_selected = false;

	/* A container's own /dev sends no events, so look now and then too. */
	if (events || now_ns >= check_ns) {
		check_ns = now_ns + SWEEP_NS;
		changed |= remove_departed(finish);
	}
	if (changed)
		listing = (struct retry){ 0 };
	for (size_t i = 0; i < device_count; i++)
		any_selected |= devices[i]->selected;
	if (events & EVENTS_LOST && listing.due_ns > now_ns + SWEEP_NS)
		listing.due_ns = now_ns;
	if (!retry_due(&listing, now_ns,
	               any_selected && !events ? LONGEST_PAUSE_NS : SWEEP_NS))
		return false;
	too_many = false;
	add_drm_devices();
	add_other_devices();
	identify_devices();
	return true;
}

void
devices_explain(char *note, size_t size)
{
	note[0] = '\0';
	if (too_many)
		print_at(note, size, 0, "only %d devices are read",
		         MAX_DEVICES);
	for (size_t i = 0; i < device_count; i++)
		if (devices[i]->selected)
			return;
	if (listing_error)
		print_at(note, size, 0, "cannot list /dev/dri: %s",
		         strerror(listing_error));
	else if (!device_count && access("/sys/class", F_OK) < 0)
		print_at(note, size, 0, "no GPU found: /sys is not mounted");
	else if (!device_count || !request->selector_count)
		print_at(note, size, 0, "no GPU found");
	else
		print_at(note, size, 0, "no device matches");
	for (size_t i = 0; device_count && i < request->selector_count; i++)
		print_at(note, size, strlen(note), " '%s'",
		         request->selectors[i]);
	for (size_t i = 0; i < device_count; i++) {
		const struct gpu *gpu = &devices[i]->gpu;

		print_at(note, size, strlen(note), "%s %s (%s, %s",
		         i ? "," : "; -d can name", gpu->id,
		         kind_name(gpu->kind), gpu->driver);
		for (size_t j = 0; j < MAX_NODES; j++)
			if (gpu->nodes[j][0])
				print_at(note, size, strlen(note), ", %s",
				         gpu->nodes[j]);
		print_at(note, size, strlen(note), ")");
	}
}
