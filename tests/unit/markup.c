/*
 * A property: for any process name and format, each output is valid for its
 * bar, and a model of that bar shows just what -o plain prints.
 */
#include <iconv.h>
#include <json.h>
#include <stdlib.h>

#include "outputs/table.h"
#include "check.h"

#define ROUNDS 3000

/* clang-format off */
static const char *const name_parts[] = {
	"<b>", "</b>", "&", "&amp;", "%", "{", "}", "%{F#f00}", "%{A:x:}", "#", "#[", "#{", "#(",
	"\"", "'", "\\", "\\x", "\n", "\033", "\t", "ż", "😀", "\xc5", "\xed\xa0\x80", "\xe2\x80\xa8", "a", " ",
	"<fc=red>", "fc=red>", "/>", "|",
};
static const char *const format_parts[] = {
	"{top}", "{top:.3}", "{top:9}", "{top:-9.5}", "{busy}", "{busy:n}", "{bar:2}", "{? {temp}?}",
	"{?{top}?}", "{?%?}", "{?#?}", "{{", "}}", " ", "é", "\"", "\\ ",
	"&", "{?<?}", "{busy|color}", "{temp|or:&}", "{busy|ramp:a,%|color}", "{busy|graph:2}",
};
/* clang-format on */

static bool
skip(const char **text, const char *prefix)
{
	bool is_there = !strncmp(*text, prefix, strlen(prefix));

	*text += is_there ? strlen(prefix) : 0;
	return is_there;
}

/* Takes one character or tag; true and *shown if it is one that shows. */
static bool
next_shown(const char **text, enum markup markup, char *shown)
{
	static const char *const entities[] = {
		"&&amp;", "<&lt;", ">&gt;", "\"&quot;", "'&#39;", "\\&#92;"
	};
	static const char *const tags[] = {
		"%{O0}",      "%{F#ff5555}",  "%{F-}", "#[fg=#ff5555]",
		"#[default]", "<fc=#ff5555>", "</fc>", "<span color='#ff5555'>",
		"</span>"
	};
	bool is_pango = markup == PANGO || markup == BARE_PANGO;

	*shown = **text;
	for (size_t i = 0; is_pango && i < LENGTH(entities); i++)
		if (skip(text, entities[i] + 1))
			return (*shown = entities[i][0]);
	if ((markup == LEMONBAR && skip(text, "%%")) ||
	    (markup == TMUX && skip(text, "##")) ||
	    (markup == XMOBAR && skip(text, "<raw=1:</>")))
		return true;
	for (size_t i = 0; i < LENGTH(tags); i++)
		if (tags[i][0] == (is_pango || markup == XMOBAR
		                           ? '<'
		                           : tag_sign(markup)) &&
		    skip(text, tags[i]))
			return false;
	/* Anything else that the bar would act on. */
	if ((is_pango && strchr("<&\\", *shown)) ||
	    (markup == TMUX && *shown == '#') ||
	    (markup == XMOBAR && *shown == '<') ||
	    (tag_sign(markup) == '%' && !strncmp(*text, "%{", 2)))
		*shown = '\a';
	++*text;
	return true;
}

static const char *
as_the_bar_shows(const char *text, enum markup markup)
{
	static char shown[4096];
	size_t length = 0;

	while (*text)
		length += next_shown(&text, markup, &shown[length]);
	shown[length] = '\0';
	return shown;
}

static bool
is_one_line_of_utf8(char *line)
{
	static char wide[1 << 16];
	iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
	size_t left = strlen(line), room = sizeof(wide);
	bool has_control = strpbrk(line, "\n\t\033");

	iconv(converter, &line, &left, &(char *){ wide }, &room);
	iconv_close(converter);
	return !left && !has_control;
}

static const char *
member(struct json_object *object, const char *key)
{
	return json_object_get_string(json_object_object_get(object, key));
}

static void
check_line(const struct output *output, char *line, const char *plain)
{
	struct json_object *root = json_tokener_parse(line), *block = root;
	const char *text = line;

	if (output == outputs_find("yambar")) {
		CHECK_EQ(skip(&text, "text|string|") &&
		                 strstr(line, "\nclass|") == strchr(line, '\n'),
		         true);
		*strchr(line, '\n') = '\0';
	}
	CHECK_EQ(is_one_line_of_utf8(line), true);
	if (output == outputs_find("json")) {
		CHECK_EQ(root != NULL, true);
		text = plain;
	} else if (output->render && output->markup) {
		if (output == outputs_find("i3bar"))
			block = json_object_array_get_idx(root, 0);
		text = member(block, "text") ? member(block, "text")
		                             : member(block, "full_text");
	}
	if (output->markup == BARE_PANGO)
		CHECK_EQ(strchr(line, '\\') != NULL, false);
	CHECK_TEXT(as_the_bar_shows(text ? text : "", output->markup), plain);
	json_object_put(root);
}

static void
check_outputs(const char *source, const struct snapshot *snapshot)
{
	static struct text line, plain;
	static struct layout layout;
	static struct style style = { .colors[LEVEL_CRITICAL] = "#ff5555" };
	static void *states[MAX_OUTPUTS];
	const char *names[MAX_OUTPUTS];

	for (size_t i = 0; i < VALUE_COUNT; i++)
		style.limits[i] = (struct limits){ UNKNOWN, i ? UNKNOWN : 90 };
	style.percentage = VALUE_BUSY;
	layout.view.style = &style;
	view_update(&layout.view, snapshot, layout.view.tick_ns + SECOND);
	outputs_names(names);
	for (size_t i = 0; names[i]; i++) {
		const struct output *output = outputs_find(names[i]);

		if (!states[i])
			states[i] = must(calloc(1, output->size + 1));
		CHECK_EQ(format_parse(
				 &layout.formats[MAIN_FORMAT], source,
				 (struct dialect){ .markup = output->markup }),
		         true);
		text_cut(&line, 0);
		if (output->render)
			output->render(states[i], &line, &layout);
		else
			line_render(&line, &layout, COLORED);
		if (i == 0)
			text_update(&plain, &line);
		check_line(output, line.data, text_string(&plain));
		format_finish(&layout.formats[MAIN_FORMAT]);
	}
}

static void
any_name_in_any_format_stays_text_in_every_bar(void)
{
	static struct process process = { .busy = 5 };
	static struct gpu gpu = { .is = { .serial = 1, .may_lead = true },
		                  .value = { 95, [VALUE_TEMP] = UNKNOWN },
		                  .processes = { 1, 1, &process } };
	static const struct snapshot snapshot = { .count = 1,
		                                  .gpus = { &gpu } };

	for (int round = 0; round < ROUNDS && !has_failed; round++) {
		char source[256] = ">", name[16] = "";

		for (unsigned n = random_below(8); n; n--)
			APPEND(source, "%s",
			       format_parts[random_below(
				       LENGTH(format_parts))]);
		for (unsigned n = random_below(8); n; n--)
			APPEND(name, "%s",
			       name_parts[random_below(LENGTH(name_parts))]);
		if (name[0] && !random_below(4))
			name[0] = (char)random_below(256);
		COPY_STRING(process.name, name);
		check_outputs(source, &snapshot);
	}
}

int
main(void)
{
	RUN(any_name_in_any_format_stays_text_in_every_bar);
	return 0;
}
