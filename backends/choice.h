/* Which of the sources that were built a device uses, and why. */
#pragma once

#include "source.h"

/* The last two are used only beside a count that may miss work. */
enum role { COUNT, WHOLE, EXACT, ROLE_COUNT };

struct chosen {
	const struct source *source; /* NULL if none can be used */
	struct state *state;
	struct reading reading; /* its last */
};

/* Zeroed has chosen nothing yet. */
struct choice {
	struct chosen as[ROLE_COUNT];
	unsigned failures;      /* of the count's reads, in a row */
	struct verdict refusal; /* on the best source that would not work */
};

/* Takes the best sources that can be used. With none, the count says why. */
void choice_update(struct choice *choice, const struct probe *probe);
/* After three failed reads of the count, the next source takes its place. */
void choice_saw_read(struct choice *choice, const struct probe *probe,
                     bool has_failed);
void choice_advise(const struct choice *choice, const struct probe *probe,
                   struct verdict verdicts[MAX_VERDICTS]);
void choice_finish(struct choice *choice);
/* Gives the names that -b takes, then NULL. */
void sources_names(const char *names[SOURCE_COUNT]);
