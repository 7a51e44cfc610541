/* The command line. */
#pragma once

#include <limits.h>

#include "backends/devices/drivers.h"
#include "outputs/style.h"

struct options {
	struct request request; /* for the backends */
	struct style style;     /* for the outputs */
	uint64_t count;         /* of samples; 0 for no end */
	bool merges, polls;
	const char *sources[MAX_SOURCE_NAMES]; /* -b's names, then NULL */
	char proc[PATH_MAX]; /* a relative --proc, made absolute */
	size_t copies_length;
	/* Arguments are cut up in these copies, so that ps shows argv whole. */
	char copies[8192];
};

/* Exits on -h and -v. After a mistake it reads on, to learn the output. */
void options_parse(struct options *options, int argc, char **argv);
