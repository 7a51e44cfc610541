/* The command line. */
#pragma once

#include <limits.h>

#include "outputs/style.h"

/* Gives up to `most` names, and returns how many. */
typedef size_t name_lister(const char **names, size_t most);

struct options {
	struct request request; /* for the backends */
	struct style style;     /* for the outputs */
	uint64_t count;         /* of samples; 0 for no end */
	bool merges, polls;
	name_lister *sources; /* of those that -b takes */
	char proc[PATH_MAX];  /* a relative --proc, made absolute */
	size_t copies_length;
	char copies[8192]; /* cut up here, so that ps shows them whole */
};

/* Exits on -h and -v. It reads on after a mistake, to learn where to show it.
 */
void options_parse(struct options *options, int argc, char **argv,
                   name_lister *sources);
