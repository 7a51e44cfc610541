/* A placeholder in a format, with its modifiers and filters. */
#pragma once

#include "outputs/escape.h"
#include "outputs/view.h"

#define MIB (1024.0 * 1024)
#define FILTERS                                                                \
	"color, bar:N, graph:N, ramp:A,B,C, steps:A,N,B, MiB, GiB, MHz, GHz and or:TEXT"
#define COMPLAIN(...) (print_at(fault, FAULT_SIZE, 0, __VA_ARGS__), false)

struct unit {
	const char *name;
	enum type type; /* of the placeholders that take it */
	double size;
	int decimals;
};

/* MiB or GiB, whichever suits. */
const struct unit *unit_for_bytes(double bytes);

typedef void table_writer(struct text *text, const struct shown *shown,
                          enum value table);

/* What a format is for. */
struct dialect {
	enum markup markup;
	bool takes_newlines, takes_raw_newlines; /* as \n, and as themselves */
	table_writer *put_table; /* NULL where there is no room for one */
};

struct field {
	enum value value;
	int width, precision; /* 0 and -1 if not given */
	bool zeros, bare, fahrenheit, marked, colored;
	const struct unit *unit; /* or NULL */
	enum shape { AS_TEXT, AS_GAUGE, AS_GRAPH, AS_RAMP, AS_STEPS } shape;
	size_t size;       /* of the shape: its cells, or its texts */
	const char *texts; /* of a ramp or steps, each after the other's NUL */
	const char *otherwise; /* or NULL */
	table_writer *put_table;
};

/* The length of the text up to one of `stops` that is not within braces. */
size_t span_outside_braces(const char *text, const char *stops);
/* Turns \n, \t, \uXXXX and \UXXXXXXXX into characters, in place. */
bool parse_escapes(char *text, struct dialect dialect, char fault[FAULT_SIZE]);
/* `text` is what stood between the braces. The field points into it. */
bool field_parse(struct field *field, char *text, struct dialect dialect,
                 char fault[FAULT_SIZE]);
/* Adds the field. False if it is unknown. */
bool field_render(struct text *text, enum markup markup,
                  const struct field *field, const struct shown *shown);
/* The value as {value:~} gives it, or "". Valid until the next call. */
const char *field_spell(enum value value, const struct shown *shown);
/* Who has the device open, with their pids. Valid until the next call. */
const char *spell_holders(const struct shown *shown);
/* The last `width` samples of a number that has a track. */
void put_graph(struct text *text, const struct shown *shown, enum value value,
               size_t width);
