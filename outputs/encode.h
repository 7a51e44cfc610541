/* Building JSON with json-c. A failure to allocate is an exit. */
#pragma once

#include <json.h>

#include "text.h"

#define encode_object() must(json_object_new_object())
#define encode_array() must(json_object_new_array())
#define encode_bool(parent, key, truth)                                        \
	encode_add(parent, key, must(json_object_new_boolean(truth)))

/* Adds to an object, or with a NULL key to an array; returns the value. */
struct json_object *encode_add(struct json_object *parent, const char *key,
                               struct json_object *value);
void encode_string(struct json_object *parent, const char *key,
                   const char *string);
/* Adds a string, with bad UTF-8 and control characters replaced; "" is null. */
void encode_text(struct json_object *parent, const char *key,
                 const char *string);
void encode_number(struct json_object *parent, const char *key, double number,
                   int decimals);
/* Adds the value to the line, and frees it. */
void encode_finish(struct text *line, struct json_object *root);
