/* Parsing a placeholder in a format, with its modifiers and filters. */
#pragma once

#include "base/usage.h"
#include "outputs/markup.h"
#include "outputs/view.h"

#define MIB (1024.0 * 1024)
#define FILTERS                                                                \
	"color, bar:N, graph:N, ramp:A,B,C, steps:A,N,B, MiB, GiB, MHz, GHz and or:TEXT"

struct unit {
	const char *name;
	enum type type; /* of the placeholders that take it */
	double size;
	int decimals;
};

/* The unit that suits this number of the value. */
struct unit find_unit(enum value value, double number);

/* What a format may hold, which depends on the output that it is for. */
struct dialect {
	enum markup markup;
	bool takes_newlines, takes_raw_newlines; /* as \n, and as themselves */
};

struct field {
	enum value value;
	int width, precision; /* 0 and -1 if not given */
	/* The modifiers 0, n, F and ~, and the color filter. */
	bool zeros, bare, fahrenheit, marked, colored;
	const struct unit *unit; /* or NULL */
	enum shape { AS_TEXT, AS_GAUGE, AS_GRAPH, AS_RAMP, AS_STEPS } shape;
	size_t size;       /* of the shape: its cells, or its texts */
	const char *texts; /* of a ramp or steps, each after the other's NUL */
	const char *otherwise; /* the text of or:TEXT, or NULL */
};

/* The length of the text up to one of `stops` that is not within braces. */
size_t span_outside_braces(const char *text, const char *stops);
/* Turns \n, \t, \uXXXX and \UXXXXXXXX into characters, in place. */
bool parse_escapes(char *text, struct dialect dialect);
/* `text` is what stood between the braces. The field points into it. */
bool field_parse(struct field *field, char *text, struct dialect dialect);
/* The value at which the step with the number `text` starts; or UNKNOWN. */
double step_start(const struct field *field, const char *text);

static inline const char *
next_text(const char *text)
{
	return text + strlen(text) + 1;
}
