#include "backends/fs.h"
#include "backends/trace.h"
#include "process.h"

#define START_TIME_FIELD 22

static void
read_comm(const struct request *request, pid_t pid, char name[NAME_SIZE])
{
	char path[32];

	PRINT(path, "%d/comm", pid);
	fs_read(NULL, request->proc, path, name, NAME_SIZE);
}

static void
settle_name(pid_t pid, char name[NAME_SIZE])
{
	if (!name[0] || trace_is_on())
		print_at(name, NAME_SIZE, 0, "%d", pid);
}

void
process_name(const struct request *request, pid_t pid, char name[NAME_SIZE])
{
	read_comm(request, pid, name);
	settle_name(pid, name);
}

struct process_facts
process_describe(const struct request *request, pid_t pid)
{
	static const char *const brokers[] = { "systemd", "systemd-logind",
		                               "elogind", "elogind-daemon",
		                               "seatd" };
	struct process_facts facts = { .is_broker = pid == 1 };
	char path[32], text[512];
	const char *field;

	read_comm(request, pid, facts.name);
	for (size_t i = 0; i < LENGTH(brokers); i++)
		facts.is_broker |= !strcmp(facts.name, brokers[i]);
	settle_name(pid, facts.name);

	/* The second field is the name, in which anything may stand. */
	PRINT(path, "%d/stat", pid);
	fs_read(NULL, request->proc, path, text, sizeof(text));
	field = strrchr(text, ')');
	facts.is_zombie = field && !strncmp(field, ") Z", 3);
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		if ((field = strchr(field, ' ')))
			field++;
	if (field)
		parse_u64(&field, &facts.started);
	return facts;
}
