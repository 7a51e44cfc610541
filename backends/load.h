/* A device's source of load: choosing it, reading it, and falling back. */
#pragma once

#include "sources/table.h"

/* Set the first two, and zero the rest. */
struct load {
	const struct probe *probe;
	struct sources sources;
	const struct source *source; /* NULL if none can be used */
	void *state;
	size_t rank;
	bool has_baseline;
	unsigned failures; /* in a row */
	struct verdict verdicts[MAX_SOURCES];
};

/* Takes the best source that can be used, if it beats the one in use. */
void load_choose(struct load *load);
bool load_touches(const struct load *load);
/* With `with_clients`, processes and memory come from fdinfo if need be. */
void load_read(struct load *load, struct reading *reading, bool with_clients);
void load_forget_baseline(struct load *load);
void load_release(const struct load *load);
/* Why each source is used or not. */
void load_advise(const struct load *load, const struct reading *reading,
                 struct verdict verdicts[MAX_SOURCES]);
void load_finish(struct load *load);
