#include <fnmatch.h>
#include <strings.h>

#include "backends/system/fs.h"
#include "metrics.h"
#include "regions.h"
#include "sensors.h"

/* Intel's energy register wraps unless it is read: in 14 minutes at 300 W. */
#define LONGEST_TOTAL_GAP_NS (600 * SECOND)
/* To open a node costs the driver more than to read a file. */
#define QUERY_NS (1950 * MS)
#define LONGEST_RETRY_PAUSE_NS (60 * SECOND)
/* A dead power sensor gives less, and so does one in the wrong unit. */
#define LEAST_WATTS 0.05

/* A throttle status that names no reason. */
#define THROTTLE_SOME (THROTTLE_OTHER << 1)

enum sensor_flag {
	TOUCHES = 1 << 0,   /* a read restarts the autosuspend timer */
	STEADY = 1 << 1,    /* it seldom changes, so it is seldom read */
	IS_TOTAL = 1 << 2,  /* the value is its growth in a second */
	ON_IGPU = 1 << 3,   /* only an integrated GPU has it */
	ADDS = 1 << 4,      /* to the row above */
	IN_RAM = 1 << 5,    /* so it is no more than the machine has */
	IS_ZONE = 1 << 6,   /* an SoC's thermal zone, under /sys/class */
	IS_REASON = 1 << 7, /* read only if the status above says so */
	WAKES_GT = 1 << 8,  /* of an integrated GPU before Gen12 */
	IN_CGROUP = 1 << 9,
	OF_PACKAGE = 1 << 10, /* the processor's, under /sys/class */
	IS_QUERY = 1 << 11,   /* no file, but an ioctl on an Intel card */
	IS_EVENT = 1 << 12,   /* no file, but a perf event */
};

struct sensor_row {
	const char *driver;  /* or a vendor */
	const char *pattern; /* under the device */
	double scale;
	enum value value;
	unsigned flags;
	/* For a file that is more than a number. A NUL follows the bytes. */
	double (*parse)(const char *bytes, size_t length, struct memo *memo);
};

#define HW "hwmon/hwmon*/"
#define XE "tile*/gt*/freq0/"
#define XE_REASON XE "throttle/reason_"
#define I915_REASON "drm/card*/gt/gt*/throttle_reason_"

/* clang-format off */
/*
 * A file may exist and be dead, so a value comes from the first of its rows
 * that gives a possible reading. Of a row's files, the highest counts. The
 * reasons for throttling are gathered from all of theirs.
 */
