/* --report: what a bug report needs. docs/report.md gives its format. */
#include <sys/utsname.h>
#include <unistd.h>

#include "outputs/protocol.h"

#define SAMPLES 3
/* GitHub takes 65,536 characters, with the user's own words. */
#define LONGEST_PASTE 64000

extern const struct output list_output, json_output;

struct state {
	unsigned samples;
	uint64_t tick_ns;
	size_t length; /* of the report so far */
};

static void
put_heading(struct text *line, const struct layout *layout)
{
	struct utsname system = { 0 };

	uname(&system);
	text_printf(line,
	            "gpubar report 1\ngpubar " VERSION " on Linux %s %s\n\n",
	            system.release, system.machine);
	list_output.render(NULL, line, layout);
	text_put(line, "\n\n");
}

static void
put_ending(struct text *line, size_t length)
{
	static const char advice[] =
		"This report is too long to paste. Save it with "
		"gpubar --report >report.txt, and attach that file.";

	if (length > LONGEST_PASTE) {
		text_printf(line, "%s\n", advice);
		if (!isatty(STDOUT_FILENO))
			complain("%s", advice);
	}
	text_put(line, "end of report");
}

static void
render(void *opaque, struct text *line, const struct layout *layout)
{
	struct state *state = opaque;

	/* A toggle renders the same sample again, so count only new ticks. */
	state->samples += state->tick_ns != layout->view.tick_ns;
	state->tick_ns = layout->view.tick_ns;
	if (state->samples == 1)
		put_heading(line, layout);
	text_put(line, layout->view.snapshot->trace);
	json_output.render(NULL, line, layout);
	text_put(line, "\n");
	state->length += line->length;
	if (state->samples == SAMPLES)
		put_ending(line, state->length);
}

const struct output report_output = {
	.name = "--report",
	.flags = HAS_CLASSES,
	.size = sizeof(struct state),
	.samples = SAMPLES,
	.wants = WANT_EVERYTHING | WANT_ADVICE | WANT_TRACE,
	.render = render,
};
