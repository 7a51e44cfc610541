/* The outputs that were built. */
#pragma once

#include "protocol.h"

/* In any letter case; NULL if there is none. */
const struct output *outputs_find(const char *name);
/* The names that -o takes; returns how many there are. */
size_t outputs_names(const char **names, size_t most);
