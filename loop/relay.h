/* --poll: a call gets its line from a copy that streams in the background. */
#pragma once

#include <sys/un.h>

#include "waiter.h"

/* Zeroed is no copy, and serves no one. */
struct relay {
	struct sockaddr_un address;
	int listener;
	uint64_t interval_ns, asked_ns;
	char obstacle[NOTE_SIZE]; /* why there can be no copy; or "" */
};

/* If a copy runs with these arguments, prints its newest line and exits. */
void relay_ask(struct relay *relay, char **argv, const struct request *request);
/*
 * Starts that copy, unless another call does, and asks it. It returns true in
 * the copy; or else false, after saying why this has to be a single run.
 */
bool relay_start(struct relay *relay);
/* Answers a call that is waiting. False once the copy is to end. */
bool relay_serve(struct relay *relay, struct waiter *waiter);