static const struct sensor_row sensor_rows[] = {
	{ "amdgpu",    "mem_info_vram_used",        1,                VALUE_MEM,            0, NULL },
	{ "amdgpu",    "mem_info_gtt_used",         1,                VALUE_MEM,            ON_IGPU | ADDS, NULL },
	{ "amdgpu",    "mem_info_vram_total",       1,                VALUE_MEM_TOTAL,      STEADY, NULL },
	{ "amdgpu",    "mem_info_gtt_total",        1,                VALUE_MEM_TOTAL,      STEADY | ON_IGPU | ADDS | IN_RAM, NULL },
	{ "xe",        "dmem.current",              1,                VALUE_MEM,            IN_CGROUP, dmem_vram },
	{ "xe",        "dmem.capacity",             1,                VALUE_MEM_TOTAL,      IN_CGROUP | STEADY, dmem_vram },
	{ "Intel",     "drm",                       1,                VALUE_MEM,            IS_QUERY | TOUCHES, NULL },
	{ "Intel",     "drm",                       1,                VALUE_MEM_TOTAL,      IS_QUERY | TOUCHES, NULL },
	{ "amdgpu",    "mem_busy_percent",          1,                VALUE_MEM_BUSY,       TOUCHES, NULL },
	{ "intel_vpu", "npu_memory_utilization",    1,                VALUE_MEM,            0, NULL },

	{ "i915",      "drm/card*/gt_act_freq_mhz", 1,                VALUE_FREQ,           WAKES_GT, NULL },
	{ "xe",        XE "act_freq",               1,                VALUE_FREQ,           TOUCHES, NULL },
	{ "intel_vpu", "npu_current_frequency_mhz", 1,                VALUE_FREQ,           TOUCHES, NULL },
	{ "*",         "devfreq/*/cur_freq",        1e-6,             VALUE_FREQ,           0, NULL },
	{ "*",         HW "freq1_input",            1e-6,             VALUE_FREQ,           TOUCHES, NULL },
	{ "i915",      "drm/card*/gt_RP0_freq_mhz", 1,                VALUE_FREQ_MAX,       STEADY, NULL },
	{ "xe",        "tile0/gt0/freq0/rp0_freq",  1,                VALUE_FREQ_MAX,       TOUCHES | STEADY, NULL },
	{ "intel_vpu", "npu_max_frequency_mhz",     1,                VALUE_FREQ_MAX,       STEADY, NULL },
	{ "amdgpu",    "pp_dpm_sclk",               1,                VALUE_FREQ_MAX,       TOUCHES | STEADY, levels_highest },
	{ "*",         "devfreq/*/max_freq",        1e-6,             VALUE_FREQ_MAX,       STEADY, NULL },
	{ "amdgpu",    HW "freq2_input",            1e-6,             VALUE_MEM_FREQ,       TOUCHES, NULL },
	{ "amdgpu",    "pp_dpm_mclk",               1,                VALUE_MEM_FREQ,       TOUCHES, levels_current },
	{ "amdgpu",    "pp_dpm_mclk",               1,                VALUE_MEM_FREQ_MAX,   TOUCHES | STEADY, levels_highest },

	{ "xe",        HW "temp2_input",            1e-3,             VALUE_TEMP,           TOUCHES, NULL },
	{ "*",         HW "temp1_input",            1e-3,             VALUE_TEMP,           TOUCHES, NULL },
	{ "*",         "thermal/*/temp",            1e-3,             VALUE_TEMP,           IS_ZONE, NULL },
	{ "Intel",     HW "temp1_input",            1e-3,             VALUE_TEMP,           OF_PACKAGE, NULL },
	{ "Intel",     "thermal/*/temp",            1e-3,             VALUE_TEMP,           OF_PACKAGE, NULL },
	{ "xe",        HW "temp2_crit",             1e-3,             VALUE_TEMP_LIMIT,     TOUCHES | STEADY, NULL },
	{ "*",         HW "temp1_crit",             1e-3,             VALUE_TEMP_LIMIT,     TOUCHES | STEADY, NULL },
	{ "Intel",     HW "temp1_crit",             1e-3,             VALUE_TEMP_LIMIT,     OF_PACKAGE | STEADY, NULL },
	{ "amdgpu",    HW "temp2_input",            1e-3,             VALUE_JUNCTION,       TOUCHES, NULL },
	{ "amdgpu",    HW "temp2_crit",             1e-3,             VALUE_JUNCTION_LIMIT, TOUCHES | STEADY, NULL },
	{ "amdgpu",    HW "temp3_input",            1e-3,             VALUE_MEM_TEMP,       TOUCHES, NULL },
	{ "xe",        HW "temp3_input",            1e-3,             VALUE_MEM_TEMP,       TOUCHES, NULL },
	{ "amdgpu",    HW "temp3_crit",             1e-3,             VALUE_MEM_TEMP_LIMIT, TOUCHES | STEADY, NULL },
	{ "xe",        HW "temp3_crit",             1e-3,             VALUE_MEM_TEMP_LIMIT, TOUCHES | STEADY, NULL },

	{ "amdgpu",    "gpu_metrics",               1e-3,             VALUE_POWER,          TOUCHES | ON_IGPU, metrics_gpu_power },
	{ "*",         HW "power1_average",         1e-6,             VALUE_POWER,          TOUCHES, NULL },
	{ "*",         HW "power1_input",           1e-6,             VALUE_POWER,          TOUCHES, NULL },
	{ "*",         HW "energy1_input",          1e-6,             VALUE_POWER,          TOUCHES | IS_TOTAL, NULL },
	{ "xe",        HW "energy2_input",          1e-6,             VALUE_POWER,          TOUCHES | IS_TOTAL, NULL },
	{ "Intel",     "drm",                       1,                VALUE_POWER,          IS_EVENT | ON_IGPU | IS_TOTAL, NULL },
	{ "amdgpu",    HW "power1_cap",             1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },
	{ "*",         HW "power1_max",             1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },
	{ "xe",        HW "power2_max",             1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },
	{ "xe",        HW "power[12]_cap",          1e-6,             VALUE_POWER_LIMIT,    TOUCHES | STEADY, NULL },

	{ "*",         HW "fan*_input",             1,                VALUE_FAN,            TOUCHES, NULL },
	{ "*",         HW "fan*_max",               1,                VALUE_FAN_MAX,        TOUCHES | STEADY, NULL },
	{ "nouveau",   HW "pwm[0-9]",               1,                VALUE_FAN_PERCENT,    TOUCHES, NULL },
	{ "*",         HW "pwm[0-9]",               1 / 2.55,         VALUE_FAN_PERCENT,    TOUCHES, NULL },

	{ "amdgpu",    "gpu_metrics",               1,                VALUE_THROTTLE,       TOUCHES, metrics_throttle },
	{ "i915",      I915_REASON "status",        THROTTLE_SOME,    VALUE_THROTTLE,       TOUCHES, NULL },
	{ "i915",      I915_REASON "pl[0-9]",       THROTTLE_POWER,   VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "*thermal*",     THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "prochot",       THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "ratl",          THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "i915",      I915_REASON "vr_tdc",        THROTTLE_CURRENT, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE "throttle/status",        THROTTLE_SOME,    VALUE_THROTTLE,       TOUCHES, NULL },
	{ "xe",        XE_REASON "*pl[0-9]",        THROTTLE_POWER,   VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "*thermal*",       THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "prochot",         THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "ratl",            THROTTLE_THERMAL, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ "xe",        XE_REASON "vr_tdc",          THROTTLE_CURRENT, VALUE_THROTTLE,       TOUCHES | IS_REASON, NULL },
	{ 0 },
};
/* clang-format on */

