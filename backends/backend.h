/* What the backends share: a device, its driver, and their sources of load. */
#ifndef BACKEND_H
#define BACKEND_H

#include "fdinfo.h"
#include "gpubar.h"
#include "util.h"

#define NVIDIA_MAJOR 195
#define SWEEP_NS (10 * SECOND)

struct device;

/*
 * A source of load. sample fills the engines, or the load itself where it
 * knows no engine. Failure is a negative errno with a reason, in the verdict
 * from init and in the device's note from sample. None of them prints.
 */
struct source {
	const char *name;  /* as -b takes it */
	const char *about; /* for --list */
	int (*sample)(struct device *dev, uint64_t now_ns);
	/* These three may be NULL. */
	int (*init)(struct device *dev, struct verdict *verdict);
	void (*release)(struct device *dev); /* let the device sleep */
	void (*finish)(struct device *dev);  /* safe after a failed init */
	bool touches_hardware, needs_no_baseline;
};

extern const struct source pmu_source, fdinfo_source, nvml_source;
extern const struct source busy_time_source, queue_stats_source, percent_source;

enum trait {
	NOT_A_GPU = 1 << 0,
	FDINFO_WAKES = 1 << 1,
	HIDES_IDLE_ENGINES = 1 << 2,
	UP_WHILE_CONNECTED = 1 << 3, /* to a display, lit or not */
};

struct driver {
	const char *pattern;                       /* of its name in sysfs */
	const struct source *sources[MAX_SOURCES]; /* best first */
	unsigned classes; /* the engine classes that its fdinfo is sure to count
	                   */
	unsigned traits;
	const char *profiling_on; /* what switches its statistics on */
	const char *gpu_dir;      /* where the node is a display controller's */
};

/* Sensors that are only parts of a value follow those of enum value. */
enum { GTT_USED = VALUE_COUNT, GTT_TOTAL, SENSOR_COUNT };
enum { TOUCHES = 1 << 0, IS_TOTAL = 1 << 1, IGPU_ONLY = 1 << 2 };

struct sensor_file {
	const char *driver;
	unsigned value;
	const char *pattern; /* under the device */
	double scale;
	unsigned flags;
};

struct sensor {
	const struct sensor_file *file; /* NULL until one is found */
	char name[96];
	int fd;
	double reading, total;
	uint64_t total_ns;
};

enum power_status { POWER_UNKNOWN, AWAKE, SUSPENDED, CHANGING };

struct power {
	int status_fd, active_fd, suspended_fd, control_fd, delay_fd;
	int display_fd, dpms_fd;
	char connector[PATH_SIZE]; /* of a display that holds the device up */
	bool unsupported;          /* it has no runtime power management */
	enum power_status status, status_before;
	bool slept; /* through the whole interval */
	bool dozed; /* at some time since the last touch */
	bool woke;  /* the touch just allowed is the first since */
	double active_ms, suspended_ms;
	unsigned reads_owed;
	uint64_t rest_ns; /* 0 if the device cannot suspend */
	uint64_t worked_ns, touched_ns, display_search_ns;
};

/* Tries soon after a change, then ever more rarely. */
struct retry {
	uint64_t due_ns, pause_ns;
};

struct device {
	struct gpu gpu;
	const struct driver *driver;
	char dir[PATH_SIZE];      /* in sysfs */
	char presence[PATH_SIZE]; /* a folder that an unbind removes */
	ino_t presence_inode;
	dev_t numbers[MAX_NODES + 1]; /* its nodes', then /dev/nvidiaN's */
	bool selected;
	unsigned opens; /* of its nodes since the last tick, less closes */
	size_t process_room;

	const struct source *source;
	bool has_baseline;
	unsigned failures; /* of the source, in a row */
	struct retry probe;
	uint64_t rested_ns; /* of the last read between two ticks */
	struct power power;
	struct sensor sensors[SENSOR_COUNT];

	struct {
		int fds[MAX_ENGINES];
		size_t count;
		struct engine engines[MAX_ENGINES];
		struct counter counters[MAX_ENGINES];
	} pmu;
	struct {
		unsigned round;
		int profiling_fd;
		bool has_load; /* fdinfo told of load in the last sample */
		bool has_memory, has_shown_counters, lacks_counters;
		size_t engine_count;
		struct engine engines[FDINFO_ENGINES];
	} clients;
	struct {
		int fd;
		struct counter counters[MAX_ENGINES];
		double percent, percent_before;
		bool has_varied;
	} sysfs;
	struct {
		void *handle; /* NULL while the library is shut down */
		uint64_t newest_us;
	} nvml;
};

