/* The first mistake in the options. It is shown once the output is known. */
#pragma once

#include "util.h"

#define FAULT_SIZE 1024

/* Mistakes from now on are in this option or setting; or NULL for none. */
void usage_subject(const char *subject);
/* Keeps the mistake if it is the first. It is false, for a parser to return. */
#define REFUSE(...) (usage_keep(__VA_ARGS__), false)
void usage_keep(const char *format, ...) PRINTF(1);
/* "" if there has been none. */
const char *usage_error(void);
