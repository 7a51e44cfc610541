/* What the outputs share: the snapshot as it is to be shown. */
#ifndef VIEW_H
#define VIEW_H

#include "output.h"
#include "util.h"

#define MAX_WIDTH 100 /* of a placeholder, so also of the history */
#define MAX_FORMAT 2048
#define MAX_INPUT ((size_t)1 << 20)

struct json_object;

/* A device, and what is remembered of it between samples. */
struct shown {
	const struct gpu *gpu;
	unsigned serial;
	enum level level;
	enum level reached[LIMIT_COUNT];
	int16_t history[MAX_WIDTH]; /* percent, newest last; -1 if unknown */
};

struct format {
	struct token *tokens; /* NULL if the format is not set */
	size_t count;
	enum markup markup;
	unsigned wants;
};

struct view {
	const struct style *style;
	struct format formats[FORMAT_COUNT];
	const struct snapshot *snapshot;
	uint64_t tick_ns;
	bool toggled, npus_lead;
	size_t count, segment_count;
	struct shown *devices[MAX_DEVICES];
	struct shown *lead; /* the busiest, or a stand-in if there is none */
	struct shown *segments[MAX_DEVICES]; /* what the line shows */
	unsigned samples_behind; /* for which the lead has trailed */
};

/* view.c */
void view_update(struct view *view, const struct snapshot *snapshot);
bool view_has_device(const struct view *view);
/* The device's part of the line, in the format for its state; may be empty. */
void view_segment(struct text *text, const struct view *view,
                  const struct shown *shown);
/* The line, or its short form; returns the gravest class in it. */
enum level view_line(struct text *text, const struct view *view, bool narrow);

/* format.c: returns NULL, or what is wrong. The source must outlive it. */
const char *format_parse(struct format *format, const char *source,
                         enum markup markup, bool multiline);

/* placeholder.c */
enum type {
	NUMBER,
	LOAD,
	BYTES,
	DEGREES,
	STRING,
	GRAPH,
	GAUGE
}; /* numbers first */

struct placeholder {
	const char *name;
	enum type type;
	unsigned index; /* enum value, or which string */
	const char *unit;
	unsigned wants;
};

struct token {
	enum { LITERAL, TEXT, TAG, FIELD, GROUP, GROUP_END } kind;
	const char *start;
	size_t length;
	const struct placeholder *placeholder;
	int width, precision; /* 0 and -1 if not given */
	bool bare, fahrenheit;
};

extern const struct placeholder placeholders[]; /* ends with a zeroed row */
void format_render(struct text *text, const struct format *format,
                   const struct shown *shown);
void put_gauge(struct text *text, double percent, size_t width);
/* In MiB or GiB; with negative `decimals`, as many as suit the unit. */
void put_bytes(struct text *text, double bytes, int decimals);

/* tooltip.c: Pango, with newlines */
void tooltip_render(struct text *text, const struct view *view);

/* encode.c: json-c, with failure to allocate as an exit */
struct json_object *encode_object(void);
struct json_object *encode_array(void);
/* Adds to an object, or with a NULL key to an array; returns the value. */
struct json_object *encode_add(struct json_object *parent, const char *key,
                               struct json_object *value);
void encode_string(struct json_object *parent, const char *key,
                   const char *string);
/* Outside text, mended; null if it is empty. */
void encode_text(struct json_object *parent, const char *key,
                 const char *string);
void encode_number(struct json_object *parent, const char *key, double number,
                   int decimals);
/* Adds the value to the line, and frees it. */
void encode_finish(struct text *line, struct json_object *root);

/* One file for each protocol */
void render_json(struct text *line, const struct view *view);
void render_list(struct text *line, const struct view *view);
void render_waybar(struct text *line, const struct view *view);
void render_i3bar(struct text *line, const struct view *view);
void render_i3blocks(struct text *line, const struct view *view);
void render_i3status_rs(struct text *line, const struct view *view);
void i3bar_header(struct text *line, const struct view *view);
bool is_i3blocks_1_5(void);

/* clicks.c: returns how many left clicks the bytes complete */
unsigned clicks_feed(const char *bytes, size_t length);

/* merge.c: each returns whether the upstream blocks have changed */
bool merge_feed(const char *bytes, size_t length);
bool merge_end(void);
/* The upstream's header, or NULL; its blocks, as an array, or NULL. */
struct json_object *merge_header(void);
struct json_object *merge_blocks(void);

#endif
