/* --poll: a call gets its line from a copy that streams in the background. */
#pragma once

#include <sys/un.h>

#include "waiter.h"

/* Zeroed is the state without --poll, in which relay_serve does nothing. */
struct relay {
	struct sockaddr_un address;
	int listener; /* the listening socket; 0 except in the copy */
	/* The interval of -i, and when the copy last answered a call. */
	uint64_t interval_ns, asked_ns;
	char obstacle[NOTE_SIZE]; /* why there can be no copy; or "" */
};

/* If a copy runs with these arguments, prints its newest line and exits. */
void relay_ask(struct relay *relay, char **argv, const struct request *request);
/*
 * Forks the copy, unless another call does, then prints its line and exits.
 * Returns true in the copy, or false after saying why it falls back to -1.
 */
bool relay_start(struct relay *relay);
/* Answers a call that is waiting. False once the copy is to end. */
bool relay_serve(struct relay *relay, struct waiter *waiter);
