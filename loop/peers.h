/* Keeps copies with the same --signal in step, as on several monitors. */
#pragma once

#include "base/snapshot.h"

/* What the clicks and the wheel have chosen. */
struct switches {
	bool toggled;
	char pinned[ID_SIZE]; /* a device's id, or "" */
	uint64_t changed_ns;
};

/* Notes that the switches have changed just now, and tells the other copies. */
void peers_tell(int signal, struct switches *switches);
/* Takes the switches of another copy, if that has changed them since. */
void peers_follow(int signal, struct switches *switches);
