/* --report: what a bug report needs. docs/report.md gives its format. */
#include <sys/utsname.h>

#include "outputs/protocol.h"

#define SAMPLES 3

extern const struct output list_output, json_output;

struct state {
	void *list;
	unsigned samples;
	uint64_t tick_ns;
};

static void
put_heading(struct state *state, struct text *line, const struct layout *layout)
{
	struct utsname system = { 0 };
	char text[NOTE_SIZE];

	uname(&system);
	PRINT(text, "gpubar report 1\ngpubar " VERSION " on Linux %s %s\n\n",
	      system.release, system.machine);
	text_put(line, text);
	if (!state->list)
		state->list = must(calloc(1, list_output.size));
	list_output.render(state->list, line, layout);
	text_put(line, "\n\n");
}

static void
render(void *opaque, struct text *line, const struct layout *layout)
{
	struct state *state = opaque;

	/* A toggle renders the same sample again. */
	state->samples += state->tick_ns != layout->view.tick_ns;
	state->tick_ns = layout->view.tick_ns;
	if (state->samples == 1)
		put_heading(state, line, layout);
	text_put(line, layout->view.snapshot->trace);
	json_output.render(NULL, line, layout);
	text_put(line, state->samples == SAMPLES ? "\nend of report" : "\n");
}

const struct output report_output = {
	.name = "--report",
	.size = sizeof(struct state),
	.samples = SAMPLES,
	.wants = WANT_EVERYTHING | WANT_HOLDERS | WANT_ADVICE | WANT_TRACE,
	.render = render,
};
