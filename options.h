#ifndef OPTIONS_H
#define OPTIONS_H

#include "outputs/output.h"

struct options {
	struct request request; /* for the backends */
	struct style style;     /* for the outputs */
	uint64_t count;         /* of samples; 0 for no end */
};

/* Exits on -h, -v and bad usage. */
void options_parse(struct options *options, int argc, char **argv);
/* Returns NULL, or what is wrong with the text. */
const char *parse_interval(const char *text, uint64_t *interval_ns);

#endif