struct sensor {
	const struct sensor_row *row;
	char name[96];
	int fd;
	bool is_absent, has_failed;
	bool is_waiting; /* for a second read */
	double reading, total;
	uint64_t read_ns; /* of a total or a steady value; 0 if there is none */
	struct retry retry; /* of a call that has failed */
	struct memo memo;
};

static const char *
folder(const struct sensor_row *row, const struct device *dev)
{
	if (row->flags & IN_CGROUP)
		return "/sys/fs/cgroup";
	return row->flags & (IS_ZONE | OF_PACKAGE) ? "/sys/class" : dev->dir;
}

/* The alarm for heat needs a temperature only if the hardware gives its limit.
 */
static bool
is_for_alarm(const struct sensor_row *row, const struct device *dev)
{
	char pattern[PATH_SIZE], path[PATH_SIZE];

	if (values[row->value].type != DEGREES ||
	    row->flags & (IS_ZONE | OF_PACKAGE))
		return false;
	PRINT(pattern, "%.*s_crit", (int)strcspn(row->pattern, "_"),
	      row->pattern);
	return fs_find(path, dev->dir, pattern, NULL);
}

static bool
is_wanted(const struct sensor_row *row, const struct device *dev,
          uint64_t wants)
{
	return (reading_needs(wants) & WANT(row->value) ||
	        (wants & WANT_ADVICE &&
	         row->flags & (IN_CGROUP | IS_QUERY | IS_EVENT)) ||
	        (wants & WANT_HEAT && is_for_alarm(row, dev))) &&
	       (!(row->flags & (ON_IGPU | IS_ZONE | OF_PACKAGE)) ||
	        dev->is.kind == KIND_IGPU) &&
	       (!(row->flags & IS_ZONE) || !device_is_pci(dev)) &&
	       (!(row->flags & (IN_CGROUP | IS_QUERY)) ||
	        dev->is.kind == KIND_DGPU) &&
	       (!(row->flags & IS_EVENT) || perf_read_energy) &&
	       (fnmatch(row->driver, dev->is.driver, 0) == 0 ||
	        (dev->is.vendor && !strcmp(row->driver, dev->is.vendor)));
}

