# Everything here builds under build/, with the defaults and not your config.h.
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all
TEST_DIR ?= build/test
# A C test that no RUN names is an unused function.
TEST_FLAGS = -DGPUBAR_DEFAULTS -O1 -g -Werror=unused-function
TEST_OBJECTS = $(FILES:%.c=$(TEST_DIR)/%.o)
C_TESTS = $(basename $(notdir $(wildcard tests/unit/*.c)))
TEST_PROGRAMS = $(addprefix $(TEST_DIR)/,gpubar $(C_TESTS) shim.so \
	libnvidia-ml.so.1)
FUZZ_SECONDS ?= 600
FUZZERS = $(addprefix fuzz-,fdinfo format arguments i3bar metrics program)

$(TEST_DIR)/%.o: %.c $(HEADERS) tests/unit/check.h config.mk
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(SANITIZE) -c -o $@ $<

$(TEST_DIR)/gpubar: $(TEST_OBJECTS)
	$(CC) $(LDFLAGS) $(SANITIZE) -o $@ $^ $(GPUBAR_LIBS) $(LDLIBS)

$(addprefix $(TEST_DIR)/,$(C_TESTS)): $(TEST_DIR)/%: \
		$(TEST_DIR)/tests/unit/%.o $(filter-out %/gpubar.o,$(TEST_OBJECTS))
	$(CC) $(LDFLAGS) $(SANITIZE) -o $@ $^ $(GPUBAR_LIBS) $(LDLIBS)

# These replace libc's functions by name, so they are built without its renames.
STAND_IN = $(CC) -D_GNU_SOURCE -U_FORTIFY_SOURCE -std=c11 -O1 -Wall -Wextra -shared -fPIC
$(TEST_DIR)/%.so: tests/doubles/%.c
	@mkdir -p $(@D)
	$(STAND_IN) -o $@ $< -ldl

$(TEST_DIR)/libnvidia-ml.so.1: tests/doubles/nvml.c
	@mkdir -p $(@D)
	$(STAND_IN) -o $@ $<

FUZZ = clang $(GPUBAR_CPPFLAGS) $(TEST_FLAGS) -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all
FUZZ_OBJECTS = $(patsubst %.c,build/fuzz/%.o,$(filter-out gpubar.c,$(FILES)))

$(FUZZ_OBJECTS): build/fuzz/%.o: %.c $(HEADERS)
	@mkdir -p $(@D)
	$(FUZZ) -c -o $@ $<

$(FUZZERS:fuzz-%=build/fuzz/%): build/fuzz/%: tests/fuzz/fuzz.c $(FUZZ_OBJECTS)
	@mkdir -p $@.corpus
	$(FUZZ) -DTARGET=fuzz_$* -o $@ $^ $(GPUBAR_LIBS)

$(FUZZERS): fuzz-%: build/fuzz/%
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=3000 -dict=tests/fuzz/fuzz.dict \
		-artifact_prefix=$<- $<.corpus 2>$<.log || { tail -n 40 $<.log; false; }
	@echo "$*: $$(tail -n 1 $<.log)"

check: $(TEST_PROGRAMS)
	@tests/run $(TEST_DIR) $(CASES)

# Each of these gets what it lacks before make looks for a compiler's headers.
test:
	@scripts/need build test
	@$(MAKE) -s -j"$$(nproc)" check

test-vm:
	@scripts/need build test vm
	@$(MAKE) -s gpubar $(addprefix $(TEST_DIR)/,faults.so shim.so libnvidia-ml.so.1)
	@tests/kernel/run $(CASES)

test-bars:
	@scripts/need build test bars
	@$(MAKE) -s gpubar
	@tests/bars/run $(CASES)

test-hw:
	@scripts/need build hardware
	@$(MAKE) -s gpubar
	@tests/hardware ./gpubar

test-newer:
	@scripts/need chroot
	@tests/newer

test-package:
	@scripts/need build demo deb package
	@$(MAKE) -s gpubar
	@tests/package/run $(CASES)

bench:
	@scripts/need build vm
	@$(MAKE) -s gpubar
	@tests/bench/run

fuzz:
	@scripts/need build fuzz
	@$(MAKE) -s -j"$$(nproc)" $(FUZZERS)

coverage:
	@scripts/need build test
	@rm -rf build/coverage
	@$(MAKE) -s -j"$$(nproc)" check CC=gcc TEST_DIR=build/coverage \
		SANITIZE='--coverage -O0'
	@gcov -n $(FILES:%.c=build/coverage/%.o) | tail -n 1

lint:
	@scripts/need build lint
	@$(MAKE) -s config.h
	@scripts/lint $(GPUBAR_CPPFLAGS) -std=c11 $(WARNINGS)

.PHONY: check test test-vm test-bars test-hw test-newer test-package bench fuzz coverage lint \
	$(FUZZERS)
