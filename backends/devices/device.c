#include <fcntl.h>
#include <strings.h>

#include "backends/system/fs.h"
#include "device.h"

enum { AMD = 0x1002, NVIDIA = 0x10de, INTEL = 0x8086 };

bool
device_has_number(const struct device *dev, dev_t number)
{
	for (size_t i = 0; i < LENGTH(dev->numbers); i++)
		if (dev->numbers[i] == number)
			return number != 0;
	return false;
}

bool
device_is_shared(const struct device *dev)
{
	return fs_number(dev->dir, "sriov_numvfs") > 0;
}

static unsigned
read_id(const struct device *dev, const char *name)
{
	double id = fs_number(dev->dir, name);

	return id >= 0 && id <= 0xffff ? (unsigned)id : 0;
}

/*
 * Tells an Intel card from an integrated GPU by its PCI id or by its hwmon.
 * Only cards have a hwmon, but not as a VM's share, nor before Linux 6.2.
 */
static bool
is_intel_card(const struct device *dev)
{
	static const unsigned ranges[][2] = { { 0x0bd0, 0x0bdf },
		                              { 0x4905, 0x4909 },
		                              { 0x4f80, 0x4f8f },
		                              { 0x5690, 0x56ff },
		                              { 0xe200, 0xe2ff } };
	unsigned id = read_id(dev, "device");
	char path[PATH_SIZE];

	for (size_t i = 0; i < LENGTH(ranges); i++)
		if (id >= ranges[i][0] && id <= ranges[i][1])
			return true;
	return fs_find(path, dev->dir, "hwmon/hwmon*", NULL);
}

/* The PCI address is the last resort, since in a VM a card can have any. */
static enum kind
find_kind(const struct device *dev)
{
	char path[PATH_SIZE];
	unsigned vendor;

	if (dev->driver->traits & IS_NPU ||
	    !strncmp(dev->is.nodes[0], "accel", strlen("accel")))
		return KIND_NPU;
	if (!dev->is_pci)
		return dev->is_wsl ? KIND_DGPU : KIND_IGPU;
	if ((vendor = read_id(dev, "vendor")) == INTEL)
		return is_intel_card(dev) ? KIND_DGPU : KIND_IGPU;
	if (dev->driver->igpu_file &&
	    fs_find(path, dev->dir, dev->driver->igpu_file, NULL))
		return KIND_IGPU;
	return vendor != AMD && vendor != NVIDIA &&
	                       !strncmp(dev->is.id, "0000:00:02.",
	                                strlen("0000:00:02."))
	               ? KIND_IGPU
	               : KIND_DGPU;
}

static void
set_label(struct identity *is, const struct devices *devices)
{
	static const char *const labels[] = { "iGPU", "dGPU", "NPU" };
	unsigned count[KIND_COUNT] = { 0 }, number = 0;

	for (size_t i = 0; i < devices->count; i++) {
		if (&devices->each[i]->is == is)
			number = count[is->kind];
		count[devices->each[i]->is.kind]++;
	}
	COPY_STRING(is->label, labels[is->kind]);
	if (count[is->kind] > 1)
		APPEND(is->label, "%u", number);
	else if (is->kind != KIND_NPU &&
	         count[KIND_IGPU] + count[KIND_DGPU] == 1)
		COPY_STRING(is->label, "GPU");
}

/* Takes the name after `key`, from among the indented lines of `section`. */
static bool
look_up(struct identity *is, const char *path, const char *section,
        const char *key)
{
	FILE *file = fopen(path, "re");
	bool inside = !section;
	char line[256];

	if (!file)
		return false;
	while (!is->name[0] && fgets(line, sizeof(line), file)) {
		char *name = line + strlen(key), *bracket;

		if (section && line[0] != '\t' && line[0] != '#')
			inside = !strncmp(line, section, strlen(section));
		if (!inside || strncmp(line, key, strlen(key)) != 0)
			continue;
		/* The chip comes first, and the retail name in brackets. */
		if ((bracket = strchr(name, '[')))
			name = bracket + 1;
		name[strcspn(name, "]\n")] = '\0';
		COPY_STRING(is->name, name);
	}
	fclose(file);
	return is->name[0];
}

