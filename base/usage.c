#include <stdarg.h>
#include <stdio.h>

#include "usage.h"

/* A static variable, since every parser would have to carry it otherwise. */
static struct {
	const char *subject;
	char error[FAULT_SIZE];
} usage;

void
usage_subject(const char *subject)
{
	usage.subject = subject;
}

void
usage_keep(const char *format, ...)
{
	va_list arguments;
	size_t at;

	if (usage.error[0])
		return;
	if (usage.subject)
		PRINT(usage.error, "%s: ", usage.subject);
	at = strlen(usage.error);
	va_start(arguments, format);
	vsnprintf(usage.error + at, sizeof(usage.error) - at, format,
	          arguments);
	va_end(arguments);
}

const char *
usage_error(void)
{
	return usage.error;
}
