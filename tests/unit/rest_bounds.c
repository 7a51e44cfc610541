/*
 * A property of rest.c: for any periodic work, and any copies of gpubar, how
 * much longer a modelled card is awake than when it is not watched.
 */
#include "backends/power/rest.h"
#include "check.h"

#define STEP_NS (100 * MS)
#define START_NS (1000 * SECOND)
#define SCENES 25
#define MOST_COPIES 6

/* clang-format off */
static const struct model {
	const char *name;
	unsigned delay_ms, longest_ms;
	unsigned check_ms; /* NVIDIA's driver checks for idleness only so often */
	bool is_free, is_momentary;
} models[] = {
	{ "xe",             1000,  1200,  0,    false, false },
	{ "xe, punctual",   1000,  1000,  0,    false, false },
	{ "amdgpu, own",    5000,  6200,  0,    true,  false },
	{ "amdgpu, hidden", 5000,  6200,  0,    false, true },
	{ "i915, own",      10000, 12500, 0,    true,  false },
	{ "nvidia",         5000,  12000, 5000, false, true },
};

static const unsigned intervals_ms[][MOST_COPIES] = {
	{ 1000 }, { 200 }, { 2000 }, { 5000 }, { 1000, 2000 }, { 1000, 5000 }, { 700, 1500 },
	{ 200, 2000, 3000 }, { 500, 1000, 1500, 2500, 4000, 7000 },
};
/* clang-format on */

struct scene {
	const struct model *model;
	const unsigned *intervals_ms;
	uint64_t period_ns, work_ns, phase_ns;
	double percent;
};

struct card {
	bool awake;
	uint64_t used_ns, awake_ns, asleep_ns;
	double busy_ns, percent;
};

struct copy {
	struct rest rest;
	uint64_t tick_ns, due_ns, read_ns;
	struct card updated, read;
};

static void
read_card(struct copy *copy, const struct card *card, bool is_momentary,
          uint64_t now_ns)
{
	double percent = is_momentary
	                         ? card->percent
	                         : 100 * (card->busy_ns - copy->read.busy_ns) /
	                                   (double)(now_ns - copy->read_ns);

	rest_saw_load(&copy->rest, copy->read_ns, now_ns, percent,
	              is_momentary);
	copy->read = *card;
	copy->read_ns = now_ns;
}

static void
wake_up(struct copy *copy, struct card *card, const struct model *model,
        uint64_t now_ns)
{
	bool is_tick = now_ns == copy->tick_ns;

	rest_update(
		&copy->rest, now_ns,
		(struct rest_facts){
			.awake = card->awake,
			.can_suspend = true,
			.has_slept = card->asleep_ns > copy->updated.asleep_ns,
			.awake_ns = card->awake_ns - copy->updated.awake_ns,
			.delay_ns = model->delay_ms * MS,
			.longest_delay_ns =
				model->check_ms
					? model->longest_ms * MS
					: model->delay_ms * MS * 5 / 4 });
	copy->updated = *card;
	if (model->is_free && is_tick)
		read_card(copy, card, false, now_ns);
	if (rest_ask(&copy->rest, now_ns)) {
		card->used_ns = now_ns;
		if (!model->is_free)
			read_card(copy, card, model->is_momentary, now_ns);
	}
	copy->tick_ns += is_tick ? copy->rest.interval_ns : 0;
	copy->due_ns = rest_end(&copy->rest, now_ns, copy->tick_ns);
}

static void
advance(struct card *card, const struct scene *scene, uint64_t now_ns)
{
	const struct model *model = scene->model;
	uint64_t check_ns = model->check_ms * MS,
		 idle_ns = now_ns - card->used_ns;

	*(card->awake ? &card->awake_ns : &card->asleep_ns) += STEP_NS;
	card->busy_ns += card->percent * (double)STEP_NS / 100;
	card->percent =
		(now_ns - START_NS + scene->phase_ns) % scene->period_ns <
				scene->work_ns
			? scene->percent
			: 0;
	if (card->percent > 0) {
		card->awake = true;
		card->used_ns = now_ns;
	} else if (check_ns ? now_ns % check_ns == 1200 * MS &&
	                              idle_ns >= check_ns
	                    : idle_ns >= model->longest_ms * MS) {
		card->awake = false;
	}
}

/* The time awake, over 40 periods. */
static double
awake_s(const struct scene *scene, bool is_watched)
{
	struct copy copies[MOST_COPIES] = { 0 };
	struct card card = { 0 };
	size_t count = 0;

	for (; is_watched && count < MOST_COPIES && scene->intervals_ms[count];
	     count++) {
		uint64_t interval_ns = scene->intervals_ms[count] * MS;

		copies[count].rest.interval_ns = interval_ns;
		copies[count].read_ns = START_NS;
		copies[count].tick_ns =
			(START_NS / interval_ns + 1) * interval_ns;
	}
	for (uint64_t now_ns = START_NS;
	     now_ns < START_NS + 40 * scene->period_ns; now_ns += STEP_NS) {
		advance(&card, scene, now_ns);
		for (struct copy *copy = copies; copy < copies + count; copy++)
			if (now_ns == copy->tick_ns || now_ns == copy->due_ns)
				wake_up(copy, &card, scene->model, now_ns);
	}
	return (double)card.awake_ns / SECOND;
}

/* The worst ratio over random scenes, for each model and each set of copies. */
static void
check_ratio(bool is_light, double most)
{
	double worst = 0;

	for (size_t i = 0; i < LENGTH(models) * LENGTH(intervals_ms) * SCENES;
	     i++) {
		const struct model *model = &models[i % LENGTH(models)];
		unsigned delay = model->delay_ms / 100,
			 longest = random_below(2) ? 20 : 100;
		struct scene scene = {
			model,
			intervals_ms[i / LENGTH(models) % LENGTH(intervals_ms)],
			.work_ns = (1 + random_below(is_light ? 3 : longest)) *
			           STEP_NS,
			.phase_ns = random_below(100) * STEP_NS,
			.percent = is_light ? 3 + random_below(15)
			                    : 1 + random_below(100),
		};
		double ratio;

		scene.period_ns = scene.work_ns +
		                  (delay + random_below(7 * delay)) * STEP_NS;
		/* Work in step with the clocks has only the bound of 2. */
		if (is_light &&
		    scene.period_ns % (model->check_ms ? 2500 * MS : SECOND) ==
		            0)
			scene.period_ns += STEP_NS;
		ratio = awake_s(&scene, true) / awake_s(&scene, false);
		if (ratio > most)
			printf("       %s, first copy at %u ms: %.0f%% for %.1f s in %.1f\n",
			       model->name, *scene.intervals_ms, scene.percent,
			       (double)scene.work_ns / SECOND,
			       (double)scene.period_ns / SECOND);
		worst = known_max(worst, ratio);
	}
	printf("       at worst %.2f times as long\n", worst);
	CHECK_EQ(worst > 1 && worst <= most, true);
}

static void
under_light_work_a_card_is_awake_at_most_half_as_long_again(void)
{
	check_ratio(true, 1.5);
}

static void
under_any_work_a_card_is_awake_at_most_twice_as_long(void)
{
	check_ratio(false, 2);
}

int
main(void)
{
	RUN(under_light_work_a_card_is_awake_at_most_half_as_long_again);
	RUN(under_any_work_a_card_is_awake_at_most_twice_as_long);
	return 0;
}
