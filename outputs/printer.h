/* The outputs, as the main loop sees them: when and how a line is written. */
#pragma once

#include "style.h"
#include "text.h"

struct printer;

/* For --poll: what a single run would print, and exit with. */
struct answer {
	const char *header, *line, *note;
	double time; /* of its sample */
	int status;
};

/* A wrong format is a usage error. The style must last until gpubar ends. */
struct printer *printer_create(const struct style *style);
/* A printer that shows the usage error; NULL if the output is no bar. */
struct printer *printer_of_fault(const struct style *style);
/* The WANT bits of what it prints, until the next toggle. */
uint64_t printer_wants(const struct printer *printer);
/* Prints a sample; false if a single run should then exit with 1. */
bool printer_sample(struct printer *printer, const struct snapshot *snapshot,
                    uint64_t tick_ns);
/* Answers a click or a signal: changes the format, or the device. */
void printer_switch(struct printer *printer, bool toggles, int steps);
/* The switches, for loop/peers.c to share with other copies. */
struct switches *printer_switches(struct printer *printer);
/* The snapshot is no longer valid: print nothing until the next. */
void printer_restart(struct printer *printer);
/* What has been printed, and is yet to be written to stdout. */
struct text *printer_unsent(struct printer *printer);
/* Says on stderr why a line lacks its load, unless the bar shows that. */
void printer_explain(struct printer *printer);
/* The newest line, valid until the printer is next used; false if none. */
bool printer_answer(const struct printer *printer, struct answer *answer);

bool printer_takes_input(const struct printer *printer);
/* How long after the start the first sample should wait for more input. */
uint64_t printer_patience_ns(const struct printer *printer);
/* Answers what is waiting on stdin; false at its end. */
bool printer_read_input(struct printer *printer);
/* The stream that was being merged is over, and its last line is printed. */
bool printer_has_ended(const struct printer *printer);
