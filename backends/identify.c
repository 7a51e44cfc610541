/* What a device is and is called, and whether -d means it. Wakes nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "backend.h"

static enum kind
find_kind(const struct device *dev)
{
	char path[PATH_SIZE];

	if (!strncmp(dev->gpu.nodes[0], "accel", strlen("accel")))
		return NPU;
	if (!device_is_pci(dev) ||
	    !strncmp(dev->gpu.id, "0000:00:02.", strlen("0000:00:02.")))
		return IGPU;
	/* Only an APU has a northbridge voltage. */
	if (!strcmp(dev->gpu.driver, "amdgpu") &&
	    find_path(path, dev->dir, "hwmon/hwmon*/in1_label", NULL))
		return IGPU;
	return DGPU;
}

static void
set_label(struct gpu *gpu)
{
	static const char *const labels[] = { "iGPU", "dGPU", "NPU" };
	unsigned count[KIND_COUNT] = { 0 }, number = 0;

	for (size_t i = 0; i < device_count; i++) {
		if (&devices[i]->gpu == gpu)
			number = count[gpu->kind];
		count[devices[i]->gpu.kind]++;
	}
	COPY_STRING(gpu->label, labels[gpu->kind]);
	if (count[gpu->kind] > 1)
		APPEND(gpu->label, "%u", number);
	else if (gpu->kind != NPU && count[IGPU] + count[DGPU] == 1)
		COPY_STRING(gpu->label, "GPU");
}

/* Takes the name after `key`, from among the indented lines of `section`. */
static bool
look_up(struct gpu *gpu, const char *path, const char *section, const char *key)
{
	FILE *file = fopen(path, "re");
	bool inside = !section;
	char line[256];

	if (!file)
		return false;
	while (!gpu->name[0] && fgets(line, sizeof(line), file)) {
		char *name = line + strlen(key), *bracket;

		if (section && line[0] != '\t' && line[0] != '#')
			inside = !strncmp(line, section, strlen(section));
		if (!inside || strncmp(line, key, strlen(key)) != 0)
			continue;
		/* The chip comes first, and the retail name in brackets. */
		if ((bracket = strchr(name, '[')))
			name = bracket + 1;
		name[strcspn(name, "]\n")] = '\0';
		COPY_STRING(gpu->name, name);
	}
	fclose(file);
	return gpu->name[0];
}

static unsigned
read_id(const struct device *dev, const char *name)
{
	double id = read_number(NULL, dev->dir, name);

	return id >= 0 && id <= 0xffff ? (unsigned)id : 0;
}

static void
set_pci_name(struct device *dev)
{
	static const char *const lists[] = { PCI_IDS };
	unsigned vendor = read_id(dev, "vendor"), id = read_id(dev, "device");
	char section[16], key[32];

	PRINT(key, "%04X,\t%02X,\t", id, read_id(dev, "revision"));
	if (vendor == 0x1002 && look_up(&dev->gpu, AMDGPU_IDS, NULL, key))
		return;
	PRINT(section, "%04x  ", vendor);
	PRINT(key, "\t%04x  ", id);
	for (size_t i = 0; i < LENGTH(lists); i++)
		if (look_up(&dev->gpu, lists[i], section, key))
			return;
	PRINT(dev->gpu.name, "%s %04x:%04x", dev->gpu.driver, vendor, id);
}

static void
set_name(struct device *dev)
{
	struct gpu *gpu = &dev->gpu;
	bool is_pci = device_is_pci(dev);

	if (read_text(NULL, dev->dir, is_pci ? "vbnv" : "of_node/compatible",
	              gpu->name, sizeof(gpu->name)) > 0)
		return;
	if (is_pci)
		set_pci_name(dev);
	else
		COPY_STRING(gpu->name, gpu->driver);
}

/* The domain may be left out, or have eight digits as in nvidia-smi. */
static bool
is_pci_address(const char *id, const char *text)
{
	char *id_rest, *text_rest;
	unsigned long domain = strtoul(id, &id_rest, 16);

	if (domain == 0 && !strcasecmp(id_rest + 1, text))
		return true;
	return strtoul(text, &text_rest, 16) == domain &&
	       !strcasecmp(id_rest, text_rest);
}

static bool
matches(const struct device *dev, const char *text)
{
	const struct gpu *gpu = &dev->gpu;
	struct stat node;

	if (text[0] == '/' && stat(text, &node) == 0 && S_ISCHR(node.st_mode))
		return device_has_number(dev, node.st_rdev);
	for (size_t i = 0; i < MAX_NODES; i++)
		if (gpu->nodes[i][0] &&
		    !strcasecmp(basename(text), gpu->nodes[i]))
			return true;
	return !strcasecmp(text, gpu->id) || !strcasecmp(text, gpu->driver) ||
	       !strcasecmp(text, kind_name(gpu->kind)) ||
	       !strcasecmp(text, gpu->label) ||
	       (device_is_pci(dev) && is_pci_address(gpu->id, text));
}

void
identify_devices(void)
{
	for (size_t i = 0; i < device_count; i++)
		devices[i]->gpu.kind = find_kind(devices[i]);
	for (size_t i = 0; i < device_count; i++) {
		struct device *dev = devices[i];

		set_label(&dev->gpu);
		dev->selected =
			!request->selector_count &&
			(dev->gpu.kind != NPU || request->wants & WANT_NPUS);
		for (size_t j = 0; j < request->selector_count; j++)
			dev->selected |= matches(dev, request->selectors[j]);
		if (dev->selected && request->wants & WANT_NAME &&
		    !dev->gpu.name[0])
			set_name(dev);
	}
}
