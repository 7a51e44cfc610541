/*
 * Another program's i3bar stream, or its lines of plain text. Producers differ
 * in where they put commas and newlines, so this follows brackets and strings.
 * Only what json-c has parsed is ever passed on.
 */
#pragma once

#include "outputs/encode.h"

/* Zeroed has read nothing. */
struct upstream {
	struct json_object *header, *blocks; /* or NULL */
	enum { UNDECIDED, LINES, BLOCKS } mode;
	struct text pending, mended;
	bool is_skipping, after_return;
	struct {
		size_t depth;
		bool in_string, after_backslash, in_line;
	} place;
};

/* A length of 0 is the end. Returns whether the blocks have changed. */
bool upstream_feed(struct upstream *up, const char *bytes, size_t length);
