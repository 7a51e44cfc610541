/* Filling a placeholder in. */
#pragma once

#include "field.h"

/* Adds the field; for a table, only its or:TEXT. False if it is unknown. */
bool show_field(struct text *text, enum markup markup,
                const struct field *field, const struct shown *shown);
/* Adds a graph of the last `width` samples of a number. */
void show_graph(struct text *text, const struct shown *shown, enum value value,
                size_t width);
/* The value as {value} gives it, or "". Valid until the next call. */
const char *show_value(enum value value, const struct shown *shown);
/* Who has the device open, with their pids. Valid until the next call. */
const char *show_holders(const struct shown *shown);
