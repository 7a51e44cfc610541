/* --merge: gpubar's blocks in front of another program's. */
#include "block.h"
#include "upstream.h"

struct state {
	struct block block;
	struct upstream upstream;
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
	encode_finish(line, all);
	text_put(line, ",");
}

/* In a pipeline the clicks go to the producer: they are its to ask for. */
static void
header(void *opaque, struct text *line)
{
	struct state *state = opaque;

	if (state->upstream.header)
		encode_finish(line, json_object_get(state->upstream.header));
	else
		text_put(line, "{\"version\":1}");
	text_put(line, "\n[\n");
}

static enum response
feed(void *opaque, const char *bytes, size_t length)
{
	struct state *state = opaque;

	return upstream_feed(&state->upstream, bytes, length) ? REDRAW : IGNORE;
}

const struct output merge_output = {
	.name = "--merge",
	.markup = PANGO,
	.flags = IS_BAR | ENDS_WITH_INPUT,
	.size = sizeof(struct state),
	.render = render,
	.header = header,
	.feed = feed,
};
