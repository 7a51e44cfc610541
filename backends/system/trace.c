#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "trace.h"

/* A static variable, since every read would have to carry it otherwise. */
static struct {
	FILE *log;
	const char *proc;
	char *records;
	size_t length, count, room;
	struct known {
		char *path, *text; /* a device's folder has no text */
	} * known;
	const char *last_text;
} trace;

void
trace_start(const char *proc)
{
	trace.proc = proc;
	trace.log = must(open_memstream(&trace.records, &trace.length));
}

bool
trace_is_on(void)
{
	return trace.log;
}

const char *
trace_folder(const char *dir)
{
	if (!trace.log)
		return NULL;
	if (!strcmp(dir, trace.proc))
		return "/proc";
	return !strncmp(dir, "/sys/", strlen("/sys/")) ||
	                       !strcmp(dir, "/dev") ||
	                       !strcmp(dir, "/proc/sys/kernel")
	               ? dir
	               : NULL;
}

char *
trace_take(void)
{
	char *records;

	if (!trace.log)
		return NULL;
	fclose(trace.log);
	records = must(trace.records);
	trace_start(trace.proc);
	return records;
}

static struct known *
find(const char *path)
{
	for (size_t i = 0; i < trace.count; i++)
		if (!strcmp(trace.known[i].path, path))
			return &trace.known[i];
	trace.known = reserve(trace.known, &trace.room, trace.count + 1,
	                      sizeof(*trace.known));
	trace.known[trace.count] = (struct known){ must(strdup(path)), NULL };
	return &trace.known[trace.count++];
}

/*
 * Starts a record. A device's path is written without the bridges above it,
 * which tell nothing, and under Hyper-V are UUIDs.
 */
static void
start_record(uint64_t at_ns, const char *kind, const char *path)
{
	const char *above = "";

	for (size_t i = 0; i < trace.count && !*above; i++) {
		const char *dir = trace.known[i].path;

		if (!trace.known[i].text && !strncmp(path, dir, strlen(dir))) {
			above = "/sys/devices/";
			path += last_part(dir) - dir;
		}
	}
	fprintf(trace.log, "%" PRIu64 ".%09" PRIu64 " %s %s%s", at_ns / SECOND,
	        at_ns % SECOND, kind, above, path);
}

void
trace_wake(uint64_t now_ns, const char *cause)
{
	if (!trace.log)
		return;
	start_record(now_ns, "wake", cause);
	fputc('\n', trace.log);
}

void
trace_note(const char *kind, const char *path, const char *format, ...)
{
	va_list arguments;

	if (!trace.log)
		return;
	start_record(clock_ns(CLOCK_MONOTONIC), kind, path);
	va_start(arguments, format);
	vfprintf(trace.log, format, arguments);
	va_end(arguments);
	fputc('\n', trace.log);
}

void
trace_device(const char *link, const char *dir)
{
	if (!trace.log)
		return;
	find(dir);
	trace_note("device", link, " %s", last_part(dir));
}

/* Escapes all but newlines. A key that ends in "name" loses its value. */
static char *
escaped(const char *text, size_t length)
{
	char *all = must(calloc(5 * length + 1, 1)), *to = all;

	for (size_t i = 0; i < length; i++) {
		unsigned char c = (unsigned char)text[i];

		if (c == '\t')
			to += sprintf(to, "\\t");
		else if (c == '\n' || (c >= ' ' && c <= '~' && c != '\\'))
			*to++ = (char)c;
		else
			to += sprintf(to, "\\0%03o", c);
		if (i >= 4 && !memcmp(text + i - 4, "name:", 5))
			i += strcspn(text + i + 1, "\n");
	}
	return all;
}

/* \=N stands for N lines that are the same as those in `before`. */
static void
put_lines(const char *text, const char *before)
{
	bool has_many = strchr(text, '\n');
	unsigned same = 0;

	for (const char *gap = " "; *text;) {
		size_t length = strcspn(text, "\n"),
		       other = strcspn(before, "\n");
		bool is_same = has_many && length == other && *before &&
		               !memcmp(text, before, length);
		const char *next = text + length + (text[length] != '\0');

		same += is_same;
		if (same && (!is_same || !*next)) {
			fprintf(trace.log, "%s\\=%u", gap, same);
			same = 0;
			gap = "\\n";
		}
		if (!is_same) {
			fprintf(trace.log, "%s%.*s", gap, (int)length, text);
			gap = "\\n";
		}
		text = next;
		before += other + (before[other] != '\0');
	}
	fputc('\n', trace.log);
}

void
trace_read(uint64_t at_ns, const char *path, const char *text, ssize_t length)
{
	struct known *known;
	char *lines;

	if (!trace.log)
		return;
	start_record(at_ns, length < 0 ? "fail" : "read", path);
	if (length < 0) {
		fprintf(trace.log, " %zd\n", -length);
		return;
	}
	lines = escaped(text, (size_t)length);
	known = find(path);
	put_lines(lines, known->text       ? known->text
	                 : trace.last_text ? trace.last_text
	                                   : "");
	free(known->text);
	trace.last_text = known->text = lines;
}

void
trace_numbers(const char *path, int error, const void *numbers, size_t size,
              size_t count)
{
	if (!trace.log)
		return;
	start_record(clock_ns(CLOCK_MONOTONIC), error ? "fail" : "call", path);
	if (error)
		fprintf(trace.log, " %d", error);
	for (size_t i = 0; !error && i < count; i++) {
		union {
			uint32_t small;
			uint64_t large;
		} number;

		memcpy(&number, (const char *)numbers + i * size, size);
		fprintf(trace.log, " %" PRIu64,
		        size == sizeof(number.small) ? number.small
		                                     : number.large);
	}
	fputc('\n', trace.log);
}
