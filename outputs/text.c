#include <wchar.h>

#include "text.h"

const char *
text_string(const struct text *text)
{
	return text->data ? text->data : "";
}

void
text_cut(struct text *text, size_t length)
{
	text->length = length;
	if (text->data)
		text->data[length] = '\0';
}

void
text_repeat(struct text *text, const char *string, size_t times)
{
	size_t length = strlen(string), total = times * length;
	char *start = text_extend(text, total);

	if (length == 1) {
		memset(start, *string, total);
		return;
	}
	/* Doubling what is there takes fewer copies than one for each time. */
	for (size_t done = 0; done < total; done += length, length = done)
		memcpy(start + done, done ? start : string,
		       length < total - done ? length : total - done);
}

void
text_pad(struct text *text, size_t columns, size_t used)
{
	text_repeat(text, " ", used < columns ? columns - used : 0);
}

const char *
spell_number(char room[static NUMBER_ROOM], double number, int decimals)
{
	char *first = room + NUMBER_ROOM - 1;
	double scaled = number < 0 ? -number : number;
	uint64_t whole;

	for (int i = 0; i < decimals; i++)
		scaled *= 10;
	whole = (uint64_t)at_most(1e19, scaled + 0.5);
	*first = '\0';
	for (uint64_t rest = whole, place = 0;
	     rest || place <= (uint64_t)decimals; place++, rest /= 10) {
		if (decimals && place == (uint64_t)decimals)
			*--first = '.';
		*--first = (char)('0' + rest % 10);
	}
	if (number < 0 && whole)
		*--first = '-';
	return first;
}

void
text_number(struct text *text, double number, int decimals)
{
	char room[NUMBER_ROOM];

	text_put(text, spell_number(room, number, decimals));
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

size_t
code_columns(uint32_t code)
{
	int columns = code < 0x300 ? 1 : wcwidth((wchar_t)code);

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

size_t
utf8_decode(const char *string, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)string;
	size_t length = 2 + (size_t)(*bytes >= 0xe0) + (size_t)(*bytes >= 0xf0);

	*code = *bytes;
	if (*bytes < 0x80)
		return 1;
	if (*bytes < 0xc0 || *bytes > 0xf4)
		return 0;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3fU);
	}
	if (*code < least[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}
