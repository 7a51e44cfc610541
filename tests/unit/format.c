/* Formats, rendered for a made-up GPU. */
#include "outputs/format/format.h"
#include "check.h"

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

static void
a_half_is_rounded_up_and_no_zero_is_negative(void)
{
	char text[32];

	PRINT(text, "%.0f %.0f %.1f %.0f %.0f", half_up(0.5), half_up(42.5),
	      half_up(0.15), half_up(-0.2), half_up(0x1p49));
	CHECK_TEXT(text, "1 43 0.2 0 562949953421312");
}

int
main(void)
{
	RUN(placeholders_take_widths_precisions_and_units);
	RUN(malformed_formats_are_refused);
	RUN(the_format_is_markup_and_values_are_text);
	RUN(a_value_takes_its_own_colour_in_each_markup);
	RUN(a_sign_is_markup_only_where_it_starts_a_tag);
	RUN(a_half_is_rounded_up_and_no_zero_is_negative);
	return 0;
}