extern const struct request *request;

/* drivers.c */
const struct driver *driver_find(const char *name);
extern const struct sensor_file sensor_files[]; /* ends with a zeroed row */
/* Names an engine and gives it its class; false if it is no GPU work. */
bool engine_init(struct engine *engine, struct span name, enum kind kind);
bool region_counts(struct span name, enum kind kind);

/* devices.c: every GPU and NPU, selected or not, in order of id */
extern struct device *devices[MAX_DEVICES];
extern size_t device_count;
/* Follows hot-plug; true if the devices, or the note on them, may differ. */
bool devices_update(unsigned events, uint64_t now_ns,
                    void (*finish)(struct device *dev));
void devices_explain(char *note, size_t size);
bool device_has_number(const struct device *dev, dev_t number);
bool device_is_pci(const struct device *dev);
struct process *device_add_process(struct device *dev, pid_t pid);
/* The pid stands in for a name that cannot be read. */
void read_process_name(pid_t pid, char name[NAME_SIZE]);
bool retry_due(struct retry *retry, uint64_t now_ns, uint64_t longest_ns);

/* identify.c: sets kinds, labels and names, and applies -d */
void identify_devices(void);

/* watch.c */
enum { NODES_CHANGED = 1 << 0, EVENTS_LOST = 1 << 1 };
/* Reads the events since the last tick, and counts opens in each device. */
unsigned watch_read(void);
void watch_opens(void);

/* discover.c: there is cause to look for new clients */
void discover_soon(void);

/* source.c */
/* Takes the best source from `rank` on, if it beats the one in use. */
void source_choose(struct device *dev, size_t rank);
bool source_touches_hardware(struct device *dev, uint64_t now_ns);
void source_read(struct device *dev, uint64_t now_ns);
/* Forgets all that was measured. */
void source_forget(struct device *dev);
/* Gives the device, its engines and its processes all one load. */
void source_set_loads(struct gpu *gpu, double load);
void source_finish(struct device *dev);

/* power.c */
void power_read(struct device *dev);
enum power_status power_status(struct device *dev);
/* Work was seen; `by_touch` if only another touch can tell whether it ends. */
void power_saw_work(struct device *dev, uint64_t now_ns, bool by_touch);
void power_saw_open(struct device *dev);
/* With `frugal`, a start or a wake is no reason to touch. */
bool power_may_touch(struct device *dev, uint64_t now_ns, bool frugal);
bool power_is_resting(const struct device *dev, uint64_t now_ns);
/* The last moment up to the tick at which a rest ends, or NEVER. */
uint64_t power_rest_end(const struct device *dev, uint64_t now_ns,
                        uint64_t tick_ns);
void power_finish(struct device *dev);

/* sensors.c */
void sensors_find(struct device *dev);
bool sensors_touch_hardware(const struct device *dev);
/* Reads the sensors that touch hardware, or the others. */
void sensors_read(struct device *dev, bool touching);
void sensors_forget(struct device *dev);
void sensors_report(struct device *dev);
void sensors_finish(struct device *dev);

/* pmu.c: keeps CAP_PERFMON switched off until a counter is opened */
void pmu_lower_capability(void);

/* sysfs.c: amdgpu's own figure, as a floor under that of fdinfo */
bool floor_is_needed(const struct device *dev);
void floor_read(struct device *dev, uint64_t now_ns);
void floor_forget(struct device *dev);
void floor_apply(struct device *dev);

/* usage.c: processes and memory from fdinfo, beside another source's load */
void usage_sample_processes(struct device *dev, uint64_t now_ns);
/* Whether sampling now would read an fdinfo that wakes the device. */
bool usage_touches_hardware(struct device *dev, uint64_t now_ns);
void usage_name_holders(struct device *dev, uint64_t now_ns);
void usage_advise(struct device *dev, struct verdict *verdict, uint64_t now_ns);
void usage_finish(struct device *dev);

#endif
