/* What the i3 family shares: blocks of JSON out, and clicks in. */
#pragma once

#include "outputs/encode.h"
#include "outputs/protocol.h"

/* An output's state: the line, its short form, and a partly read click. */
struct block {
	struct text full, narrow, click;
};

/* Renders the line into the two texts; returns the class that colours it. */
enum level block_render(struct block *block, const struct layout *layout);
struct json_object *block_encode(const struct block *block, const char *color);
/* An array with a block for each segment. */
struct json_object *block_encode_each(struct block *block,
                                      const struct layout *layout);
/* Adds an i3bar stream's header, with the keys of `object`, which it frees. */
void block_header(struct text *line, struct json_object *object);
/* Parses the clicks of i3bar, swaybar and i3blocks 1.5: one to a line. */
struct response block_feed(void *block, const char *bytes, size_t length);
