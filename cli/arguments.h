/*
 * Parses the options' arguments, as people type them. On a mistake, each
 * function keeps a usage error and returns false. Lists are cut up in place.
 */
#pragma once

#include "outputs/style.h"

/* Finds `word`, in any letter case, among `names`, which end with NULL. */
bool parse_choice(const char *word, const char *const *names, size_t *place);
bool parse_interval(const char *text, uint64_t *interval_ns);
/* Sets the warning limits, or the critical ones. */
bool parse_limits(struct style *style, char *list, bool are_critical);
bool parse_colors(struct style *style, char *list);
bool parse_devices(struct request *request, char *list);
bool parse_percentage(struct style *style, char *name);
/* A whole number from `least` to `most`. */
bool parse_whole(const char *text, uint64_t least, uint64_t most,
                 uint64_t *number);
