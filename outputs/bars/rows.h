/* The pieces of the built-in tooltip. Each row starts with a newline. */
#pragma once

#include "outputs/field.h"

#define COLUMNS 45
#define DIM "<span alpha='62%'>"
#define FAINT "<span alpha='18%'>"
#define END "</span>"

/* A gauge for each class of engine that is at work. */
void rows_engines(struct text *text, const struct gpu *gpu);
/* A gauge of a value against its top, or the value alone. */
void rows_usage(struct text *text, const struct shown *shown, enum value value);
/* Temperatures, clocks and the fan, two to a row. */
void rows_sensors(struct text *text, const struct shown *shown);
/* In full, it has a heading and idle processes too. */
void rows_processes(struct text *text, const struct gpu *gpu, bool in_full);
/* The first or the last of those by itself, for a format. */
table_writer rows_table;
