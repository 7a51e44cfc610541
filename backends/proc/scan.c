#include "backends/trace.h"
#include "scan.h"

#define SWEEP_NS (10 * SECOND - 20 * MS) /* ticks jitter */
/* Pids can come full circle unnoticed. */
#define LIST_NS (600 * SECOND)
/* A process turns from root's into the user's while it is young, if ever. */
#define MOST_REFUSALS 6

/* In system calls on procfs: each costs about 5,000 instructions. */
#define CHECKS_A_SECOND 100
#define INCOME_A_SECOND 40 /* of each budget */
#define STALE_A_SECOND 1
#define SEARCH_BUDGET 16000.0
#define SWEEP_BUDGET 4000.0

/* The share of the search budget that each cause must leave. */
static const double reserves[] = {
	[MAY_HAVE_FORKED] = 0.75,
	[MAY_HAVE_OPENED] = 0.75,
	[UNSEEN_WORK] = 0.25,
	[HAS_OPENED] = 0,
};

void
scan_init(struct scan *scan, const struct request *request, struct watch *watch,
          struct holders *holders)
{
	*scan = (struct scan){ request,
		               watch,
		               holders,
		               { .request = request, .holders = holders },
		               .search_budget = SEARCH_BUDGET,
		               .sweep_budget = SWEEP_BUDGET };
}

static void
note_own_hidden(struct scan *scan, const struct task *task)
{
	struct coverage *coverage = &scan->coverage;
	struct process_facts process;

	if (!task_is_own(task, scan->holders))
		return;
	process = process_describe(&scan->holders->programs, scan->request,
	                           task->pid);
	if (!process.is_zombie && !strstr(coverage->own_hidden, process.name))
		APPEND(coverage->own_hidden, "%s%s",
		       coverage->own_hidden[0] ? ", " : "", process.name);
}

static double
scan_task(struct scan *scan, struct task *task)
{
	double calls = task_scan(task, scan->holders, scan->request,
	                         !scan->has_scanned_all);

	if (task->refusals && scan->request->wants & WANT_ADVICE)
		note_own_hidden(scan, task);
	return calls;
}

/* It may have swapped one fd for another, which no check shows. */
static bool
is_stale(const struct task *task)
{
	return !task->is_gone &&
	       (task->has_run || task->resume || !task->is_known);
}

static double
update_tasks(struct scan *scan, bool must_list)
{
	double calls = 0;

	must_list |=
		scan->coverage.error || scan->updated_ns >= scan->list_due_ns;
	if (must_list)
		scan->list_due_ns = scan->updated_ns + LIST_NS;
	scan->coverage.error = tasks_update(&scan->tasks, must_list, &calls);
	return calls;
}

static void
conclude(struct scan *scan)
{
	struct coverage *coverage = &scan->coverage;
	const struct tasks *tasks = &scan->tasks;

	tasks_prune(&scan->tasks);
	holders_prune(scan->holders);
	/* hidepid refuses nothing: it leaves init out of the list. */
	coverage->whole =
		!coverage->contained && tasks->count && tasks->each[0].pid == 1;
	for (size_t i = 0; i < tasks->count && coverage->whole; i++)
		coverage->whole = !tasks->each[i].refusals;
	trace_note("coverage", "/proc", " %d %d %d", coverage->error,
	           coverage->whole, coverage->contained);
}

static bool
may_spend(const struct scan *scan, enum cause cause)
{
	return scan->search_budget > reserves[cause] * SEARCH_BUDGET;
}

/* The first scan of a process is the only one that most ever need. */
static void
search_task(struct scan *scan, struct task *task, enum cause cause)
{
	if (!task->is_known && cause >= UNSEEN_WORK) {
		scan_task(scan, task);
		return;
	}
	if (!may_spend(scan, cause) ||
	    (task->is_known && cause == MAY_HAVE_FORKED))
		return;
	if (task->is_known)
		scan->search_budget -=
			task_check(task, scan->holders, scan->request);
	if (!task->is_known || task->has_moved)
		scan->search_budget -= scan_task(scan, task);
}

static struct task *
next_older(const struct tasks *tasks, struct task *task)
{
	return (task == tasks->each ? task + tasks->count : task) - 1;
}

