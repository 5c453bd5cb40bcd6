# SPDX-License-Identifier: LGPL-2.1-or-later
# The comparison of the translator with the interpreter, on random programs and on the tests' traces.

ENGINE_TOOLS = $(addprefix build/engines/,generate inspect run)
ENGINE_SECONDS = 600
engine_objects = $(call objects,build,$(addprefix tests/engines/,$(1)))

build/engines/generate: $(call engine_objects,aim builder catalog compose instruction oddities) \
    $(call cpu_objects,draft encoding extensions forms rules values)
build/engines/run: $(call engine_objects,arena frame journal passes) $(call cpu_objects,extensions)
$(ENGINE_TOOLS): build/engines/%: $(call engine_objects,%)
	$(call link,-pie -z now $(call package_libs,glib-2.0) -lZydis)

# A program may leave the FS base, where the stack protector looks, pointing nowhere.
build/obj/tests/engines/%: TR_CFLAGS += -fPIE -fno-stack-protector -Wno-missing-field-initializers

check check-e2e: $(ENGINE_TOOLS)

# `make check` compares the traces of these end-to-end tests, and `make check-engines` those of all.
QUICK_ENGINE_TESTS = $(patsubst %,tests/e2e/%.bats,calls digest events recording_accesses \
    recording_choices recording_marks regions switches)

.PHONY: check-engines check-engines-quick fuzz-engines
check-engines: all $(TSAN_RECORDER) $(TSAN_READER) $(HOOK_RECORDER) $(TEST_TOOLS) $(LCOV2) \
    $(CPU_TOOLS) $(ENGINE_TOOLS)
	@tests/engines/suite translator,eager tests/e2e

check-engines-quick: all $(TEST_TOOLS)
	@tests/engines/suite eager $(QUICK_ENGINE_TESTS)

fuzz-engines: all $(ENGINE_TOOLS) $(TEST_TOOLS)
	@TRFILTER_CACHE='$(CURDIR)/build/test-cache' tests/engines/compare -t $(ENGINE_SECONDS) $(ENGINE_SEED)
