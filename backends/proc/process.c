#include "backends/fs.h"
#include "backends/trace.h"
#include "process.h"
#include "program.h"

#define START_TIME_FIELD 22
#define MAX_PROGRAMS 128

struct program {
	pid_t pid;
	uint64_t started;
	char comm[NAME_SIZE], name[PROGRAM_SIZE];
};

static void
read_comm(const struct request *request, pid_t pid, char comm[NAME_SIZE])
{
	char path[32];

	PRINT(path, "%d/comm", pid);
	fs_read(NULL, request->proc, path, comm, NAME_SIZE);
}

static struct program *
find_program(struct programs *programs, pid_t pid)
{
	for (size_t i = 0; i < programs->count; i++)
		if (programs->each[i].pid == pid)
			return &programs->each[i];
	if (programs->count == MAX_PROGRAMS)
		return &programs->each[programs->oldest++ % MAX_PROGRAMS];
	programs->each = reserve(programs->each, &programs->room,
	                         programs->count + 1, sizeof(struct program));
	programs->each[programs->count].pid = 0;
	return &programs->each[programs->count++];
}

/* The command line is read again only after an exec or a change of title. */
static const char *
name_program(struct programs *programs, const struct request *request,
             pid_t pid, uint64_t started, const char *comm)
{
	struct program *program = find_program(programs, pid);
	char path[32], words[16384], file[PATH_SIZE];
	ssize_t length;

	if (program->pid == pid && program->started == started &&
	    !strcmp(program->comm, comm))
		return program->name;
	*program = (struct program){ .pid = pid, .started = started };
	COPY_STRING(program->comm, comm);
	PRINT(path, "%d/exe", pid);
	fs_link(request->proc, path, file);
	PRINT(path, "%d/cmdline", pid);
	length = fs_read(NULL, request->proc, path, words, sizeof(words));
	program_name(program->name, words, length > 0 ? (size_t)length : 0,
	             file, comm);
	return program->name;
}

static void
settle_name(struct programs *programs, const struct request *request, pid_t pid,
            uint64_t started, const char *comm, char name[PROGRAM_SIZE])
{
	if (!comm[0] || trace_is_on())
		print_at(name, PROGRAM_SIZE, 0, "%d", pid);
	else if (request->wants & (WANT_PROCESSES | WANT_HOLDERS))
		copy_string(
			name, PROGRAM_SIZE,
			name_program(programs, request, pid, started, comm));
	else
		copy_string(name, PROGRAM_SIZE, comm);
}

void
process_name(struct programs *programs, const struct request *request,
             pid_t pid, uint64_t started, char name[PROGRAM_SIZE])
{
	char comm[NAME_SIZE];

	read_comm(request, pid, comm);
	settle_name(programs, request, pid, started, comm, name);
}

struct process_facts
process_describe(struct programs *programs, const struct request *request,
                 pid_t pid)
{
	static const char *const brokers[] = { "systemd", "systemd-logind",
		                               "elogind", "elogind-daemon",
		                               "seatd" };
	struct process_facts facts = { .is_broker = pid == 1 };
	char path[32], text[512], comm[NAME_SIZE];
	const char *field;

	read_comm(request, pid, comm);
	for (size_t i = 0; i < LENGTH(brokers); i++)
		facts.is_broker |= !strcmp(comm, brokers[i]);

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
	settle_name(programs, request, pid, facts.started, comm, facts.name);
	return facts;
}