static void
set_pci_name(struct device *dev)
{
	static const char *const lists[] = { PCI_IDS };
	unsigned vendor = read_id(dev, "vendor"), id = read_id(dev, "device");
	char section[16], key[32];

	PRINT(key, "%04X,\t%02X,\t", id, read_id(dev, "revision"));
	if (vendor == AMD && look_up(&dev->is, AMDGPU_IDS, NULL, key))
		return;
	PRINT(section, "%04x  ", vendor);
	PRINT(key, "\t%04x  ", id);
	for (size_t i = 0; i < LENGTH(lists); i++)
		if (look_up(&dev->is, lists[i], section, key))
			return;
	PRINT(dev->is.name, "%s %04x:%04x",
	      dev->is.vendor ? dev->is.vendor : dev->is.driver, vendor, id);
	for (size_t i = 0; i < LENGTH(lists); i++) {
		char packed[PATH_SIZE];

		PRINT(packed, "%s.gz", lists[i]);
		if (fs_check("", lists[i]) < 0 && fs_check("", packed) == 0)
			dev->is.packed_ids = lists[i];
	}
}

static void
set_name(struct device *dev)
{
	struct identity *is = &dev->is;

	if (fs_read(dev->dir, dev->is_pci ? "vbnv" : "of_node/compatible",
	            is->name, sizeof(is->name)) > 0)
		return;
	if (dev->is_pci)
		set_pci_name(dev);
	else
		COPY_STRING(is->name, is->driver);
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
	const struct identity *is = &dev->is;
	dev_t number;

	if (text[0] == '/' && fs_node(AT_FDCWD, text, &number) == 0 && number)
		return device_has_number(dev, number);
	for (size_t i = 0; i < MAX_NODES; i++)
		if (is->nodes[i][0] &&
		    !strcasecmp(last_part(text), is->nodes[i]))
			return true;
	/* -d 0 names a lone card too, though its label has no number. */
	if (is->kind == KIND_DGPU || !strcmp(is->label, "GPU")) {
		const char *digits = strchr(is->label, 'U') + 1;

		if (!strcmp(text, *digits ? digits : "0"))
			return true;
	}
	return !strcasecmp(text, is->id) || !strcasecmp(text, is->driver) ||
	       !strcasecmp(text, kind_names[is->kind]) ||
	       !strcasecmp(text, is->label) ||
	       (dev->is_pci && is_pci_address(is->id, text));
}

static void
select_device(struct device *dev, const struct request *request, bool has_gpu)
{
	bool is_named = false, is_among = !request->selector_count;

	for (size_t i = 0; i < request->selector_count; i++) {
		is_named |= matches(dev, request->selectors[i]);
		is_among |= dev->is.vendor &&
		            !strcasecmp(request->selectors[i], dev->is.vendor);
	}
	dev->is.may_lead = is_named || dev->is.kind != KIND_NPU || !has_gpu;
	dev->selected =
		is_named ||
		(is_among && (dev->is.may_lead || request->wants & WANT_NPUS));
}

void
devices_identify(struct devices *devices, const struct request *request)
{
	bool has_gpu = false;

	for (size_t i = 0; i < devices->count; i++)
		devices->each[i]->is.kind = find_kind(devices->each[i]);
	/* GPUs go first, as an NPU's place depends on whether one is shown. */
	for (size_t i = 0; i < devices->count; i++) {
		struct device *dev = devices->each[i];

		set_label(&dev->is, devices);
		if (dev->is.kind == KIND_NPU)
			continue;
		select_device(dev, request, true);
		has_gpu |= dev->selected;
	}
	for (size_t i = 0; i < devices->count; i++) {
		struct device *dev = devices->each[i];
		const char *codec = dev->driver->codec_version;

		if (dev->is.kind == KIND_NPU)
			select_device(dev, request, has_gpu);
		if (!dev->selected)
			continue;
		dev->has_one_codec_queue =
			codec && fs_number(dev->dir, codec) >= 4;
		if (request->wants & WANT_NAME && !dev->is.name[0])
			set_name(dev);
	}
}
