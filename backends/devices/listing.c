#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/sysmacros.h>
#include <xf86drm.h>

#include "backends/sources/nvml_calls.h"
#include "backends/system/fs.h"
#include "backends/system/privilege.h"
#include "backends/system/stall.h"
#include "backends/system/trace.h"
#include "drivers.h"
#include "listing.h"

#define WSL_PREFIX "dxg" /* of an id under WSL, before NVML's index */
#define CHECK_NS (10 * SECOND)
#define LONGEST_PAUSE_NS (300 * SECOND)

/* The device with the id that ends `dir`, which is added if it is new. */
static struct device *
find_or_create(struct devices *devices, const char *dir, const char *presence,
               const char *driver_name)
{
	const struct driver *driver = driver_find(driver_name);
	struct device **each = devices->each, *dev;
	size_t at = 0, count = devices->count;
	struct stat status;

	while (at < count && strcmp(each[at]->is.id, last_part(dir)) < 0)
		at++;
	if (at < count && !strcmp(each[at]->is.id, last_part(dir)))
		return each[at];
	devices->too_many |= count == MAX_DEVICES;
	if (count == MAX_DEVICES || driver->traits & NOT_A_GPU ||
	    fstatat(AT_FDCWD, presence, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return NULL;
	for (size_t i = devices->count++; i > at; i--)
		each[i] = each[i - 1];
	each[at] = dev = must(calloc(1, sizeof(*dev)));
	dev->driver = driver;
	memcpy(dev->primary, driver->primary, sizeof(dev->primary));
	dev->is.serial = ++devices->last_serial;
	dev->is.vendor = driver->vendor;
	dev->is.render_label = driver->render_label;
	dev->presence_inode = status.st_ino;
	COPY_STRING(dev->presence, presence);
	COPY_STRING(dev->is.id, last_part(dir));
	dev->is_pci = fnmatch("*:??:????", dev->is.id, 0) == 0;
	dev->is_wsl = fnmatch(WSL_PREFIX "*", dev->is.id, 0) == 0;
	COPY_STRING(dev->is.driver, driver->name ? driver->name : driver_name);
	if (!driver->gpu_dir ||
	    !fs_find(dev->dir, "/sys", driver->gpu_dir, NULL))
		COPY_STRING(dev->dir, dir);
	return dev;
}

/* Finds or adds the device that a link in sysfs leads to. */
static struct device *
find_or_add(struct devices *devices, const char *link, const char *presence)
{
	char dir[PATH_SIZE], driver[PATH_SIZE];

	if (!fs_resolve(link, dir))
		return NULL;
	/* A virtual device has no link to a driver, but is named for one. */
	if (fs_link(dir, "driver", driver) < 0) {
		if (fs_check(dir, "driver") != -ENOENT ||
		    strchr(last_part(dir), ':'))
			return NULL;
		COPY_STRING(driver, dir);
	}
	trace_device(link, dir);
	trace_note("driver", dir, " %s", last_part(driver));
	return find_or_create(devices, dir, presence, last_part(driver));
}

/* A node's folder in sysfs, even if a container has renamed the node. */
static void
find_folder(char dir[PATH_SIZE], const char *node)
{
	char link[PATH_SIZE], real[PATH_SIZE];
	dev_t number;

	fs_node(AT_FDCWD, node, &number);
	PRINT(link, "/sys/dev/char/%u:%u", major(number), minor(number));
	print_at(dir, PATH_SIZE, 0, "/sys/class/drm/%s",
	         last_part(fs_resolve(link, real) ? real : node));
}

static void
add_node(struct devices *devices, const char *dir, const char *node,
         size_t slot)
{
	char link[PATH_SIZE], text[32], *end;
	struct device *dev;
	unsigned long major;

	PRINT(link, "%s/device", dir);
	fs_read(dir, "dev", text, sizeof(text));
	major = strtoul(text, &end, 10);
	if (*end != ':' || !(dev = find_or_add(devices, link, dir)))
		return;
	dev->numbers[slot] =
		makedev((unsigned)major, (unsigned)strtoul(end + 1, NULL, 10));
	COPY_STRING(dev->is.nodes[slot], last_part(node));
}

static void
add_drm_device(struct devices *devices, const drmDevice *drm)
{
	bool has_render = drm->available_nodes & 1 << DRM_NODE_RENDER;
	char dir[PATH_SIZE], path[PATH_SIZE];

	if (drm->available_nodes & 1 << DRM_NODE_PRIMARY) {
		find_folder(dir, drm->nodes[DRM_NODE_PRIMARY]);
		/* A container may withhold the render node that a GPU has. */
		if (has_render ||
		    fs_find(path, dir, "device/drm/renderD*", NULL))
			add_node(devices, dir, drm->nodes[DRM_NODE_PRIMARY], 0);
		else if (fs_link(dir, "device/driver", path) == 0)
			COPY_STRING(devices->display, last_part(path));
	}
	if (has_render) {
		find_folder(dir, drm->nodes[DRM_NODE_RENDER]);
		add_node(devices, dir, drm->nodes[DRM_NODE_RENDER], 1);
	}
}

static void
add_drm_devices(struct devices *devices)
{
	drmDevicePtr found[256]; /* libdrm's own limit */
	int count = drmGetDevices2(0, found, LENGTH(found));

	devices->error = count < 0 && count != -ENOENT ? -count : 0;
	for (int i = 0; i < count; i++)
		add_drm_device(devices, found[i]);
	if (count > 0)
		drmFreeDevices(found, count);
}

/* libdrm lists neither NPUs, nor NVIDIA's GPUs without nvidia-drm. */
static void
add_other_devices(struct devices *devices)
{
	struct paths found = fs_list("/sys/class/accel", "accel*");

	for (size_t i = 0; i < found.count; i++)
		add_node(devices, found.path[i], found.path[i], 0);
	free(found.path);

	found = fs_list("/sys/bus/pci/drivers/nvidia", "*:*");
	for (unsigned i = 0; i < found.count; i++) {
		struct device *dev =
			find_or_add(devices, found.path[i], found.path[i]);

		/* Assume PCI order for /dev/nvidiaN until NVML tells. */
		if (dev && !dev->numbers[MAX_NODES])
			dev->numbers[MAX_NODES] = makedev(NVIDIA_MAJOR, i);
	}
	free(found.path);
}

/* Jetson's driver and Arm's own have no DRM node, but they do scale a clock. */
static void
add_devfreq_devices(struct devices *devices)
{
	struct paths found = fs_list("/sys/class/devfreq", "*");

	for (size_t i = 0; i < found.count; i++) {
		const char *entry = found.path[i];
		char link[PATH_SIZE], dir[PATH_SIZE];
		struct device *dev;
		bool is_mali;

		PRINT(link, "%s/device", entry);
		if (!fs_resolve(link, dir))
			continue;
		trace_device(link, dir);
		/* A Jetson's GPU may be named gp10b, gv11b or ga10b. */
		if (!strstr(last_part(entry), ".gpu") &&
		    !fs_says(dir, "of_node/name", "gpu") &&
		    !fs_says(dir, "of_node/name", "g[apv]1[01]b"))
			continue;
		is_mali = fs_check(entry, "load") == 0;
		if ((is_mali || fs_check(dir, "load") == 0) &&
		    (dev = find_or_add(devices, link, entry)) &&
		    !dev->is.nodes[0][0] && !dev->is.nodes[1][0])
			dev->primary[0] =
				is_mali ? &mali_devfreq_alone : &jetson_devfreq;
	}
	free(found.path);
}

/* Under WSL nothing but NVIDIA's library knows of the GPUs. */
static void
add_wsl_devices(struct devices *devices, const struct request *request)
{
	char dir[PATH_SIZE];
	unsigned count;

	for (size_t i = 0; i < devices->count; i++)
		if (devices->each[i]->is_wsl)
			return;
	if (!nvml_count || devices->blocked || fs_check("/dev", "dxg") < 0)
		return;
	/* WSL has no Intel PMU, and watching a call starts a second thread. */
	privilege_set(GIVEN_UP);
	stall_watch(&devices->blocked);
	stall_be_patient(request->once);
	count = nvml_count();
	stall_disarm();
	for (unsigned i = 0; i < count && i < MAX_DEVICES; i++) {
		PRINT(dir, "/sys/class/misc/" WSL_PREFIX "%u", i);
		find_or_create(devices, dir, "/dev/dxg", "nvidia");
	}
}

/* A rebind leaves the same paths, but sysfs gives them new inodes. */
static bool
remove_departed(struct devices *devices)
{
	size_t before = devices->count;

	devices->count = 0;
	for (size_t i = 0; i < before; i++) {
		struct device *dev = devices->each[i];
		struct stat status;

		if (fstatat(AT_FDCWD, dev->presence, &status,
		            AT_SYMLINK_NOFOLLOW) < 0
		            ? errno != ENOENT
		            : status.st_ino == dev->presence_inode)
			devices->each[devices->count++] = dev;
		else
			free(dev);
	}
	return devices->count < before;
}

static bool
any_is_selected(const struct devices *devices)
{
	for (size_t i = 0; i < devices->count; i++)
		if (devices->each[i]->selected)
			return true;
	return false;
}

bool
devices_update(struct devices *devices, const struct request *request,
               unsigned events, uint64_t now_ns)
{
	bool changed = events & NODES_CHANGED, is_settled;

	/* A container's own /dev sends no events, so check now and then too. */
	if (events || now_ns >= devices->check_ns) {
		devices->check_ns = now_ns + CHECK_NS;
		changed |= remove_departed(devices);
	}
	if (changed ||
	    (devices->wants ^ request->wants) & (WANT_NPUS | WANT_NAME))
		devices->listing = (struct retry){ 0 };
	devices->wants = request->wants;
	if (events & EVENTS_LOST && devices->listing.due_ns > now_ns + CHECK_NS)
		devices->listing.due_ns = now_ns;
	is_settled = !events && any_is_selected(devices);
	if (!devices->is_listing &&
	    !retry_due(&devices->listing, now_ns,
	               is_settled ? LONGEST_PAUSE_NS : CHECK_NS))
		return false;
	devices->is_listing = true;
	devices->too_many = false;
	devices->display[0] = '\0';
	add_drm_devices(devices);
	add_other_devices(devices);
	add_devfreq_devices(devices);
	add_wsl_devices(devices, request);
	devices->is_listing = false;
	devices_identify(devices, request);
	return true;
}

void
devices_explain(const struct devices *devices, const struct request *request,
                struct snapshot *snapshot)
{
	size_t count = devices->count;

	snapshot->note[0] = '\0';
	if (devices->too_many)
		PRINT(snapshot->note, "only %d devices are read", MAX_DEVICES);
	if (any_is_selected(devices))
		return;
	if (devices->blocked)
		PRINT(snapshot->note, "NVIDIA's library has not answered yet");
	else if (devices->error)
		PRINT(snapshot->note, "cannot list /dev/dri: %s",
		      strerror(devices->error));
	else if (!count && fs_check("/sys", "class") < 0)
		PRINT(snapshot->note, "no GPU found: /sys is not mounted");
	else if (!count && devices->display[0])
		PRINT(snapshot->note,
		      "no GPU found: the %s device only drives a display",
		      devices->display);
	else if (!count || !request->selector_count)
		PRINT(snapshot->note, "no GPU found");
	else
		PRINT(snapshot->note, "no device matches");
	for (size_t i = 0; count && i < request->selector_count; i++)
		APPEND(snapshot->note, " '%s'", request->selectors[i]);
	for (size_t i = 0; i < count; i++) {
		const struct identity *is = &devices->each[i]->is;

		APPEND(snapshot->note, "%s %s (%s, %s",
		       i ? "," : "; -d can name", is->id, kind_names[is->kind],
		       is->driver);
		for (size_t j = 0; j < MAX_NODES; j++)
			if (is->nodes[j][0])
				APPEND(snapshot->note, ", %s", is->nodes[j]);
		APPEND(snapshot->note, ")");
	}
}
