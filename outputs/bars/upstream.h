/*
 * Another program's i3bar stream, or its lines of plain text. Producers differ
 * in where they put commas and newlines, so json-c gets the stream byte by
 * byte. Only what it has parsed is ever passed on.
 */
#pragma once

#include "outputs/encode.h"

/* Zeroed has read nothing. */
struct upstream {
	struct json_object *header, *blocks; /* or NULL */
	/* The rest is for upstream.c alone. */
	struct json_tokener *tokener; /* while a value is under way */
	struct text pending;          /* that value, or a line of text */
	bool is_in_line; /* past the commas and blanks that start the line */
	/* Whether a bad line is being dropped; whether the last byte was CR. */
	bool is_skipping, after_return;
};

/* A length of 0 is the end. Returns whether the blocks have changed. */
bool upstream_feed(struct upstream *up, const char *bytes, size_t length);
