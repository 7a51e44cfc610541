/* Parses the pieces of a format. A failure is false, with a text in `fault`. */
#pragma once

#include "field.h"

#define COMPLAIN(...) (print_at(fault, FAULT_SIZE, 0, __VA_ARGS__), false)

/* What a format is for. */
struct dialect {
	enum markup markup;
	bool takes_newlines, takes_raw_newlines; /* as \n, and as themselves */
	table_writer *put_table; /* NULL where there is no room for one */
};

/* Turns \n, \t and \uXXXX into their characters, in place. */
bool parse_escapes(char *text, struct dialect dialect, char fault[FAULT_SIZE]);
/* `text` is what stood between the braces. The field points into it. */
bool parse_field(struct field *field, char *text, struct dialect dialect,
                 char fault[FAULT_SIZE]);
/* The length of the text up to one of `stops` that is not within braces. */
size_t span_outside_braces(const char *text, const char *stops);
