# shellcheck shell=dash
# gpus: i915,xe,xe.2,amdgpu,amdgpu.2
# What an ordinary user is shown, held against the true load.

test_work_that_the_user_may_not_inspect() {
	for card in i915 xe; do
		for percent in 90 40; do
			load $card render=2 && service $card render=$percent
			scene "$card, a service at $percent%" $card "$(about 15)"
		done
	done
	service amdgpu render=90 render=0@8 --every 12
	scene 'amdgpu, a service 8 s in 12' amdgpu "$(about 10)"
	for card in i915 xe amdgpu; do
		load $card render=2 && service $card render=22
		# On Intel it raises the clock too little to overrule the count.
		[ $card = amdgpu ] && condition=$(about 10) || condition='estimates == lines'
		scene "$card, a service at 22%" $card "$condition"
		load $card render=30 && service $card render=60
		scene "$card, 30% beside a service's 60%" $card 'estimates == lines'
		load $card render=12 && service $card render=88 render=0@0.9 --every 2.3
		scene "$card, a service's bursts beside one's own 12%" $card '!wrong && !unknown'
		service $card render=90 render=0@8 --every 27.3 && second_copy $card 2
		scene "$card, a service 8 s in 27.3, two copies" $card "$(about 12)"
	done
}

test_a_radeon_whose_every_read_is_0_or_100() {
	gpu amdgpu coarse 1
	echo on >"$(gpu amdgpu dir)/power/control"
	load amdgpu render=25 && service amdgpu render=55
	scene "a service at 55% beside one's own 25%" amdgpu "$(about 6) && estimates == lines"
	service amdgpu render=12
	scene 'a lone service at 12%' amdgpu "$(about 8)"
	load amdgpu render=50
	scene "one's own 50%" amdgpu 'error <= 3 && estimates <= lines / 5'
	load amdgpu render=1
	scene 'an idle desktop' amdgpu 'error <= 1 && estimates <= lines / 10'
	echo auto >"$(gpu amdgpu dir)/power/control"
	gpu amdgpu coarse 0
}

test_short_jobs() {
	for seconds in 0.3 1.5 4; do
		load i915 render=2 && jobs_of i915 render=80 $seconds
		scene "i915, jobs of $seconds s" i915 "$(about 15)"
	done
	load i915 render=2 && jobs_of i915 render=80 4
	scene 'i915, jobs of 4 s, -i 5' i915 "$(about 15)" -i 5
	jobs_of amdgpu render=80 0.8
	scene 'amdgpu, jobs of 0.8 s' amdgpu "$(about 10)"
}

test_time_booked_late() {
	for row in i915:5000:100:10 xe:3300:20:10 xe:2000:50:15; do
		echo $row | tr : ' ' >"$scratch/row"
		read -r card ms percent points <"$scratch/row"
		gpu "$card" booking "$ms"
		load "$card" render="$percent"
		scene "$card, $percent% booked every $ms ms" "$card" "$(about "$points")"
		gpu "$card" booking 0
	done
}

test_a_card_that_sleeps_between_bursts() {
	load xe render=80 render=0@3 --every 5
	scene 'xe, 3 s in 5' xe "$(about 10)"
	load xe render=80 render=0@2.3 --every 6.7
	scene 'xe, 2.3 s in 6.7, -i 5' xe "$(about 15)" -i 5
	load xe render=80 render=0@3 --every 8.3 && second_copy xe 1
	scene 'xe, 3 s in 8.3, -i 2, two copies' xe "$(about 10)" -i 2
}

# wakes_xe ARGUMENT...: the lines from when a program opens the sleeping card
wakes_xe() {
	gpu xe asleep
	after_a_tick
	load xe --late 2.4 "$@"
	as-user gpubar -d "$(gpu xe id)" -f '{busy:~}' -n 12 | tail -n +4 | xargs
	stop
}

test_a_program_that_wakes_xe_is_followed_from_its_second_line() {
	is '5%' "$(wakes_xe render=5 | cut -d ' ' -f 2- | tr -d '~' | xargs -n 1 | uniq)"
	# Light work turns heavy just before the first, second or third line.
	for line in 1 2 3; do
		lines=$(wakes_xe render=3 "render=100@$((line + 1)).82")
		is '100%' "$(echo "$lines" | cut -d ' ' -f $((line + 1))- | xargs -n 1 | uniq)"
	done
}

test_a_single_run_shows_a_services_work() {
	for card in i915 xe; do
		service $card render=90
		sleep 0.3
		has ' ~90% ' "$(as-user gpubar -l -d "$(gpu $card id)" | head -n 1 | sed 's/~\(89\|91\)%/~90%/')"
	done
	between 89 91 "$(as-user gpubar -1 -d i915 -f '{busy:n}')"
}

test_what_can_be_measured_stays_exact() {
	load xe render=20 render=80@7 --every 14
	scene 'xe, steps, -i 2' xe "$exact" -i 2
	load xe render=5
	scene 'xe, 5%, -i 5' xe "$exact" -i 5
	gpu i915 linger 900 && gpu i915 clocks 600 300 600 2400
	load i915 render=11
	scene 'i915, awake 99% at its resting clock for 11% of work' i915 "$exact"
	gpu i915 linger 200 && gpu i915 clocks 0 300 300 1300
	load i915 render=54
	scene 'i915, awake 100% for 54% of work' i915 "$exact"
	gpu i915 linger 0
	load amdgpu render=100 render=0@0.45 --every 0.9
	scene 'amdgpu, own bursts' amdgpu "$exact"
	load amdgpu render=60 render=0@1.3 --every 2.1
	scene 'amdgpu, longer bursts' amdgpu "$exact"
	load i915 render=60 --leave 10
	scene 'i915, the main thread exits' i915 "$exact"
}

awake_ms() {
	cat "$(gpu "$1" dir)/power/runtime_active_time"
}

# beside_a_twin MOST_PERCENT GPU LOAD SECONDS PERIOD INTERVAL...: its time awake
beside_a_twin() {
	most=$1 card=$2 name="$2, $3% for $4 s in $5"
	for each in "$card" "$card.2"; do load "$each" "render=$3" "render=0@$4" --every "$5"; done
	shift 5
	for interval; do second_copy "$card" "$interval"; done
	sleep 15
	watched=$(awake_ms "$card") alone=$(awake_ms "$card.2")
	sleep 200
	watched=$(($(awake_ms "$card") - watched)) alone=$(($(awake_ms "$card.2") - alone))
	between 80 "$most" $((100 * watched / alone))
	figure "$name, -i $*: awake $((watched / 2000))%, unwatched $((alone / 2000))%"
	stop
}

test_light_work_lets_a_card_sleep() {
	beside_a_twin 150 xe 10 0.1 3.7 1
	beside_a_twin 150 xe 10 0.1 10.3 1
	beside_a_twin 150 amdgpu 10 0.1 15.3 5
	beside_a_twin 150 xe 10 0.1 2.3 1 0.5 2
	beside_a_twin 150 amdgpu 10 0.1 9.7 1 2 5
}

test_no_work_keeps_a_card_up_twice_as_long() {
	beside_a_twin 200 xe 80 3 8.3 1
	beside_a_twin 200 xe 100 1.5 8 0.5 2 3
	beside_a_twin 200 xe 100 6 21.1 0.5 2 5
	beside_a_twin 200 amdgpu 100 6 33.3 1 2 5
}
