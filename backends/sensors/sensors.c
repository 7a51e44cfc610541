#include "backends/system/fs.h"
#include "regions.h"
#include "rows.h"
#include "sensors.h"

/* Intel's energy register wraps unless it is read: in 14 minutes at 300 W. */
#define LONGEST_TOTAL_GAP_NS (600 * SECOND)
/* A query opens a node, which costs more than a file read, so it is rarer. */
#define QUERY_NS (1950 * MS)
#define LONGEST_RETRY_PAUSE_NS (60 * SECOND)
/* A dead power sensor gives less, and so does one in the wrong unit. */
#define LEAST_WATTS 0.05
#define LEAST_WATTS_WITH_CPU 0.5

struct sensor {
	const struct sensor_row *row;
	char name[96];
	int fd;
	bool is_absent, has_failed, was_called;
	bool is_waiting; /* for a second read */
	double reading, total;
	uint64_t read_ns; /* of a total or a steady value; 0 if there is none */
	struct retry retry; /* of a call that has failed */
	struct throttle_times times;
};

/* In bytes, or UNKNOWN. Both lines that are needed come among the first. */
static double
read_meminfo(const struct request *request, const char *label)
{
	char text[96];
	const char *line;

	fs_read(request->proc, "meminfo", text, sizeof(text));
	line = strstr(text, label);
	return line ? 1024 * strtod(line + strlen(label), NULL) : UNKNOWN;
}

static void
drop_unwanted(struct sensors *sensors, const struct device *dev, uint64_t wants)
{
	size_t before = sensors->count;

	sensors->count = 0;
	for (size_t i = 0; i < before; i++)
		if (row_is_wanted(sensors->each[i].row, dev, wants))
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
		const char *dir = row_folder(row, dev);
		struct paths found = { 0 };
		size_t first = at;

		while (at < sensors->count && sensors->each[at].row == row)
			at++;
		if (at == first && row_is_wanted(row, dev, wants))
			found = fs_list(dir, row->pattern);
		for (size_t i = 0; i < found.count; i++)
			if (row_takes(row, found.path[i]))
				insert(sensors, at++, row,
				       found.path[i] + strlen(dir) + 1);
		if (found.count && row->flags & IN_RAM)
			sensors->ram = read_meminfo(request, "MemTotal:");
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

	if (isnan(total))
		return UNKNOWN;
	sensor->is_waiting =
		!sensor->read_ns || !gap_ns || gap_ns > LONGEST_TOTAL_GAP_NS;
	sensor->total = total;
	sensor->read_ns = now_ns;
	return sensor->is_waiting ? UNKNOWN : growth * 1e9 / (double)gap_ns;
}

static double
read_file(struct sensor *sensor, const struct device *dev, double hot_celsius)
{
	const struct sensor_row *row = sensor->row;
	char bytes[4096];
	ssize_t length = fs_read_bytes(&sensor->fd, row_folder(row, dev),
	                               sensor->name, bytes, sizeof(bytes));
	struct contents file = { bytes, length, dev->is.id, hot_celsius,
		                 &sensor->times };
	bool had_times = sensor->times.is_set;
	double number = row->parse ? row->parse(&file) : parse_integer(bytes);

	sensor->is_waiting = sensor->times.is_set && !had_times;
	if ((sensor->is_absent = isinf(number)))
		fs_close(&sensor->fd);
	return number;
}

