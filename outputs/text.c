#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>

#include "text.h"

const char *
text_string(const struct text *text)
{
	return text->data ? text->data : "";
}

void
text_cut(struct text *text, size_t length)
{
	if (length >= text->room)
		text->data = reserve(text->data, &text->room, length + 1, 1);
	text->data[text->length = length] = '\0';
}

void
text_add(struct text *text, const char *bytes, size_t length)
{
	text_cut(text, text->length + length);
	memcpy(text->data + text->length - length, bytes, length);
}

void
text_put(struct text *text, const char *string)
{
	text_add(text, string, strlen(string));
}

void
text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;
	char *printed;

	va_start(arguments, format);
	if (vasprintf(&printed, format, arguments) < 0)
		die("out of memory");
	va_end(arguments);
	text_put(text, printed);
	free(printed);
}

void
text_repeat(struct text *text, const char *string, size_t times)
{
	size_t length = strlen(string), at = text->length;

	text_cut(text, at + times * length);
	for (; at < text->length; at += length)
		memcpy(text->data + at, string, length);
}

bool
text_update(struct text *kept, const struct text *text)
{
	if (!strcmp(text_string(kept), text_string(text)))
		return false;
	text_cut(kept, 0);
	text_put(kept, text_string(text));
	return true;
}

/*
 * Converts one character, and returns the length of its UTF-8. This is iconv
 * and not mbrtowc, since a small system may have no locale with UTF-8.
 */
static size_t
convert(bool decodes, char *bytes, size_t length, uint32_t *code)
{
	static iconv_t converters[2];
	static const char *const names[] = { "UTF-8", "WCHAR_T" };
	char *ends[] = { bytes, (char *)code };
	size_t left[] = { length, sizeof(*code) };

	if (!converters[decodes] &&
	    (intptr_t)(converters[decodes] = iconv_open(names[decodes],
	                                                names[!decodes])) == -1)
		die("libc cannot convert UTF-8");
	iconv(converters[decodes], &ends[!decodes], &left[!decodes],
	      &ends[decodes], &left[decodes]);
	return left[1] || *code > LAST_CODE ? 0 : length - left[0];
}

size_t
utf8_decode(const char *string, uint32_t *code)
{
	*code = (unsigned char)*string;
	return *code < 0x80 ? 1
	                    : convert(true, (char *)string, strnlen(string, 4),
	                              code);
}

size_t
utf8_encode(char *to, uint32_t code)
{
	return convert(false, to, 4, &code);
}

/* Without a UTF-8 locale, every character counts as one column. */
size_t
code_columns(uint32_t code)
{
	int columns = code < 0x80 ? 1 : wcwidth((wchar_t)code);

	return columns < 0 ? 1 : (size_t)columns;
}

size_t
utf8_columns(const char *string)
{
	size_t columns = 0;

	while (*string) {
		uint32_t code;
		size_t length = utf8_decode(string, &code);

		columns += length ? code_columns(code) : 1;
		string += length ? length : 1;
	}
	return columns;
}

void
text_put_mended(struct text *text, const char *string)
{
	for (size_t length; *string; string += length ? length : 1) {
		if ((length = utf8_decode(string, &(uint32_t){ 0 })))
			text_add(text, string, length);
		else
			text_put(text, REPLACEMENT);
	}
}
