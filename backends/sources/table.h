/* Which of the sources that were built serve which driver. */
#pragma once

#include "source.h"

struct sources {
	size_t count;
	const struct source *each[MAX_SOURCES]; /* best first */
	const struct floor *floor;              /* or NULL */
};

struct sources sources_for(const char *driver);
/* The name of each, once; returns how many there are. */
size_t sources_names(const char **names, size_t most);
void sources_start(void);
