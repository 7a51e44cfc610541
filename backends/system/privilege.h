/* CAP_PERFMON, which an installation gives gpubar for Intel's drivers. */
#pragma once

#include "base/snapshot.h"

enum privilege { SWITCHED_OFF, SWITCHED_ON, GIVEN_UP };

/*
 * Acts on this thread, and on those that it starts later. Returns whether
 * gpubar holds the capability, or root's right, which does as well.
 */
bool privilege_set(enum privilege wanted);
/* Unless it is held, adds the command that gives it to the verdict. */
void privilege_advise(struct verdict *verdict);
