/* fdinfo's text, and the loads from its counters, on values worked out by hand.
 */
#include <unistd.h>

#include "backends/proc/fdinfo.h"
#include "backends/system/fs.h"
#include "check.h"

static const char *captures;

/* id | engines | memory, as the captures' README lists them */
static const char *
summary(const char *text)
{
	static char line[512];
	struct fdinfo info;
	struct counter now;

	fdinfo_parse(&info, text);
	if (!info.is_client)
		return "no client";
	PRINT(line, "%.0f |", (double)info.client_id);
	for (size_t i = 0; i < info.engine_count; i++) {
		const struct fdinfo_entry *engine = &info.engines[i];

		if (!(now = fdinfo_counter(engine, 0)).is_set)
			continue;
		APPEND(line, " %.*s=%.0f", (int)engine->name.length,
		       engine->name.start, (double)now.busy);
		if (now.clock)
			APPEND(line, "/%.0f", (double)now.clock);
		if (fdinfo_capacity(engine) != 1)
			APPEND(line, "x%.0f", fdinfo_capacity(engine));
	}
	APPEND(line, " |");
	for (size_t i = 0; i < info.region_count; i++) {
		const struct fdinfo_entry *region = &info.regions[i];

		if (fdinfo_memory(region, MEMORY_RESIDENT) > 0)
			APPEND(line, " %.*s=%.0f", (int)region->name.length,
			       region->name.start,
			       fdinfo_memory(region, MEMORY_RESIDENT));
	}
	return line;
}

static void
captures_parse_to_their_published_values(void)
{
	/* clang-format off */
	static const char *const rows[][2] = {
		{ "i915-no-memory.txt", "7 | render=9288864723 copy=2035071108 video=0x2 video-enhance=0 |" },
		{ "i915-igpu-memory.txt", "39 | render=346249 copy=0 video=0x2 video-enhance=0 | system0=6189056" },
		{ "xe-memory-only.txt", "67 | | gtt=21102592 vram0=417337344" },
		{ "xe-cycles.txt", "3 | rcs=28257900/7655183225 bcs=0/7655183225 vcs=0/7655183225x2 vecs=0/7655183225x2 ccs=0/7655183225x4 | gtt=196608 vram0=24567808" },
		{ "amdgpu-percent.txt", "no client" },
		{ "amdgpu-legacy-memory.txt", "217 | gfx=107322799 | vram=2117632 gtt=8388608" },
		{ "amdgpu-both-memory-keys.txt", "4 | compute=46464671 | gtt=2449408 vram=45633536" },
		{ "amdxdna-idle.txt", "76 | npu-amdxdna=0 |" },
		{ "panfrost-two-engines.txt", "14 | fragment=1846584880 vertex-tiler=71932239 | memory=37371904" },
		{ "msm-time-and-cycles.txt", "7 | gpu=1734371319 |" },
		{ "v3d-no-memory.txt", "44 | bin=1661076898 render=31469427170 tfu=5002964 csd=188038329691 cache_clean=27736024038 |" },
		{ "dmabuf-not-a-client.txt", "no client" },
	};
	/* clang-format on */
	char text[FDINFO_SIZE];

	if (access(captures, F_OK) < 0) {
		skip_reason = "the captures are not part of the project";
		return;
	}
	for (size_t i = 0; i < LENGTH(rows); i++) {
		CHECK_EQ(fs_read(captures, rows[i][0], text, sizeof(text)) > 0,
		         true);
		CHECK_TEXT(summary(text), rows[i][1]);
	}
}

#define CLIENT "drm-driver:\td\ndrm-client-id:\t1\n"

static void
longer_keys_win_over_their_prefixes(void)
{
	CHECK_TEXT(summary(CLIENT
	                   "drm-engine-capacity-vcs:\t2\ndrm-cycles-vcs:\t5\n"
	                   "drm-total-cycles-vcs:\t9\ndrm-total-gtt:\t1 KiB"),
	           "1 | vcs=5/9x2 | gtt=1024");
}

static void
resident_memory_beats_the_old_name_and_the_total(void)
{
	CHECK_TEXT(
		summary(CLIENT
	                "drm-total-a:\t3 MiB\ndrm-memory-a: \t2 KiB\ndrm-resident-a:\t1\n"
	                "drm-total-b:\t3 MiB\ndrm-memory-b: \t2 KiB\n"),
		"1 | | a=1 b=2048");
}

static void
amdxdnas_memory_is_the_sum_of_its_own_keys(void)
{
	CHECK_TEXT(summary(CLIENT
	                   "amdxdna_accel_driver-heap-alloc:\t60 MiB\n"
	                   "amdxdna_accel_driver-internal-alloc:\t64 MiB\n"
	                   "amdxdna_accel_driver-external-alloc:\t10 MiB\n"
	                   "drm-total-memory:\t134 MiB\n"),
	           "1 | | memory=77594624");
}

static void
cycles_count_against_peak_speed_only_as_a_last_resort(void)
{
	CHECK_TEXT(
		summary(CLIENT
	                "drm-cycles-a:\t400\ndrm-maxfreq-a:\t800 MHz\ndrm-cycles-b:\t1\n"
	                "drm-engine-c:\t7 ns\ndrm-cycles-c:\t400\ndrm-maxfreq-c:\t1 Hz\n"
	                "drm-engine-capacity-c:\t0\n"),
		"1 | a=500 c=7 |");
}

static void
a_value_that_cannot_be_read_is_left_out(void)
{
	CHECK_TEXT(
		summary(CLIENT
	                "drm-engine-a:\t-5 ns\ndrm-engine-b:\t5 fortnights\n"
	                "drm-engine-c:\t18446744073709551616 ns\ndrm-engine-d:\n"
	                "drm-total-e:\t18446744073709551615 MiB\nno colon\n"
	                "drm-engine-:\t1 ns\ndrm-engine-f:\t1 ns\r\n"),
		"1 | f=1 |");
	CHECK_TEXT(summary("drm-driver:\td\n"), "no client");
}

static struct counter
total_at(uint64_t busy, uint64_t clock)
{
	return (struct counter){ busy, clock, true };
}

static void
counter_that_steps_back_holds_its_maximum(void)
{
	struct counter last = total_at(900, 1000);

	CHECK_EQ(counter_advance(&last, total_at(400, 2000)), 0);
	CHECK_EQ(counter_advance(&last, total_at(1000, 3000)), 10);
}

static void
counter_that_is_new_or_timeless_starts_afresh(void)
{
	struct counter last = { 0 };

	CHECK_EQ(counter_advance(&last, total_at(100, 2000)), UNKNOWN);
	CHECK_EQ(counter_advance(&last, total_at(400, 3000)), 30);
	CHECK_EQ(counter_advance(&last, total_at(500, 3000)), UNKNOWN);
	CHECK_EQ(counter_advance(&last, total_at(600, 10)), UNKNOWN);
	CHECK_EQ(counter_advance(&last, total_at(650, 110)), 50);
}

int
main(int argc, char **argv)
{
	captures = argc > 1 ? argv[1] : "";
	RUN(captures_parse_to_their_published_values);
	RUN(longer_keys_win_over_their_prefixes);
	RUN(resident_memory_beats_the_old_name_and_the_total);
	RUN(amdxdnas_memory_is_the_sum_of_its_own_keys);
	RUN(cycles_count_against_peak_speed_only_as_a_last_resort);
	RUN(a_value_that_cannot_be_read_is_left_out);
	RUN(counter_that_steps_back_holds_its_maximum);
	RUN(counter_that_is_new_or_timeless_starts_afresh);
	return 0;
}
