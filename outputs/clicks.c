/* Clicks from i3bar, swaybar and i3blocks 1.5: one to a line. */
#include <json.h>
#include <string.h>

#include "view.h"

static bool
is_left_click(const char *line)
{
	const char *object = strchr(line, '{');
	struct json_object *click;
	bool is_left;

	/* Without format=json, i3blocks sends the button alone. */
	if (!object)
		return !strcmp(line, "1");
	click = json_tokener_parse(object);
	is_left = json_object_get_int(
			  json_object_object_get(click, "button")) == 1;
	json_object_put(click);
	return is_left;
}

unsigned
clicks_feed(const char *bytes, size_t length)
{
	static struct text line;
	unsigned clicks = 0;

	for (size_t i = 0; i < length; i++) {
		if (bytes[i] == '\n') {
			clicks += is_left_click(text_string(&line));
			text_cut(&line, 0);
		} else if (line.length < MAX_INPUT) {
			text_add(&line, &bytes[i], 1);
		}
	}
	return clicks;
}
