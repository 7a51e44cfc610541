/* Which of the sources that were built a device uses, and why. */
#pragma once

#include "source.h"

struct chosen {
	const struct source *source; /* NULL if none can be used */
	void *state;
};

/* Zeroed has chosen nothing yet. */
struct choice {
	struct chosen count;
	struct chosen whole, exact; /* only beside a count that may miss work */
	/* The rest is for choice.c alone. */
	size_t rank;       /* of the count's source, among the device's */
	unsigned failures; /* in a row */
	struct verdict verdicts[MAX_VERDICTS]; /* by rank; then those two */
};

/* Takes the best source that can be used. With none, `note` says why. */
void choice_update(struct choice *choice, const struct probe *probe,
                   char note[NOTE_SIZE]);
/* Takes a failed read's note, or NULL. After three, the next source is used. */
void choice_saw_read(struct choice *choice, const struct probe *probe,
                     const char *failure);
/* How a better source would cure an estimate, or NULL. */
const char *choice_cure(const struct choice *choice, bool was_read);
void choice_advise(const struct choice *choice,
                   struct verdict verdicts[MAX_VERDICTS]);
void choice_finish(struct choice *choice);
/* The names that -b takes; returns how many there are. */
size_t sources_names(const char **names, size_t most);
