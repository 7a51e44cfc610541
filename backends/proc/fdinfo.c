#include "fdinfo.h"

#define WORD(text) text, sizeof(text) - 1
#define HAS(entry, key) ((entry)->keys & 1U << (key))

/* clang-format off */
/* A prefix stands before any shorter one that it starts with. */
static const struct key {
	const char *prefix;
	size_t length;
	enum { ENGINE, REGION, CLIENT_ID } about;
	unsigned index;
} keys[] = {
	{ WORD("engine-capacity-"), ENGINE,    CAPACITY },
	{ WORD("engine-"),          ENGINE,    TIME_NS },
	{ WORD("total-cycles-"),    ENGINE,    TOTAL_CYCLES },
	{ WORD("total-"),           REGION,    MEMORY_ALLOCATED },
	{ WORD("shared-"),          REGION,    MEMORY_SHARED },
	{ WORD("resident-"),        REGION,    MEMORY_RESIDENT },
	{ WORD("active-"),          REGION,    MEMORY_ACTIVE },
	{ WORD("cycles-"),          ENGINE,    CYCLES },
	{ WORD("memory-"),          REGION,    OLD_RESIDENT },
	{ WORD("maxfreq-"),         ENGINE,    MAX_HZ },
	{ WORD("client-id:"),       CLIENT_ID, 0 },
};

static const struct unit {
	const char *name;
	uint64_t scale;
} units[] = {
	{ "ns", 1 },
	{ "KiB", 1 << 10 }, { "MiB", 1 << 20 }, { "GiB", 1 << 30 },
	{ "Hz", 1 }, { "KHz", 1000 }, { "kHz", 1000 }, { "MHz", 1000000 },
};
/* clang-format on */

bool
span_is(struct span span, const char *text)
{
	for (size_t i = 0; i < span.length; i++)
		if (span.start[i] != text[i])
			return false;
	return !text[span.length];
}

static struct span
trimmed(const char *start, const char *end)
{
	while (start < end && (unsigned char)*start <= ' ')
		start++;
	while (start < end && (unsigned char)end[-1] <= ' ')
		end--;
	return (struct span){ start, (size_t)(end - start) };
}

/* A number in a unit that is not known is no number. */
static bool
parse_value(struct span text, uint64_t *value)
{
	const char *rest = text.start;
	struct span unit;

	if (!text.length || !parse_u64(&rest, value))
		return false;
	if (rest == text.start + text.length)
		return true;
	unit = trimmed(rest, text.start + text.length);
	for (size_t i = 0; i < LENGTH(units); i++)
		if (span_is(unit, units[i].name))
			return !__builtin_mul_overflow(*value, units[i].scale,
			                               value);
	return false;
}

static struct fdinfo_entry *
find_entry(struct fdinfo_entry *entries, size_t *count, size_t limit,
           struct span name)
{
	/* Backwards, since an entry's keys mostly come together. */
	for (size_t i = *count; i-- > 0;)
		if (entries[i].name.length == name.length &&
		    !memcmp(entries[i].name.start, name.start, name.length))
			return &entries[i];
	if (*count == limit || name.length >= NAME_SIZE)
		return NULL;
	entries[*count] = (struct fdinfo_entry){ .name = name };
	return &entries[(*count)++];
}

static void
parse_statistic(struct fdinfo *info, const struct key *key, const char *start,
                const char *end)
{
	struct span name = { start, 0 };
	struct fdinfo_entry *entry;
	uint64_t value;

	while (start + name.length < end && start[name.length] != ':')
		name.length++;
	if (!name.length || start + name.length == end ||
	    !parse_value(trimmed(start + name.length + 1, end), &value))
		return;
	entry = key->about == ENGINE
	                ? find_entry(info->engines, &info->engine_count,
	                             FDINFO_ENGINES, name)
	                : find_entry(info->regions, &info->region_count,
	                             FDINFO_REGIONS, name);
	if (!entry) {
		info->too_many = true;
		return;
	}
	entry->keys |= 1U << key->index;
	entry->value[key->index] = value;
}

/* The entry of `keys` for a line whose "drm-" has been cut off; or NULL. */
static const struct key *
find_key(const char *line, const char *end)
{
	for (size_t i = 0; i < LENGTH(keys); i++)
		if (*line == *keys[i].prefix &&
		    (size_t)(end - line) >= keys[i].length &&
		    !memcmp(line, keys[i].prefix, keys[i].length))
			return &keys[i];
	return NULL;
}

/* amdxdna's total counts buffers twice, so its *ternal-alloc keys are used. */
static void
correct_total(struct fdinfo_entry *region, const char *text)
{
	static const char ending[] = "ternal-alloc:";
	uint64_t sum = 0, bytes;

	while ((text = strstr(text, ending))) {
		text += strlen(ending);
		if (!parse_value(trimmed(text, strchrnul(text, '\n')), &bytes))
			return;
		region->value[MEMORY_ALLOCATED] = sum += bytes;
	}
}

void
fdinfo_parse(struct fdinfo *info, const char *text)
{
	const char *start = text;

	memset(info, 0, offsetof(struct fdinfo, engines));
	for (const char *end; *text; text = end + (*end != '\0')) {
		const struct key *key;

		end = strchrnul(text, '\n');
		if (end - text < 4 || memcmp(text, "drm-", 4) != 0 ||
		    !(key = find_key(text + 4, end)))
			continue;
		text += 4 + key->length;
		info->has_statistics |= key->about <= REGION;
		if (key->about == CLIENT_ID)
			info->is_client = parse_value(trimmed(text, end),
			                              &info->client_id);
		else
			parse_statistic(info, key, text, end);
	}
	if (info->region_count == 1)
		correct_total(info->regions, start);
}

struct counter
fdinfo_counter(const struct fdinfo_entry *engine, uint64_t now_ns)
{
	const uint64_t *value = engine->value;
	double ns;

	if (HAS(engine, TIME_NS))
		return (struct counter){ value[TIME_NS], now_ns, true };
	if (!HAS(engine, CYCLES) ||
	    !(HAS(engine, TOTAL_CYCLES) || value[MAX_HZ]))
		return (struct counter){ 0 };
	if (HAS(engine, TOTAL_CYCLES))
		return (struct counter){ value[CYCLES], value[TOTAL_CYCLES],
			                 true };
	/* As a last resort, cycles give a share of peak speed, not of time. */
	ns = (double)value[CYCLES] / (double)value[MAX_HZ] * 1e9;
	return (struct counter){ (uint64_t)at_most(1e19, ns), now_ns, true };
}

double
fdinfo_capacity(const struct fdinfo_entry *engine)
{
	return engine->value[CAPACITY] ? (double)engine->value[CAPACITY] : 1;
}

double
fdinfo_memory(const struct fdinfo_entry *region, enum memory which)
{
	unsigned key = which;

	if (which == MEMORY_RESIDENT && !HAS(region, MEMORY_RESIDENT))
		key = HAS(region, OLD_RESIDENT) ? OLD_RESIDENT
		                                : MEMORY_ALLOCATED;
	return HAS(region, key) ? (double)region->value[key] : UNKNOWN;
}
