/* --merge: gpubar's blocks in front of those of the producer on stdin. */
#include <signal.h>

#include "block.h"
#include "upstream.h"

struct state {
	struct block block;
	struct upstream upstream;
	struct text json;
};

static void
render(void *opaque, struct text *line, const struct layout *layout)
{
	struct state *state = opaque;
	struct json_object *all = block_encode_each(&state->block, layout);
	struct json_object *others = state->upstream.blocks;

	for (size_t i = 0; others && i < json_object_array_length(others); i++)
		encode_add(
			all, NULL,
			json_object_get(json_object_array_get_idx(others, i)));
	text_cut(&state->json, 0);
	encode_finish(&state->json, all);
	/* A title that is cut in mid-character must not break the line. */
	text_put_mended(line, state->json.data);
	text_put(line, ",");
}

/* In a pipeline the clicks go to the producer, so its header is passed on. */
static void
header(void *opaque, struct text *line)
{
	struct state *state = opaque;

	block_header(line,
	             state->upstream.header
	                     ? json_object_get(state->upstream.header)
	                     : must(json_tokener_parse("{\"version\":1}")));
}

/* The bar sends the producer's signals to gpubar too, and most would end it. */
static void
ignore_producers_signal(struct json_object *header, const char *key)
{
	int number = json_object_get_int(json_object_object_get(header, key));

	if (number > 0 && number != SIGCONT && number != SIGTSTP &&
	    number != SIGTERM)
		signal(number, SIG_IGN);
}

static struct response
feed(void *opaque, const char *bytes, size_t length)
{
	struct upstream *up = &((struct state *)opaque)->upstream;
	bool had_header = up->header;
	bool has_changed = upstream_feed(up, bytes, length);

	if (up->header && !had_header) {
		ignore_producers_signal(up->header, "stop_signal");
		ignore_producers_signal(up->header, "cont_signal");
	}
	return (struct response){ .redraws = has_changed };
}

/*
 * gpubar can print its header only once, so it waits for the producer's. It
 * waits after a line of text too, which may be a warning before the header.
 */
static uint64_t
patience_ns(const void *opaque)
{
	const struct upstream *up = &((const struct state *)opaque)->upstream;

	if (up->header)
		return 0;
	return up->blocks ? SECOND : 2 * SECOND;
}

const struct output merge_output = {
	.name = "--merge",
	.markup = PANGO,
	.flags = IS_BAR | ENDS_WITH_INPUT,
	.size = sizeof(struct state),
	.render = render,
	.header = header,
	.feed = feed,
	.patience_ns = patience_ns,
};
