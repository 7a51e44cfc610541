/* What each placeholder stands for. */
#pragma once

#include "text.h"
#include "view.h"

#define MIB (1024.0 * 1024)

/* The numbers come first. */
enum type { NUMBER, LOAD, BYTES, CLOCK, DEGREES, STRING, GRAPH, GAUGE, TABLE };
enum table { ENGINES, PROCESSES };

struct placeholder {
	const char *name;
	enum type type;
	unsigned index; /* enum value, or which string or table */
	const char *unit;
	uint64_t wants;
};

extern const struct placeholder placeholders[]; /* ends with a zeroed row */

/* NULL if there is none of that name. */
const struct placeholder *placeholder_find(const char *name, size_t length);
double placeholder_number(const struct placeholder *row, const struct gpu *gpu);
/* Adds the string, not escaped; nothing when it is unknown. */
void placeholder_string(struct text *text, const struct placeholder *row,
                        const struct gpu *gpu);
