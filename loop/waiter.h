/* The one place where gpubar waits: for the time, a signal, or its bar. */
#pragma once

#include <poll.h>

#include "backends/sampler.h"
#include "outputs/printer.h"

/* What is polled: stdout, stdin, a timer for system sleep, --poll's socket. */
enum { READER, INPUT, SYSTEM_SLEEP, CALLER, WAIT_COUNT };

struct waiter {
	struct printer *printer;
	struct pollfd waits[WAIT_COUNT];
	bool was_interrupted; /* by a stop or system sleep */
	bool reader_has_gone;
	/* Unless NULL, it lets go of its devices while gpubar is held up. */
	struct sampler *sampler;
};

/* Call this early: it catches signals, and opens any closed standard stream. */
void signals_catch(void);
/* Also catches the three real-time signals of --signal, from `first` on. */
void signals_add(int first);

/* Sets the waiter up. With --merge, it also waits for the input to start. */
void waiter_start(struct waiter *waiter, struct printer *printer);
/* Writes the text to stdout, and empties it. False if the reader has gone. */
bool waiter_write(struct waiter *waiter, struct text *text);
/* Waits for that time or an event, and answers clicks and signals. */
void waiter_wait(struct waiter *waiter, uint64_t until_ns);
