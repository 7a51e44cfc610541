/* What each placeholder prints. */
#pragma once

#include "text.h"
#include "view.h"

/* The numbers come first. */
enum type { NUMBER, LOAD, BYTES, DEGREES, STRING, GRAPH, GAUGE };

struct placeholder {
	const char *name;
	enum type type;
	unsigned index; /* enum value, or which string */
	const char *unit;
	uint64_t wants;
};

/* A placeholder, and what a format says after its colon. */
struct field {
	const struct placeholder *placeholder;
	int width, precision; /* 0 and -1 if not given */
	bool bare, fahrenheit, marked;
};

extern const struct placeholder placeholders[]; /* ends with a zeroed row */

/* Adds the value, not escaped; nothing when it is unknown. */
void put_value(struct text *text, const struct field *field,
               const struct shown *shown);
void put_gauge(struct text *text, double percent, size_t width);
/* In MiB or GiB; with negative `decimals`, as many as suit the unit. */
void put_bytes(struct text *text, double bytes, int decimals);
