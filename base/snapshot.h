/* The snapshot that backends/ fill and outputs/ print. It is all they share. */
#pragma once

#include <sys/types.h>

#include "values.h"

#ifdef GPUBAR_DEFAULTS /* the tests expect the default settings */
#include "config.def.h"
#else
#include "config.h"
#endif

#define MAX_DEVICES 64
#define MAX_ENGINES 32
#define MAX_NODES 2   /* device nodes, such as card0 and renderD128 */
#define MAX_SOURCES 2 /* of one device in one role: primary or device-wide */
/* One for each source in each of the two roles, and one for a sensor. */
#define MAX_VERDICTS (2 * MAX_SOURCES + 1)
#define NAME_SIZE 32 /* of an engine, node or driver */
#define ID_SIZE 64
#define PROGRAM_SIZE 64
#define PRODUCT_SIZE 96
#define NOTE_SIZE 256
#define IDLE_PERCENT 1 /* under this load, a device counts as idle */

enum kind { KIND_IGPU, KIND_DGPU, KIND_NPU, KIND_COUNT };
enum power_state { STATE_UNKNOWN, STATE_ACTIVE, STATE_ASLEEP };

/* What keeps a device awake. Those from BY_DISPLAY on do so even at idle. */
enum keeper { NO_KEEPER, BY_WORK, BY_DISPLAY, BY_CONTROL, BY_DRIVER };

/* Why the clock is held down. */
enum throttle {
	THROTTLE_POWER = 1 << 0,
	THROTTLE_THERMAL = 1 << 1,
	THROTTLE_CURRENT = 1 << 2,
	THROTTLE_OTHER = 1 << 3,
};

struct engine {
	char name[NAME_SIZE];
	enum value class; /* VALUE_RENDER to VALUE_COPY; VALUE_BUSY is none */
	double busy;
	enum value direction; /* VALUE_ENCODE, VALUE_DECODE or VALUE_BUSY */
};

enum memory {
	MEMORY_RESIDENT,
	MEMORY_ALLOCATED,
	MEMORY_SHARED,
	MEMORY_ACTIVE,
	MEMORY_COUNT
};

struct process {
	pid_t pid;
	char name[PROGRAM_SIZE];
	double busy;
	double memory[MEMORY_COUNT]; /* in bytes */
	/* Of a holder: it has opened the device since that last slept. */
	bool is_newcomer;
};

/* A growing list. Zeroed is empty. */
struct processes {
	size_t count, room;
	struct process *each;
};

/* For --list: one of a device's sources of load, or a value that it lacks. */
struct verdict {
	const char *source; /* or NULL */
	enum use { NOT_USED, GIVES_LOAD, GIVES_ESTIMATES, IS_LACKING } use;
	char why[NOTE_SIZE];
	char fix[2 * NOTE_SIZE]; /* shell commands, one a line */
};

/* Why a load is an estimate, and how to get an exact one. */
struct doubt {
	const char *why, *cure; /* the cure may be NULL */
};

struct identity {
	unsigned serial; /* new each time a device appears; never 0 */
	enum kind kind;
	char id[ID_SIZE], name[PRODUCT_SIZE], label[16], driver[NAME_SIZE];
	const char *vendor;       /* or NULL */
	const char *render_label; /* the render class's own name, or NULL */
	const char *packed_ids;   /* a gzipped ID list that might name it */
	bool may_lead; /* false for an NPU beside a GPU, unless -d names it */
	char nodes[MAX_NODES][NAME_SIZE]; /* "" where there is none */
};

struct gpu {
	struct identity is;
	enum power_state state;
	const char *source; /* NULL when there is none */
	bool has_display;   /* a lit display; known only while it is idle */
	bool partial;       /* some processes could not be inspected */
	struct doubt doubt; /* zeroed if the load is no estimate */
	double at_most;     /* the ceiling of an estimate, or UNKNOWN */
	double value[VALUE_COUNT];
	uint64_t with_cpu; /* WANT bits of values that include the CPU */
	size_t engine_count;
	struct engine engines[MAX_ENGINES];
	struct processes processes; /* busiest first */
	enum keeper keeper;
	bool can_sleep;
	struct processes holders; /* who has it open, newcomers first */
	/* The last process to open it since it woke; pid is 0 if none. */
	struct process opener;
	char note[NOTE_SIZE]; /* why the load is unknown or incomplete; or "" */
	struct verdict verdicts[MAX_VERDICTS];
};

struct snapshot {
	double time, interval; /* in seconds; time is the wall clock's */
	size_t count;
	const struct gpu *gpus[MAX_DEVICES];
	char note[4 * NOTE_SIZE]; /* why a device is missing */
	bool needs_another; /* a single run has only a rate's first reading */
	char *trace; /* with WANT_TRACE, the reads since the last snapshot */
};

/* What the backends are asked for. Only `wants` changes while gpubar runs. */
struct request {
	uint64_t wants;
	uint64_t interval_ns;
	bool once;          /* a single run: gpubar exits after one sample */
	const char *source; /* from -b; NULL for the best */
	const char *proc;   /* where procfs is mounted */
	size_t selector_count;
	const char *selectors[MAX_DEVICES]; /* the devices that -d names */
};

/* True for -1, which a bar or script reruns, but not -l, which people type. */
static inline bool
is_one_of_many_runs(const struct request *request)
{
	return request->once && !(request->wants & WANT_ADVICE);
}

/* NULL if it is not listed. */
struct process *processes_find(const struct processes *list, pid_t pid);
/* Adds a process with unknown figures. The pointer lasts until the next add. */
struct process *processes_add(struct processes *list, pid_t pid);
/* Finds the process, or else adds it under that name. */
struct process *processes_get(struct processes *list, pid_t pid,
                              const char *name);
/* Puts the busiest first. */
void processes_sort(struct processes *list);
/* Sets the share of the memory in use, and what is free if that is unknown. */
void derive_memory(double value[VALUE_COUNT]);

extern const char *const kind_names[KIND_COUNT];
/* The name of each bit of enum throttle, and then NULL. */
extern const char *const throttle_names[];
/* A phrase for each enum keeper; "" for NO_KEEPER and BY_WORK. */
extern const char *const keeper_names[];
