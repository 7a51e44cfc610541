/*
 * Parses what options take, as people type it. A failure is false, with the
 * cause in `fault`. Lists are cut up in place.
 */
#pragma once

#include "outputs/style.h"

/* The place of `word` among `names`, in any letter case. */
bool parse_choice(const char *word, const char *const *names, size_t count,
                  size_t *place, char fault[FAULT_SIZE]);
bool parse_interval(const char *text, uint64_t *interval_ns,
                    char fault[FAULT_SIZE]);
/* Sets the warning limits, or the critical ones. */
bool parse_limits(struct style *style, char *list, bool are_critical,
                  char fault[FAULT_SIZE]);
bool parse_colors(struct style *style, char *list, char fault[FAULT_SIZE]);
bool parse_devices(struct request *request, char *list, char fault[FAULT_SIZE]);
bool parse_percentage(struct style *style, char *name, char fault[FAULT_SIZE]);
/* A whole number from `least` to `most`. */
bool parse_whole(const char *text, uint64_t least, uint64_t most,
                 uint64_t *number, char fault[FAULT_SIZE]);
