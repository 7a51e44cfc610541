/* Which of its driver's sources a device uses, and why. */
#pragma once

#include "source.h"

/* A device's primary source or its device-wide source, as it is in use. */
struct chosen {
	const struct source *source; /* NULL if none can be used */
	struct state *state;
	struct verdict refusal; /* why a better source is not used */
	bool touches;           /* a read at this wake-up would be a touch */
	struct reading reading; /* its last */
	int64_t awake_ns;       /* rest.awake_ns, as of that reading */
};

/* Starts zeroed. */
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
