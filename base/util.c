#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util.h"

void
complain(const char *format, ...)
{
	va_list arguments;
	char line[1200];

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	/* An argument that is quoted back must not start a second line. */
	for (char *c = line; *c; c++)
		if ((unsigned char)*c < ' ')
			*c = '?';
	fprintf(stderr, "gpubar: %s\n", line);
}

void *
must(void *allocated)
{
	if (!allocated)
		die("out of memory");
	return allocated;
}

void *
reserve(void *array, size_t *room, size_t count, size_t item_size)
{
	if (count <= *room)
		return array;
	*room = count + count / 2;
	return must(reallocarray(array, *room, item_size));
}

void
copy_string(char *to, size_t size, const char *from)
{
	size_t length = strnlen(from, size - 1);

	memcpy(to, from, length);
	to[length] = '\0';
}

void
print_at(char *to, size_t size, size_t at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(to + at, size - at, format, arguments);
	va_end(arguments);
}

/* fdinfo is mostly numbers, and with strtoull a tick misses its cost bound. */
bool
parse_u64(const char **text, uint64_t *number)
{
	const char *start = *text, *c = start;
	uint64_t sum = 0;

	for (; *c >= '0' && *c <= '9'; c++)
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *c - '0', &sum))
			return false;
	*number = sum;
	*text = c;
	return c != start;
}

const char *
last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

uint64_t
clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now) < 0)
		return 0;
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

bool
retry_due(struct retry *retry, uint64_t now_ns, uint64_t longest_ns)
{
	if (now_ns < retry->due_ns)
		return false;
	retry->pause_ns = retry->pause_ns ? 8 * retry->pause_ns : 200 * MS;
	retry->pause_ns = sooner(retry->pause_ns, longest_ns);
	retry->due_ns = now_ns + retry->pause_ns;
	return true;
}

double
parse_integer(const char *text)
{
	long long number;
	char *end;

	errno = 0;
	number = strtoll(text, &end, 0);
	return errno || end == text ? UNKNOWN : (double)number;
}

char *
trim(char *text)
{
	size_t length;

	text += strspn(text, " \t\r\n");
	for (length = strlen(text);
	     length && strchr(" \t\r\n", text[length - 1]);)
		text[--length] = '\0';
	return text;
}
