/* Keeps the main loop going when a call into a driver blocks. */
#pragma once

#include <setjmp.h>
#include <stdatomic.h>

#include "base/util.h"

/* A call that is under way. */
struct call {
	unsigned number; /* 0 if it is not watched */
	atomic_int *blocked;
	jmp_buf *way_out;
};

/*
 * Runs the loop, which never returns. If a call blocks, the loop is entered
 * anew on another thread, so it must keep all of its state in `argument`.
 */
_Noreturn void stall_run(void (*loop)(void *argument), void *argument);
/*
 * Watches the calls that follow, for one device. `*blocked` is above 0 while
 * one of them has been left behind, and until then must not be freed.
 */
void stall_watch(atomic_int *blocked);
/* Stops the watching and its timer, once a wake-up's calls are done. */
void stall_disarm(void);
/* While this is on, a call may take some seconds. */
void stall_be_patient(bool is_on);
/* Whether a call has been left behind, and has yet to return. */
bool stall_is_blocked(void);

/*
 * These go around a call. The code between them may touch only its own stack
 * and its own device's state. If the call was left behind, stall_end does not
 * return.
 */
struct call stall_begin(void);
void stall_end(struct call call);
