/*
 * The load of an interval in which hardware was not read: the last read's work
 * for each second awake, times the share of the interval that was spent awake.
 * The wait before each suspend does not count as awake. No I/O and no clock.
 */
#pragma once

#include "rest.h"

/* Starts zeroed. */
struct coast {
	struct rest_facts facts;
	double unread_ns, line_ns; /* awake since the last read; and line */
	double age_ns;             /* since it woke */
	bool has_slept;            /* since the last read */
	unsigned rests;   /* that it has stayed awake through since it slept */
	double mean_rate; /* of the reads that ended them */
	double rate, peak_rate; /* the last; the highest since that wake */
};

void coast_update(struct coast *coast, struct rest_facts facts);
/* A read gave this mean over `span_ns`; with 0, this load while awake. */
void coast_saw_load(struct coast *coast, double percent, uint64_t span_ns);
/* Ends a line's interval, and returns its load. */
double coast_line(struct coast *coast, uint64_t interval_ns);