/* i915 has a hwmon for each of its parts, and an SoC a zone for each of its. */
static bool
is_of_whole_gpu(const struct sensor_row *row, const char *path)
{
	char dir[PATH_SIZE], name[NAME_SIZE] = "";

	copy_string(dir, (size_t)(last_part(path) - path), path);
	if (strstr(row->pattern, "hwmon"))
		fs_read(dir, "name", name, sizeof(name));
	else if (row->flags & (IS_ZONE | OF_PACKAGE))
		fs_read(dir, "type", name, sizeof(name));
	if (row->flags & OF_PACKAGE)
		return !strcmp(name, "coretemp") ||
		       !strcmp(name, "x86_pkg_temp");
	if (row->flags & IS_ZONE)
		return !strncasecmp(name, "gpu", strlen("gpu"));
	return !strstr(name, "_gt");
}

static double
read_ram(const struct request *request)
{
	static const char label[] = "MemTotal:";
	char text[32];

	fs_read(request->proc, "meminfo", text, sizeof(text));
	if (strncmp(text, label, strlen(label)) != 0)
		return UNKNOWN;
	return 1024 * strtod(text + strlen(label), NULL);
}

static void
drop_unwanted(struct sensors *sensors, const struct device *dev, uint64_t wants)
{
	size_t before = sensors->count;

	sensors->count = 0;
	for (size_t i = 0; i < before; i++)
		if (is_wanted(sensors->each[i].row, dev, wants))
			sensors->each[sensors->count++] = sensors->each[i];
		else
			fs_close(&sensors->each[i].fd);
}

static void
insert(struct sensors *sensors, size_t at, const struct sensor_row *row,
       const char *name)
{
	struct sensor *sensor;

	sensors->each = reserve(sensors->each, &sensors->room,
	                        sensors->count + 1, sizeof(*sensor));
	sensor = &sensors->each[at];
	memmove(sensor + 1, sensor, (sensors->count++ - at) * sizeof(*sensor));
	*sensor = (struct sensor){ .row = row, .reading = UNKNOWN };
	COPY_STRING(sensor->name, name);
}

void
sensors_find(struct sensors *sensors, const struct device *dev,
             const struct request *request)
{
	uint64_t wants = request->wants;
	size_t at = 0; /* they are kept in the order of the rows */

	drop_unwanted(sensors, dev, wants);
	for (const struct sensor_row *row = sensor_rows; row->driver; row++) {
		const char *dir = folder(row, dev);
		struct paths found = { 0 };
		size_t first = at;

		while (at < sensors->count && sensors->each[at].row == row)
			at++;
		if (at == first && is_wanted(row, dev, wants))
			found = fs_list(dir, row->pattern);
		for (size_t i = 0; i < found.count; i++)
			if (is_of_whole_gpu(row, found.path[i]))
				insert(sensors, at++, row,
				       found.path[i] + strlen(dir) + 1);
		if (found.count && row->flags & IN_RAM)
			sensors->ram = read_ram(request);
		free(found.path);
	}
}

bool
sensors_give(const struct sensors *sensors, enum value value)
{
	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->each[i].row->value == value &&
		    (sensors->each[i].row->flags & TOUCHES
		             ? !isnan(sensors->each[i].reading)
		             : !sensors->each[i].has_failed))
			return true;
	return false;
}

bool
sensors_touch(const struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->each[i].row->flags & TOUCHES &&
		    !sensors->each[i].is_absent)
			return true;
	return false;
}

bool
sensors_need_another(const struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->each[i].is_waiting)
			return true;
	return false;
}

/* The rate per second at which a running total grows. */
static double
rate(struct sensor *sensor, double total)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t gap_ns = now_ns - sensor->read_ns;
	double growth = total - sensor->total;

	/* A failed read gives 0, which must not become the next baseline. */
	if (!(total > 0))
		return UNKNOWN;
	sensor->is_waiting =
		!sensor->read_ns || !gap_ns || gap_ns > LONGEST_TOTAL_GAP_NS;
	sensor->total = total;
	sensor->read_ns = now_ns;
	return sensor->is_waiting ? UNKNOWN : growth * 1e9 / (double)gap_ns;
}

