/* The outputs, as the main loop sees them: when and how a line is written. */
#pragma once

#include "style.h"

struct printer;

/* Checks the formats. The style must outlive it; it lasts until the end. */
struct printer *printer_create(const struct style *style);
/* The WANT bits of what it prints, until the next toggle. */
uint64_t printer_wants(const struct printer *printer);
/* Prints a sample; false if a lone line of this output should exit with 1. */
bool printer_sample(struct printer *printer, const struct snapshot *snapshot,
                    uint64_t tick_ns);
void printer_toggle(struct printer *printer);
/* The snapshot is no longer valid: print nothing until the next. */
void printer_restart(struct printer *printer);

bool printer_takes_input(const struct printer *printer);
/* Answers what is waiting on stdin; false at its end. */
bool printer_read_input(struct printer *printer);
/* The stream that was being merged is over, and its last line is printed. */
bool printer_has_ended(const struct printer *printer);
