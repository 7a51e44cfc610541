/* A device's source of load: choosing it, reading it, and falling back. */
#pragma once

#include "sources/table.h"

/* Set the first two, and zero the rest. */
struct load {
	const struct probe *probe;
	struct sources sources;
	const struct source *source; /* NULL if none can be used */
	void *state;
	void *floor; /* its state, once it is found */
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
bool load_was_opened(const struct load *load, bool has_event);
void load_release(const struct load *load);

/* Whether the load is fdinfo's, and -b has not asked for that alone. */
bool load_may_estimate(const struct load *load);
bool load_needs_floor(const struct load *load, const struct reading *reading);
/* These four are the floor's functions, where there is one. */
bool load_is_held_awake(const struct load *load);
double load_peek(const struct load *load);
double load_read_awake(const struct load *load, bool has_slept);
struct whole load_read_floor(const struct load *load,
                             const struct reading *reading, bool has_slept);

/* The doubt, with the best cure that there is; zeroed for NULL. */
struct doubt load_doubt(const struct load *load, const struct doubt *doubt);
/* Why each source is used or not. */
void load_advise(const struct load *load, const struct reading *reading,
                 struct verdict verdicts[MAX_VERDICTS]);
void load_finish(struct load *load);
/* Adds what the floor knows for free, once the estimate is made. */
void load_amend(const struct load *load, struct reading *reading,
                bool is_replaced);
