/* Since when a device is awake, and for whom. None of this touches it. */
#pragma once

#include "proc/clients.h"

#define WANT_WAKE (WANT(VALUE_AWAKE) | WANT_HOLDERS)

/* Zeroed has seen nothing yet. */
struct wake {
	uint64_t since_ns; /* the last wake, or else gpubar's start */
	bool has_ever_slept, was_awake;
	struct processes before; /* the holders at the last tick */
};

struct wake_facts {
	uint64_t now_ns, woke_ns; /* the second is 0 if it never slept */
	enum keeper keeper;
	bool is_awake;
	bool has_slept;          /* since the last tick */
	struct clients *clients; /* NULL if the holders are not wanted */
	dev_t node;              /* as for clients_list_holders */
};

/* Sets the time awake, the keeper, the holders and the opener. */
void wake_describe(struct wake *wake, struct gpu *gpu,
                   const struct wake_facts *facts);
