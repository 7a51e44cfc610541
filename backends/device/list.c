#include <errno.h>
#include <fcntl.h>
#include <sys/sysmacros.h>
#include <xf86drm.h>

#include "backends/fs.h"
#include "backends/sources/nvml_calls.h"
#include "backends/trace.h"
#include "list.h"

#define CHECK_NS (10 * SECOND)
#define LONGEST_PAUSE_NS (300 * SECOND)

/* The device with the id that ends `dir`, which is added if it is new. */
static struct device *
find_or_create(struct device_list *list, const char *dir, const char *presence,
               const char *driver_name)
{
	const struct driver *driver = driver_find(driver_name);
	struct device **each = list->devices.each, *dev;
	size_t at = 0, count = list->devices.count;
	struct stat status;

	while (at < count && strcmp(each[at]->is.id, last_part(dir)) < 0)
		at++;
	if (at < count && !strcmp(each[at]->is.id, last_part(dir)))
		return each[at];
	list->too_many |= count == MAX_DEVICES;
	if (count == MAX_DEVICES || driver->traits & NOT_A_GPU ||
	    fs_status(AT_FDCWD, presence, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return NULL;
	for (size_t i = list->devices.count++; i > at; i--)
		each[i] = each[i - 1];
	each[at] = dev = must(calloc(1, sizeof(*dev)));
	dev->driver = driver;
	dev->is.serial = ++list->last_serial;
	dev->is.vendor = driver->vendor;
	dev->presence_inode = status.st_ino;
	COPY_STRING(dev->presence, presence);
	COPY_STRING(dev->is.id, last_part(dir));
	COPY_STRING(dev->is.driver, driver->name ? driver->name : driver_name);
	if (!driver->gpu_dir ||
	    !fs_find(dev->dir, "/sys", driver->gpu_dir, NULL))
		COPY_STRING(dev->dir, dir);
	return dev;
}

/* The same for the device that a link in sysfs leads to. */
static struct device *
find_or_add(struct device_list *list, const char *link, const char *presence)
{
	char dir[PATH_SIZE], driver[PATH_SIZE];

	if (!fs_resolve(link, dir) || fs_link(dir, "driver", driver) < 0)
		return NULL;
	trace_device(link, dir);
	trace_note("driver", dir, " %s", last_part(driver));
	return find_or_create(list, dir, presence, last_part(driver));
}

/* A node's folder in sysfs. A container may have given the node another name.
 */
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
add_node(struct device_list *list, const char *dir, const char *node,
         size_t slot)
{
	char link[PATH_SIZE], text[32], *end;
	struct device *dev;
	unsigned long major;

	PRINT(link, "%s/device", dir);
	fs_read(NULL, dir, "dev", text, sizeof(text));
	major = strtoul(text, &end, 10);
	if (*end != ':' || !(dev = find_or_add(list, link, dir)))
		return;
	dev->numbers[slot] =
		makedev((unsigned)major, (unsigned)strtoul(end + 1, NULL, 10));
	COPY_STRING(dev->is.nodes[slot], last_part(node));
}

static void
add_drm_device(struct device_list *list, const drmDevice *drm)
{
	bool has_render = drm->available_nodes & 1 << DRM_NODE_RENDER;
	char dir[PATH_SIZE], path[PATH_SIZE];

	if (drm->available_nodes & 1 << DRM_NODE_PRIMARY) {
		find_folder(dir, drm->nodes[DRM_NODE_PRIMARY]);
		/* With no render node it is a display, unless a container
		 * withholds that. */
		if (has_render ||
		    fs_find(path, dir, "device/drm/renderD*", NULL))
			add_node(list, dir, drm->nodes[DRM_NODE_PRIMARY], 0);
	}
	if (has_render) {
		find_folder(dir, drm->nodes[DRM_NODE_RENDER]);
		add_node(list, dir, drm->nodes[DRM_NODE_RENDER], 1);
	}
}

static void
add_drm_devices(struct device_list *list)
{
	drmDevicePtr found[256]; /* libdrm's own limit */
	int count = drmGetDevices2(0, found, LENGTH(found));

	list->error = count < 0 && count != -ENOENT ? -count : 0;
	for (int i = 0; i < count; i++)
		add_drm_device(list, found[i]);
	if (count > 0)
		drmFreeDevices(found, count);
}

/* libdrm lists neither NPUs, nor NVIDIA's GPUs without nvidia-drm. */
static void
add_other_devices(struct device_list *list)
{
	struct paths found = fs_list("/sys/class/accel", "accel*");

	for (size_t i = 0; i < found.count; i++)
		add_node(list, found.path[i], found.path[i], 0);
	free(found.path);

	found = fs_list("/sys/bus/pci/drivers/nvidia", "*:*");
	for (unsigned i = 0; i < found.count; i++) {
		struct device *dev =
			find_or_add(list, found.path[i], found.path[i]);

		/* The usual order; NVML says for sure once it is up. */
		if (dev && !dev->numbers[MAX_NODES])
			dev->numbers[MAX_NODES] = makedev(NVIDIA_MAJOR, i);
	}
	free(found.path);
}

static bool
is_named_gpu(const char *dir)
{
	char name[NAME_SIZE], word[NAME_SIZE + 2];

	fs_read(NULL, dir, "of_node/name", name, sizeof(name));
	PRINT(word, " %s ", name);
	return strstr(" gpu gp10b gv11b ga10b ", word);
}

/* Jetson's driver and Arm's own have no DRM node, but they do scale a clock. */
static void
add_devfreq_devices(struct device_list *list)
{
	struct paths found = fs_list("/sys/class/devfreq", "*");

	for (size_t i = 0; i < found.count; i++) {
		const char *entry = found.path[i], *family = NULL;
		char link[PATH_SIZE], dir[PATH_SIZE];
		struct device *dev;

		PRINT(link, "%s/device", entry);
		if (!fs_resolve(link, dir))
			continue;
		trace_device(link, dir);
		if (!strstr(last_part(entry), ".gpu") && !is_named_gpu(dir))
			continue;
		if (fs_check(entry, "load") == 0)
			family = "devfreq";
		else if (fs_check(dir, "load") == 0)
			family = "jetson";
		dev = family ? find_or_add(list, link, entry) : NULL;
		if (dev && !dev->is.nodes[0][0] && !dev->is.nodes[1][0])
			dev->family = family;
	}
	free(found.path);
}

/* Under WSL nothing but NVIDIA's library knows of the GPUs. */
static void
add_wsl_devices(struct device_list *list)
{
	char dir[PATH_SIZE];
	unsigned count;

	for (size_t i = 0; i < list->devices.count; i++)
		if (device_is_wsl(list->devices.each[i]))
			return;
	if (!nvml_count || fs_check("/dev", "dxg") < 0)
		return;
	trace_note("has", "/dev/dxg", "%s", "");
	count = nvml_count();
	for (unsigned i = 0; i < count && i < MAX_DEVICES; i++) {
		PRINT(dir, "/sys/class/misc/" WSL_PREFIX "%u", i);
		find_or_create(list, dir, "/dev/dxg", "nvidia");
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
		int error = fs_status(AT_FDCWD, dev->presence, &status,
		                      AT_SYMLINK_NOFOLLOW);

		if (error ? error != -ENOENT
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
list_update(struct device_list *list, const struct request *request,
            unsigned events, uint64_t now_ns)
{
	bool changed = events & NODES_CHANGED, is_settled;

	/* A container's own /dev sends no events, so check now and then too. */
	if (events || now_ns >= list->check_ns) {
		list->check_ns = now_ns + CHECK_NS;
		changed |= remove_departed(&list->devices);
	}
	if (changed || (list->wants ^ request->wants) & (WANT_NPUS | WANT_NAME))
		list->listing = (struct retry){ 0 };
	list->wants = request->wants;
	if (events & EVENTS_LOST && list->listing.due_ns > now_ns + CHECK_NS)
		list->listing.due_ns = now_ns;
	is_settled = !events && any_is_selected(&list->devices);
	if (!retry_due(&list->listing, now_ns,
	               is_settled ? LONGEST_PAUSE_NS : CHECK_NS))
		return false;
	list->too_many = false;
	add_drm_devices(list);
	add_other_devices(list);
	add_devfreq_devices(list);
	add_wsl_devices(list);
	identify_devices(&list->devices, request);
	return true;
}

void
list_explain(const struct device_list *list, const struct request *request,
             char *note, size_t size)
{
	size_t count = list->devices.count;

	note[0] = '\0';
	if (list->too_many)
		print_at(note, size, 0, "only %d devices are read",
		         MAX_DEVICES);
	if (any_is_selected(&list->devices))
		return;
	if (list->error)
		print_at(note, size, 0, "cannot list /dev/dri: %s",
		         strerror(list->error));
	else if (!count && fs_check("/sys", "class") < 0)
		print_at(note, size, 0, "no GPU found: /sys is not mounted");
	else if (!count || !request->selector_count)
		print_at(note, size, 0, "no GPU found");
	else
		print_at(note, size, 0, "no device matches");
	for (size_t i = 0; count && i < request->selector_count; i++)
		print_at(note, size, strlen(note), " '%s'",
		         request->selectors[i]);
	for (size_t i = 0; i < count; i++) {
		const struct identity *is = &list->devices.each[i]->is;

		print_at(note, size, strlen(note), "%s %s (%s, %s",
		         i ? "," : "; -d can name", is->id, kind_name(is->kind),
		         is->driver);
		for (size_t j = 0; j < MAX_NODES; j++)
			if (is->nodes[j][0])
				print_at(note, size, strlen(note), ", %s",
				         is->nodes[j]);
		print_at(note, size, strlen(note), ")");
	}
}
