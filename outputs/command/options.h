/* The command line. */
#pragma once

#include "outputs/style.h"

struct options {
	struct request request; /* for the backends */
	struct style style;     /* for the outputs */
	uint64_t count;         /* of samples; 0 for no end */
	int signal;             /* the first of its three; 0 for none */
	bool merges, polls;
	char proc[PATH_SIZE];   /* a relative --proc, made absolute */
	char fault[FAULT_SIZE]; /* the first usage error, or "" */
	size_t copies_length;
	char copies[8192]; /* cut up here, so that ps shows them whole */
};

/* Exits on -h and -v. It reads on after a fault, to learn where to show it. */
void options_parse(struct options *options, int argc, char **argv);
