/* The kernel's DRM usage-stats format, as text and as counters. No I/O. */
#pragma once

#include "backends/reading.h"

#define FDINFO_SIZE 16384
#define FDINFO_ENGINES 16
#define FDINFO_REGIONS 16

/* A stretch of the parsed text, which must outlive it. */
struct span {
	const char *start;
	size_t length;
};

enum engine_key { TIME_NS, CYCLES, TOTAL_CYCLES, MAX_HZ, CAPACITY };
/* The memory keys are those of enum memory, and amdgpu's old name for one. */
enum { OLD_RESIDENT = MEMORY_COUNT, KEY_COUNT };

/* An engine or a memory region. */
struct fdinfo_entry {
	struct span name;
	unsigned keys; /* a bit for each value that the text gave */
	uint64_t value[KEY_COUNT];
};

struct fdinfo {
	bool is_client; /* it has an id */
	bool has_statistics;
	bool too_many; /* engines or regions were left out */
	uint64_t client_id;
	size_t engine_count, region_count;
	struct fdinfo_entry engines[FDINFO_ENGINES], regions[FDINFO_REGIONS];
};

bool span_is(struct span span, const char *text);
void fdinfo_parse(struct fdinfo *info, const char *text);
/* The engine's counter. `is_set` is false if its keys tell nothing of load. */
struct counter fdinfo_counter(const struct fdinfo_entry *engine,
                              uint64_t now_ns);
double fdinfo_capacity(const struct fdinfo_entry *engine);
/* In bytes, or UNKNOWN. */
double fdinfo_memory(const struct fdinfo_entry *region, enum memory which);
