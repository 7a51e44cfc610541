/* The command line. */
#pragma once

#include "outputs/style.h"

struct options {
	struct request request; /* for the backends */
	struct style style;     /* for the outputs */
	uint64_t count;         /* of samples; 0 for no end */
	bool merges;
	size_t lists_length;
	char lists[8192]; /* cut up here, so that ps goes on showing them whole
	                   */
};

/* Exits on -h, -v and bad usage. */
void options_parse(struct options *options, int argc, char **argv);
/* False, with what is wrong with the text in `fault`. */
bool parse_interval(const char *text, uint64_t *interval_ns,
                    char fault[NOTE_SIZE]);
