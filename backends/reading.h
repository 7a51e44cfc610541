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
	double running_freq; /* the last clock that was not 0, while there is
	                        load */
};

/* Under this load the hardware lowers its clock by choice, whatever it flags.
 */
#define THROTTLE_PERCENT 10
#define STEADY_NS (10 * SECOND) /* between two reads of a limit or a total */

/* What must be read to give the wanted values. */
uint64_t reading_needs(uint64_t wants);
/* Drops what cannot be true of a device at this load, and derives the rest. */
void reading_settle(struct reading *reading, double load);
void reading_clear(struct reading *reading, const char *source);
void reading_add_engine(struct reading *reading, struct engine engine);
/* NULL if it is not listed. */
struct process *reading_find_process(const struct reading *reading, pid_t pid);
/* The pointer is valid until the next process is added. */
struct process *reading_add_process(struct reading *reading, pid_t pid);
/* Works out the loads from the engines, and sorts the processes. */
void reading_sum_up(struct reading *reading);
/* Gives the device, its engines and its processes all one load. */
void reading_set_loads(struct reading *reading, double load);
