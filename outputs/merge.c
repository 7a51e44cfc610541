/*
 * --merge: another program's i3bar stream, or its lines of plain text.
 * Producers differ in where they put commas and newlines, so this follows
 * brackets and strings. Only what json-c has parsed is ever passed on.
 */
#include <json.h>
#include <json_visit.h>
#include <string.h>

#include "view.h"

#define MAX_HEADER 1024
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static enum { UNDECIDED, LINES, BLOCKS } mode;
static struct text pending;
static struct json_object *header, *blocks;
static struct {
	size_t depth;
	bool in_string, after_backslash, in_line;
} place;

struct json_object *
merge_header(void)
{
	return header;
}

struct json_object *
merge_blocks(void)
{
	return blocks;
}

/* json-c takes numbers that a bar would not, and prints them as they came. */
static int
mend_number(struct json_object *value, int flags, struct json_object *parent,
            const char *key, size_t *index, void *context)
{
	static char digits[] = "%.15g";

	(void)flags, (void)parent, (void)key, (void)index, (void)context;
	if (!json_object_is_type(value, json_type_double))
		return JSON_C_VISIT_RETURN_CONTINUE;
	json_object_set_serializer(value, json_object_double_to_json_string,
	                           digits, NULL);
	return isfinite(json_object_get_double(value))
	               ? JSON_C_VISIT_RETURN_CONTINUE
	               : JSON_C_VISIT_RETURN_ERROR;
}

/* NULL if `pending` is no JSON value, or not yet. */
static struct json_object *
parse_pending(bool *is_unfinished)
{
	static struct text mended;
	struct json_tokener *tokener = must(json_tokener_new());
	struct json_object *value;
	uint32_t code;

	/* A title cut in mid-character should not cost the other blocks. */
	text_cut(&mended, 0);
	for (size_t at = 0; at < pending.length;) {
		size_t length = utf8_decode(pending.data + at, &code);

		if (length)
			text_add(&mended, pending.data + at, length);
		else
			text_put(&mended, REPLACEMENT);
		at += length ? length : 1;
	}
	value = json_tokener_parse_ex(tokener, text_string(&mended),
	                              (int)mended.length);
	*is_unfinished =
		json_tokener_get_error(tokener) == json_tokener_continue;
	json_tokener_free(tokener);
	if (value && json_c_visit(value, 0, mend_number, NULL) < 0) {
		json_object_put(value);
		return NULL;
	}
	return value;
}

static bool
show(struct json_object *array)
{
	json_object_put(blocks);
	blocks = array;
	return true;
}

static bool
show_text(const char *string)
{
	struct json_object *array = encode_array();

	if (*string)
		encode_text(encode_add(array, NULL, encode_object()),
		            "full_text", string);
	return show(array);
}

static void
start_over(void)
{
	text_cut(&pending, 0);
	memset(&place, 0, sizeof(place));
}

/* A malformed array is dropped, and the last good one stays up. */
static bool
finish_array(void)
{
	bool is_unfinished;
	struct json_object *array = parse_pending(&is_unfinished);
	bool is_good = json_object_is_type(array, json_type_array);

	start_over();
	for (size_t i = 0; is_good && i < json_object_array_length(array); i++)
		is_good = json_object_is_type(
			json_object_array_get_idx(array, i), json_type_object);
	if (is_good)
		return show(array);
	json_object_put(array);
	return false;
}

static bool
feed_blocks(char c)
{
	if (place.in_string) {
		place.in_string = place.after_backslash || c != '"';
		place.after_backslash = !place.after_backslash && c == '\\';
		if (c == '\n')
			start_over();
		else
			text_add(&pending, &c, 1);
		return false;
	}
	/* No block is an array: this was the endless one, or a line was cut. */
	if (c == '[' && (place.depth == 1 || !place.in_line))
		start_over();
	place.in_line = c != '\n' && (place.in_line || (c != ',' && c != ' '));
	if (!place.depth && c != '[')
		return false;
	text_add(&pending, &c, 1);
	place.in_string = c == '"';
	place.depth += c == '[' || c == '{';
	place.depth -= c == ']' || c == '}';
	return !place.depth && finish_array();
}

static bool
feed_lines(char c)
{
	bool changed = c == '\n' && show_text(text_string(&pending));

	if (c == '\n')
		start_over();
	else
		text_add(&pending, &c, 1);
	return changed;
}

/* A stream that starts with a header is i3bar's; any other is text. */
static bool
feed_start(char c)
{
	struct json_object *value = NULL;
	bool may_be_header = true;

	if (!pending.length && (c == ' ' || c == '\n'))
		return false;
	if (c == '\n' || c == '}') {
		text_add(&pending, &c, 1);
		value = parse_pending(&may_be_header);
		text_cut(&pending, pending.length - 1);
		may_be_header &= pending.data[0] == '{';
	}
	if (json_object_get_int(json_object_object_get(value, "version")) > 0) {
		json_object_put(header);
		header = value;
		mode = BLOCKS;
		start_over();
		return false;
	}
	json_object_put(value);
	if (!may_be_header) {
		mode = LINES;
		return feed_lines(c);
	}
	text_add(&pending, &c, 1);
	if (!strcmp(pending.data, BYTE_ORDER_MARK))
		start_over();
	if (pending.length > MAX_HEADER)
		mode = LINES;
	return false;
}

bool
merge_feed(const char *bytes, size_t length)
{
	static bool (*const feed[])(char) = { feed_start, feed_lines,
		                              feed_blocks };
	static bool is_skipping;
	bool changed = false;

	for (size_t i = 0; i < length; i++) {
		if (is_skipping)
			is_skipping = bytes[i] != '\n';
		else if (bytes[i] == '\t')
			changed |= feed[mode](' ');
		else if (bytes[i] && bytes[i] != '\r')
			changed |= feed[mode](bytes[i]);
		if (pending.length > MAX_INPUT) {
			changed = show_text(
				"gpubar: an input line is over 1 MiB");
			is_skipping = bytes[i] != '\n';
			start_over();
		}
	}
	return changed;
}

bool
merge_end(void)
{
	bool changed = mode != BLOCKS && pending.length && feed_lines('\n');

	start_over();
	mode = UNDECIDED;
	return changed;
}
