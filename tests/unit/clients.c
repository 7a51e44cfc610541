/*
 * A property: for any history of clients, counters and clock, each load is from
 * 0 to 100 and equals a simple model's. Runs under umockdev, on a machine with
 * one i915 GPU and processes 100 to 103.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "backends/sampler.h"
#include "check.h"

#define TICKS 1500
#define FDS 12 /* three in each process */
#define NODE "/dev/dri/renderD128"

static const struct {
	const char *name;
	enum value class;
	unsigned capacity;
} engines[] = { { "render", VALUE_RENDER, 1 }, { "video", VALUE_VIDEO, 2 } };

static struct model_client {
	unsigned id, holders, age;
	int node; /* held open, as the client would, for inotify's sake */
	uint64_t busy_ns[LENGTH(engines)], highest_ns[LENGTH(engines)];
} clients[FDS], *fds[FDS];

static struct sampler *sampler;
static uint64_t now_ns = SECOND;
static struct request request = { .wants = WANT_PROCESSES | WANT(VALUE_MEM),
	                          .interval_ns = SECOND,
	                          .source = "fdinfo" };

int
clock_gettime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	*time = (struct timespec){ (time_t)(now_ns / SECOND),
		                   (long)(now_ns % SECOND) };
	return 0;
}

static const char *
path_of(unsigned fd, const char *folder)
{
	static char path[PATH_SIZE];

	PRINT(path, "%s/%u/%s/%u", request.proc, 100 + fd / 3, folder, fd % 3);
	return path;
}

static void
set_fd(unsigned fd, struct model_client *client)
{
	if (client)
		client->holders++;
	if (fds[fd] && !--fds[fd]->holders)
		close(fds[fd]->node);
	fds[fd] = client;
	unlink(path_of(fd, "fd"));
	unlink(path_of(fd, "fdinfo"));
	if (client)
		CHECK_EQ(symlink(NODE, path_of(fd, "fd")), 0);
}

static void
open_client(unsigned fd)
{
	static unsigned id;
	struct model_client *client = clients;
	char path[PATH_SIZE];

	PRINT(path, "%s" NODE, getenv("UMOCKDEV_DIR"));
	set_fd(fd, NULL);
	while (client->holders)
		client++;
	*client = (struct model_client){ .id = ++id,
		                         .node = open(path, O_RDONLY) };
	/* Hours of history. */
	for (size_t i = 0; i < LENGTH(engines); i++)
		client->busy_ns[i] = (3600 + random_below(99999)) * SECOND;
	set_fd(fd, client);
}

/* Opens, closes, or shares an fd as dup and fork do. */
static void
change_fds(void)
{
	unsigned fd = random_below(FDS), action = random_below(6);

	if (action == 0)
		open_client(fd);
	else if (action == 1 && !fds[fd])
		set_fd(fd, fds[random_below(FDS)]);
	else if (action < 4)
		set_fd(fd, NULL);
}

/* Works or steps back; returns the work beyond the counter's maximum. */
static uint64_t
advance(struct model_client *client, size_t engine, uint64_t elapsed_ns)
{
	uint64_t before_ns = client->highest_ns[engine];

	if (random_below(10))
		client->busy_ns[engine] += elapsed_ns * random_below(70) / 100;
	else
		client->busy_ns[engine] -= random_below(500) * MS;
	if (client->busy_ns[engine] > before_ns)
		client->highest_ns[engine] = client->busy_ns[engine];
	return client->age ? client->highest_ns[engine] - before_ns : 0;
}

static void
write_fdinfo(unsigned fd)
{
	FILE *file = must(fopen(path_of(fd, "fdinfo"), "w"));

	fprintf(file,
	        "drm-driver:\ti915\ndrm-client-id:\t%u\ndrm-resident-system0:\t1 KiB\n",
	        fds[fd]->id);
	for (size_t i = 0; i < LENGTH(engines); i++)
		fprintf(file,
		        "drm-engine-%s:\t%llu ns\ndrm-engine-capacity-%s:\t%u\n",
		        engines[i].name,
		        (unsigned long long)fds[fd]->busy_ns[i],
		        engines[i].name, engines[i].capacity);
	fclose(file);
}

static void
tick(void)
{
	uint64_t elapsed_ns = (100 + random_below(3000)) *
	                      MS; /* outlasts the pause after a search */
	double load[LENGTH(engines)] = { 0 }, mean[LENGTH(engines)] = { 0 };
	double memory = 0;
	bool has_new = false, has_old = false;
	const struct gpu *gpu;

	for (unsigned n = random_below(4); n; n--)
		change_fds();
	now_ns += elapsed_ns;
	for (struct model_client *client = clients; client < clients + FDS;
	     client++) {
		for (size_t i = 0; client->holders && i < LENGTH(engines);
		     i++) {
			double own = 100.0 *
			             (double)advance(client, i, elapsed_ns) /
			             (double)elapsed_ns;

			mean[i] += own / engines[i].capacity;
			/* No client of the model needs two engines. */
			load[i] = known_max(mean[i], known_max(load[i], own));
		}
		has_new |= client->holders && !client->age;
		has_old |= client->holders && client->age;
		client->age++;
		memory += client->holders ? 1024 : 0;
	}
	for (unsigned fd = 0; fd < FDS; fd++)
		if (fds[fd])
			write_fdinfo(fd);

	if (has_new && !has_old)
		load[0] = load[1] = UNKNOWN;
	gpu = sampler_tick(sampler, now_ns)->gpus[0];
	for (size_t i = 0; i < LENGTH(engines); i++)
		CHECK_EQ(gpu->value[engines[i].class], at_most(100, load[i]));
	CHECK_EQ(gpu->value[VALUE_BUSY],
	         at_most(100, known_max(load[0], load[1])));
	CHECK_EQ(known_sum(gpu->value[VALUE_MEM], 0), memory);
	for (size_t i = 0; i < gpu->processes.count; i++)
		CHECK_EQ(gpu->processes.each[i].busy < 0 ||
		                 gpu->processes.each[i].busy >
		                         gpu->value[VALUE_BUSY] + 1e-6,
		         false);
}

static void
any_history_of_clients_reads_as_the_model_does(void)
{
	sampler = sampler_create(&request);
	sampler_restart(sampler, now_ns);
	for (int i = 0; i < TICKS && !has_failed; i++)
		tick();
}

int
main(int argc, char **argv)
{
	request.proc = argv[argc - 1];
	RUN(any_history_of_clients_reads_as_the_model_does);
	return 0;
}
