/* --poll: a call gets its line from a copy that streams in the background. */
#pragma once

#include "printer.h"

/* If a copy runs with these arguments, prints its newest line and exits. */
void relay_ask(char **argv);
/*
 * Starts that copy, unless another call does, and asks it. It returns only in
 * the copy, with the socket that calls come to; or with -1 if there can be
 * none.
 */
int relay_start(char **argv);
/* Answers a call that is waiting; false if it was none of the user's. */
bool relay_answer(int listener, const struct answer *answer);
