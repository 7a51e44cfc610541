/* The outputs that were built. */
#pragma once

#include "protocol.h"

#define MAX_OUTPUTS 32

/* In any letter case; NULL if there is none. */
const struct output *outputs_find(const char *name);
/* Fills in and returns the names that -o takes, then NULL. */
const char **outputs_names(const char *names[MAX_OUTPUTS]);
