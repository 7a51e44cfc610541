#include "coast.h"

#define MOST_RESTS 6 /* that the mean looks back over */

void
coast_update(struct coast *coast, struct rest_facts facts)
{
	double awake_ns = (double)facts.awake_ns -
	                  facts.suspends * (double)facts.longest_delay_ns;

	coast->facts = facts;
	coast->unread_ns += awake_ns;
	coast->line_ns += awake_ns;
	coast->age_ns =
		(facts.has_slept ? 0 : coast->age_ns) + (double)facts.awake_ns;
	coast->has_slept |= facts.has_slept;
	coast->rests = facts.has_slept ? 0 : coast->rests;
}

void
coast_saw_load(struct coast *coast, double percent, uint64_t span_ns)
{
	double work_ns = percent / 100 * (double)span_ns;
	double awake_ns = known_max(
		work_ns, known_max(coast->unread_ns,
	                           at_most((double)span_ns, coast->age_ns)));
	bool has_outlasted =
		!coast->has_slept &&
		coast->unread_ns > (double)coast->facts.longest_delay_ns;

	coast->rate = work_ns > 0 ? 100 * work_ns / awake_ns : percent;
	coast->peak_rate =
		known_max(coast->has_slept ? 0 : coast->peak_rate, coast->rate);
	if (has_outlasted && !isnan(coast->rate)) {
		coast->rests += coast->rests < MOST_RESTS;
		coast->mean_rate +=
			(coast->rate - coast->mean_rate) / coast->rests;
	}
	coast->has_slept = false;
	coast->unread_ns = 0;
}

double
coast_line(struct coast *coast, uint64_t interval_ns)
{
	double rate = coast->has_slept ? coast->peak_rate : coast->rate;
	double awake_ns = coast->line_ns;

	coast->line_ns = 0;
	/* Whatever keeps it from sleeping may work between the reads. */
	if (coast->rests > 1 && rate == 0)
		rate = coast->mean_rate;
	/* With nothing to go by, count what a mere wake cannot explain. */
	if (coast->has_slept && !(rate > 0)) {
		rate = 100;
		if (coast->facts.awake)
			awake_ns = at_most(
				awake_ns,
				coast->age_ns -
					(double)coast->facts.longest_delay_ns);
	}
	return rate * at_most(1, known_max(0, awake_ns) / (double)interval_ns);
}
