#include <json_visit.h>

#include "outputs/protocol.h"
#include "upstream.h"

#define MAX_HEADER 1024
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* json-c takes numbers that a bar would not, and prints them as they came. */
static int
mend_number(struct json_object *value, int flags, struct json_object *parent,
            const char *key, size_t *index, void *context)
{
	static const char digits[] = "%.15g";

	(void)flags, (void)parent, (void)key, (void)index, (void)context;
	if (!json_object_is_type(value, json_type_double))
		return JSON_C_VISIT_RETURN_CONTINUE;
	json_object_set_serializer(value, json_object_double_to_json_string,
	                           (char *)digits, NULL);
	return isfinite(json_object_get_double(value))
	               ? JSON_C_VISIT_RETURN_CONTINUE
	               : JSON_C_VISIT_RETURN_ERROR;
}

/* NULL if `pending` is no JSON value, or not yet. */
static struct json_object *
parse_pending(struct upstream *up, bool *is_unfinished)
{
	struct json_tokener *tokener = must(json_tokener_new());
	struct json_object *value;
	uint32_t code;

	/* A title cut in mid-character should not cost the other blocks. */
	text_cut(&up->mended, 0);
	for (size_t at = 0; at < up->pending.length;) {
		size_t length = utf8_decode(up->pending.data + at, &code);

		if (length)
			text_add(&up->mended, up->pending.data + at, length);
		else
			text_put(&up->mended, REPLACEMENT);
		at += length ? length : 1;
	}
	value = json_tokener_parse_ex(tokener, text_string(&up->mended),
	                              (int)up->mended.length);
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
show(struct upstream *up, struct json_object *array)
{
	json_object_put(up->blocks);
	up->blocks = array;
	return true;
}

static bool
show_text(struct upstream *up, const char *string)
{
	struct json_object *array = encode_array();

	if (*string)
		encode_text(encode_add(array, NULL, encode_object()),
		            "full_text", string);
	return show(up, array);
}

static void
start_over(struct upstream *up)
{
	text_cut(&up->pending, 0);
	memset(&up->place, 0, sizeof(up->place));
}

/* A malformed array is dropped, and the last good one stays up. */
static bool
finish_array(struct upstream *up)
{
	bool is_unfinished;
	struct json_object *array = parse_pending(up, &is_unfinished);
	bool is_good = json_object_is_type(array, json_type_array);

	start_over(up);
	for (size_t i = 0; is_good && i < json_object_array_length(array); i++)
		is_good = json_object_is_type(
			json_object_array_get_idx(array, i), json_type_object);
	if (is_good)
		return show(up, array);
	json_object_put(array);
	return false;
}

static bool
feed_blocks(struct upstream *up, char c)
{
	if (up->place.in_string) {
		up->place.in_string = up->place.after_backslash || c != '"';
		up->place.after_backslash =
			!up->place.after_backslash && c == '\\';
		if (c == '\n')
			start_over(up);
		else
			text_add(&up->pending, &c, 1);
		return false;
	}
	/* No block is an array: this was the endless one, or a line was cut. */
	if (c == '[' && (up->place.depth == 1 || !up->place.in_line))
		start_over(up);
	up->place.in_line =
		c != '\n' && (up->place.in_line || (c != ',' && c != ' '));
	if (!up->place.depth && c != '[')
		return false;
	text_add(&up->pending, &c, 1);
	up->place.in_string = c == '"';
	up->place.depth += c == '[' || c == '{';
	up->place.depth -= c == ']' || c == '}';
	return !up->place.depth && finish_array(up);
}

static bool
feed_lines(struct upstream *up, char c)
{
	/* An empty line hides the block, as it empties i3bar. */
	bool changed = c == '\n' && show_text(up, text_string(&up->pending));

	/* The lines so far may have been warnings, before a header. */
	if (c == '{' && !up->pending.length)
		up->mode = UNDECIDED;
	if (c == '\n')
		start_over(up);
	else
		text_add(&up->pending, &c, 1);
	return changed;
}

/* A stream that starts with a header is i3bar's; any other is text. */
static bool
feed_start(struct upstream *up, char c)
{
	struct json_object *value = NULL;
	bool may_be_header = true;

	if (!up->pending.length && (c == ' ' || c == '\n'))
		return false;
	if (c == '\n' || c == '}') {
		text_add(&up->pending, &c, 1);
		value = parse_pending(up, &may_be_header);
		text_cut(&up->pending, up->pending.length - 1);
		may_be_header &= up->pending.data[0] == '{';
	}
	if (json_object_get_int(json_object_object_get(value, "version")) > 0) {
		json_object_put(up->header);
		up->header = value;
		up->mode = BLOCKS;
		start_over(up);
		return up->blocks && show_text(up, "");
	}
	json_object_put(value);
	if (!may_be_header) {
		up->mode = LINES;
		return feed_lines(up, c);
	}
	text_add(&up->pending, &c, 1);
	if (!strcmp(up->pending.data, BYTE_ORDER_MARK))
		start_over(up);
	if (up->pending.length > MAX_HEADER)
		up->mode = LINES;
	return false;
}

bool
upstream_feed(struct upstream *up, const char *bytes, size_t length)
{
	static bool (*const feed[])(struct upstream *, char) = { feed_start,
		                                                 feed_lines,
		                                                 feed_blocks };
	bool changed = false;

	if (!length && up->mode != BLOCKS && up->pending.length)
		return feed_lines(up, '\n');
	for (size_t i = 0; i < length; i++) {
		char c = bytes[i];

		if (c == '\n' && up->after_return)
			c = '\0';
		up->after_return = c == '\r';

		if (c == '\r' || c == '\t')
			c = c == '\r' ? '\n' : ' ';
		if (up->is_skipping)
			up->is_skipping = c != '\n';
		else if (c)
			changed |= feed[up->mode](up, c);
		if (up->pending.length > LONGEST_INPUT) {
			changed = show_text(
				up, "gpubar: an input line is over 1 MiB");
			up->is_skipping = c != '\n';
			start_over(up);
		}
	}
	return changed;
}
