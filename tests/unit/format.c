/* The parsers and the arithmetic, on values worked out by hand. */
#include <sys/wait.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "backends/proc/fdinfo.h"
#include "backends/proc/name.h"
#include "backends/system/fs.h"
#include "cli/arguments.h"
#include "check.h"

#include "loop/waiter.h"
#include "outputs/format/format.h"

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

static double
interval_ms(const char *text)
{
	uint64_t ns;

	return parse_interval(text, &ns) ? (double)ns / 1e6 : UNKNOWN;
}

static void
intervals_are_read_as_people_type_them(void)
{
	static const char *const halves[] = { "0.5",   "0,5",    ".5",
		                              "500ms", "500 MS", " 0.5 s",
		                              "0.5sec" };
	static const char *const wrong[] = { "",      ".",    "s",   "-1",
		                             "0",     "49ms", "61",  "61m",
		                             "1e3",   "0x10", "nan", "inf",
		                             "1.2.3", "2x" };

	for (size_t i = 0; i < LENGTH(halves); i++)
		CHECK_EQ(interval_ms(halves[i]), 500);
	for (size_t i = 0; i < LENGTH(wrong); i++)
		CHECK_EQ(interval_ms(wrong[i]), UNKNOWN);
	CHECK_EQ(interval_ms("0.05"), 50);
	CHECK_EQ(interval_ms("60"), 60000);
	CHECK_EQ(interval_ms("1m"), 60000);
	CHECK_EQ(interval_ms("1h"), 3600000);
}

static const char *
rendered(const char *source, enum markup markup, const char *name)
{
	static struct text line;
	static struct process process = { .busy = 30.4 };
	static struct gpu gpu = {
		.is = { .serial = 1, .label = "GPU", .may_lead = true },
		.processes = { 1, 1, &process },
		.value = { [VALUE_ENGINE] = UNKNOWN,
		           [VALUE_MEM] = 512 << 20,
		           [VALUE_MEM_TOTAL] = 3 << 29,
		           [VALUE_MEM_PERCENT] = 100 / 3.0,
		           [VALUE_TEMP] = 45,
		           [VALUE_TEMP_LIMIT] = 90,
		           [VALUE_JUNCTION] = 96,
		           [VALUE_JUNCTION_LIMIT] = 110,
		           [VALUE_MEM_TEMP] = 96,
		           [VALUE_MEM_TEMP_LIMIT] = UNKNOWN,
		           [VALUE_POWER] = UNKNOWN,
		           [VALUE_FREQ] = -0.2,
		           [VALUE_FREQ_MAX] = 2340,
		           [VALUE_MEM_FREQ] = 1000,
		           [VALUE_MEM_FREQ_MAX] = UNKNOWN,
		           [VALUE_FAN] = UNKNOWN,
		           [VALUE_FAN_PERCENT] = 35,
		           [VALUE_THROTTLE] = THROTTLE_POWER | THROTTLE_CURRENT,
		           [VALUE_PSTATE] = 8,
		           [VALUE_AWAKE] = 119 },
	};
	static struct style style = { .colors = { [LEVEL_WARNING] = "#aabbcc",
		                                  [LEVEL_CRITICAL] =
		                                          "#ff000080" } };
	static const struct snapshot snapshot = { .count = 1,
		                                  .gpus = { &gpu } };
	static struct view view = { .style = &style };
	static const double loads[] = { 0, 12, 100, 42.16 };
	struct format format;
	bool parses = format_parse(
		&format, source,
		(struct dialect){ markup,
	                          .takes_newlines = markup <= BARE_PANGO });

	for (size_t i = 0; i < VALUE_COUNT; i++)
		style.limits[i] = (struct limits){ UNKNOWN, UNKNOWN };
	for (size_t i = view.count ? LENGTH(loads) : 0; i < LENGTH(loads);
	     i++) {
		gpu.value[VALUE_BUSY] = loads[i];
		view_update(&view, &snapshot, 0);
	}
	COPY_STRING(process.name, name);
	text_cut(&line, 0);
	if (parses)
		format_render(&line, &format, view.lead);
	format_finish(&format);
	return parses ? text_string(&line) : "refused";
}