static double
read_file(struct sensor *sensor, const char *dir)
{
	char bytes[4096];
	ssize_t length = fs_read_bytes(&sensor->fd, dir, sensor->name, bytes,
	                               sizeof(bytes));
	bool had_memo = sensor->memo.is_set;
	double number =
		sensor->row->parse
			? sensor->row->parse(bytes,
	                                     length > 0 ? (size_t)length : 0,
	                                     &sensor->memo)
			: parse_integer(bytes);

	sensor->is_waiting = sensor->memo.is_set && !had_memo;
	if ((sensor->is_absent = isinf(number)))
		fs_close(&sensor->fd);
	return number;
}

/* A card's memory keeps its size, so that is asked for only once. */
static bool
is_settled(const struct sensor *sensor)
{
	return sensor->row->flags & IS_QUERY &&
	       sensor->row->value == VALUE_MEM_TOTAL && !isnan(sensor->reading);
}

/* A call that fails is mostly refused for good, so its tries grow rarer. */
static double
make_call(struct sensors *sensors, struct sensor *sensor,
          const struct device *dev)
{
	const struct sensor_row *row = sensor->row;
	struct verdict verdict = { row->flags & IS_QUERY ? "memory" : "power",
		                   .use = IS_LACKING };
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	double number;

	if (is_settled(sensor) ||
	    !retry_due(&sensor->retry, now_ns, LONGEST_RETRY_PAUSE_NS))
		return sensor->reading;
	number = row->flags & IS_QUERY
	                 ? regions_read(dev, row->value, &verdict)
	                 : rate(sensor,
	                        perf_read_energy(&sensors->energy, &verdict));
	if (verdict.why[0]) {
		sensors->lack = verdict;
		sensors->lacking = row->value;
	} else {
		sensor->retry = (struct retry){
			row->flags & IS_QUERY ? now_ns + QUERY_NS : 0, 0
		};
	}
	return value_if_possible(row->value, number);
}

static double
read_sensor(struct sensors *sensors, struct sensor *sensor,
            const struct device *dev)
{
	const struct sensor_row *row = sensor->row;
	double number;

	if (row->flags & (IS_QUERY | IS_EVENT))
		return make_call(sensors, sensor, dev);
	if (row->flags & STEADY) {
		uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

		if (sensor->read_ns && now_ns - sensor->read_ns < STEADY_NS)
			return sensor->reading;
		sensor->read_ns = now_ns;
	}
	number = row->scale * read_file(sensor, folder(row, dev));
	if (row->flags & IS_TOTAL)
		number = rate(sensor, number);
	if ((row->value == VALUE_POWER && number < LEAST_WATTS) ||
	    (row->value == VALUE_FAN_PERCENT && number > 100.1))
		return UNKNOWN;
	number = value_if_possible(row->value, number);
	/* An Arc's fan gives nonsense just after another program has read it.
	 */
	if (isnan(number) && row->value == VALUE_FAN &&
	    dev->driver->traits & IS_INTEL_GPU)
		return sensor->reading;
	return number;
}

static void
reset(struct sensor *sensor, double reading)
{
	if (!isnan(sensor->reading))
		sensor->retry = (struct retry){ 0 };
	sensor->reading = reading;
	sensor->read_ns = 0;
	sensor->is_waiting = sensor->memo.is_set = false;
}

/*
 * A fan's duty stands in for its speed. It is not shown beside one, since real
 * cards give 0% for a fan that turns and 30% for one that does not.
 */
static enum value
purpose(const struct sensor_row *row)
{
	return row->value == VALUE_FAN_PERCENT ? VALUE_FAN : row->value;
}

/* `status` is above 0 if the device is throttled. */
static bool
is_known_zero(const struct sensor_row *row, const struct device *dev,
              double load, double status)
{
	if (row->value == VALUE_THROTTLE)
		return load < THROTTLE_PERCENT ||
		       (row->flags & IS_REASON && status == 0);
	return row->flags & WAKES_GT && dev->is.kind == KIND_IGPU &&
	       load < IDLE_PERCENT;
}

