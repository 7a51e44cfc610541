#include <json_visit.h>

#include "outputs/protocol.h"
#include "upstream.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* json-c would pass on numbers that a bar refuses: reprint or reject them. */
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

static bool
are_blocks(struct json_object *array)
{
	for (size_t i = 0; i < json_object_array_length(array); i++)
		if (!json_object_is_type(json_object_array_get_idx(array, i),
		                         json_type_object))
			return false;
	return json_c_visit(array, 0, mend_number, NULL) == 0;
}

static bool
show(struct upstream *up, struct json_object *array)
{
	json_object_put(up->blocks);
	up->blocks = array;
	return true;
}

/* An empty line hides the block, as it empties i3bar. */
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
stop_parsing(struct upstream *up)
{
	if (up->tokener)
		json_tokener_free(up->tokener);
	up->tokener = NULL;
}

static void
start_parsing(struct upstream *up)
{
	stop_parsing(up);
	up->tokener = must(json_tokener_new());
	text_cut(&up->pending, 0);
}

/*
 * Feeds json-c one byte. Returns the value that the byte completes, or NULL.
 * Parsing stops after a whole value, and after a mistake.
 */
static struct json_object *
parse(struct upstream *up, char c)
{
	struct json_object *value;

	text_add(&up->pending, &c, c != '\n');
	if (!up->tokener)
		return NULL;
	value = json_tokener_parse_ex(up->tokener, &c, 1);
	if (json_tokener_get_error(up->tokener) != json_tokener_continue)
		stop_parsing(up);
	return value;
}

/* A malformed line is dropped, and the last good one stays up. */
static bool
feed_blocks(struct upstream *up, char c)
{
	/* No block is an array, so a [ at the start of a line is an update. */
	bool starts = c == '[' && (!up->tokener || !up->is_in_line);
	struct json_object *array;

	if (starts)
		start_parsing(up);
	up->is_in_line = !starts && c != '\n' &&
	                 (up->is_in_line || (c != ',' && c != ' '));
	if (!up->tokener)
		return false;
	if ((array = parse(up, c)) && are_blocks(array))
		return show(up, array);
	json_object_put(array);
	up->is_skipping = !up->tokener && up->is_in_line;
	return false;
}

/* Any line may turn out to be a header, since warnings can come before one. */
static bool
feed_text(struct upstream *up, char c)
{
	const char *line = text_string(&up->pending);
	struct json_object *value;

	if (c == '{' && !line[strspn(line, " ")])
		start_parsing(up);
	value = parse(up, c);
	if (json_object_get_int(json_object_object_get(value, "version")) > 0) {
		up->header = value;
		return up->blocks && show_text(up, "");
	}
	json_object_put(value);
	if (!strcmp(up->pending.data, BYTE_ORDER_MARK))
		text_cut(&up->pending, 0);
	if (c != '\n' || up->tokener || !(up->blocks || up->pending.length))
		return false;
	show_text(up, up->pending.data);
	text_cut(&up->pending, 0);
	return true;
}

bool
upstream_feed(struct upstream *up, const char *bytes, size_t length)
{
	bool changed = false;

	if (!length) {
		stop_parsing(up);
		return !up->header && up->pending.length && feed_text(up, '\n');
	}
	for (size_t i = 0; i < length; i++) {
		char c = bytes[i];

		if (c == '\n' && up->after_return)
			c = '\0';
		up->after_return = c == '\r';
		if (c == '\r' || c == '\t')
			c = c == '\r' ? '\n' : ' ';
		if (up->is_skipping)
			up->is_in_line = up->is_skipping = c != '\n';
		else if (c)
			changed |=
				(up->header ? feed_blocks : feed_text)(up, c);
		if (up->pending.length > LONGEST_INPUT) {
			changed = show_text(
				up, "gpubar: an input line is over 1 MiB");
			up->is_skipping = true;
			stop_parsing(up);
			text_cut(&up->pending, 0);
		}
	}
	return changed;
}