static void
placeholders_take_widths_precisions_and_units(void)
{
	/* clang-format off */
	static const char *const rows[][2] = {
		{ "{label} {busy}",                 "GPU 42%" },
		{ "[{busy:4}][{busy:-5}]",          "[ 42%][42%  ]" },
		{ "{busy:.1} {busy:3n} {busy:.2n}", "42.2%  42 42.16" },
		{ "{mem} {mem_total} {mem_total:n}", "512MiB 1.5GiB 1536" },
		{ "[{temp:5}] {temp:F} {temp:nF}",  "[ 45°C] 113°F 113" },
		{ "{power} {power:4}|{fan} {freq}", "n/a  n/a|35% 0MHz" },
		{ "[{top:-6}][{top:.2}][{top:3.1}]", "[żółw  ][żó][  ż]" },
		{ "{top_busy} {engine:.1}",         "30% n/a" },
		{ "a{? {power}?}{? {temp}?}",       "a 45°C" },
		{ "{?{temp}{?/{power}?}!?}",        "45°C!" },
		{ "{?{power}{?/{temp}?}?}",         "" },
		{ "{?{?{power}?}{power}?}a{?b?}",   "ab" },
		{ "{{{busy}}} why?",                "{42%} why?" },
		{ "{graph:5} {graph:1} {bar:5}",    " ▁▂█▄ ▄ ██░░░" },
		{ "{throttle} {pstate} {vendor}",   "power,current P8 n/a" },
		{ "{temp_junction} {temp_limit:F}", "96°C 194°F" },
		{ "{mem|GiB} {mem:.2n|gib}",        "0.5GiB 0.50" },
		{ "{mem_total|MiB} {freq_max|GHz}", "1536MiB 2.3GHz" },
		{ "{mem|bar:6} {temp|bar:4}",       "██░░░░ █░░░" },
		{ "{busy|graph:3} {fan | bar:3}",   "▂█▄ █░░" },
		{ "{mem_freq|bar} {mem_freq|graph:2}", "n/a ██" },
		{ "{busy|ramp:a,b,c}{freq|ramp:a,b}", "ba" },
		{ "{mem_pct|ramp:a,b,c}{freq_max|ramp:a,b}", "bb" },
		{ "[{busy:3|ramp:,\\u00e9\\u002c,}]", "[ é,]" },
		{ "{power:n|or:0}{?/{power|or:}!?}", "0/!" },
		{ "{power|ramp:a|or:-}{engine|or:x}", "-x" },
		{ "{temp_mem|color} {top_busy|bar:3}", "96°C █░░" },
		{ "{temp|steps:cool,45,warm,80,hot}", "warm" },
		{ "{temp|steps:a,46,b}{temp|steps:a}", "aa" },
		{ "{busy|steps:,1,a,42%,b,42.5,c}", "b" },
		{ "{temp:F|steps:a, 113 °F,b,114,c}", "b" },
		{ "{temp|steps:a,45C,b}{power|steps:a,1,b}", "bn/a" },
		{ "{mem|steps:a,512,b,1GiB,c}{mem|steps:a,0.5,b|GiB}", "bb" },
		{ "{busy:03} {busy:05} {busy:04n}", "42% 0042% 0042" },
		{ "{temp:06} {power:04} [{busy:-05}]", "0045°C  n/a [42%  ]" },
		{ "{awake} {awake:n} {awake:.1}",   "1m 119 2.0m" },
		{ "\\U000f08ae1\\Uf08ae \\Users",   "\U000f08ae1\U000f08ae \\Users" },
		{ "a\\n\\t\\u007b\\ud83d\\ude00",   "a\n\t{😀" },
		{ "C:\\users \\ \\u12",             "C:\\users \\ \\u12" },
	};
	/* clang-format on */

	for (size_t i = 0; i < LENGTH(rows); i++)
		CHECK_TEXT(rendered(rows[i][0], PLAIN, "żółw"), rows[i][1]);
}

static void
malformed_formats_are_refused(void)
{
	static const char *const wrong[] = { "{",
		                             "}",
		                             "{}",
		                             "{bus}",
		                             "{busy",
		                             "{? a",
		                             "?}",
		                             "{busy:x}",
		                             "{busy:F}",
		                             "{top:n}",
		                             "{busy:101}",
		                             "{busy:.7}",
		                             "{busy:.}",
		                             "{bar:.1}",
		                             "\xff",
		                             "a\nb",
		                             "{busy|}",
		                             "{busy|colr}",
		                             "{busy|bar:0}",
		                             "{busy|bar:101}",
		                             "{busy|bar:x}",
		                             "{busy|ramp}",
		                             "{busy|ramp:}",
		                             "{busy|or}",
		                             "{busy|GiB}",
		                             "{mem|MHz}",
		                             "{top|color}",
		                             "{busy|color:red}",
		                             "{busy|bar|graph}",
		                             "{bar|graph}",
		                             "{engines}",
		                             "\\u0000",
		                             "\\u001b",
		                             "\\ud83d",
		                             "{busy|or:\\u0007}" };

	for (size_t i = 0; i < LENGTH(wrong); i++)
		CHECK_TEXT(rendered(wrong[i], PLAIN, ""), "refused");
}

