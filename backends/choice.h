/* Which of its driver's sources a device uses, and why. */
#pragma once

#include "source.h"

/* The source in one of the two roles. */
struct chosen {
	const struct source *source; /* NULL if none can be used */
	struct state *state;
	struct verdict refusal; /* on the best source that would not start */
	bool touches;           /* a read at this wake-up would be a touch */
	struct reading reading; /* its last */
	int64_t awake_ns;       /* the rest's running total at that reading */
};

/* Zeroed has chosen nothing yet. */
struct choice {
	struct chosen primary, device_wide;
	unsigned failures; /* of the primary source's reads, in a row */
};

/* Takes the best sources that start. With none, the primary's note says why. */
void choice_update(struct choice *choice, const struct context *ctx);
/* After three failed reads of the primary source, the next takes its place. */
void choice_saw_read(struct choice *choice, const struct context *ctx,
                     bool has_failed);
/* Says of each source, for --list, whether it is used and why. */
void choice_advise(const struct choice *choice, const struct context *ctx,
                   struct verdict verdicts[MAX_VERDICTS]);
void choice_finish(struct choice *choice);
