# SPDX-License-Identifier: LGPL-2.1-or-later
# tests/unit/ mirrors the source. Each NAME_test.c is one cmocka program, linked under the
# sanitizers with the sources and the other C files of its top folder.

UNIT_SOURCES_common =
UNIT_SOURCES_filter = $(wildcard filter/base/*.c)
UNIT_SOURCES_libtrace = $(TRACE_SOURCES)
UNIT_SOURCES_trrecord = $(wildcard trrecord/fs/*.c)
UNIT_SOURCES_bochs-instr = $(wildcard $(patsubst %,bochs-instr/%/*.c,recorder settings symbols)) \
    bochs-instr/translator/tlb.c $(ELF_SOURCES) $(TRACE_SOURCES)
unit_files = $(wildcard tests/unit/$(1)/*.c tests/unit/$(1)/*/*.c)
UNIT_LIBS = -lm -lZydis $(call package_libs,cmocka glib-2.0 zlib libdw libelf nettle)
UNIT_AREAS = $(notdir $(wildcard tests/unit/*))

define unit_area
UNIT_TESTS_$(1) = $$(patsubst %.c,build/san/%,$$(filter %_test.c,$(call unit_files,$(1))))
$$(UNIT_TESTS_$(1)): build/san/%: build/san/obj/%.o $$(call objects,build/san,$$(COMMON_SOURCES) \
    $$(UNIT_SOURCES_$(1)) $$(filter-out %_test.c,$(call unit_files,$(1))))
	$$(call link,$$(UNIT_LIBS))
.PHONY: check-unit-$(1)
check-unit-$(1): $$(UNIT_TESTS_$(1))
	@set -e; for test in $$^; do timeout 300 $$$$test; done
endef
$(foreach area,$(UNIT_AREAS),$(eval $(call unit_area,$(area))))

# It makes each of the library's allocations and threads fail in turn.
build/san/tests/unit/libtrace/read/failure_test: private UNIT_LIBS += \
    $(addprefix -Xlinker --wrap=,malloc calloc realloc pthread_create)

# Programs that the other tests use: tests/tools/NAME.c.
TEST_TOOLS = $(patsubst tests/tools/%.c,build/san/tools/%,$(wildcard tests/tools/*.c))
$(TEST_TOOLS): build/san/tools/%: build/san/obj/tests/tools/%.o \
    $(call objects,build/san,$(TRACE_SOURCES) $(COMMON_SOURCES))
	$(call link,$(UNIT_LIBS))

# Debian 12 has lcov 1, and lcov 2 is far stricter. It is Perl, and runs from its tarball.
LCOV2 = build/tools/lcov/bin/genhtml
build/parts/lcov.tar:
	@scripts/fetch-part lcov $(@D) '$(WITH_LCOV)'
$(LCOV2): build/parts/lcov.tar
	$(call show,UNPACK)
	@tar -xmf $< -C $(@D)/.. --strip-components=1 --no-same-owner

.PHONY: check-unit check-filter
check-unit: $(addprefix check-unit-,$(UNIT_AREAS))

check-filter: build/san/bin/trfilter $(TEST_TOOLS)
	@$(BATS) tests/filter

# One job more than there are cores, since tests often wait.
BATS = bats --jobs $(shell expr $$(nproc) + 1) --print-output-on-failure
SANITIZED_RECORDER = $(addprefix build/san/,bin/trrecord bin/trbochs lib/trfilter/bochs.id)
# These run again with all our C under the sanitizers. The rest would take too long there.
SANITIZED_TESTS = $(addprefix tests/e2e/,cases.bats programs.bats failures.bats)

# trrecord starts the trbochs beside it. With the ordinary build's lib/ it shares its snapshots too.
TSAN_RECORDER = build/tsan/bin/trrecord build/tsan/bin/trbochs
build/tsan/bin/trrecord build/hook/bin/trrecord: %/bin/trrecord: build/bin/trrecord
	@mkdir -p $(@D) && ln -sfn ../lib $*/lib && cp $< $@
build/tsan/bin/trbochs: build/tsan/obj/tests/e2e/races/tsan.o
TSAN_LOCKS = $(addprefix -Xlinker --wrap=g_,mutex_lock mutex_unlock cond_wait)
build/tsan/bin/trbochs: private TRBOCHS_LIBS += $(TSAN_LOCKS)

# This one counts the kernel's work a second time, by a hook on every instruction.
HOOK_RECORDER = build/hook/bin/trrecord build/hook/bin/trbochs
build/hook/bin/trbochs: build/obj/tests/e2e/kernel/hook.o build/obj/bochs.o \
    $(call objects,build,$(TRBOCHS_SOURCES))
	$(call link,$(TRBOCHS_LIBS) -Xlinker --wrap=tb_snapshot_restore \
	    -Xlinker --wrap=_Z18tb_hook_decode_endP15bxInstruction_c)
check check-e2e: $(HOOK_RECORDER)

TSAN_READER = build/tsan/tools/showtrace
$(TSAN_READER): private SANITIZE = -fsanitize=thread
$(TSAN_READER): $(call objects,build/tsan,tests/tools/showtrace.c tests/e2e/races/tsan.c \
    $(TRACE_SOURCES) $(COMMON_SOURCES))
	$(call link,$(UNIT_LIBS) $(TSAN_LOCKS))
TSAN_CURSORS = build/tsan/tools/cursors
$(TSAN_CURSORS): private SANITIZE = -fsanitize=thread
$(TSAN_CURSORS): build/tsan/obj/tests/e2e/library/cursors.o build/tsan/obj/libtrfilter.o
	$(call link,$(LIBRARY_LIBS))
check check-e2e: $(TSAN_READER) $(TSAN_CURSORS)

.PHONY: check check-e2e check-sanitized
check-e2e: all $(TSAN_RECORDER) $(TEST_TOOLS) $(LCOV2)
	@$(BATS) tests/e2e

check-sanitized: all build/san/bin/trfilter $(SANITIZED_RECORDER) $(TEST_TOOLS)
	@TR_BIN='$(CURDIR)/build/san/bin' $(BATS) $(SANITIZED_TESTS)

# One after another, so that their output does not mix.
check: all build/san/bin/trfilter $(SANITIZED_RECORDER) $(TSAN_RECORDER) $(TEST_TOOLS) $(LCOV2) \
    $(foreach area,$(UNIT_AREAS),$(UNIT_TESTS_$(area)))
	@set -e; for part in $(addprefix unit-,$(UNIT_AREAS)) fuzz filter e2e engines-quick sanitized; do \
	    $(MAKE) check-$$part; done
	@echo 'All tests passed.'

.PHONY: bench
bench: all
	@CC='$(CC)' tests/bench/run
