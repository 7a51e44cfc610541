/* CAP_PERFMON, which an installation gives gpubar for Intel's drivers. */
#pragma once

#include "base/snapshot.h"

/* Switches it on or off, for this thread. False if gpubar does not hold it. */
bool privilege_use(bool is_on);
/* Drops it for good. A thread that has been started keeps its own. */
void privilege_give_up(void);
/* Whether it, or root's right, lets gpubar open any counter. */
bool privilege_is_held(void);
/* Unless it is held, adds the command that gives it to the verdict. */
void privilege_advise(struct verdict *verdict);
