/* A placeholder in a format, with its modifiers and filters. */
#pragma once

#include "escape.h"
#include "view.h"

#define MIB (1024.0 * 1024)

struct unit {
	const char *name;
	enum type type; /* of the placeholders that take it */
	double size;
	int decimals;
};

extern const struct unit units[]; /* ends with a zeroed row */
/* MiB or GiB, whichever suits. */
const struct unit *unit_for_bytes(double bytes);

typedef void table_writer(struct text *text, const struct shown *shown,
                          enum value table);

struct field {
	enum value value;
	int width, precision; /* 0 and -1 if not given */
	bool bare, fahrenheit, marked, colored;
	const struct unit *unit; /* or NULL */
	enum { AS_TEXT, AS_GAUGE, AS_GRAPH, AS_RAMP } shape;
	size_t size;           /* of the shape: its cells, or its texts */
	const char *ramp;      /* the texts, each after the other's NUL */
	const char *otherwise; /* or NULL */
	table_writer *put_table;
};

/* Adds the field. False if it is unknown. `room` is scratch space. */
bool field_render(struct text *text, struct text *room, enum markup markup,
                  const struct field *field, const struct shown *shown);
/* The last `width` samples of a number that has a track. */
void put_graph(struct text *text, const struct shown *shown, enum value value,
               size_t width);
