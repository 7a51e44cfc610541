/* Keeps copies with the same --signal in step, as on several monitors. */
#pragma once

#include "outputs/style.h"

/* If this copy has changed its switches, tells the others. */
void peers_tell(int signal, struct switches *switches);
/* Adopts the switches of another copy, if that copy changed them last. */
void peers_follow(int signal, struct switches *switches);