void
scan_search(struct scan *scan, enum cause (*ask)(void *), void *asker)
{
	const struct tasks *tasks = &scan->tasks;
	enum cause cause = ask(asker);
	struct task *task;

	if (!cause || (cause < UNSEEN_WORK && !may_spend(scan, cause)))
		return;
	scan->search_budget -= update_tasks(scan, false);
	task = tasks->count ? tasks_below(tasks, tasks->last_pid + 1) : NULL;
	for (size_t left = tasks->count; left && cause; left--) {
		size_t finds = scan->holders->finds;

		search_task(scan, task, cause);
		if (scan->holders->finds != finds)
			cause = ask(asker);
		task = next_older(tasks, task);
	}
	if (cause == HAS_OPENED)
		scan->stale_pid = tasks->last_pid + 1;
	if (cause >= UNSEEN_WORK && may_spend(scan, UNSEEN_WORK))
		scan->search_budget -= update_tasks(scan, true);
	for (size_t left = tasks->count;
	     left && cause >= UNSEEN_WORK && may_spend(scan, UNSEEN_WORK);
	     left--) {
		size_t finds = scan->holders->finds;

		task = tasks_below(tasks, scan->stale_pid);
		scan->stale_pid = task->pid;
		if (is_stale(task))
			scan->search_budget -= scan_task(scan, task);
		if (scan->holders->finds != finds)
			cause = ask(asker);
	}
	scan->search_budget = known_max(0, scan->search_budget);
	conclude(scan);
}

/* Each kind of scan goes on where it stopped, so that all get their turn. */
static void
sweep_scans(struct scan *scan, uint64_t now_ns)
{
	const struct tasks *tasks = &scan->tasks;
	struct task *task = tasks_below(tasks, scan->swept_pid);

	for (size_t left = tasks->count; left && scan->sweep_budget > 0;
	     left--, task = next_older(tasks, task)) {
		scan->swept_pid = task->pid;
		if (task->has_moved && !task->is_gone)
			scan->sweep_budget -= scan_task(scan, task);
	}
	if (scan->stale_due_ns + SWEEP_NS < now_ns)
		scan->stale_due_ns = now_ns - SWEEP_NS;
	task = tasks_below(tasks, scan->stale_pid);
	for (size_t left = tasks->count; left && scan->stale_due_ns < now_ns;
	     left--, task = next_older(tasks, task)) {
		scan->stale_pid = task->pid;
		if (is_stale(task))
			scan->stale_due_ns += (uint64_t)scan_task(scan, task) *
			                      SECOND / STALE_A_SECOND;
	}
}

static void
sweep(struct scan *scan, uint64_t now_ns)
{
	const struct tasks *tasks = &scan->tasks;
	double calls = update_tasks(scan, false);

	for (size_t i = 0; i < tasks->count; i++) {
		struct task *task = &tasks->each[i];

		if (!task->is_known)
			scan_task(scan, task);
		else if (task->refusals <= MOST_REFUSALS)
			calls += task_check(task, scan->holders, scan->request);
	}
	if (tasks->count)
		sweep_scans(scan, now_ns);
	scan->sweep_due_ns =
		now_ns +
		(uint64_t)known_max(SWEEP_NS, calls * SECOND / CHECKS_A_SECOND);
	scan->has_scanned_all |= !scan->coverage.error;
	conclude(scan);
}

static void
earn(double *budget, double most, uint64_t elapsed_ns)
{
	*budget = at_most(most, *budget + INCOME_A_SECOND * (double)elapsed_ns /
	                                          SECOND);
}

void
scan_soon(struct scan *scan, enum cause cause)
{
	if (cause > scan->cause &&
	    (cause != UNSEEN_WORK || scan->updated_ns >= scan->unseen_due_ns))
		scan->cause = cause;
}

static enum cause
given(void *cause)
{
	return *(enum cause *)cause;
}

const struct coverage *
scan_update(struct scan *scan, uint64_t now_ns)
{
	enum cause cause = scan->has_scanned_all ? scan->cause : NO_CAUSE;
	int proc;

	if (now_ns == scan->updated_ns)
		return &scan->coverage;
	earn(&scan->search_budget, SEARCH_BUDGET, now_ns - scan->updated_ns);
	earn(&scan->sweep_budget, SWEEP_BUDGET, now_ns - scan->updated_ns);
	scan->updated_ns = now_ns;
	if ((proc = holders_open(scan->holders, scan->request->proc)) < 0) {
		scan->coverage.error = -proc;
		conclude(scan);
		return &scan->coverage;
	}
	if (!scan->has_surveyed) {
		tasks_survey(&scan->tasks);
		watch_count_opens(scan->watch);
		scan->coverage.contained = scan->tasks.is_contained;
		scan->has_surveyed = true;
	}
	/* An open is announced before its fd exists, so look once more. */
	scan->cause = cause == HAS_OPENED ? MAY_HAVE_OPENED : NO_CAUSE;
	if (cause == UNSEEN_WORK)
		scan->unseen_due_ns = now_ns + SWEEP_NS - SECOND;
	scan_search(scan, given, &cause);
	if (now_ns >= scan->sweep_due_ns || scan->coverage.error)
		sweep(scan, now_ns);
	return &scan->coverage;
}

void
scan_name(const struct scan *scan, struct process *process)
{
	struct process_facts facts = process_describe(
		&scan->holders->programs, scan->request, process->pid);

	COPY_STRING(process->name, facts.name);
}
