/* Keeps the first mistake in the options, to show once the output is known. */
#pragma once

#include "util.h"

#define FAULT_SIZE 1024

/* Names the option or setting that later mistakes are in; NULL for none. */
void usage_subject(const char *subject);
/* Keeps the mistake if it is the first. Gives false, for a parser to return. */
#define REFUSE(...) (usage_keep(__VA_ARGS__), false)
void usage_keep(const char *format, ...) PRINTF(1);
/* The first mistake's message; "" if there has been none. */
const char *usage_error(void);
