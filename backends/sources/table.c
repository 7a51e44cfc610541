#include <fnmatch.h>

#include "table.h"

/* What config.mk leaves out of the build is NULL here. */
extern const struct source OPTIONAL pmu_source, OPTIONAL fdinfo_source,
	OPTIONAL busy_time_source, OPTIONAL queue_stats_source,
	OPTIONAL percent_source, OPTIONAL nvml_source, OPTIONAL mali_source,
	OPTIONAL jetson_source;
extern const struct floor OPTIONAL percent_floor, OPTIONAL residency_floor,
	OPTIONAL xdna_floor;

/* clang-format off */
/* The first row that matches the driver, or the family, holds. */
static const struct row {
	const char *driver;
	const struct source *load[MAX_SOURCES];
	const struct floor *floor;
} rows[] = {
	{ "i915",      { &pmu_source,         &fdinfo_source },  &residency_floor },
	{ "xe",        { &fdinfo_source },                       &residency_floor },
	{ "amdgpu",    { &fdinfo_source,      &percent_source }, &percent_floor },
	{ "intel_vpu", { &busy_time_source,   &fdinfo_source },  NULL },
	{ "v3d",       { &queue_stats_source, &fdinfo_source },  NULL },
	{ "nvidia",    { &nvml_source },                         NULL },
	{ "amdxdna*",  { &fdinfo_source },                       &xdna_floor },
	{ "devfreq",   { &mali_source },                         NULL },
	{ "jetson",    { &jetson_source },                       NULL },
	{ "*",         { &fdinfo_source },                       NULL },
};
/* clang-format on */

struct sources
sources_for(const char *driver)
{
	const struct row *row = rows;
	struct sources sources = { 0 };

	while (fnmatch(row->driver, driver, 0) != 0)
		row++;
	for (size_t i = 0; i < MAX_SOURCES; i++)
		if (row->load[i])
			sources.each[sources.count++] = row->load[i];
	sources.floor = row->floor;
	return sources;
}

size_t
sources_names(const char **names, size_t most)
{
	size_t count = 0;

	for (size_t i = 0; i < LENGTH(rows) * MAX_SOURCES; i++) {
		const struct source *source =
			rows[i / MAX_SOURCES].load[i % MAX_SOURCES];
		size_t at = 0;

		while (source && at < count &&
		       strcmp(names[at], source->name) != 0)
			at++;
		if (source && at == count && count < most)
			names[count++] = source->name;
	}
	return count;
}

void
sources_start(void)
{
	for (const struct row *row = rows; row < rows + LENGTH(rows); row++)
		if (row->load[0] && row->load[0]->start)
			row->load[0]->start();
}