void
sensors_read(struct sensors *sensors, const struct device *dev, bool touching,
             double load)
{
	const struct sensor_row *giver[VALUE_COUNT] = { 0 };
	double status = UNKNOWN, hot = values[VALUE_JUNCTION].usual_top;

	for (size_t i = 0; i < sensors->count; i++) {
		struct sensor *sensor = &sensors->each[i];
		const struct sensor_row *row = sensor->row,
					**first = &giver[purpose(row)];

		sensor->memo.id = dev->is.id;
		sensor->memo.hot_celsius = hot;
		if (sensor->is_absent ||
		    (*first && *first != row && !(row->flags & ADDS)))
			reset(sensor, UNKNOWN);
		else if (!!(row->flags & TOUCHES) != touching)
			; /* its turn is the other call */
		else if (is_known_zero(row, dev, load, status))
			reset(sensor, 0);
		else
			sensor->has_failed =
				isnan(sensor->reading = read_sensor(
					      sensors, sensor, dev));
		if (row->value == VALUE_THROTTLE && !(row->flags & IS_REASON))
			status = known_max(status, sensor->reading);
		if (row->value == VALUE_JUNCTION_LIMIT &&
		    !isnan(sensor->reading))
			hot = sensor->reading;
		if (row->value != VALUE_THROTTLE && !isnan(sensor->reading))
			*first = row;
	}
}

void
sensors_forget(struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->each[i].row->flags & TOUCHES &&
		    !is_settled(&sensors->each[i]))
			reset(&sensors->each[i], UNKNOWN);
}

static double
combine(const struct sensors *sensors, const struct sensor *sensor,
        double before)
{
	const struct sensor_row *row = sensor->row;
	double number = sensor->reading;

	if (row->flags & IN_RAM)
		number = at_most(sensors->ram, number);
	if (row->flags & ADDS)
		return before + number;
	if (row->value == VALUE_THROTTLE && before >= 0 && number >= 0)
		return (unsigned)before | (unsigned)number;
	return known_max(before, number);
}

/* Intel's clock reads 0 whenever the GPU naps between two frames. */
static void
hold_clock(struct sensors *sensors, double *freq, double load)
{
	if (*freq > 0 || load < IDLE_PERCENT)
		sensors->running_freq = *freq;
	else if (*freq == 0 && load >= IDLE_PERCENT)
		*freq = sensors->running_freq > 0 ? sensors->running_freq
		                                  : UNKNOWN;
}

/* An APU's hwmon gives the power of the whole chip. */
static bool
covers_cpu(const struct sensor_row *row, const struct gpu *gpu)
{
	return row->flags & OF_PACKAGE ||
	       (row->value == VALUE_POWER && !row->parse &&
	        gpu->is.kind == KIND_IGPU && !strcmp(gpu->is.driver, "amdgpu"));
}

void
sensors_report(struct sensors *sensors, struct gpu *gpu)
{
	double *value = gpu->value, *throttle = &value[VALUE_THROTTLE];
	double of_clients = value[VALUE_MEM];

	for (size_t i = 0; i < sensors->count; i++)
		value[sensors->each[i].row->value] = UNKNOWN;
	gpu->with_cpu = 0;
	for (size_t i = 0; i < sensors->count; i++) {
		const struct sensor *sensor = &sensors->each[i];
		double *sum = &value[sensor->row->value];

		*sum = combine(sensors, sensor, *sum);
		if (!isnan(sensor->reading) && covers_cpu(sensor->row, gpu))
			gpu->with_cpu |= WANT(sensor->row->value);
	}
	gpu->verdicts[MAX_VERDICTS - 1].source = NULL;
	if (sensors->lacking && isnan(value[sensors->lacking]))
		gpu->verdicts[MAX_VERDICTS - 1] = sensors->lack;
	if (isnan(value[VALUE_MEM]))
		value[VALUE_MEM] = of_clients;
	hold_clock(sensors, &value[VALUE_FREQ], value[VALUE_BUSY]);
	if (*throttle >= THROTTLE_SOME)
		*throttle = *throttle == THROTTLE_SOME
		                    ? (double)THROTTLE_OTHER
		                    : *throttle - THROTTLE_SOME;
}

void
sensors_finish(struct sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++)
		fs_close(&sensors->each[i].fd);
	if (sensors->energy.count)
		perf_close(&sensors->energy);
	free(sensors->each);
}