static void
the_format_is_markup_and_values_are_text(void)
{
	CHECK_TEXT(rendered("<b>{top}</b>", PANGO, "<b>&\"'\\x"),
	           "<b>&lt;b&gt;&amp;&quot;&#39;&#92;x</b>");
	CHECK_TEXT(rendered("<span color=\"red\">\"</span>", BARE_PANGO, ""),
	           "<span color='red'>&quot;</span>");
	CHECK_TEXT(rendered("%{F#0f0}{top}", POLYBAR, "%{A:x:}"),
	           "%{F#0f0}%%{O0}{A:x:}");
	CHECK_TEXT(rendered("{busy}{top}", POLYBAR, "{A:x:}"),
	           "42%%{O0}{A:x:}");
	CHECK_TEXT(rendered("{busy}%{F-}{busy:n}%", LEMONBAR, ""),
	           "42%%%{F-}42%%");
	CHECK_TEXT(rendered("#[bold]#{pid}{top}", TMUX, "#[x]"),
	           "#[bold]#{pid}##[x]");
	CHECK_TEXT(rendered("{top}", PLAIN, "a\n\033\xc5"),
	           "a" REPLACEMENT REPLACEMENT REPLACEMENT);
}

static void
a_program_goes_by_the_name_that_people_know(void)
{
	/* The command line, with | for each NUL; the file; the name. */
	static const char *const cases[][3] = {
		{ "Z:\\games\\Cyberpunk 2077\\Cyberpunk2077.exe|-skip|", "",
		  "Cyberpunk2077.exe" },
		{ "/usr/bin/wine64-preloader|/usr/bin/wine64|C:\\a.exe|", "",
		  "a.exe" },
		{ "Z:\\games\\Saga -HD Edition-\\Saga Final.exe|", "",
		  "Saga Final.exe" },
		{ "Z:\\node runner\\Act: One\\A -B.EXE -dx11 c.exe|", "",
		  "A -B.EXE" },
		{ "/games/Life: Two -HD-/run|", "/games/Life: Two -HD-/run",
		  "run" },
		{ "./cs2|-vulkan|", "", "cs2" },
		{ "/usr/bin/python3.12|-W|ignore|-u|train.py|x|", "",
		  "train.py" },
		{ "python3|-m|vllm.entrypoints|--port|1|", "",
		  "vllm.entrypoints" },
		{ "python3|-c|import torch|", "", "python3" },
		{ "python3|", "", "python3" },
		{ "python3 /opt/comfy/main.py --listen", "", "main.py" },
		{ "python|/opt/tool/__main__.py|", "", "tool" },
		{ "java|-Xmx4G|-cp|a.jar:b.jar|-jar|/x/server.jar|", "",
		  "server.jar" },
		{ "bun|run|app.ts|", "", "app.ts" },
		{ "/usr/lib/electron32/electron|/opt/notes/resources/app.asar|",
		  "", "notes" },
		{ "/lib64/ld-linux-x86-64.so.2|--library-path|/l|/app/gimp|",
		  "", "gimp" },
		{ "box64|wine|game.exe|", "", "game.exe" },
		{ "/nix/store/x/bin/.Hyprland-wrapped|", "", "Hyprland" },
		{ "/nix/store/x/bin/.obs-wrapped_|", "", "obs" },
		{ "/gnu/store/x/bin/.mpv-real|", "", "mpv" },
		{ "/usr/lib/firefox/firefox-bin|-contentproc|", "", "firefox" },
		{ "soffice.bin|", "", "soffice" },
		{ "my-binary|", "", "my-binary" },
		{ "/opt/google/chrome/chrome --type=gpu-process --dir=/tmp/x|||",
		  "", "chrome" },
		{ "/proc/self/exe|--type=gpu-process|",
		  "/opt/code/code (deleted)", "code" },
		{ "/tmp/.mount_x/AppRun|", "/tmp/.mount_x/usr/bin/krita",
		  "krita" },
		{ "postgres: main/db idle|", "", "postgres" },
		{ "VLLM::EngineCore|||", "", "VLLM::EngineCore" },
		{ "/games/Half - Life/hl2 linux|", "", "hl2 linux" },
		{ "", "/games/cs2", "cs2" },
		{ "", "", "" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		char words[256], name[PROGRAM_SIZE];

		COPY_STRING(words, cases[i][0]);
		for (char *at = words; (at = strchr(at, '|'));)
			*at++ = '\0';
		program_name(name, words, strlen(cases[i][0]), cases[i][1]);
		CHECK_TEXT(name, cases[i][2]);
	}
}

static void
a_value_takes_its_own_colour_in_each_markup(void)
{
	static const char source[] =
		"{temp|color}{temp_junction:n|color}{temp_mem|ramp:x|color}";

	CHECK_TEXT(
		rendered(source, PANGO, ""),
		"45°C<span color='#aabbcc'>96</span><span color='#ff000080'>x</span>");
	CHECK_TEXT(rendered(source, POLYBAR, ""),
	           "45°C%{F#aabbcc}96%{F-}%{F#80ff0000}x%{F-}");
	CHECK_TEXT(rendered(source, TMUX, ""),
	           "45°C#[fg=#aabbcc]96#[default]#[fg=#ff0000]x#[default]");
	CHECK_TEXT(rendered(source, XMOBAR, ""),
	           "45°C<fc=#aabbcc>96</fc><fc=#ff0000>x</fc>");
}

static void
a_sign_is_markup_only_where_it_starts_a_tag(void)
{
	CHECK_TEXT(rendered("{busy:n}%{? {temp}?}", POLYBAR, ""), "42% 45°C");
	CHECK_TEXT(rendered("{busy:n}%{temp}", LEMONBAR, ""), "42%%45°C");
	CHECK_TEXT(rendered("#{?a,#{b},c}#{top}", TMUX, "x"),
	           "#{?a,#{b},c}##x");
	CHECK_TEXT(rendered("{busy|ramp:%{F#f00}a,%{F#0f0}b,c}", POLYBAR, ""),
	           "%{F#0f0}b");
	CHECK_TEXT(
		rendered("R&D <5 <none> &amp;&#xe9; <span a='{busy:n}'></span>",
	                 PANGO, ""),
		"R&amp;D &lt;5 &lt;none> &amp;&#xe9; <span a='42'></span>");
	CHECK_TEXT(
		rendered("&#;&#x;&#0;&#1a;&#xd800;&#x110000;&#65;", PANGO, ""),
		"&amp;#;&amp;#x;&amp;#0;&amp;#1a;&amp;#xd800;&amp;#x110000;&#65;");
	CHECK_TEXT(rendered("<b>{top}", PANGO, "<"), "&lt;b>&lt;");
	CHECK_TEXT(rendered("<b><i>a</b></i>", PANGO, ""),
	           "&lt;b>&lt;i>a&lt;/b>&lt;/i>");
	CHECK_TEXT(rendered("{?<b>{top}?}a</b>", PANGO, ""), "a&lt;/b>");
	CHECK_TEXT(rendered("a <b c", PANGO, ""), "a &lt;b c");
	CHECK_TEXT(rendered("{busy|ramp:<b><i>,<b><i/>}a</b >", PANGO, ""),
	           "&lt;b>&lt;i>a&lt;/b >");
	CHECK_TEXT(rendered("{busy|ramp:<b><i/>}a</b >", PANGO, ""),
	           "<b><i/>a</b >");
	CHECK_TEXT(rendered("<fc=red><{top}", XMOBAR, "fc=a><b"),
	           "<fc=red><raw=1:</>fc=a><raw=1:</>b");
	CHECK_TEXT(rendered("a\\nb", BARE_PANGO, ""), "a&#10;b");
	CHECK_TEXT(rendered("a\\nb", POLYBAR, ""), "refused");
}

/* Every line goes out through this function, that of --poll too. */
static void
a_full_pipe_that_does_not_block_loses_nothing(void)
{
	int ends[2], saved = dup(STDOUT_FILENO), status;
	struct text text = { 0 };
	size_t length = 300000;
	char bytes[999];

	CHECK_EQ(pipe(ends), 0);
	if (!fork()) {
		close(ends[1]);
		for (ssize_t got;
		     (got = read(ends[0], bytes, sizeof(bytes))) > 0;)
			length -= (size_t)got;
		_exit(length != 0);
	}
	text_repeat(&text, "x", length);
	fflush(stdout);
	dup2(ends[1], STDOUT_FILENO);
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
	waiter_write(&(struct waiter){ 0 }, &text);
	dup2(saved, STDOUT_FILENO);
	close(ends[1]);
	wait(&status);
	CHECK_EQ(status, 0);
	free(text.data);
}

static void
a_half_is_rounded_up_and_no_zero_is_negative(void)
{
	char text[32];

	PRINT(text, "%.0f %.0f %.1f %.0f %.0f", half_up(0.5), half_up(42.5),
	      half_up(0.15), half_up(-0.2), half_up(0x1p49));
	CHECK_TEXT(text, "1 43 0.2 0 562949953421312");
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
	RUN(intervals_are_read_as_people_type_them);
	RUN(placeholders_take_widths_precisions_and_units);
	RUN(malformed_formats_are_refused);
	RUN(the_format_is_markup_and_values_are_text);
	RUN(a_full_pipe_that_does_not_block_loses_nothing);
	RUN(a_half_is_rounded_up_and_no_zero_is_negative);
	RUN(a_program_goes_by_the_name_that_people_know);
	RUN(a_value_takes_its_own_colour_in_each_markup);
	RUN(a_sign_is_markup_only_where_it_starts_a_tag);
	return 0;
}