/* A call that fails may fail for good, so its tries grow rarer. */
static double
make_call(struct sensors *sensors, struct sensor *sensor,
          const struct device *dev)
{
	const struct sensor_row *row = sensor->row;
	struct verdict verdict = { row->flags & IS_QUERY ? "memory" : "power",
		                   .use = IS_LACKING };
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	double number;

	/* The query for the memory in use has given the total too. */
	if (row->value == VALUE_MEM_TOTAL)
		return value_if_possible(row->value, sensors->vram);
	if (!retry_due(&sensor->retry, now_ns, LONGEST_RETRY_PAUSE_NS))
		return sensor->reading;
	number = row->flags & IS_QUERY
	                 ? regions_read(dev, &sensors->vram, &verdict)
	                 : rate(sensor,
	                        perf_read_energy(&sensors->energy, &verdict));
	sensor->was_called = true;
	sensor->is_absent = isinf(number);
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

/* An APU's hwmon gives the power of the whole chip. */
static bool
covers_cpu(const struct sensor_row *row, const struct identity *is)
{
	return row->flags & OF_PACKAGE ||
	       (row->value == VALUE_POWER && !row->parse &&
	        is->kind == KIND_IGPU && !strcmp(is->driver, "amdgpu"));
}

static double
read_sensor(struct sensors *sensors, struct sensor *sensor,
            const struct device *dev, double hot_celsius)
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
	number = row->scale * read_file(sensor, dev, hot_celsius);
	/* A total reads 0 on failure, which must not become a baseline. */
	if (row->flags & IS_TOTAL)
		number = number > 0 ? rate(sensor, number) : UNKNOWN;
	if ((row->value == VALUE_POWER &&
	     number < (covers_cpu(row, &dev->is) ? LEAST_WATTS_WITH_CPU
	                                         : LEAST_WATTS)) ||
	    (row->value == VALUE_FAN_PERCENT && number > 100.1))
		return UNKNOWN;
	number = value_if_possible(row->value, number);
	/* An Arc's fan gives nonsense just after another program's read. */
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
	sensor->is_waiting = sensor->times.is_set = false;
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

/* Whether a read can be spared. `status` is above 0 if the GPU is throttled. */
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

/*
 * The last close of a node restores the console, which lights a blank screen.
 * So after the first query, one is made only while the device works or another
 * program has it open.
 */
static bool
would_close_last(const struct sensor *sensor, const struct context *ctx,
                 double load)
{
	return sensor->row->flags & IS_QUERY && sensor->was_called &&
	       !(load >= IDLE_PERCENT) &&
	       !scan_finds_holder(ctx->scan, ctx->dev, 0, ctx->now_ns);
}

void
sensors_read(struct sensors *sensors, const struct context *ctx, bool touching,
             double load)
{
	const struct device *dev = ctx->dev;
	const struct sensor_row *giver[VALUE_COUNT] = { 0 };
	double status = UNKNOWN, hot = values[VALUE_JUNCTION].usual_top;

	for (size_t i = 0; i < sensors->count; i++) {
		struct sensor *sensor = &sensors->each[i];
		const struct sensor_row *row = sensor->row,
					**first = &giver[purpose(row)];

		if (sensor->is_absent ||
		    (*first && *first != row && !(row->flags & ADDS)))
			reset(sensor, UNKNOWN);
		else if (!!(row->flags & TOUCHES) != touching ||
		         would_close_last(sensor, ctx, load))
			; /* its last reading stands */
		else if (is_known_zero(row, dev, load, status))
			reset(sensor, 0);
		else
			sensor->has_failed =
				isnan(sensor->reading = read_sensor(
					      sensors, sensor, dev, hot));
		if (row->value == VALUE_THROTTLE && !(row->flags & IS_REASON))
			status = known_max(status, sensor->reading);
		if (row->value == VALUE_JUNCTION_LIMIT &&
		    !isnan(sensor->reading))
			hot = sensor->reading;
		if (row->value != VALUE_THROTTLE && !isnan(sensor->reading))
			*first = row;
	}
	if (!touching)
		sensors->available =
			sensors->ram > 0 && ctx->request->wants &
						    WANT(VALUE_MEM_FREE)
				? read_meminfo(ctx->request, "MemAvailable:")
				: UNKNOWN;
}

void
sensors_forget(struct sensors *sensors, bool has_slept)
{
	for (size_t i = 0; i < sensors->count; i++) {
		unsigned flags = sensors->each[i].row->flags;

		if (flags & TOUCHES && (has_slept || !(flags & IS_QUERY)))
			reset(&sensors->each[i], UNKNOWN);
	}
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

/* An APU's unused share of system memory is free only if the system has it. */
static double
find_free_memory(const struct sensors *sensors, const double *value)
{
	double left = 0;

	for (size_t i = 0; i < sensors->count; i++) {
		const struct sensor *sensor = &sensors->each[i];

		if (sensor->row->flags & IN_RAM)
			left += sensor->row->value == VALUE_MEM
			                ? -sensor->reading
			                : at_most(sensors->ram,
			                          sensor->reading);
	}
	if (!(left > sensors->available))
		return value[VALUE_MEM_FREE];
	return known_max(0, value[VALUE_MEM_TOTAL] - value[VALUE_MEM] - left) +
	       sensors->available;
}

/* Corrects the values that hardware is known to get wrong, from any source. */
static void
correct(double *value)
{
	double *throttle = &value[VALUE_THROTTLE];

	/* Some laptops give 600 W for a card that may draw 80. */
	if (value[VALUE_POWER] > 3 * value[VALUE_POWER_LIMIT] + 50)
		value[VALUE_POWER] = UNKNOWN;
	/* RDNA 3 and 4 boost above the highest level that they list. */
	for (enum value each = VALUE_FREQ; each <= VALUE_MEM_FREQ; each++)
		if (value[each] > value[values[each].top])
			value[values[each].top] = value[each];
	if (*throttle > 0 && value[VALUE_BUSY] < THROTTLE_PERCENT)
		*throttle = 0;
	if (*throttle >= THROTTLE_SOME)
		*throttle = *throttle == THROTTLE_SOME
		                    ? (double)THROTTLE_OTHER
		                    : *throttle - THROTTLE_SOME;
}

void
sensors_report(struct sensors *sensors, struct gpu *gpu)
{
	double *value = gpu->value, of_source[VALUE_COUNT];

	memcpy(of_source, value, sizeof(of_source));
	for (size_t i = 0; i < sensors->count; i++)
		value[sensors->each[i].row->value] = UNKNOWN;
	gpu->with_cpu = 0;
	for (size_t i = 0; i < sensors->count; i++) {
		const struct sensor *sensor = &sensors->each[i];
		double *sum = &value[sensor->row->value];

		*sum = combine(sensors, sensor, *sum);
		if (!isnan(sensor->reading) &&
		    covers_cpu(sensor->row, &gpu->is))
			gpu->with_cpu |= WANT(sensor->row->value);
	}
	gpu->verdicts[MAX_VERDICTS - 1].source = NULL;
	if (sensors->lacking && isnan(value[sensors->lacking]))
		gpu->verdicts[MAX_VERDICTS - 1] = sensors->lack;
	for (enum value each = 0; each < VALUE_COUNT; each++)
		if (isnan(value[each]))
			value[each] = of_source[each];
	hold_clock(sensors, &value[VALUE_FREQ], value[VALUE_BUSY]);
	correct(value);
	value[VALUE_MEM_FREE] = find_free_memory(sensors, value);
	derive_memory(value);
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
