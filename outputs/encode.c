#include <errno.h>

#include "encode.h"
#include "markup.h"

struct json_object *
encode_add(struct json_object *parent, const char *key,
           struct json_object *value)
{
	if ((key ? json_object_object_add(parent, key, value)
	         : json_object_array_add(parent, value)) < 0)
		die("out of memory");
	return value;
}

void
encode_string(struct json_object *parent, const char *key, const char *string)
{
	encode_add(parent, key,
	           string ? must(json_object_new_string(string)) : NULL);
}

void
encode_text(struct json_object *parent, const char *key, const char *string)
{
	struct text mended = { 0 };

	escape_text(&mended, PLAIN, string);
	encode_string(parent, key, mended.length ? mended.data : NULL);
	free(mended.data);
}

void
encode_number(struct json_object *parent, const char *key, double number,
              int decimals)
{
	char digits[32];

	PRINT(digits, "%.*f", decimals, half_up(number));
	encode_add(parent, key,
	           isnan(number)
	                   ? NULL
	                   : must(json_object_new_double_s(number, digits)));
}

void
encode_finish(struct text *line, struct json_object *root)
{
	const char *json;

	/* Out of memory, json-c drops part of the text; only errno tells. */
	errno = 0;
	json = json_object_to_json_string_ext(
		root, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
	if (!json || errno == ENOMEM)
		die("out of memory");
	text_put(line, json);
	json_object_put(root);
}
