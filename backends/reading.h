/* What is measured of a device: sources and sensors fill it in. */
#pragma once

#include "snapshot.h"

struct reading {
	const char *source;
	bool partial;      /* some processes could not be inspected */
	bool has_counters; /* fdinfo tells of load, now or at the next read */
	bool has_missed;   /* a client closed, or could not be counted */
	bool has_late; /* work was counted that may be older than the interval
	                */
	bool is_held_awake;         /* so resting would save nothing */
	const struct doubt *doubt;  /* NULL if the load is no estimate */
	double excess[MAX_ENGINES]; /* time booked late: points above 100 */
	double value[VALUE_COUNT];
	size_t engine_count, process_count, process_room;
	struct engine engines[MAX_ENGINES];
	struct process *processes;
	char note[NOTE_SIZE];
	/* What a source knows better than sysfs. reading_clear leaves these. */
	char name[PRODUCT_SIZE];
	dev_t node;
};

void reading_clear(struct reading *reading, const char *source);
void reading_add_engine(struct reading *reading, struct engine engine);
/* The pointer is valid until the next process is added. */
struct process *reading_add_process(struct reading *reading, pid_t pid);
/* Works out the loads from the engines, and sorts the processes. */
void reading_sum_up(struct reading *reading);
/* Gives the device, its engines and its processes all one load. */
void reading_set_loads(struct reading *reading, double load);
